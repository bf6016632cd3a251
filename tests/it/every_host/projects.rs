//! One project for each repository, in both coding hosts and in the shell.

use std::process::Command;

use serde_json::json;

use super::chat::*;
use crate::support::State;

fn repository_with_worktree(state: &State) {
    for arguments in [
        "init -q shop",
        "-C shop -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m a",
        "-C shop worktree add -q ../shop-fix",
    ] {
        assert!(
            Command::new("git")
                .args(arguments.split(' '))
                .current_dir(state.home())
                .status()
                .unwrap()
                .success()
        );
    }
}

fn in_shell(state: &State, folder: &str, arguments: &[&str]) -> String {
    let output = state
        .command(arguments)
        .current_dir(state.home().join(folder))
        .output()
        .unwrap();
    String::from_utf8([output.stderr, output.stdout].concat()).unwrap()
}

#[test]
fn worktrees_and_hosts_share_notes_and_rules_but_not_the_handoff() {
    let state = recommended();
    repository_with_worktree(&state);
    let mut first = Chat::start(&state, Host::Claude, "shop", "s");
    first.turn(
        "Never push to main. Don't touch the invoices. The staging database is called heron.",
    );
    first.end();

    let mut second = Chat::start(&state, Host::Codex, "shop-fix", "t");
    let told = second.turn("Hello");
    assert!(
        told.model.contains("Never push to main.") && !told.model.contains("heron"),
        "{told:?}"
    );
    assert!(
        told.person.contains("ended with the last session") && told.person.contains("invoices"),
        "{told:?}"
    );
    assert!(
        !second
            .turn("Is the staging database up?")
            .model
            .contains("heron")
    );
    assert!(
        second
            .turn("What did I say the staging database is called?")
            .model
            .contains("heron")
    );
    assert!(
        second
            .hook("SubagentStart", json!({"agent_id": "a"}))
            .model
            .contains("Never push to main.")
    );
    assert!(
        Chat::start(&state, Host::Codex, "shop", "u")
            .turn("Hello")
            .model
            .contains("last session here")
    );
}

#[test]
fn a_command_in_a_shell_means_the_project_that_it_is_run_in() {
    let state = recommended();
    repository_with_worktree(&state);
    state.ok(&["attach", "claude", "--yes"]);
    assert!(
        in_shell(
            &state,
            "shop-fix",
            &["guardian", "pin", "--always", "Speak like a pirate."]
        )
        .starts_with("Project shop-")
    );
    for (project, words) in [
        ("shop", "The till is called heron."),
        ("blog", "The feed is called osprey."),
    ] {
        let mut chat = Chat::start(&state, Host::Claude, project, project);
        assert_eq!(chat.turn(words).model.contains("pirate"), project == "shop");
        chat.after_call("Bash", json!({"command": format!("echo {words}")}));
        chat.end();
    }
    for command in [&["memory", "search", "called"][..], &["audit"]] {
        let (here, all) = (
            in_shell(&state, "shop", command),
            in_shell(&state, "shop", &[command, &["--all"]].concat()),
        );
        assert!(
            here.contains("heron") && !here.contains("osprey") && all.contains("osprey"),
            "{here}{all}"
        );
    }
}

#[test]
fn a_relative_guarded_path_starts_in_the_project_and_a_remote_call_is_not_judged_by_local_files() {
    let state = State::with_hooks(
        json!({"require-confirmation": {"enabled": true, "guardPaths": ["migrations"]}}),
    );
    repository_with_worktree(&state);
    let chat = Chat::start(&state, Host::Codex, "shop", "s");
    assert!(chat.before_command("echo x >> migrations/1.sql").is_stopped);
    assert!(
        in_shell(&state, "shop", &["guard", "echo x >> migrations/1.sql"]).contains("guarded-path")
    );

    let reset = |is_remote| json!({"tool_name": "Bash", "tool_input": {"command": "git checkout -- ."}, "tool_target_is_remote": is_remote});
    assert_eq!(
        [false, true].map(|is_remote| chat.hook("PreToolUse", reset(is_remote)).is_stopped),
        [false, true]
    );
}

#[test]
fn status_names_what_silences_us_and_attach_refuses_what_the_host_would_not_read() {
    let state = recommended();
    repository_with_worktree(&state);
    state.ok(&["attach", "claude", "--yes"]);
    std::fs::create_dir(state.home().join("shop/.claude")).unwrap();
    std::fs::write(
        state.home().join("shop/.claude/settings.local.json"),
        r#"{"disableAllHooks": true}"#,
    )
    .unwrap();
    assert!(in_shell(&state, "shop", &["status"]).contains("settings.local.json"));

    std::fs::write(
        state.home().join(".claude/settings.json"),
        "{\n\"model\": \"opus\",\n}",
    )
    .unwrap();
    assert!(
        state
            .error(&["attach", "claude", "--yes"])
            .contains("settings.json:3:1")
    );
    assert!(state.ok(&["status"]).contains("not plain JSON"));
}

#[test]
fn someone_without_openclaw_never_reads_of_it() {
    let state = State::new();
    state.ok(&["attach", "codex", "--yes"]);
    state.ok(&["enable", "session-memory"]);
    let mut chat = Chat::start(&state, Host::Codex, "shop", "s");

    let texts = [
        chat.say("$notes off").person,
        chat.say("$notes forget heron --yes").person,
        state.ok(&["status"]),
        state.ok(&["memory", "forget", "heron", "--yes"]),
    ];
    assert!(
        texts
            .iter()
            .all(|text| text.contains("Codex") && !text.contains("OpenClaw")),
        "{texts:?}"
    );
}

#[test]
fn a_command_of_the_persons_own_wins() {
    for (host, own, typed) in [
        (Host::Claude, ".claude/commands/audit.md", "/audit"),
        (Host::Codex, ".agents/skills/audit/SKILL.md", "$audit"),
    ] {
        let state = recommended();
        let mut chat = Chat::start(&state, host, "shop", "s");

        assert!(chat.say(typed).is_stopped);
        std::fs::create_dir_all(chat.folder.join(own).parent().unwrap()).unwrap();
        std::fs::write(chat.folder.join(own), "Audit the dependencies.").unwrap();
        assert!(!chat.say(typed).is_stopped, "{host:?}");
    }
}

#[test]
fn the_handoff_is_one_line_unless_the_person_carries_on() {
    for (prompt, is_whole) in [
        ("Add a login page.", false),
        ("Continue where we left off.", true),
        ("继续", true),
    ] {
        let state = recommended();
        repository_with_worktree(&state);
        let mut first = Chat::start(&state, Host::Claude, "shop", "s");
        let mut given = first.turn("The ledger moves to Postgres.").model.len();
        given += first.turn("Now write the rollback plan.").model.len();
        first.end();

        let mut second = Chat::start(&state, Host::Claude, "shop", "t");
        let told = second.turn(prompt).model;
        given += told.len();
        assert_eq!(told.matches("ledger moves").count(), 1, "{told}");
        assert_eq!(told.contains("rollback plan"), is_whole, "{told}");
        assert!(!second.turn("Continue.").model.contains("ledger"));

        let status = in_shell(&state, "shop", &["status", "--json"]);
        let status: serde_json::Value = serde_json::from_str(&status).unwrap();
        let tokens = status["tokensLastWeek"].as_u64().unwrap() as usize;
        assert!(
            (given / 4..given / 4 + 3).contains(&tokens),
            "{tokens} for {given} bytes"
        );
    }
}

#[test]
fn what_the_owner_wants_remembered_stands_with_the_rules() {
    for (said, is_kept) in [
        ("Remember that my daughter is allergic to peanuts.", true),
        ("记住，我女儿对 peanuts 过敏。", true),
        ("I remember that my daughter is allergic to peanuts.", false),
        (
            "Do you remember that my daughter is allergic to peanuts?",
            false,
        ),
    ] {
        let state = recommended();
        let mut chat = Chat::start(&state, Host::OpenClaw, "main", "s");
        chat.turn(said);
        assert_eq!(
            chat.say("/rules").person.contains("peanuts"),
            is_kept,
            "{said}"
        );
    }
}
