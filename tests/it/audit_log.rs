//! What command-logger writes.

use serde_json::{Value, json};

use crate::support::*;

pub const LOG: &str = "logs/commands.log";

pub fn logging(settings: Value) -> State {
    State::with_hooks(json!({"command-logger": settings}))
}

fn logged_call(context: Value) -> Value {
    let state = logging(json!({}));
    state.serve().dispatch("after_tool_call", context);
    state.audit().remove(0)
}

#[test]
fn a_command_starts_with_the_five_fields_of_openclaw_in_an_owner_only_file() {
    let state = logging(json!({}));
    state.write(LOG, "");
    let mut command = event("command:new", SESSION, json!({"senderId": 1001, "commandSource": "telegram"}));
    command["timestamp"] = "2027-01-01T22:37:41.977Z".into();
    state.serve().call(command);
    let five = r#"{"timestamp":"2027-01-01T22:37:41.977Z","action":"new","sessionKey":"agent:main:main","senderId":"1001","source":"telegram","#;
    assert!(state.read(LOG).starts_with(five), "{}", state.read(LOG));
    assert_eq!(state.mode(LOG), 0o600);
}

#[test]
fn a_tool_call_has_masked_arguments_and_its_outcome() {
    let secret = "sk-ant-api03-abcdefghijklmnopqrstuvwxyz012345";
    let params = json!({"command": format!("deploy {secret} 北京"), "env": {"password": "hunter2"}});
    let error = format!("refused {secret}");
    let record = logged_call(json!({"toolName": "exec", "params": params, "error": error, "durationMs": 12}));
    let args = json!({"command": "deploy [secret redacted] 北京", "env": {"password": "[secret redacted]"}});
    let fields = ["action", "tool", "args", "outcome", "error", "durationMs"].map(|field| &record[field]);
    assert_eq!(json!(fields), json!(["tool_call", "exec", args, "error", "refused [secret redacted]", 12]));
    assert_eq!(logged_call(json!({"toolName": "exec", "error": null}))["outcome"], "ok");
}

#[test]
fn arguments_are_bounded_and_a_long_one_does_not_crowd_out_the_next() {
    let long = "长".repeat(300_000);
    let params = json!({"a": long, "b": long, "c": long, "path": "/etc/hosts", "many": vec![&long[..900]; 5000]});
    let record = logged_call(json!({"toolName": "write", "params": params, "error": long}));
    assert_eq!(record["args"]["path"], "/etc/hosts");
    assert!(record["args"]["a"].as_str().unwrap().ends_with("…[300000 characters]"));
    assert!(record.to_string().len() < 40_000);
}

#[test]
fn chat_text_is_left_out_of_arguments_and_errors() {
    let chat = "meet me at \"the pier\"";
    for (tool, params) in [
        ("message", json!({"action": "send", "target": "1001", "message": chat, "poll": {"options": [chat]}})),
        ("mcp__slack__postNote", json!({"target": "1001", "body": chat})),
        ("sendText", json!({"target": "1001", "words": chat})),
        ("other", json!({"target": "1001", "message": {"parts": [chat]}})),
    ] {
        let error = format!("cannot send {chat} in {params}");
        let record = logged_call(json!({"toolName": tool, "params": params, "error": error}));
        assert!(!record.to_string().contains("pier"), "{record}");
        assert_eq!(record["args"]["target"], "1001");
    }
}
