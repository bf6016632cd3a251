//! Questions that wait for a "yes" in the chat.

use serde_json::{Value, json};

use crate::support::*;

fn guarded(people: &[&str]) -> State {
    let state = State::new();
    state.configure(json!({
        "channels": {"telegram": {"allowFrom": people}},
        "security": {"requireConfirmation": ["rm"]},
        "hooks": {"internal": {"entries": {"command-logger": {}}}},
    }));
    state
}

/// Each event goes to a new process, as the gateway's `serve`.
fn send(state: &State, key: &str, context: Value) -> Value {
    Server::start(state.command(&["serve", "--gateway", "any"])).dispatch(key, context)
}

fn run(state: &State, command: &str) -> Value {
    send(
        state,
        "before_tool_call",
        json!({"toolName": "exec", "params": {"command": command}, "senderId": "1001", "runId": "first"}),
    )
}

fn say(state: &State, key: &str, sender: &str, text: &str) -> Value {
    send(state, key, json!({"content": text, "senderId": sender}))
}

#[test]
fn where_the_host_cannot_ask_the_owners_yes_releases_exactly_that_call_once() {
    let state = guarded(&["1001"]);
    let refusal = run(&state, "rm a");
    assert_eq!(refusal["outcome"], "block");
    assert!(refusal["messages"][0].as_str().unwrap().contains("rm a"));

    say(&state, "before_prompt_build", "1002", "yes");
    send(
        &state,
        "before_prompt_build",
        json!({"content": "yes", "senderId": "1001", "runId": "first"}),
    );
    assert_eq!(run(&state, "rm a")["outcome"], "block");

    assert!(
        injected(&say(
            &state,
            "before_prompt_build",
            "1001",
            "[message_id: om_1]\nA: 好的"
        ))
        .contains("rm a")
    );
    let outcomes = ["rm b", "rm a", "rm a"].map(|command| run(&state, command)["outcome"].clone());
    assert_eq!(outcomes, ["block", "continue", "block"]);
    assert_eq!(
        each(&state.audit().into(), "action"),
        ["hold", "hold", "confirm", "hold", "hold"]
    );
}

#[test]
fn what_is_neither_yes_nor_no_gets_a_hint_and_keeps_the_hold() {
    let state = guarded(&["1001", "1002"]);
    run(&state, "rm a");
    let report = say(&state, "before_prompt_build", "1001", "what would that do?");
    assert!(
        report["messages"]
            .to_string()
            .contains("Still on hold: rm a"),
        "{report}"
    );
    // After other talk, this may only acknowledge the agent's reply.
    say(&state, "before_prompt_build", "1001", "ok");
    say(&state, "before_prompt_build", "1001", "no");
    say(&state, "before_prompt_build", "1001", "yes");
    assert_eq!(run(&state, "rm a")["outcome"], "block");

    say(&state, "before_prompt_build", "1001", "what would that do?");
    say(&state, "before_prompt_build", "1001", "yes");
    assert_eq!(run(&state, "rm a")["outcome"], "continue");
}

#[test]
fn a_held_message_outlasts_the_process_and_its_command_is_not_asked_about_again() {
    let state = guarded(&["1001"]);
    assert_eq!(
        say(
            &state,
            "pre-process",
            "1001",
            "please run `rm -rf dist`\nthanks"
        )["outcome"],
        "confirm"
    );
    assert_eq!(
        say(&state, "pre-process", "1001", "yes")["context"],
        json!({"content": "please run `rm -rf dist`\nthanks"})
    );
    let outcomes = ["rm -rf dis", "rm -rf dist", "rm -rf dist"]
        .map(|command| run(&state, command)["outcome"].clone());
    assert_eq!(outcomes, ["block", "continue", "block"]);
}

#[test]
fn a_held_secret_is_not_on_disk_so_after_a_restart_it_is_asked_for_again() {
    let (state, text) = (guarded(&["1001"]), "rm it, the password is Xk7dummyQ92vLp");
    let mut server = state.serve();
    server.dispatch("pre-process", json!({"content": text}));
    assert!(!stored_text(&state, &[""]).contains("Xk7dummy"));
    assert_eq!(
        server.dispatch("pre-process", json!({"content": "yes"}))["context"]["content"],
        text
    );

    say(&state, "pre-process", "1001", text);
    let report = say(&state, "pre-process", "1001", "yes");
    assert!(
        report["context"] == json!({})
            && report["messages"][0]
                .as_str()
                .unwrap()
                .contains("send it again")
    );
}

#[test]
fn retries_are_counted_across_processes() {
    let state = State::with_hooks(json!({"again": {}}));
    state.script(
        "hooks/again",
        &["on-error"],
        "if (event.context.canRetry) return {retry: true};",
    );
    let fail = || {
        state
            .serve()
            .dispatch("on-error", json!({"content": "hi", "error": "503"}))["outcome"]
            .clone()
    };
    assert_eq!([fail(), fail(), fail()], ["retry", "retry", "continue"]);
}
