//! Our own files under locks, kills, newer releases and age.

use std::time::Duration;

use serde_json::json;

use crate::support::*;

const NEWER: &str = r#"{"version": 99, "of": "a later release"}"#;

fn state_with_a_waiting_text() -> State {
    let state = State::with_hooks(json!({"greet": {}, "boot-md": {}}));
    state.script(
        "hooks/greet",
        &["command:new"],
        "event.messages.push('for the model');",
    );
    state.serve().dispatch("command:new", json!({}));
    state
}

#[test]
fn a_file_from_a_newer_release_is_left_untouched() {
    let state = state_with_a_waiting_text();
    state.write("workspace/BOOT.md", "check");
    let pending = format!("pending/{}", state.names("clawhooks/pending")[0]);
    let names = [
        &*pending,
        "health.json",
        "boot-md.json",
        "attachment.json",
        "guards.json",
        "listeners.json",
    ];
    for name in names {
        state.write(&format!("clawhooks/{name}"), NEWER);
    }
    let mut server = state.serve();
    for key in [
        "gateway:startup",
        "before_prompt_build",
        "command:new",
        "command:reset",
    ] {
        assert!(
            server
                .dispatch(key, json!({}))
                .to_string()
                .contains("from a newer clawhooks"),
            "{key}"
        );
    }
    server.finish();
    for command in [
        &["detach", "--dry-run"][..],
        &["detach"],
        &["attach", "--yes"],
        &["plugin", "listeners"],
    ] {
        state.run(command);
    }
    for name in names {
        assert_eq!(state.read(&format!("clawhooks/{name}")), NEWER, "{name}");
    }
}

#[test]
fn text_that_waited_over_thirty_days_is_not_given() {
    for (days, given) in [(29, true), (31, false)] {
        let state = state_with_a_waiting_text();
        backdate(
            &files_under(&state.path("clawhooks/pending"))[0],
            Duration::from_secs(days * 24 * 3600),
        );
        assert_eq!(
            injected(&state.serve().dispatch("before_prompt_build", json!({})))
                .contains("for the model"),
            given
        );
    }
}

#[test]
fn what_a_kill_left_among_the_notes_is_cleared_away() {
    let state = State::with_hooks(json!({"session-memory": {}}));
    for name in [".clawhooks-tmp-1234-0", ".plan.md.bak001"] {
        backdate(
            &state.write(&format!("workspace/memory/{name}"), "half"),
            Duration::from_secs(60),
        );
    }
    state.serve().dispatch(
        "command:new",
        json!({"conversation": conversation(&["hello there"])}),
    );
    let hidden: Vec<_> = state
        .names("workspace/memory")
        .into_iter()
        .filter(|name| name.starts_with('.'))
        .collect();
    assert_eq!(hidden, [".plan.md.bak001"]);
}

#[test]
fn a_locked_log_holds_up_no_other_session_and_loses_no_record() {
    let state = State::with_hooks(json!({"command-logger": {"timeoutMs": 100}}));
    let mut server = state.serve();
    server.dispatch("command:new", json!({}));
    let log = std::fs::File::open(state.path("logs/commands.log")).unwrap();
    log.lock().unwrap();
    let stuck = server.send(event("command:reset", "stuck", json!({})));
    let other = server.send(event("message:received", "other", json!({})));
    let mut answers = [server.receive(), server.receive()];
    answers.sort_by_key(|answer| answer["id"].as_u64());
    assert_eq!([&answers[0]["id"], &answers[1]["id"]], [stuck, other]);
    assert_eq!(answers[0]["result"]["hooks"][0]["status"], "timeout");
    log.unlock().unwrap();
    server.finish();
    assert_eq!(
        each(&state.audit().into(), "action"),
        ["new", "reset", "hook_failure"]
    );
}

#[test]
fn a_locked_file_of_waiting_text_costs_a_warning_and_not_the_turn() {
    let state = state_with_a_waiting_text();
    let file = state
        .path("clawhooks/pending")
        .join(&state.names("clawhooks/pending")[0]);
    let folder = std::fs::File::create(file.with_extension("lock")).unwrap();
    folder.lock().unwrap();
    let mut server = state.serve();
    assert!(
        server.dispatch("before_prompt_build", json!({}))["warnings"]
            .to_string()
            .contains("has kept it locked")
    );
    folder.unlock().unwrap();
    assert!(injected(&server.dispatch("before_prompt_build", json!({}))).contains("for the model"));
}

#[test]
fn work_that_passed_its_deadline_does_not_write() {
    let state = State::with_hooks(json!({"compact-guardian": {"timeoutMs": 100}}));
    state.ok(&["guardian", "pin", "Be brief."]);
    let file = state
        .path("clawhooks/guardian-pins")
        .join(&state.names("clawhooks/guardian-pins")[0]);
    let folder = std::fs::File::create(file.with_extension("lock")).unwrap();
    folder.lock().unwrap();
    let mut server = state.serve();
    let talk = json!({"conversation": conversation(&["From now on, never email Greg."])});
    assert_eq!(
        server.dispatch("session:compact:before", talk)["hooks"][0]["status"],
        "timeout"
    );
    folder.unlock().unwrap();
    // This waits for the same lock, behind the late work.
    wait_until("a later snapshot is written", || {
        let later = event(
            "session:compact:before",
            crate::support::SESSION,
            json!({"conversation": conversation(&["hi"])}),
        );
        server.call(later)["hooks"][0]["status"] == "ok"
    });
    assert!(!stored_text(&state, &["clawhooks"]).contains("Greg"));
}
