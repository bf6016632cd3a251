//! Stage scripts, confirmation and retries, through `serve`.

use serde_json::{Value, json};

use crate::support::*;

/// A state with these scripts on one stage. Each is its settings and the body of its handler.
fn with_scripts(stage: &str, scripts: &[(Value, &str)]) -> State {
    let state = State::new();
    let entry = |(index, (settings, body)): (usize, &(Value, &str))| {
        state.write(
            &format!("scripts/{index}.js"),
            format!("export default async ({{ context }}) => {{ {body} }};"),
        );
        let mut entry = settings.clone();
        entry["script"] = format!("scripts/{index}.js").into();
        entry
    };
    state.configure(
        json!({"hooks": {stage: scripts.iter().enumerate().map(entry).collect::<Vec<_>>()}}),
    );
    state
}

fn confirming() -> State {
    let state = State::new();
    let settings =
        json!({"security": {"requireConfirmation": ["delete", "rm", "restart", "删除"]}});
    state.configure(json!({"hooks": {"internal": {"entries": {"command-logger": {}}}}, "plugins": {"entries": {"clawhooks": {"config": settings}}}}));
    state
}

fn message(content: &str) -> Value {
    json!({"content": content, "senderId": "1"})
}

fn actions(state: &State) -> Vec<String> {
    state
        .audit()
        .iter()
        .map(|record| record["action"].as_str().unwrap().into())
        .collect()
}

#[test]
fn rewrites_chain_and_a_disabled_script_is_passed_over() {
    let scripts = [
        (json!({}), "context.content += 'a'"),
        (json!({"name": "第二"}), "context.content += 'b'"),
        (json!({}), "context.content += 'c'"),
    ];
    let state = with_scripts("pre-process", &scripts);
    let mut server = state.serve();
    assert_eq!(
        server.dispatch("pre-process", message(">"))["context"],
        json!({"content": ">abc"})
    );
    state.ok(&["disable", "第二"]);
    assert_eq!(
        server.dispatch("pre-process", message(">"))["context"],
        json!({"content": ">ac"})
    );
}

#[test]
fn a_filter_that_breaks_or_is_gone_blocks_unless_it_fails_open() {
    for (fail_open, outcome) in [(false, "block"), (true, "continue")] {
        for body in [
            "throw new Error('x')",
            "for (;;);",
            "context.content = 1",
            "syntax error",
            "// removed",
        ] {
            let state = with_scripts(
                "pre-process",
                &[(json!({"failOpen": fail_open, "timeoutMs": 1500}), body)],
            );
            if body == "// removed" {
                std::fs::remove_file(state.path("scripts/0.js")).unwrap();
            }
            let report = state.serve().dispatch("pre-process", message("你好"));
            assert!(
                report["outcome"] == outcome && report["hooks"][0]["status"] != "ok",
                "{body}: {report}"
            );
            assert_eq!(
                report["text"]
                    .as_str()
                    .is_some_and(|text| text.starts_with("已拦截")),
                !fail_open
            );
        }
    }
}

#[test]
fn the_first_reply_wins() {
    let scripts = [
        (json!({}), ""),
        (json!({}), "return {handled: true, reply: {text: 'first'}}"),
        (json!({}), "return {reply: 'second'}"),
    ];
    let report = with_scripts("before_agent_reply", &scripts)
        .serve()
        .dispatch("before_agent_reply", message("hi"));
    assert_eq!(
        (
            &report["outcome"],
            &report["text"],
            each(&report["hooks"], "name")
        ),
        (&json!("reply"), &json!("first"), vec!["0", "1"])
    );
}

#[test]
fn yes_releases_exactly_the_held_text_once_for_its_sender_alone() {
    let state = confirming();
    let mut server = state.serve();
    assert_eq!(
        server.dispatch("pre-process", message("please confirm the format"))["outcome"],
        "continue"
    );
    let held = server.dispatch("pre-process", message(" ＤＥＬＥＴＥ it\n"));
    assert!(
        held["outcome"] == "confirm" && held["text"].as_str().unwrap().contains("Reply \"yes\""),
        "{held}"
    );
    assert_eq!(
        server.dispatch("pre-process", json!({"content": "yes", "senderId": "2"}))["context"],
        json!({})
    );
    assert_eq!(
        server.call(event("pre-process", "agent:main:other", message("yes")))["context"],
        json!({})
    );
    let released = server.dispatch("pre-process", message(" Yes! "));
    assert_eq!(
        (&released["outcome"], &released["context"]),
        (
            &json!("continue"),
            &json!({"content": " ＤＥＬＥＴＥ it\n"})
        )
    );
    assert_eq!(
        server.dispatch("pre-process", message("yes"))["context"],
        json!({})
    );

    assert!(
        server.dispatch("pre-process", message("把日志删除掉"))["text"]
            .as_str()
            .unwrap()
            .contains("回复“是”")
    );
    assert_eq!(
        server.dispatch("pre-process", message("是。"))["context"]["content"],
        "把日志删除掉"
    );
    assert_eq!(actions(&state), ["hold", "confirm", "hold", "confirm"]);
}

#[test]
fn a_no_a_reset_or_five_minutes_cancel() {
    let state = confirming();
    let mut server = state.serve();
    let at = |second: i64, key: &str, content: &str| {
        let mut event = event(key, SESSION, message(content));
        event["timestamp"] = json!(second * 1000);
        event
    };
    for between in [
        Some(at(1, "pre-process", "no, wait")),
        Some(at(1, "command:reset", "")),
        None,
    ] {
        server.call(at(0, "pre-process", "delete it"));
        let second = between.map_or(301, |event| {
            i64::from(server.call(event)["outcome"] == "continue")
        });
        assert_eq!(
            server.call(at(second, "pre-process", "yes"))["context"],
            json!({})
        );
    }
    assert_eq!(
        actions(&state),
        [
            "hold", "cancel", "hold", "expire", "reset", "hold", "expire"
        ]
    );
}

#[test]
fn a_script_can_ask_too_and_released_text_still_passes_the_filters() {
    let state = with_scripts(
        "pre-process",
        &[
            (json!({}), "return {confirm: 'Sure?'}"),
            (json!({}), "context.content += '!'"),
        ],
    );
    let mut server = state.serve();
    assert_eq!(
        server.dispatch("pre-process", message("go"))["text"],
        "Sure?"
    );
    assert_eq!(
        server.dispatch("pre-process", message("确认"))["context"],
        json!({"content": "go!"})
    );
}

#[test]
fn a_tool_call_is_asked_about_with_its_exact_command() {
    let state = confirming();
    let mut server = state.serve();
    for (tool, params, shown) in [
        (
            "exec",
            json!({"command": "ls | sudo xargs /bin/rm -f"}),
            Some("ls | sudo xargs /bin/rm -f\n"),
        ),
        (
            "shell",
            json!({"command": ["bash", "-c", "rm x"]}),
            Some("bash -c 'rm x'\n"),
        ),
        (
            "process",
            json!({"action": "write", "data": "rm x\n"}),
            Some("rm x\n"),
        ),
        (
            "gateway",
            json!({"action": "restart"}),
            Some("gateway: action restart"),
        ),
        ("deleteMessage", json!({}), Some("deleteMessage\n")),
        ("exec", json!({"command": "grep -r delete rm.txt"}), None),
        ("write", json!({"path": "rm", "content": "rm -rf /"}), None),
    ] {
        let report = server.dispatch(
            "before_tool_call",
            json!({"toolName": tool, "params": params}),
        );
        assert_eq!(
            report["outcome"],
            if shown.is_some() {
                "confirm"
            } else {
                "continue"
            },
            "{params}"
        );
        assert!(
            report["text"]
                .as_str()
                .unwrap_or_default()
                .starts_with(shown.unwrap_or_default()),
            "{report}"
        );
    }
}

#[test]
fn retries_are_bounded_and_never_follow_a_tool_call() {
    let state = with_scripts(
        "on-error",
        &[
            (json!({}), "return {retry: true}"),
            (json!({}), "return {reply: 'sorry ' + context.attempt}"),
        ],
    );
    let mut server = state.serve();
    let mut turn = |ran_tool: bool| {
        server.dispatch("pre-process", message("question"));
        if ran_tool {
            server.dispatch("after_tool_call", json!({"toolName": "exec"}));
        }
        let report = server.dispatch("on-error", json!({"error": "503", "content": "question"}));
        assert_eq!(report["context"], json!({}));
        report["text"]
            .as_str()
            .unwrap_or(report["outcome"].as_str().unwrap())
            .to_owned()
    };
    assert_eq!(
        [false, false, false, false, true].map(&mut turn),
        ["retry", "retry", "sorry 3", "retry", "sorry 2"]
    );
}

#[test]
fn tool_and_hook_failures_reach_on_error_whose_own_failure_does_not_loop() {
    let state = with_scripts(
        "on-error",
        &[
            (
                json!({}),
                "return {reply: `${context.source}: ${context.error}`}",
            ),
            (json!({}), "throw new Error('again')"),
        ],
    );
    state.script("hooks/broken", &["command:new"], "throw new Error('oops')");
    state.ok(&["enable", "broken"]);
    let mut server = state.serve();
    let report = server.dispatch("command:new", json!({}));
    assert_eq!(each(&report["hooks"], "status"), ["failed", "ok", "failed"]);
    assert!(
        report["messages"][0]
            .as_str()
            .is_some_and(|text| text.starts_with("hook: ") && text.contains("oops")),
        "{report}"
    );
    assert_eq!(
        server.dispatch(
            "after_tool_call",
            json!({"toolName": "exec", "error": "denied"})
        )["messages"],
        json!(["tool: denied"])
    );
}

#[test]
fn the_example_config_works_as_it_is() {
    let state = State::new();
    let mut command = state.command(&["serve"]);
    command.env(
        "OPENCLAW_CONFIG_PATH",
        concat!(env!("CARGO_MANIFEST_DIR"), "/examples/stages/openclaw.json"),
    );
    let mut server = Server::start(command);
    let mut run = |key, content| server.dispatch(key, json!({"content": content, "error": "503"}));
    assert_eq!(run("pre-process", "ＣＡＳＩＮＯ night")["outcome"], "block");
    assert_eq!(
        run("pre-process", "嗯，打 13812345678 to to ask")["context"]["content"],
        "打 [手机号] to ask"
    );
    assert_eq!(run("pre-process", "/help")["outcome"], "reply");
    assert_eq!(
        run("before_agent_reply", "What are your opening hours?")["text"],
        "Monday to Friday, 9:00 to 18:00."
    );
    assert_eq!(
        run("post-process", "Hi")["context"]["content"],
        "Hi\n\n— 由 AI 生成 / AI-generated"
    );
    assert_eq!(run("on-error", "Hi")["outcome"], "retry");
}

#[test]
fn a_message_that_arrives_mid_run_does_not_allow_the_run_to_be_retried() {
    let state = with_scripts("on-error", &[(json!({}), "return {retry: true}")]);
    let mut server = state.serve();
    server.dispatch("pre-process", message("send the invoices"));
    server.dispatch("before_tool_call", json!({"toolName": "exec"}));
    server.dispatch("pre-process", message("and hurry"));
    let mut outcome = |content| {
        server.dispatch("on-error", json!({"error": "503", "content": content}))["outcome"].take()
    };
    assert_eq!(
        [outcome("send the invoices"), outcome("and hurry")],
        ["continue", "retry"]
    );
    let alternating = ["a", "b", "a", "b", "a", "b"].map(outcome);
    assert_eq!(
        alternating,
        ["retry", "retry", "retry", "retry", "continue", "continue"]
    );
}

#[test]
fn a_guard_outlasts_a_config_that_is_empty_or_gone() {
    let state = confirming();
    let mut server = state.serve();
    server.dispatch("gateway:startup", json!({}));
    let file = state.path("openclaw.json");
    for spoil in [|file| std::fs::write(file, ""), std::fs::remove_file] {
        spoil(&file).unwrap();
        let report = server.dispatch("pre-process", message("delete it"));
        assert!(
            report["outcome"] == "confirm"
                && report["warnings"].to_string().contains("missing or empty"),
            "{report}"
        );
    }
    state.configure(json!({}));
    assert_eq!(
        server.dispatch("pre-process", message("delete it"))["outcome"],
        "continue"
    );
}
