//! Hooks that are programs: Python, shell, or any executable.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::{State, each, injected, wait_until};

/// A state with the enabled hook `it`.
fn with_command(file: &str, events: &[&str], settings: Value, code: &str) -> State {
    let state = State::with_hooks(json!({"it": settings}));
    state.write(
        "hooks/it/HOOK.md",
        format!(
            "---\nmetadata: {}\n---\n",
            json!({"openclaw": {"events": events}})
        ),
    );
    state.write(&format!("hooks/it/{file}"), code);
    state
}

pub fn exec(command: &str) -> Value {
    json!({"toolName": "exec", "params": {"command": command}})
}

fn has_ended(pid: &str) -> bool {
    let status = std::fs::read_to_string(Path::new("/proc").join(pid.trim()).join("status"));
    status.ok().is_none_or(|status| status.contains("zombie"))
}

#[test]
fn a_program_gets_the_event_without_the_config_and_its_answer_counts() {
    let code = r#"import json, os, sys
event = json.load(sys.stdin)
print("token sk-ant-api03-AbCdEfGhIjKlMnOpQrStUvWxYz012345", file=sys.stderr)
seen = [",".join(event["context"]), os.path.basename(os.getcwd()), os.environ["GREETING"]]
print(json.dumps({"messages": seen, "context": {"content": event["context"]["content"] + "!", "gone": None}}))"#;
    let state = with_command(
        "handler.py",
        &["pre-process"],
        json!({"env": {"GREETING": "你好"}}),
        code,
    );
    let typed = "$(touch typed) `touch typed` '\"; 中";
    let report = state.serve().dispatch(
        "pre-process",
        json!({"content": typed, "cfg": {"key": 1}, "gone": 1}),
    );
    assert_eq!(
        report["messages"],
        json!(["content,gone", "workspace", "你好"]),
        "{report}"
    );
    assert_eq!(
        report["context"],
        json!({"content": format!("{typed}!"), "gone": null})
    );
    assert!(state.names("workspace").is_empty());
    let log = state.read("clawhooks/logs/it.log");
    assert!(log.contains("token") && !log.contains("AbCdEfGh"), "{log}");
}

#[test]
fn a_guard_lets_through_only_after_a_sound_answer() {
    let state = with_command(
        "handler.sh",
        &["before_tool_call", "before_prompt_build", "message:sent"],
        json!({}),
        "",
    );
    let mut server = state.serve();
    let failed = "failed to run";
    for (code, outcome, text) in [
        ("", "continue", ""),
        ("echo fine", "continue", ""),
        ("echo no >&2; exit 2", "block", "no"),
        ("exit 2", "block", "Blocked by \"it\"."),
        (r#"echo '{"block": "no"}'"#, "block", "no"),
        (r#"echo '{"confirm": "sure?"}'"#, "confirm", "sure?"),
        (
            "\u{feff}#!/bin/sh\r\nif true; then\r\necho crlf >&2\r\nfi\r\nexit 2\r\n",
            "block",
            "crlf",
        ),
        (
            "#!/usr/bin/env bash\n[[ 1 ]] && echo bash >&2; exit 2",
            "block",
            "bash",
        ),
        ("exit 1", "block", failed),
        ("kill -9 0", "block", failed),
        ("echo again", "continue", ""),
        ("yes", "block", failed),
        (r#"echo debug; echo '{"block": "no"}'"#, "block", failed),
        (r#"echo '{"decision": "block"}'"#, "block", failed),
        (r#"echo '{"context": "text"}'"#, "block", failed),
        ("#!/no/such/program", "block", failed),
    ] {
        state.write("hooks/it/handler.sh", code);
        let report = server.dispatch("before_tool_call", exec(&"x".repeat(200_000)));
        assert_eq!(report["outcome"], outcome, "{code}: {report}");
        assert!(
            report["text"].as_str().unwrap_or_default().contains(text),
            "{code}: {report}"
        );
    }
    // So many failures pause a hook, except as a guard.
    let mut server = state.serve();
    state.write("hooks/it/handler.sh", "echo plain");
    assert_eq!(
        injected(&server.dispatch("before_prompt_build", json!({}))),
        "plain"
    );
    assert_eq!(
        server.dispatch("message:sent", json!({}))["messages"],
        json!(["plain"])
    );
    state.write("hooks/it/handler.sh", "echo why >&2; exit 2");
    assert!(
        each(
            &server.dispatch("message:sent", json!({}))["hooks"],
            "reason"
        )[0]
        .ends_with("why")
    );
}

#[test]
fn children_end_at_the_deadline_and_with_clawhooks() {
    let code = "sleep 600 >/dev/null 2>&1 & echo $! >pid.new; mv pid.new pid; wait";
    let state = with_command(
        "handler.sh",
        &["before_tool_call"],
        json!({"timeoutMs": 1500}),
        code,
    );
    let mut server = state.serve();
    assert_eq!(
        each(
            &server.dispatch("before_tool_call", exec("ls"))["hooks"],
            "status"
        ),
        ["timeout"]
    );
    wait_until("the child is killed", || {
        has_ended(&state.read("workspace/pid"))
    });

    state.write("hooks/it/handler.sh", "sleep 600 & echo $! >pid");
    assert_eq!(
        server.dispatch("before_tool_call", exec("ls"))["outcome"],
        "continue"
    );
    server.kill();
    wait_until("the child is killed", || {
        has_ended(&state.read("workspace/pid"))
    });
}

#[test]
fn a_matcher_keeps_the_program_from_starting() {
    for matcher in ["exec", "Bash", "bash, write", "^ex"] {
        let state = with_command(
            "handler.sh",
            &["before_tool_call"],
            json!({}),
            "echo ran >>runs",
        );
        state.write(
            "hooks/it/HOOK.md",
            format!("---\nevents: before_tool_call\nmatcher: {matcher}\n---\n"),
        );
        let mut server = state.serve();
        server.dispatch(
            "before_tool_call",
            json!({"toolName": "read", "params": {"path": "a"}}),
        );
        server.dispatch("before_tool_call", exec("ls"));
        assert_eq!(state.read("workspace/runs"), "ran\n", "{matcher}");
    }
}

#[test]
fn a_stage_entry_names_a_script_or_a_command() {
    let state = State::new();
    state.write("scripts/a.py", "print('a')");
    let entries = json!([
        {"script": "scripts/a.py"},
        {"command": "python3 scripts/a.py"},
        {"command": ["echo", "$HOME"]},
        {"command": "echo b | cat"},
        {"command": "echo never", "matcher": "write"},
    ]);
    state.configure(json!({"hooks": {"before_tool_call": entries}}));
    assert_eq!(
        state.serve().dispatch("before_tool_call", exec("ls"))["messages"],
        json!(["a", "a", "$HOME", "b"])
    );
}

#[test]
fn an_executable_handler_needs_its_bit_and_no_node() {
    let state = with_command(
        "handler",
        &["command:new"],
        json!({}),
        "#!/bin/sh\necho ran",
    );
    let check = || {
        state
            .command(&["check"])
            .env("CLAWHOOKS_NODE", "/none")
            .output()
            .unwrap()
    };
    assert!(
        String::from_utf8_lossy(&[check().stdout, check().stderr].concat()).contains("chmod +x")
    );
    std::fs::set_permissions(
        state.path("hooks/it/handler"),
        PermissionsExt::from_mode(0o700),
    )
    .unwrap();
    assert!(
        state
            .command(&["check", "--strict"])
            .env("CLAWHOOKS_NODE", "/none")
            .output()
            .unwrap()
            .status
            .success()
    );
    assert_eq!(
        state.json(&["emit", "command:new"])["messages"],
        json!(["ran"])
    );
}

#[test]
fn workspace_code_runs_only_as_it_was_enabled() {
    let state = State::new();
    let manifest = "---\nevents: before_tool_call\n---\n";
    state.write("workspace/hooks/it/HOOK.md", manifest);
    state.write(
        "workspace/hooks/it/handler.py",
        "import helper\nopen(__file__ + '.log', 'a').write('ran')",
    );
    state.write("workspace/hooks/it/helper.py", "");
    state.ok(&["enable", "it"]);
    let outcome = || state.serve().dispatch("before_tool_call", exec("ls"))["outcome"].clone();
    assert_eq!([outcome(), outcome()], ["continue", "continue"]);

    state.write(
        "workspace/hooks/it/HOOK.md",
        manifest.replace("\n---", "\nmatcher: none\n---"),
    );
    assert_eq!(outcome(), "block");
    state.write("workspace/hooks/it/HOOK.md", manifest);
    state.write("workspace/hooks/it/helper.py", "open('edited', 'w')");
    assert_eq!(outcome(), "block");
    assert!(
        state.json(&["status"])["problems"]
            .to_string()
            .contains("helper.py")
    );
    assert!(!state.path("workspace/edited").exists());
    state.ok(&["enable", "it"]);
    assert_eq!(outcome(), "continue");
}

#[test]
fn new_writes_a_hook_that_runs_in_each_language() {
    let state = State::new();
    for language in ["python", "sh", "ts", "js"] {
        state.ok(&[
            "new",
            language,
            "--lang",
            language,
            "--event",
            "command:new,before_tool_call",
        ]);
        for key in ["command:new", "before_tool_call"] {
            let report = state.json(&["emit", key, "--hook", language]);
            assert!(
                report["messages"][0]
                    .as_str()
                    .unwrap()
                    .starts_with(&format!("{language} saw")),
                "{report}"
            );
        }
    }
    assert_eq!(state.json(&["check"])["problems"], json!([]));
}
