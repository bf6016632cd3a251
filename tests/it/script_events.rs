//! What a script sees, and what comes of what it does.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;

use serde_json::{Value, json};

use crate::support::{SESSION, State, event, injected};

/// A state with one enabled hook, `it`.
pub fn with_script(events: &[&str], settings: Value, body: &str) -> State {
    let state = State::with_hooks(json!({"it": settings}));
    state.script("hooks/it", events, body);
    state
}

/// Something that the first hook's run says, as text.
pub fn said(report: &Value, field: &str) -> String {
    let value = &report["hooks"][0][field];
    value.as_str().map_or_else(|| value.to_string(), Into::into)
}

#[test]
fn a_handler_sees_what_it_would_in_openclaw() {
    let body = "const { cfg } = event.context;
        event.messages.push(event.timestamp.toISOString(), cfg.hooks.internal.entries.it.word, process.cwd());
        event.messages.push(`${globalThis.calls = (globalThis.calls ?? 0) + 1}`, `${'cfg' in { ...event.context }}`);
        cfg.touched = true;";
    let state = with_script(
        &["command:new", "message:sent"],
        json!({"word": "one"}),
        body,
    );
    let (mut server, workspace) = (state.serve(), state.path("workspace"));
    let at = |key| json!({"type": key, "sessionKey": SESSION, "timestamp": 86_400_000, "context": {"id": u64::MAX}});

    let report = server.call(at("command:new"));
    assert_eq!(
        report["messages"],
        json!(["1970-01-02T00:00:00.000Z", "one", workspace, "1", "true"])
    );
    assert_eq!(report["context"], json!({}));
    let report = server.call(at("message:sent"));
    assert_eq!(
        report["messages"],
        json!(["1970-01-02T00:00:00.000Z", "one", workspace, "2", "false"])
    );
}

#[test]
fn env_reaches_its_own_hook_only() {
    let state =
        State::with_hooks(json!({"a": {"env": {"WORD": "mine", "PATH": "/nowhere"}}, "b": {}}));
    for dir in ["hooks/a", "hooks/b"] {
        state.script(
            dir,
            &["command:new"],
            "event.messages.push(`${process.env.WORD}`);",
        );
    }
    assert_eq!(
        state.json(&["emit", "command:new"])["messages"],
        json!(["mine", "undefined"])
    );
}

#[test]
fn sessions_do_not_wait_for_each_other_and_agents_keep_their_folders() {
    let body = "const fs = await import('node:fs');
        while (event.context.waitFor && !fs.existsSync(event.context.waitFor)) await new Promise((r) => setTimeout(r, 5));
        event.messages.push(process.cwd());";
    let state = with_script(&["message:received"], json!({}), body);
    let mut server = state.serve();
    let slow = server.send(event(
        "message:received",
        SESSION,
        json!({"waitFor": state.path("go")}),
    ));
    for (session, workspace) in [
        ("agent:main:other", "workspace"),
        ("agent:ops:main", "workspace-ops"),
    ] {
        assert_eq!(
            server.call(event("message:received", session, json!({})))["messages"],
            json!([state.path(workspace)])
        );
    }
    state.write("go", "");
    let answer = server.receive();
    assert_eq!(
        (&answer["id"], &answer["result"]["messages"]),
        (&json!(slow), &json!([state.path("workspace")]))
    );
}

#[test]
fn bootstrap_entries_are_completed_or_refused() {
    let body = "const [first] = event.context.bootstrapFiles; first.content += '!';
        event.context.bootstrapFiles = [first, {path: 'notes/NOTE.md', content: 'n', virtual: true}, {name: 'X', content: 'x'}];";
    let state = with_script(&["agent:bootstrap"], json!({}), body);
    let agents = |content| json!({"name": "AGENTS.md", "path": "/w/AGENTS.md", "content": content, "missing": false});
    let report = state.serve().dispatch(
        "agent:bootstrap",
        json!({"bootstrapFiles": [agents("a"), agents("dropped")]}),
    );
    let note = json!({"path": "notes/NOTE.md", "content": "n", "virtual": true, "name": "NOTE.md", "missing": false});
    assert_eq!(
        report["context"],
        json!({"bootstrapFiles": [agents("a!"), note]})
    );
    assert!(
        said(&report, "warnings").contains("hook `it`: it has no `path`"),
        "{report}"
    );
}

#[test]
fn stage_results_become_outcomes() {
    let events = [
        "pre-process",
        "before_agent_reply",
        "before_prompt_build",
        "before_tool_call",
        "on-error",
        "message:sent",
    ];
    let state = with_script(&events, json!({}), "return event.context.give;");
    let mut server = state.serve();
    for (key, give, outcome, text) in [
        ("pre-process", json!({"block": "no"}), "block", json!("no")),
        (
            "pre-process",
            json!({"block": ""}),
            "block",
            json!("Blocked by \"it\"."),
        ),
        (
            "pre-process",
            json!({"block": 1}),
            "block",
            json!("Blocked because the check \"it\" failed to run."),
        ),
        (
            "pre-process",
            json!({"block": false}),
            "continue",
            Value::Null,
        ),
        ("pre-process", json!({"reply": "hi"}), "reply", json!("hi")),
        (
            "before_agent_reply",
            json!({"handled": true, "reply": {"text": "hi"}}),
            "reply",
            json!("hi"),
        ),
        (
            "before_agent_reply",
            json!({"handled": false}),
            "continue",
            Value::Null,
        ),
        (
            "before_tool_call",
            json!({"block": true, "blockReason": "no"}),
            "block",
            json!("no"),
        ),
        ("on-error", json!({"retry": true}), "retry", Value::Null),
        (
            "before_tool_call",
            json!({"confirm": "sure?"}),
            "confirm",
            json!("sure?"),
        ),
        (
            "message:sent",
            json!({"block": "no"}),
            "continue",
            Value::Null,
        ),
    ] {
        let report = server.dispatch(key, json!({"content": "text", "give": give}));
        assert_eq!(
            (&report["outcome"], &report["text"]),
            (&json!(outcome), &text),
            "{key} {give}"
        );
    }
    for key in ["inject", "prependContext"] {
        assert_eq!(
            injected(&server.dispatch("before_prompt_build", json!({"give": {key: "note"}}))),
            "note"
        );
    }
    let report = server.dispatch(
        "pre-process",
        json!({"content": "text", "give": {"blocked": true}}),
    );
    assert!(
        said(&report, "warnings").contains("did you mean `block`?"),
        "{report}"
    );
}

#[test]
fn content_is_rewritten_only_to_text() {
    let state = with_script(
        &["post-process"],
        json!({}),
        "event.context.content = event.context.to; delete event.context.old;",
    );
    let mut server = state.serve();
    let report = server.dispatch(
        "post-process",
        json!({"content": "a", "to": "b\u{2028}😀", "old": 1}),
    );
    assert_eq!(
        report["context"],
        json!({"content": "b\u{2028}😀", "old": null})
    );
    for context in [json!({"content": "a", "to": 5}), json!({"content": "a"})] {
        let report = server.dispatch("post-process", context);
        assert!(
            said(&report, "reason").contains("must be a string") && report["context"] == json!({}),
            "{report}"
        );
    }
}

#[test]
fn a_reminder_and_todays_notes_reach_the_next_prompt_once() {
    let body = "const fs = await import('node:fs'), { join } = await import('node:path');
        event.messages.push('Read the rules first.');
        event.messages.push(fs.readFileSync(join(process.cwd(), 'memory', `${event.timestamp.toISOString().slice(0, 10)}.md`), 'utf8'));";
    let state = with_script(&["command:new"], json!({}), body);
    state.write("workspace/memory/2026-03-04.md", "今天发布");
    let mut server = state.serve();
    server.call(
        json!({"type": "command:new", "sessionKey": SESSION, "timestamp": "2026-03-04T05:06:07Z"}),
    );
    assert_eq!(
        injected(&server.call(event("before_prompt_build", "agent:main:other", json!({})))),
        ""
    );
    let text = injected(&server.dispatch("before_prompt_build", json!({})));
    assert!(
        text.contains("Read the rules first.") && text.contains("今天发布"),
        "{text}"
    );
    assert_eq!(
        injected(&server.dispatch("before_prompt_build", json!({}))),
        ""
    );
}

#[test]
fn plans_saved_before_compaction_are_named_after_it() {
    let body = "const fs = await import('node:fs');
        if (event.action === 'compact:before') fs.writeFileSync('saved.json', JSON.stringify(fs.readdirSync('temp')));
        else event.messages.push(`Go on with ${JSON.parse(fs.readFileSync('saved.json', 'utf8'))}`);";
    let state = with_script(
        &["session:compact:before", "session:compact:after"],
        json!({}),
        body,
    );
    state.write("workspace/temp/move-plan.md", "1. pack");
    let mut server = state.serve();
    server.dispatch("session:compact:before", json!({}));
    server.dispatch("session:compact:after", json!({}));
    assert!(
        injected(&server.dispatch("before_prompt_build", json!({})))
            .contains("Go on with move-plan.md")
    );
}

#[test]
fn a_commonjs_bootstrap_hook_skips_subagents() {
    let state = with_script(&["agent:bootstrap"], json!({}), "");
    let handler = "module.exports = (event) => { if (event.sessionKey.includes(':subagent:')) return;
        event.context.bootstrapFiles.push({path: 'RULES.md', content: 'be brief', virtual: true}); };";
    state.write("hooks/it/handler.js", handler);
    let mut server = state.serve();
    assert_eq!(
        server.dispatch("agent:bootstrap", json!({}))["context"]["bootstrapFiles"][0]["name"],
        "RULES.md"
    );
    assert_eq!(
        server.call(event("agent:bootstrap", "agent:main:subagent:1", json!({})))["context"],
        json!({})
    );
}

#[test]
fn a_notification_in_chinese_arrives_even_if_it_is_not_awaited() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/notify", listener.local_addr().unwrap());
    let mock = std::thread::spawn(move || {
        let mut request = BufReader::new(listener.accept().unwrap().0);
        let headers: Vec<_> = request
            .by_ref()
            .lines()
            .map(Result::unwrap)
            .take_while(|line| !line.is_empty())
            .collect();
        let length = headers.iter().find_map(|line| {
            line.to_lowercase()
                .strip_prefix("content-length: ")?
                .parse()
                .ok()
        });
        let mut body = vec![0; length.unwrap()];
        request.read_exact(&mut body).unwrap();
        request
            .get_mut()
            .write_all(b"HTTP/1.1 204 No Content\r\nConnection: close\r\n\r\n")
            .unwrap();
        String::from_utf8(body).unwrap()
    });
    let body =
        "void fetch(process.env.URL, {method: 'POST', body: `新会话：${event.sessionKey}`});";
    let state = with_script(&["command:new"], json!({"env": {"URL": url}}), body);
    state.ok(&["emit", "command:new"]);
    crate::support::wait_until("the mock has the request", || mock.is_finished());
    assert_eq!(mock.join().unwrap(), format!("新会话：{SESSION}"));
}

#[test]
fn new_and_emit_show_a_hook_firing_for_every_kind_of_event() {
    let state = State::new();
    for (index, key) in [
        "command:new",
        "agent:bootstrap",
        "message:sent",
        "pre-process",
        "on-error",
    ]
    .into_iter()
    .enumerate()
    {
        let name = format!("0{index}");
        state.ok(&["new", &name, "--event", key]);
        let shown = state.ok(&["emit", key, "--hook", &name]);
        let lines = [
            format!("{name}: ok in"),
            format!("message: {name} saw {key}"),
            format!("log of {name}: {key} in {SESSION}"),
        ];
        assert!(lines.iter().all(|line| shown.contains(line)), "{shown}");
    }
    state.ok(&["check", "--strict"]);
    assert!(state.error(&["new", "00"]).contains("already exists"));
    assert!(
        state
            .error(&["new", "../up"])
            .contains("cannot be a hook's name")
    );
    assert!(
        state
            .error(&["new", "x", "--event", "command:nwe"])
            .contains("did you mean `command:new`?")
    );
    assert!(
        state
            .error(&["emit", "command:reset", "--hook", "00"])
            .contains("its events are command:new")
    );
    assert!(
        state
            .ok(&["emit", "after_compaction"])
            .contains("did you mean `session:compact:after`?")
    );
}

#[test]
fn the_given_context_overrides_the_sample() {
    let state = with_script(
        &["message:received"],
        json!({"enabled": false}),
        "event.messages.push(event.context.content, event.context.channelId);",
    );
    let report = state.json(&[
        "emit",
        "message:received",
        "--hook",
        "it",
        "--context",
        "{content: 'mine'}",
    ]);
    assert_eq!(report["messages"], json!(["mine", "telegram"]));
}

#[test]
fn variables_of_the_env_file_and_the_config_reach_a_hook() {
    let state = State::new();
    state.configure(json!({"env": {"vars": {"B": "b"}, "C": "${A}c"}, "hooks": {"internal": {"entries": {"it": {}}}}}));
    state.write(".env", "A=a\n");
    state.script(
        "hooks/it",
        &["message:sent"],
        "event.messages.push(process.env.A + process.env.B + process.env.C)",
    );
    state.write(
        "hooks/it/HOOK.md",
        "---\nmetadata: {openclaw: {events: [message:sent], requires: {env: [A, B]}}}\n---\n",
    );
    let mut server = state.serve();
    assert_eq!(
        server.dispatch("message:sent", json!({}))["messages"],
        json!(["abac"])
    );
    state.write(".env", "A=xx\n");
    assert_eq!(
        server.dispatch("message:sent", json!({}))["messages"],
        json!(["xxbxxc"])
    );
}

#[test]
fn a_trial_leaves_the_real_session_alone() {
    let state = State::with_hooks(json!({"compact-guardian": {}, "session-memory": {}}));
    state.script(
        "hooks/it",
        &["command:new"],
        "event.messages.push('only a test')",
    );
    state.ok(&[
        "emit",
        "command:new",
        "--context",
        r#"{"conversation": [{"role": "user", "content": "Plan the move"}]}"#,
    ]);
    state.ok(&["guardian", "pin", "Speak like a pirate."]);
    assert_eq!(
        injected(&state.json(&["emit", "command:new", "--hook", "it"])),
        "only a test"
    );
    state.ok(&["emit", "command:new", "--hook", "compact-guardian"]);
    let prompt = injected(&state.json(&["emit", "before_prompt_build"]));
    assert!(
        prompt.contains("Plan the move") && prompt.contains("pirate") && !prompt.contains("a test"),
        "{prompt}"
    );
}

#[test]
fn too_much_text_for_the_next_prompt_is_reported() {
    let state = State::with_hooks(json!({"it": {}}));
    state.script(
        "hooks/it",
        &["command:new"],
        "event.messages.push(...Array(40).fill('again'))",
    );
    assert!(
        state.json(&["emit", "command:new"])["warnings"][0]
            .as_str()
            .unwrap()
            .contains("oldest 8")
    );
    assert_eq!(
        injected(&state.json(&["emit", "before_prompt_build"]))
            .lines()
            .count(),
        32
    );
}
