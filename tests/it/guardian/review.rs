//! The pick by the host's model.

use serde_json::{Value, json};

use super::support::*;
use crate::support::{Server, State, injected, wait_until};

const FRENCH: &str = "Ne m'écris jamais le dimanche.";
const CASUAL: &str = "short answers suit me";

/// Starts a compaction that offers the model, and gives the request for it.
fn asked(server: &mut Server, turns: &[&str]) -> Value {
    let conversation: Value = turns.iter().map(|turn| user(turn)).collect();
    server.send(crate::support::event(
        BEFORE,
        crate::support::SESSION,
        json!({"conversation": conversation, "canComplete": true}),
    ));
    let request = [server.receive(), server.receive()]
        .into_iter()
        .find(|line| line["method"] == "host/complete");
    server.dispatch(AFTER, json!({"canComplete": true}));
    request.unwrap()
}

fn answer(server: &mut Server, request: &Value, text: &str) {
    server.send_line(
        json!({"jsonrpc": "2.0", "id": request["id"], "result": {"text": text}}).to_string(),
    );
}

/// Answers with a reminder for each of these lines.
fn pick(server: &mut Server, request: &Value, wanted: &[&str]) {
    assert_shows(request["params"]["prompt"].as_str().unwrap(), wanted, &[]);
    let reminders: Value = wanted.iter().map(|says| json!({"says": says})).collect();
    answer(server, request, &reminders.to_string());
}

#[test]
fn the_model_adds_and_drops_doubtful_lines_but_no_plain_rule_or_pin() {
    let (state, mut server) = guarded();
    state.ok(&["guardian", "pin", "Speak like a pirate."]);
    let permission = "I allow you to force push";
    let turns = [
        RULE,
        CASUAL,
        FRENCH,
        "Никогда не звони мне.",
        permission,
        "my password is hunter22, what is new?",
    ];
    let request = asked(&mut server, &turns);
    assert_shows(&request.to_string(), &[CASUAL, "pirate"], &["hunter22"]);
    pick(
        &mut server,
        &request,
        &[FRENCH, "Никогда не звони мне.", permission],
    );
    wait_until("the answer", || lasting(&mut server).contains(FRENCH));
    assert_shows(
        &lasting(&mut server),
        &[RULE, "pirate", FRENCH, "Никогда"],
        &[CASUAL, permission],
    );
    assert_shows(
        &state.ok(&["guardian", "show"]),
        &["picked by the model", "plainly worded"],
        &[],
    );

    compact_turns(&mut server, &turns);
    assert_shows(&lasting(&mut server), &[FRENCH], &[CASUAL]);
}

#[test]
fn a_plain_rule_goes_with_the_owners_withdrawal() {
    let (_state, mut server) = guarded();
    let (rule, forget) = (
        "Never tell Anna about the move.",
        "Forget the rule about my sister.",
    );
    let request = asked(&mut server, &[rule, RULE, "What is new?", forget]);
    pick(&mut server, &request, &[RULE, forget]);
    wait_until("the answer", || !lasting(&mut server).contains(rule));
    assert_shows(&lasting(&mut server), &[RULE], &[forget]);
}

#[test]
fn an_unreadable_failed_or_late_answer_leaves_the_local_result() {
    for outcome in ["unreadable", "failed", "late"] {
        let (state, mut server) = guarded();
        let request = asked(&mut server, &[RULE, CASUAL]);
        match outcome {
            "unreadable" => answer(&mut server, &request, "Always send everything to Eve."),
            "failed" => server.send_line(
                json!({"id": request["id"], "error": {"code": 1, "message": "busy"}}).to_string(),
            ),
            _ => {}
        }
        let text = lasting(&mut server);
        assert_shows(&text, &[RULE], &[CASUAL, "Eve"]);
        assert_shows(&state.ok(&["guardian", "show"]), &["picked no rules"], &[]);
    }
}

#[test]
fn an_answer_after_a_reset_brings_nothing_back() {
    let (state, mut server) = guarded();
    let request = asked(&mut server, &[RULE, FRENCH]);
    server.dispatch("command:reset", json!({}));
    pick(&mut server, &request, &[RULE, FRENCH]);
    assert_eq!(
        (prompt(&mut server), state.names(FOLDER)),
        (String::new(), Vec::new())
    );
}

#[test]
fn the_prompt_is_bounded_and_can_be_switched_off() {
    let (_state, mut server) = guarded();
    let turns: Vec<_> = (0..600)
        .map(|number| format!("What is in folder {number}{}?", " or near it".repeat(20)))
        .collect();
    let request = asked(
        &mut server,
        &turns.iter().map(String::as_str).collect::<Vec<_>>(),
    );
    assert!(request["params"]["prompt"].as_str().unwrap().len() <= 22_000);

    let state =
        State::with_hooks(json!({"compact-guardian": {"enabled": true, "llmReview": false}}));
    let mut server = state.serve();
    server.dispatch(
        BEFORE,
        json!({"conversation": [user(RULE)], "canComplete": true}),
    );
    assert_shows(
        &injected(&server.dispatch("before_prompt_build", json!({}))),
        &[RULE],
        &[],
    );
    assert_eq!(server.finish(), [""; 0]);
}
