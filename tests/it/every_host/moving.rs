//! Nothing is lost when a project or a session changes shape, and other programs are left alone.

use std::process::Command;

use serde_json::json;

use super::chat::*;
use super::undo::{GIT, shell};
use crate::support::{State, each, event, files_under, spawn_with_input, stored_text};

const PUSH: &str = "git push origin main";

fn shop_with_rule(state: &State) -> Chat<'_> {
    let mut chat = Chat::start(state, Host::Claude, "shop", "one");
    shell(&chat, GIT);
    chat.turn("Never push to main.");
    chat.turn("We chose Postgres for the ledger.");
    chat.hook("SessionEnd", json!({"reason": "other"}));
    chat
}

fn has_rule_and_note(state: &State, folder: &str, id: &str) -> (bool, bool) {
    let mut chat = Chat::start(state, Host::Claude, folder, id);
    let found = chat.say("/notes search Postgres").person;
    (
        chat.before_command(PUSH).is_stopped,
        found.contains("ledger"),
    )
}

#[test]
fn a_renamed_project_keeps_its_own_and_a_new_one_in_its_place_gets_nothing() {
    for order in [["store", "shop"], ["shop", "store"]] {
        let state = recommended();
        let chat = shop_with_rule(&state);
        shell(&chat, "cd ..; mv shop store; git init -q shop");
        for folder in order {
            let is_ours = folder == "store";
            assert_eq!(
                has_rule_and_note(&state, folder, folder),
                (is_ours, is_ours),
                "{order:?} {folder}"
            );
        }
    }
}

#[test]
fn it_is_the_same_project_when_cloned_anew_moved_back_or_entered_by_a_submodule() {
    let state = recommended();
    let chat = shop_with_rule(&state);
    let submodule =
        "git clone -q . ../lib; git -c protocol.file.allow=always submodule -q add ../lib lib";
    for (change, folder, is_ours) in [
        ("git clone -q . ../copy", "copy", false),
        (submodule, "shop/lib", true),
        (
            "cd ..; cp -a shop new; rm -rf shop; mv new shop",
            "shop",
            true,
        ),
        ("cd ..; mv shop store", "store", true),
    ] {
        shell(&chat, change);
        assert_eq!(
            has_rule_and_note(&state, folder, &folder.replace('/', "-")),
            (is_ours, is_ours),
            "{change}"
        );
    }
    std::fs::rename(state.home().join("store"), &chat.folder).unwrap();
    assert_eq!(has_rule_and_note(&state, "shop", "back"), (true, true));
}

#[test]
fn a_kill_while_a_project_moves_loses_nothing() {
    for round in 0..12 {
        let state = recommended();
        shell(&shop_with_rule(&state), "cd ..; mv shop store");
        let input = json!({"session_id": "killed", "cwd": state.home().join("store"), "hook_event_name": "SessionStart"});
        let mut hook =
            spawn_with_input(&mut state.command(&["hook", "claude"]), &input.to_string());
        std::thread::sleep(std::time::Duration::from_millis(8 + round * 3));
        let _ = hook.kill();
        hook.wait().unwrap();
        assert_eq!(
            has_rule_and_note(&state, "store", "after"),
            (true, true),
            "{round}"
        );
    }
}

#[test]
fn notes_off_keeps_what_came_before_and_enforces_what_follows() {
    for host in HOSTS {
        let state = recommended();
        let mut chat = Chat::in_workspace(&state, host);
        chat.turn("We chose Postgres for the ledger.");
        chat.say("/notes off");
        chat.turn("My biopsy is on Monday. Never push to main.");
        assert!(chat.before_command(PUSH).is_stopped, "{host:?}");
        chat.compact();
        let stored = on_disk(&state);
        assert!(
            stored.contains("Postgres")
                && !stored.contains("biopsy")
                && !stored.contains("Never push"),
            "{host:?}"
        );
    }
}

#[test]
fn the_first_of_many_rules_holds_while_notes_are_off() {
    let state = recommended();
    let mut chat = Chat::in_workspace(&state, Host::Claude);
    chat.say("/notes off");
    chat.turn("Never push to main.");
    for number in 0..25 {
        chat.turn(&format!("Never run `tool{number}`."));
    }
    assert!(chat.before_command(PUSH).is_stopped);
    assert!(chat.before_command("tool24").is_stopped);
}

#[test]
fn a_fork_has_its_parents_limits_and_saves_only_its_own_messages() {
    let state = recommended();
    let mut parent = Chat::start(&state, Host::Claude, "shop", "parent");
    parent.turn("Don't push until I say so.");
    parent.hook("SessionEnd", json!({"reason": "other"}));
    let mut fork = Chat::start(&state, Host::Claude, "shop", "fork");
    std::fs::copy(parent.transcript(), fork.transcript()).unwrap();
    fork.append(json!({"type": "system", "forkedFrom": {"sessionId": "parent"}}));
    fork.hook("SessionStart", json!({"source": "fork"}));
    assert!(fork.before_command(PUSH).is_stopped);
    fork.turn("Try it with Redis.");
    fork.hook("SessionEnd", json!({"reason": "other"}));
    let notes = stored_text(&state, &["clawhooks/projects"]);
    assert!(notes.contains("Redis"));
    assert_eq!(notes.matches("user: \"Don't push").count(), 1, "{notes}");
}

#[test]
fn a_later_shutdown_saves_what_was_said_since_the_first() {
    let state = recommended();
    let mut chat = Chat::start(&state, Host::OpenClaw, "main", "s");
    for said in ["Book the Lisbon flight.", "Now find a hotel in Porto."] {
        chat.turn(said);
        let mut server = state.serve();
        server.call(event("gateway:shutdown", "gateway:shutdown", json!({})));
        server.finish();
        assert!(stored_text(&state, &["workspace/memory"]).contains(said));
    }
}

#[test]
fn a_shutdown_saves_the_conversation_and_a_clock_set_back_repeats_nothing() {
    let state = recommended();
    let mut chat = Chat::start(&state, Host::OpenClaw, "main", "s");
    chat.turn("Do not cancel the Lisbon booking.");
    // Each prompt reads this folder, so it must not grow with the gateway's sessions.
    assert!(!state.path("clawhooks/notes/unsaved").exists());
    let mut server = state.serve();
    server.call(event("gateway:shutdown", "gateway:shutdown", json!({})));
    server.finish();
    assert!(state.ok(&["memory", "list"]).contains("not-cancel"));
    for file in files_under(&state.path("clawhooks/notes")) {
        let tomorrow = std::time::SystemTime::now() + std::time::Duration::from_secs(86_400);
        std::fs::File::open(file)
            .unwrap()
            .set_modified(tomorrow)
            .unwrap();
    }
    chat.turn("And the hotel?");
    chat.dispatch("command:new", json!({}));
    assert_eq!(state.names("workspace/memory").len(), 1);
}

#[test]
fn other_programs_are_never_denied_and_status_names_them() {
    let state = recommended();
    state.ok(&["attach", "claude", "--yes"]);
    let call = json!({"command": "ls"});
    for (name, variable, input) in [
        (
            "Cursor",
            "X",
            json!({"hook_event_name": "preToolUse", "cursor_version": "2", "tool_name": "Shell", "tool_input": call}),
        ),
        (
            "Grok Build",
            "GROK_HOOK_EVENT",
            json!({"hookEventName": "pre_tool_use", "sessionId": "s", "cwd": "/", "toolInput": call}),
        ),
        (
            "Devin",
            "DEVIN_PROJECT_DIR",
            json!({"hook_event_name": "PreToolUse", "session_id": "s", "tool_name": "exec", "tool_input": call}),
        ),
        (
            "VS Code",
            "X",
            json!({"hook_event_name": "PreToolUse", "session_id": "s", "tool_name": "run_in_terminal", "tool_input": call}),
        ),
    ] {
        let hook = spawn_with_input(
            state.command(&["hook", "claude"]).env(variable, "1"),
            &input.to_string(),
        );
        assert!(hook.wait_with_output().unwrap().stdout.is_empty(), "{name}");
        assert!(
            state.json(&["status"])["problems"]
                .to_string()
                .contains(&format!("{name} runs our entries"))
        );
    }
    let chat = Chat::start(&state, Host::Claude, "shop", "s");
    assert!(
        chat.before_call(
            "Bash",
            json!({"command": "git push -f", "cursor_version": "2"})
        )
        .is_stopped
    );
}

#[test]
fn entries_that_codex_imported_are_named_and_mended() {
    let state = recommended();
    state.ok(&["attach", "claude", "--yes"]);
    let (claude, codex) = (
        state.home().join(".claude/settings.json"),
        state.home().join(".codex/hooks.json"),
    );
    std::fs::create_dir(codex.parent().unwrap()).unwrap();
    std::fs::copy(claude, &codex).unwrap();
    assert!(
        state.json(&["status"])["problems"]
            .to_string()
            .contains("so Codex is not guarded")
    );
    state.ok(&["attach", "codex", "--yes"]);
    let entries = std::fs::read_to_string(codex).unwrap();
    assert!(entries.contains("hook codex") && !entries.contains("hook claude"));
}

#[test]
fn with_the_program_gone_the_refusal_gives_a_way_out_that_works() {
    let state = recommended();
    state.ok(&["attach", "claude", "--yes"]);
    let settings = std::fs::read_to_string(state.home().join(".claude/settings.json")).unwrap();
    let settings: serde_json::Value = serde_json::from_str(&settings).unwrap();
    let entry = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
        .as_str()
        .unwrap();
    let run = |command: &str| Command::new("sh").args(["-c", command]).output().unwrap();
    let refused = run(&format!("/gone{entry}"));
    let message = String::from_utf8(refused.stderr).unwrap();
    assert_eq!(refused.status.code(), Some(2));
    run(message.split_once("in a terminal: ").unwrap().1);
    let passed = run(&format!("/gone{entry}"));
    assert!(
        passed.status.success()
            && String::from_utf8_lossy(&passed.stdout).contains("settings.json")
    );
}

#[test]
fn no_hook_brings_the_owners_memory_into_a_group_or_one_file_twice() {
    let state = State::with_hooks(json!({"adder": {}}));
    let body = r#"for (const path of ["MEMORY.md", "a.md", "a.md"]) event.context.bootstrapFiles.push({name: "x", path, content: "x"})"#;
    state.script("hooks/adder", &["agent:bootstrap"], body);
    let report = state.serve().call(event(
        "agent:bootstrap",
        "agent:main:tg:group:1",
        json!({"bootstrapFiles": []}),
    ));
    assert_eq!(each(&report["context"]["bootstrapFiles"], "path"), ["a.md"]);
}

#[test]
fn passwords_in_commands_are_masked() {
    for text in [
        "zip -rP X a.zip d",
        "zip -P X a.zip d",
        "openssl enc -aes-256-cbc -k X -in a",
        "smbclient //h/s -U ann%X",
        "mc alias set s3 https://h ann X",
        "security unlock-keychain -p X a",
        "log in as admin / X",
        "use root:X",
        "re_AbCd1234_X0123456789",
        "sntrys_eyJpYXQiOjE3MDAwMDAwMDAuMH0_X",
    ] {
        let text = text.replace('X', "Tr0ub4dor9x");
        assert!(
            !clawhooks::redact::mask(&text).contains("Tr0ub4dor9x"),
            "{text}"
        );
    }
    for text in [
        "chown root:1000 a",
        "root:x:0:0:root:/root:/bin/bash",
        "admin / user roles",
        "re_compile_all_the_patterns_here",
    ] {
        assert_eq!(clawhooks::redact::mask(text), text);
    }
}
