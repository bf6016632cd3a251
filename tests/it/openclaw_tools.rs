//! Tool calls that come through Tool Search, Code Mode and Codex.

use serde_json::{Value, json};

use crate::support::*;

fn call(id: &str, name: &str, arguments: Value) -> Value {
    json!({"role": "assistant", "content": [{"type": "toolCall", "id": id, "name": name, "arguments": arguments}]})
}

fn nested(parent: &str, name: &str, input: Value, details: Value) -> Value {
    let details = json!({"parentToolCallId": parent, "toolCallId": format!("{parent}:1"), "toolName": name, "input": input, "result": {"details": details}});
    json!({"role": "custom", "customType": "openclaw.nested-tool.v1", "content": "", "details": details})
}

#[test]
fn cells_wrappers_and_patches_are_not_read_as_shell() {
    let state = State::new();
    state.configure(json!({"security": {"requireConfirmation": ["rm"]}}));
    let mut server = state.serve();
    let code = "await read({path: \"AGENTS.md\"}); await exec({command: 'rm x'})";
    let patch = "*** Begin Patch\n*** Add File: it's.sh\n+rm x (\n*** End Patch";
    for (context, outcome) in [
        (
            json!({"toolName": "exec", "toolKind": "code_mode_exec", "params": {"code": code, "command": code}}),
            "continue",
        ),
        (
            json!({"toolName": "tool_call", "params": {"id": "exec", "args": {"command": "rm x"}}}),
            "continue",
        ),
        (
            json!({"toolName": "apply_patch", "params": {"command": patch}}),
            "continue",
        ),
        (
            json!({"toolName": "exec", "params": {"command": "rm x"}}),
            "confirm",
        ),
        // The model chooses a call's arguments, so they cannot make a cell of a command.
        (
            json!({"toolName": "exec", "params": {"code": "rm x", "command": "rm x"}}),
            "confirm",
        ),
    ] {
        assert_eq!(
            server.dispatch("before_tool_call", context.clone())["outcome"],
            outcome,
            "{context}"
        );
    }
}

#[test]
fn the_log_has_one_record_of_the_inner_call() {
    let state = State::with_hooks(json!({"command-logger": {}}));
    let mut server = state.serve();
    let args = json!({"action": "send", "text": "CHAT-TEXT"});
    let code = format!("await message({args})");
    server.dispatch(
        "after_tool_call",
        json!({"toolName": "message", "params": args}),
    );
    server.dispatch(
        "after_tool_call",
        json!({"toolName": "tool_call", "params": {"id": "message", "args": args}}),
    );
    server.dispatch(
        "after_tool_call",
        json!({"toolName": "exec", "params": {"code": code, "command": code}}),
    );
    assert_eq!(each(&state.audit().into(), "tool"), ["message"]);
    assert!(!state.read("logs/commands.log").contains("CHAT-TEXT"));
}

#[test]
fn inner_calls_are_restored_like_direct_ones() {
    let state = State::with_hooks(json!({"compact-guardian": {}}));
    let accepted = |key: &str| json!({"status": "accepted", "childSessionKey": key});
    let conversation = json!([
        {"role": "user", "content": "get going"},
        call("a", "tool_call", json!({"id": "sessions_spawn", "args": {"task": "count sheep"}})),
        nested("a", "sessions_spawn", json!({"task": "count sheep"}), accepted("child-1")),
        {"role": "toolResult", "toolCallId": "a", "details": {"result": {"details": accepted("child-1")}}},
        call("b", "tool_call", json!({"id": "openclaw:core:sessions_spawn", "args": {"task": "count goats"}})),
        {"role": "toolResult", "toolCallId": "b", "details": {"result": {"details": accepted("child-2")}}},
        call("c", "exec", json!({"code": "await write({})"})),
        nested("c", "write", json!({"path": "labels.txt"}), json!({})),
        call("d", "apply_patch", json!({"changes": [{"path": "main.rs", "kind": {"type": "update"}}]})),
    ]);
    let mut server = state.serve();
    server.dispatch(
        "session:compact:before",
        json!({"conversation": conversation}),
    );
    let restore = injected(&server.dispatch("before_prompt_build", json!({})));
    for text in ["count sheep", "count goats", "labels.txt", "main.rs"] {
        assert_eq!(restore.matches(text).count(), 1, "{text} in {restore}");
    }
}

#[test]
fn a_reply_after_any_kind_of_fetch_is_held() {
    let page = json!({"externalContent": {"untrusted": true}});
    for fetch in [
        call("a", "tool_call", json!({"id": "web_fetch", "args": {}})),
        call("a", "pdf", json!({"pdf": "https://example.org/a.pdf"})),
        nested("a", "some_new_reader", json!({}), page),
    ] {
        let state = State::with_hooks(json!({"session-memory": {}}));
        let conversation = json!([{"role": "user", "content": "read it"}, fetch, {"role": "assistant", "content": "PAGE-TEXT"}]);
        state
            .serve()
            .dispatch("command:new", json!({"conversation": conversation}));
        assert!(!stored_text(&state, &["workspace", "clawhooks/pending"]).contains("PAGE-TEXT"));
        assert!(stored_text(&state, &["clawhooks/memory"]).contains("PAGE-TEXT"));
    }
}

#[test]
fn only_a_real_error_raises_on_error() {
    let state = State::with_hooks(json!({"alert": {}}));
    state.script(
        "hooks/alert",
        &["on-error"],
        "return {reply: event.context.error};",
    );
    let mut server = state.serve();
    for (result, told) in [
        (json!({"error": false}), json!([])),
        (json!({"error": "", "exitCode": 0}), json!([])),
        (json!({"exitCode": 3}), json!(["exit code 3"])),
        (json!({"error": {"message": "boom"}}), json!(["boom"])),
    ] {
        assert_eq!(
            server.dispatch("after_tool_call", result.clone())["messages"],
            told,
            "{result}"
        );
    }
}
