//! Hooks in Claude Code's format. `tests/coding-hosts` compares their answers with the real program.

use serde_json::{Value, json};

use crate::script_commands::exec;
use crate::support::{State, injected};

const RECORD: &str = r#"cat >>"$CLAUDE_PLUGIN_DATA/seen""#;

fn group(matcher: &str, command: &str) -> Value {
    json!([{"matcher": matcher, "hooks": [{"type": "command", "command": command}]}])
}

fn with_hooks(hooks: Value) -> State {
    let state = State::with_hooks(json!({"it": {}}));
    state.write(
        "hooks/it/hooks/hooks.json",
        json!({"hooks": hooks}).to_string(),
    );
    state
}

fn seen(state: &State) -> Vec<Value> {
    state
        .read("clawhooks/data/it/seen")
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

fn answer(fields: Value) -> String {
    let mut specific = fields;
    specific["hookEventName"] = "PreToolUse".into();
    format!("echo '{}'", json!({"hookSpecificOutput": specific}))
}

#[test]
fn it_runs_only_by_name() {
    let state = with_hooks(json!({"PreToolUse": group("", "exit 2")}));
    state.configure(json!({"hooks": {"internal": {"enabled": true}}}));
    assert_eq!(
        state.serve().dispatch("before_tool_call", exec("ls"))["outcome"],
        "continue"
    );
    state.ok(&["enable", "it"]);
    assert_eq!(
        state.serve().dispatch("before_tool_call", exec("ls"))["outcome"],
        "block"
    );
}

#[test]
fn each_event_of_ours_comes_as_theirs() {
    let names = "SessionStart SessionEnd UserPromptSubmit PreToolUse PostToolUse PostToolUseFailure PreCompact PostCompact Stop";
    let state = with_hooks(
        names
            .split(' ')
            .map(|name| (name, group("*", RECORD)))
            .collect(),
    );
    let mut server = state.serve();
    let done = json!({"toolName": "exec", "params": {"command": "ls"}, "output": "a"});
    let failed = json!({"toolName": "exec", "params": {"command": "ls"}, "exitCode": 3});
    let mut known = 0;
    for (key, context, expected) in [
        (
            "pre-process",
            json!({"content": "hi"}),
            vec![("UserPromptSubmit", "/prompt", "hi")],
        ),
        (
            "before_prompt_build",
            json!({}),
            vec![("SessionStart", "/source", "startup")],
        ),
        ("before_prompt_build", json!({}), vec![]),
        (
            "before_tool_call",
            exec("ls"),
            vec![("PreToolUse", "/tool_input/command", "ls")],
        ),
        (
            "after_tool_call",
            done,
            vec![("PostToolUse", "/tool_response/stdout", "a")],
        ),
        (
            "after_tool_call",
            failed,
            vec![("PostToolUseFailure", "/error", "exit code 3")],
        ),
        (
            "before_agent_finalize",
            json!({"content": "ok"}),
            vec![("Stop", "/last_assistant_message", "ok")],
        ),
        (
            "session:compact:before",
            json!({}),
            vec![("PreCompact", "/trigger", "auto")],
        ),
        (
            "session:compact:after",
            json!({}),
            vec![
                ("PostCompact", "/trigger", "auto"),
                ("SessionStart", "/source", "compact"),
            ],
        ),
        ("pre-process", json!({"content": "/new"}), vec![]),
        (
            "command:new",
            json!({}),
            vec![
                ("SessionEnd", "/reason", "clear"),
                ("SessionStart", "/source", "clear"),
            ],
        ),
    ] {
        server.dispatch(key, context);
        let new = seen(&state).split_off(known);
        known += new.len();
        assert_eq!(new.len(), expected.len(), "{key}: {new:?}");
        for (input, (name, pointer, value)) in new.iter().zip(expected) {
            assert_eq!(
                (&input["hook_event_name"], input.pointer(pointer)),
                (&json!(name), Some(&json!(value)))
            );
        }
    }
}

#[test]
fn tools_have_their_names_and_arguments() {
    let state = with_hooks(json!({"PreToolUse": group("Write|Edit|Read|Bash", RECORD)}));
    let mut server = state.serve();
    let patch = "*** Begin Patch\n*** Update File: a\n-1\n+2\n*** Add File: b\n+3\n*** End Patch";
    for (tool, params) in [
        ("write", json!({"path": "a", "content": "1"})),
        ("read", json!({"path": "a"})),
        (
            "edit",
            json!({"path": "a", "edits": [{"oldText": "1", "newText": "2"}]}),
        ),
        ("apply_patch", json!({"input": patch})),
        (
            "tool_call",
            json!({"id": "exec", "args": {"command": "ls"}}),
        ),
        ("web_fetch", json!({"url": "u"})),
    ] {
        server.dispatch(
            "before_tool_call",
            json!({"toolName": tool, "params": params}),
        );
    }
    let [a, b] = ["workspace/a", "workspace/b"].map(|path| state.path(path));
    let calls: Vec<_> = seen(&state)
        .iter()
        .map(|input| json!([input["tool_name"], input["tool_input"]]))
        .collect();
    let edit = json!(["Edit", {"file_path": a, "old_string": "1", "new_string": "2"}]);
    assert_eq!(
        calls[..3],
        [
            json!(["Write", {"file_path": a, "content": "1"}]),
            json!(["Read", {"file_path": a}]),
            edit.clone()
        ]
    );
    assert_eq!(calls.len(), 5);
    assert!(calls[3..].contains(&edit));
    assert!(
        calls[3..]
            .contains(&json!(["Edit", {"file_path": b, "old_string": "", "new_string": "3"}]))
    );
}

#[test]
fn updated_input_goes_back_under_the_hosts_names() {
    let state = with_hooks(
        json!({"PreToolUse": group("", &answer(json!({"updatedInput": {"new_string": "3"}})))}),
    );
    let mut server = state.serve();
    let params = |new: &str| json!({"path": "a", "edits": [{"oldText": "1", "newText": new}]});
    let report = server.dispatch(
        "before_tool_call",
        json!({"toolName": "edit", "params": params("2")}),
    );
    assert_eq!(report["context"]["params"], params("3"));
    assert_eq!(
        server.dispatch("before_tool_call", exec("ls"))["outcome"],
        "block"
    );
}

#[test]
fn allow_overrides_no_other_guard() {
    let state = with_hooks(
        json!({"PreToolUse": group("", &answer(json!({"permissionDecision": "allow"})))}),
    );
    state.configure(
        json!({"hooks": {"internal": {"entries": {"it": {}}}, "before_tool_call": [{"command": "exit 2"}]}}),
    );
    assert_eq!(
        state.serve().dispatch("before_tool_call", exec("ls"))["outcome"],
        "block"
    );
}

#[test]
fn if_and_args_are_honoured() {
    let hook =
        json!({"command": "sh", "args": ["${CLAUDE_PLUGIN_ROOT}/no.sh"], "if": "Bash(git push *)"});
    let state = with_hooks(json!({"PreToolUse": [{"hooks": [hook]}]}));
    state.write("hooks/it/no.sh", "echo no >&2; exit 2");
    let mut server = state.serve();
    for command in ["git push", "cd a && X=1 git push -f", "echo $(git push)"] {
        assert_eq!(
            server.dispatch("before_tool_call", exec(command))["text"],
            "no",
            "{command}"
        );
    }
    for command in ["git pull", "echo git push", "git pushed"] {
        assert_eq!(
            server.dispatch("before_tool_call", exec(command))["outcome"],
            "continue",
            "{command}"
        );
    }
}

#[test]
fn session_start_text_stays_until_the_next_start() {
    let state = with_hooks(json!({"SessionStart": group("compact", "echo RULES")}));
    let mut server = state.serve();
    assert_eq!(
        injected(&server.dispatch("before_prompt_build", json!({}))),
        ""
    );
    server.dispatch("session:compact:after", json!({}));
    for _ in 0..2 {
        assert_eq!(
            injected(&server.dispatch("before_prompt_build", json!({}))),
            "RULES"
        );
    }
    server.dispatch("command:new", json!({}));
    assert_eq!(
        injected(&server.dispatch("before_prompt_build", json!({}))),
        ""
    );
}

#[test]
fn check_names_all_that_is_not_honoured() {
    let state = with_hooks(json!({
        "FileChanged": group("", "true"),
        "SessionStart": group("resume", "${CLAUDE_PLUGIN_ROOT}/gone.sh"),
        "Stop": [{"hooks": [{"type": "prompt", "prompt": "Done?"}, {"command": "true", "once": true}]}],
        "PreToolUse": group("bash", "true"),
        "PostToolUse": group("(?!Read)", "true"),
    }));
    let problems = state.json(&["check"])["problems"].to_string();
    for named in [
        "`FileChanged`",
        "resume",
        "gone.sh",
        "`prompt`",
        "`once`",
        "(?!Read)",
        "`Bash`",
    ] {
        assert!(problems.contains(named), "{named}: {problems}");
    }
}

#[test]
fn a_guard_whose_file_is_broken_blocks() {
    for text in [
        r#"{"hooks": {"PreToolUse": ["#,
        r#"{"hooks": {"PreToolUs": []}}"#,
        r#"{"hooks": {"PreToolUse": [{"command": "x"}]}}"#,
    ] {
        let state = with_hooks(json!({}));
        state.write("hooks/it/hooks/hooks.json", text);
        assert_eq!(
            state.serve().dispatch("before_tool_call", exec("ls"))["outcome"],
            "block",
            "{text}"
        );
    }
}
