//! Every hook sees the same reading of a call: where it runs, and as it was rewritten.

use std::fs;

use serde_json::json;

use super::chat::*;
use super::undo::{GIT, shell};
use crate::support::State;

#[test]
fn the_agent_may_take_back_an_edit_that_only_it_made() {
    for host in HOSTS {
        let state = recommended();
        let chat = Chat::start(&state, host, "main", "s");
        shell(&chat, GIT);
        let edit = |text: &str| {
            let call = json!({"file_path": "a.txt", "new_string": text});
            assert!(!chat.before_call("Edit", call.clone()).is_stopped);
            shell(&chat, &format!("echo {text} >> a.txt"));
            chat.after_call("Edit", call);
        };
        let asks = || chat.before_command("git restore a.txt").is_stopped;
        edit("two");
        edit("three");
        assert!(!asks(), "{host:?}");
        shell(&chat, "echo mine >> a.txt");
        assert!(asks(), "{host:?}");
        edit("four");
        assert!(asks(), "{host:?}");
    }
}

#[test]
fn each_loss_has_its_own_answer_about_a_copy() {
    let state = State::with_hooks(
        json!({"undo": {"enabled": true}, "require-confirmation": {"enabled": true}}),
    );
    let chat = Chat::start(&state, Host::Claude, "main", "s");
    fs::write(chat.folder.join("old.txt"), "work").unwrap();
    for more in [
        "rm -rf \"$X\"",
        "docker compose down -v",
        "redis-cli FLUSHALL",
    ] {
        let question = chat.before_command(&format!("rm old.txt && {more}")).model;
        let answers: Vec<_> = question
            .lines()
            .filter(|line| line.starts_with("This "))
            .map(|line| line.contains("A copy is kept"))
            .collect();
        assert_eq!(answers, [true, false], "{question}");
    }
}

#[test]
fn a_worktree_that_the_agent_enters_is_its_project() {
    let state = recommended();
    let chat = Chat::start(&state, Host::Claude, "main", "s");
    shell(
        &chat,
        &format!(
            "{GIT}; git worktree add -q ../fix; echo 'Never edit `a.txt`.' > ../fix/CLAUDE.md"
        ),
    );
    let edit_in = |folder: &str| {
        let call = json!({"cwd": state.home().join(folder), "tool_name": "Edit", "tool_input": {"file_path": "a.txt"}});
        chat.hook("PreToolUse", call).is_stopped
    };
    assert_eq!([edit_in("main"), edit_in("fix")], [false, true]);
}
