use serde_json::json;

use crate::support::*;

#[test]
fn a_report_has_the_documented_shape() {
    let state = State::with_hooks(json!({"command-logger": {}}));
    let mut report = state
        .serve()
        .dispatch("command:new", json!({"unknown": [1]}));
    assert!(report["hooks"][0]["durationMs"].take().is_number());
    let hooks = json!([{"name": "command-logger", "status": "ok", "durationMs": null}]);
    assert_eq!(
        report,
        json!({"outcome": "continue", "text": null, "messages": [], "inject": [], "context": {}, "hooks": hooks})
    );
}

#[test]
fn malformed_and_oversized_lines_get_an_error_and_serving_goes_on() {
    let state = State::new();
    let mut server = state.serve();
    for (line, code) in [
        (b"{nope".to_vec(), -32700),
        (vec![b'x'; (64 << 20) + 1], -32600),
        (vec![b'['; 100_000], -32700),
    ] {
        server.send_line(line);
        server.send_line("\r");
        assert_eq!(server.receive()["error"]["code"], code);
        assert_eq!(
            server.dispatch("command:new", json!({}))["outcome"],
            "continue"
        );
    }
}

#[test]
fn every_event_is_answered_before_the_end_and_a_notification_is_not() {
    let state = State::with_hooks(json!({"session-memory": {}}));
    let mut server = state.serve();
    let reset = event(
        "command:new",
        SESSION,
        json!({"conversation": conversation(&["hello there"])}),
    );
    server.send_line(json!({"jsonrpc": "2.0", "method": "dispatch", "params": reset}).to_string());
    let id = server.send(reset);
    assert_eq!(
        server
            .finish()
            .iter()
            .map(|answer| &answer["id"])
            .collect::<Vec<_>>(),
        [id]
    );
    assert_eq!(state.names("workspace/memory").len(), 2);
}

#[test]
fn a_config_edit_applies_to_the_next_event_and_a_broken_one_is_reported() {
    let state = State::new();
    let mut server = state.serve();
    assert_eq!(
        server.dispatch("command:new", json!({}))["hooks"],
        json!([])
    );
    state.ok(&["enable", "command-logger"]);
    assert_eq!(
        each(&server.dispatch("command:new", json!({}))["hooks"], "name"),
        ["command-logger"]
    );

    state.write("openclaw.json", "{\n  hooks: {");
    let report = server.dispatch("command:new", json!({}));
    assert_eq!(each(&report["hooks"], "name"), ["command-logger"]);
    assert!(
        report["warnings"][0]
            .as_str()
            .unwrap()
            .contains("openclaw.json:2:"),
        "{report}"
    );

    state.configure(json!({}));
    assert_eq!(
        server.dispatch("command:new", json!({}))["hooks"],
        json!([])
    );
}

#[test]
fn listeners_names_only_what_an_enabled_hook_needs() {
    let state = State::with_hooks(json!({"boot-md": {"timeoutMs": 700}}));
    let mut server = state.serve();
    server.send_line(r#"{"id": 1, "method": "listeners"}"#);
    assert_eq!(
        server.receive()["result"],
        json!({"events": {"gateway:startup": 700}, "guards": []})
    );
}
