//! What a call destroys can be put back. The commands here really run, on scratch files alone.

use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use serde_json::json;

use super::chat::*;
use crate::support::State;

pub const GIT: &str = "git init -q -b main; git config user.name a; git config user.email a@example.com; echo .env > .gitignore; echo one > a.txt; git add .; git commit -qm a";

fn with_undo() -> State {
    State::with_hooks(
        json!({"undo": {"enabled": true}, "command-logger": {}, "session-memory": {}}),
    )
}

pub fn shell(chat: &Chat, command: &str) -> String {
    let output = Command::new("sh")
        .args(["-c", command])
        .current_dir(&chat.folder)
        .env("GIT_CONFIG_GLOBAL", "/dev/null")
        .output()
        .unwrap();
    String::from_utf8(output.stdout).unwrap()
}

/// As the agent would run it.
fn run(chat: &Chat, command: &str) {
    assert!(!chat.before_command(command).is_stopped);
    shell(chat, command);
    chat.after_call(chat.shell_tool(), json!({"command": command}));
}

fn undo_last(state: &State) -> String {
    state.ok(&["undo", "last", "--yes", "--all"])
}

fn listed(state: &State) -> usize {
    state.json(&["undo", "--all"]).as_array().unwrap().len()
}

#[test]
fn a_deleted_tree_comes_back_exactly() {
    for host in HOSTS {
        let state = with_undo();
        let mut chat = Chat::start(&state, host, "main", "s");
        shell(
            &chat,
            "mkdir -p photos/empty; echo one > photos/照片; chmod 751 photos/照片; ln -s 照片 photos/link; touch -t 202001020304 photos/照片 photos",
        );
        let odd = chat
            .folder
            .join("photos")
            .join(std::ffi::OsStr::from_bytes(b"\xff"));
        let has_odd = fs::write(&odd, "odd").is_ok();
        let look = "ls -ld photos photos/照片 photos/empty; readlink photos/link; cat photos/link";
        let before = shell(&chat, look);
        run(&chat, "rm -rf photos");
        assert!(
            chat.say("/undo last").person.contains(" yes") && !odd.exists(),
            "{host:?}"
        );
        assert!(chat.say("/undo last yes").person.contains("Put back"));
        assert_eq!(
            (shell(&chat, look), odd.exists()),
            (before, has_odd),
            "{host:?}"
        );
        let id = state.json(&["undo", "--all"])[0]["id"]
            .as_str()
            .unwrap()
            .to_owned();
        let log = fs::read_to_string(state.path("logs/commands.log")).unwrap();
        assert!(
            log.contains(&format!("\"copy\":\"{id}")) && log.contains("\"restore\""),
            "{log}"
        );
    }
}

#[test]
fn each_kind_of_loss_comes_back() {
    let cases = [
        ("echo old > n", "echo new > n", "cat n"),
        ("echo old > n", "echo more >> n; rm n", "cat n"),
        ("echo old > n; echo new > m", "mv m n", "cat n"),
        ("mkdir d; echo old > d/n; echo new > n", "cp n d", "cat d/n"),
        ("echo old > n; ln -s n link", "echo new > link", "cat n"),
        ("echo old > a.txt", "git reset -q --hard", "cat a.txt"),
        ("echo old > .env", "git clean -qfdx", "cat .env"),
        (
            "git branch old",
            "git branch -D old",
            "git branch --format '%(refname:short)' --list old",
        ),
        (
            "echo old > a.txt; git stash -q",
            "git stash drop",
            "git show stash:a.txt",
        ),
        (
            "echo old > .env; echo 'rm .env' > job",
            "sh ./job; ./unknown",
            "cat .env",
        ),
    ];
    for (set_up, command, look) in cases {
        let state = with_undo();
        let chat = Chat::start(&state, Host::Claude, "main", "s");
        shell(&chat, &format!("{GIT}; {set_up}"));
        run(&chat, command);
        assert_ne!(shell(&chat, look), "old\n", "{command}");
        assert_eq!(listed(&state), 1, "{command}");
        undo_last(&state);
        assert_eq!(shell(&chat, look), "old\n", "{command}");
    }
}

#[test]
fn an_undo_keeps_newer_work_and_can_be_undone() {
    let state = with_undo();
    let chat = Chat::start(&state, Host::Claude, "main", "s");
    shell(&chat, "mkdir d; echo old > d/n; echo old > d/m");
    run(&chat, "rm -r d");
    // As a restore that was killed leaves it, with newer work beside.
    shell(
        &chat,
        "mkdir d; echo half > d/.clawhooks-undo; echo newer > d/n; echo made > d/made",
    );
    undo_last(&state);
    assert_eq!(
        shell(&chat, "cat d/n d/m d/made; ls -A d | wc -l | tr -d ' '"),
        "old\nold\nmade\n3\n"
    );
    undo_last(&state);
    assert_eq!(shell(&chat, "cat d/n"), "newer\n");
}

#[test]
fn a_later_write_changes_no_copy() {
    let state = with_undo();
    let chat = Chat::start(&state, Host::Claude, "main", "s");
    shell(&chat, "echo old > n; ln n twin; echo old > m");
    chat.before_command("trash n m");
    shell(&chat, "rm n; mv m bin");
    chat.after_call("Bash", json!({"command": "trash n m"}));
    shell(&chat, "echo new > twin; echo new > bin");
    undo_last(&state);
    assert_eq!(shell(&chat, "cat n m"), "old\nold\n");
}

#[test]
fn it_writes_through_no_new_link() {
    let state = with_undo();
    let chat = Chat::start(&state, Host::Claude, "main", "s");
    shell(&chat, "mkdir d elsewhere; echo old > d/n");
    run(&chat, "rm -r d");
    symlink("elsewhere", chat.folder.join("d")).unwrap();
    let output = state
        .command(&["undo", "last", "--yes", "--all"])
        .output()
        .unwrap();
    assert!(!output.status.success() && !chat.folder.join("elsewhere/n").exists());
}

#[test]
fn what_lost_nothing_is_not_listed() {
    let state = with_undo();
    let mut chat = Chat::start(&state, Host::Claude, "main", "s");
    shell(
        &chat,
        "echo old > n; echo key > key; mkdir node_modules; echo x > node_modules/x",
    );
    chat.before_command("rm n");
    for command in ["cat n", "rm -rf node_modules", "shred -u key"] {
        run(&chat, command);
    }
    chat.say("Leave it");
    assert_eq!(
        (
            listed(&state),
            state.json(&["status"])["undoBytes"].as_u64()
        ),
        (0, Some(0))
    );
}

#[test]
fn the_question_says_whether_there_is_a_copy() {
    let state = State::with_hooks(
        json!({"undo": {"enabled": true, "maxMegabytes": 1}, "require-confirmation": {"enabled": true}}),
    );
    let chat = Chat::start(&state, Host::Claude, "main", "s");
    fs::write(chat.folder.join("small"), "a line of work\n".repeat(50)).unwrap();
    fs::write(chat.folder.join("large"), vec![1; 2_000_000]).unwrap();
    for (command, words) in [
        ("rm small", "A copy is kept"),
        ("rm large", "too large"),
        ("ssh db dropdb shop", "another machine"),
        ("shred small", "No copy"),
    ] {
        assert!(
            chat.before_command(command).model.contains(words),
            "{command}"
        );
    }
    assert!(!chat.before_command("echo x > small").is_stopped);
    assert!(chat.before_command("echo x > large").is_stopped);
}

#[test]
fn a_failure_to_keep_stops_nothing() {
    let state = with_undo();
    let chat = Chat::start(&state, Host::Claude, "main", "s");
    fs::create_dir_all(state.path("clawhooks")).unwrap();
    fs::write(state.path("clawhooks/undo"), "in the way").unwrap();
    shell(&chat, "echo old > n");
    let told = chat.before_command("rm n");
    assert!(!told.is_stopped && told.person.contains("undo"), "{told:?}");
}

#[test]
fn a_file_on_another_file_system_comes_back() {
    let Ok(other) = tempfile::tempdir_in("/dev/shm") else {
        return;
    };
    let state = with_undo();
    let (chat, file) = (
        Chat::start(&state, Host::Claude, "main", "s"),
        other.path().join("n"),
    );
    fs::write(&file, "old").unwrap();
    run(&chat, &format!("rm {}", file.display()));
    undo_last(&state);
    assert_eq!(fs::read_to_string(file).unwrap(), "old");
}

#[test]
fn copies_are_private_and_go() {
    let state = State::with_hooks(json!({"undo": {"enabled": true, "maxMegabytes": 1}}));
    let chat = Chat::start(&state, Host::Claude, "main", "s");
    for name in ["a", "b"] {
        fs::write(chat.folder.join(name), name.repeat(600_000)).unwrap();
        run(&chat, &format!("rm {name}"));
    }
    assert_eq!(
        (listed(&state), &state.json(&["undo", "--all"])[0]["call"]),
        (1, &json!("rm b"))
    );
    assert_eq!(
        state
            .path("clawhooks/undo")
            .metadata()
            .unwrap()
            .permissions()
            .mode()
            & 0o077,
        0
    );
    shell(&chat, "mkdir memory; echo biopsy > memory/2027-01-01-a.md");
    run(&chat, "rm memory/*.md");
    state.ok(&["memory", "forget", "biopsy", "--yes", "--all"]);
    assert_eq!(listed(&state), 1);
    state.ok(&["undo", "--clear", "--yes"]);
    assert_eq!(
        (
            listed(&state),
            state.json(&["status"])["undoBytes"].as_u64()
        ),
        (0, Some(0))
    );
}
