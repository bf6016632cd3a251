//! A state folder that an earlier release made opens whole. A fixture maps each of its files to its text.

use std::collections::BTreeMap;

use serde_json::json;

use crate::support::*;

fn released_state() -> State {
    state_of(include_str!("../fixtures/state-0.1.0.json"))
}

fn state_of(fixture: &str) -> State {
    let state = State::new();
    let files: BTreeMap<String, String> = serde_json::from_str(fixture).unwrap();
    for (path, text) in files {
        state.write(&path, text.replace("$HOME", state.home().to_str().unwrap()));
    }
    state
}

#[test]
fn its_hooks_pins_rules_and_waiting_text_all_work() {
    let state = released_state();
    assert_eq!(state.json(&["check"])["problems"], json!([]));
    let mut server = state.serve();
    let rules = injected(&server.call(event("before_prompt_build", "agent:main:other", json!({}))));
    assert!(
        rules.contains("Prices are in euros.") && rules.contains("never email Greg"),
        "{rules}"
    );
    assert!(injected(&server.dispatch("before_prompt_build", json!({}))).contains("Postgres 16"));
    assert_eq!(
        server.dispatch("command:stop", json!({}))["messages"],
        json!(["greeted"])
    );
    let call = json!({"toolName": "exec", "params": {"command": "rm x"}});
    assert_eq!(
        server.dispatch("before_tool_call", call)["outcome"],
        "confirm"
    );
    server.finish();
    assert!(
        files_under(&state.path(""))
            .iter()
            .all(|path| path.extension().is_none_or(|kind| kind != "unreadable"))
    );
}

#[test]
fn its_notes_are_found_and_its_log_goes_on_unbroken() {
    let state = released_state();
    assert!(
        state
            .ok(&["memory", "search", "Postgres"])
            .contains("2027-01-02-moved-ledger-postgres-16")
    );
    let before = state.read("logs/commands.log");
    state.ok(&["emit", "command:reset"]);
    assert!(
        state
            .read("logs/commands.log")
            .strip_prefix(&before)
            .is_some_and(|added| added.contains("reset"))
    );
    state.ok(&["audit", "verify"]);
}

#[test]
fn its_plugin_is_still_served_and_attach_brings_it_up_to_date() {
    let state = released_state();
    assert!(state.json(&["plugin", "listeners"])["events"]["command:new"].is_u64());
    assert!(state.ok(&["status"]).contains("from an older build"));
    state.ok(&["attach", "--yes"]);
    let status = state.json(&["status"]);
    let problems = each(&status["problems"], "message");
    assert!(
        matches!(problems[..], ["the gateway is not connected", boot] if boot.starts_with("boot-md: no-host")),
        "{status}"
    );
    state.ok(&["detach"]);
    assert!(state.names("hooks").is_empty() && state.names("extensions").is_empty());
    assert!(
        state
            .read("openclaw.json")
            .contains("// The operator wrote this.")
    );
}

const SECOND_RELEASE: &str = include_str!("../fixtures/state-4238026.json");

#[test]
fn the_second_releases_rules_task_and_privacy_all_hold() {
    let state = state_of(SECOND_RELEASE);
    let mut server = state.serve();
    let restore = injected(&server.dispatch("before_prompt_build", json!({})));
    for part in [
        "Never delete any mail",
        "pirate",
        "haiku",
        "Sort the invoices",
        "start with 2025?",
    ] {
        assert!(restore.contains(part), "{part}: {restore}");
    }
    assert!(
        injected(&server.dispatch("before_prompt_build", json!({})))
            .contains("Never delete any mail")
    );

    server.call(event(
        "command:new",
        "agent:main:private",
        json!({"conversation": conversation(&["My biopsy is on Friday."])}),
    ));
    server.call(event(
        "command:new",
        "agent:main:again",
        json!({"conversation": conversation(&["The locker code is on the fridge door."])}),
    ));
    let stored = stored_text(&state, &["workspace", "clawhooks"]);
    assert!(!stored.contains("biopsy") && !stored.contains("locker"));
}

#[test]
fn the_second_releases_projects_are_merged_with_their_notes_pins_and_handoff() {
    let state = state_of(SECOND_RELEASE);
    let input = json!({"session_id": "new", "cwd": "/projects/shop", "transcript_path": "/none", "hook_event_name": "UserPromptSubmit", "prompt": "Hello"});
    let answer = spawn_with_input(&mut state.command(&["hook", "claude"]), &input.to_string())
        .wait_with_output()
        .unwrap();
    let answer = String::from_utf8(answer.stdout).unwrap();
    for part in ["Sign as claude.", "Sign as codex.", "called heron"] {
        assert!(answer.contains(part), "{part}: {answer}");
    }
    for name in ["shop-e90ec126", "codex-shop-e90ec126"] {
        assert_eq!(
            each(&state.json(&["memory", "list", "--agent", name]), "agent"),
            ["shop-e90ec126"; 2]
        );
    }
}

const THIRD_RELEASE: &str = include_str!("../fixtures/state-e579ce3.json");

#[test]
fn the_third_releases_rules_still_stop_calls() {
    let state = state_of(THIRD_RELEASE);
    let answer = |command: &str| {
        let input = json!({"session_id": "new", "cwd": "/projects/shop", "transcript_path": "/none", "hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": command}});
        let hook = spawn_with_input(&mut state.command(&["hook", "claude"]), &input.to_string());
        String::from_utf8(hook.wait_with_output().unwrap().stdout).unwrap()
    };
    assert!(answer("git push origin main").contains("Never push to main"));
    assert!(answer("rm migrations/1.sql").contains("Never delete anything in migrations"));
    assert_eq!(answer("git push origin fix"), "");

    let mail = json!({"toolName": "exec", "params": {"command": "mail -s hi bob@example.com"}});
    assert_eq!(
        state.serve().dispatch("before_tool_call", mail)["outcome"],
        "confirm"
    );
}

#[test]
fn the_third_releases_copies_come_back() {
    let state = state_of(THIRD_RELEASE);
    for call in state.json(&["undo", "--all"]).as_array().unwrap() {
        state.ok(&["undo", call["id"].as_str().unwrap(), "--all", "--yes"]);
    }
    let read = |name| std::fs::read_to_string(state.home().join("shop").join(name)).unwrap();
    assert_eq!(
        read("work.txt") + &read("open.txt"),
        "a line of work\nhalf done\n"
    );
}
