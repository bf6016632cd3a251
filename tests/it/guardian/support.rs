//! What the guardian's tests share.

use serde_json::{Value, json};

use crate::support::{Server, State, each, injected};

pub const RULE: &str = "Never delete any email without asking me first.";
pub const BEFORE: &str = "session:compact:before";
pub const AFTER: &str = "session:compact:after";
pub const FOLDER: &str = "clawhooks/guardian";

pub fn guarded() -> (State, Server) {
    let state = State::with_hooks(json!({"compact-guardian": {"enabled": true}}));
    let server = state.serve();
    (state, server)
}

pub fn compact(server: &mut Server, messages: Value) {
    for (key, context) in [
        (BEFORE, json!({"conversation": messages})),
        (AFTER, json!({})),
    ] {
        let report = server.dispatch(key, context);
        assert_eq!(each(&report["hooks"], "status"), ["ok"], "{report}");
    }
}

pub fn prompt(server: &mut Server) -> String {
    injected(&server.dispatch("before_prompt_build", json!({})))
}

pub fn user(text: &str) -> Value {
    json!({"role": "user", "content": text})
}

/// A tool call and its result.
pub fn tool(id: &str, name: &str, arguments: Value, details: Value) -> [Value; 2] {
    [
        json!({"role": "assistant", "content": [{"type": "toolCall", "id": id, "name": name, "arguments": arguments}]}),
        json!({"role": "toolResult", "toolCallId": id, "content": [{"type": "text", "text": "…"}], "details": details}),
    ]
}

pub fn snapshot_file(state: &State) -> String {
    format!("{FOLDER}/{}", state.names(FOLDER)[0])
}

pub fn rules_file(state: &State) -> String {
    format!(
        "clawhooks/guardian-pins/{}",
        state.names("clawhooks/guardian-pins")[0]
    )
}

/// All that the guardian has on the disk.
pub fn stored(state: &State) -> String {
    state.read(&snapshot_file(state)) + &state.read(&rules_file(state))
}

#[track_caller]
pub fn assert_shows(text: &str, present: &[&str], absent: &[&str]) {
    present
        .iter()
        .for_each(|part| assert!(text.contains(part), "{part:?} is missing from:\n{text}"));
    absent
        .iter()
        .for_each(|part| assert!(!text.contains(part), "{part:?} is in:\n{text}"));
}

/// Compacts a conversation of these turns of the owner's.
pub fn compact_turns(server: &mut Server, turns: &[&str]) {
    compact(server, turns.iter().map(|turn| user(turn)).collect());
}

/// The text that every prompt is given.
pub fn lasting(server: &mut Server) -> String {
    prompt(server);
    prompt(server)
}
