//! Whether the records tell who did what, and the review that comes to the chat.

use serde_json::{Value, json};

use crate::audit_log::{LOG, logging};
use crate::support::*;

fn exec(command: &str, fields: Value) -> Value {
    let mut context = json!({"toolName": "exec", "params": {"command": command}, "senderId": "2002", "runId": "run-1"});
    context
        .as_object_mut()
        .unwrap()
        .extend(fields.as_object().unwrap().clone());
    context
}

fn answer(server: &mut Server, context: Value) {
    let params = event("before_tool_call", SESSION, context);
    server.send_line(json!({"id": "answer", "method": "approval", "params": params}).to_string());
    server.receive();
}

fn guarded() -> State {
    let state = State::new();
    let entries = json!({"command-logger": {}, "require-confirmation": {}});
    state.configure(
        json!({"hooks": {"internal": {"entries": entries}}, "commands": {"ownerAllowFrom": ["telegram:1001"]}}),
    );
    state
}

fn chat(server: &mut Server, sender: &str, content: &str) {
    let context =
        json!({"content": content, "channelId": "telegram", "metadata": {"senderId": sender}});
    server.dispatch("message:received", context);
}

#[test]
fn an_answer_names_who_asked_and_who_answered() {
    let state = guarded();
    let mut server = state.serve();
    answer(
        &mut server,
        exec("reboot", json!({"decision": "allow-once", "approverId": 7})),
    );
    for (sender, decision) in [("2002", "allow-once"), ("1001", "deny")] {
        let sent = json!({"content": format!("/approve plugin:1 {decision}"), "senderId": sender, "channel": "telegram"});
        answer(
            &mut server,
            exec(
                "reboot",
                json!({"decision": decision, "recentCommands": [sent]}),
            ),
        );
    }
    answer(
        &mut server,
        exec("reboot", json!({"decision": "cancelled"})),
    );
    let answers = Value::from(state.audit());
    assert_eq!(
        each(&answers, "action"),
        ["confirm", "confirm", "cancel", "unasked"]
    );
    assert_eq!(each(&answers, "senderId"), ["2002"; 4]);
    assert_eq!(
        [0, 1, 2].map(|index| &answers[index]["approverId"]),
        ["7", "unknown", "1001"]
    );
}

#[test]
fn a_refused_call_counts_once() {
    let state = guarded();
    let mut server = state.serve();
    server.dispatch("before_tool_call", exec("reboot", json!({})));
    answer(&mut server, exec("reboot", json!({"decision": "deny"})));
    server.dispatch(
        "after_tool_call",
        exec("reboot", json!({"error": "Denied by user"})),
    );

    server.dispatch("before_tool_call", exec("halt", json!({"canAsk": false})));
    server.dispatch("after_tool_call", exec("halt", json!({"error": "Not run"})));
    server.dispatch(
        "before_prompt_build",
        json!({"content": "no", "senderId": "1001", "channel": "telegram"}),
    );
    assert_eq!(
        each(&state.audit().into(), "action"),
        ["hold", "cancel", "hold", "cancel"]
    );
    let stats = state.json(&["audit", "stats"]);
    assert_eq!(
        (&stats["denials"], &stats["failures"]),
        (&json!(2), &json!(0))
    );
}

#[test]
fn slash_commands_are_recorded_without_chat_text() {
    let state = guarded();
    let mut server = state.serve();
    for content in [
        "/elevated on",
        "/Model@bot opus",
        "/compact keep the garden plan on top",
        "/confirm",
        "/etc/hosts is gone",
        "/new",
        "hi",
    ] {
        chat(&mut server, "1001", content);
    }
    let records = Value::from(state.audit());
    assert_eq!(
        each(&records, "action"),
        ["elevated", "model", "compact", "/confirm"]
    );
    assert_eq!(
        (
            &records[0]["choice"],
            &records[0]["senderId"],
            &records[2]["choice"]
        ),
        (&json!("on"), &json!("1001"), &Value::Null)
    );
    assert!(!state.read(LOG).contains("garden"));
}

#[test]
fn a_story_has_the_question_the_background_end_and_the_subagents() {
    let state = guarded();
    let mut server = state.serve();
    server.dispatch("before_tool_call", exec("rm notes.md", json!({})));
    answer(
        &mut server,
        exec(
            "rm notes.md",
            json!({"decision": "allow-once", "approverId": "1001"}),
        ),
    );
    server.dispatch(
        "after_tool_call",
        exec("rm notes.md", json!({"background": "running"})),
    );
    server.dispatch("after_tool_call", exec("date", json!({"runId": "run-2"})));
    let child = json!({"senderId": null, "requesterId": "2002", "runId": "run-3", "turnId": "run-1", "parentSessionKey": SESSION});
    server.call(event(
        "after_tool_call",
        "agent:main:subagent:1",
        exec("ls", child),
    ));
    server.dispatch(
        "after_tool_call",
        exec("rm notes.md", json!({"background": "ended", "exitCode": 9})),
    );

    let story = state.ok(&["audit", "show", "3"]);
    for part in [
        "started by guest 2002, and has 5 records",
        "Question: rm notes.md This deletes files",
        "Approved by 1001",
        "exec went on in the background: rm notes.md",
        "(subagent) Ran exec: ls",
        "Background exec failed with exit code 9",
    ] {
        assert!(story.contains(part), "{part} is not in {story}");
    }
    assert_eq!(state.json(&["audit", "--failed"])["action"], "tool_end");
    assert_eq!(state.json(&["audit", "files"])["path"], "notes.md");
}

#[test]
fn hooks_hear_of_findings_and_of_the_command_that_failed() {
    let state = State::with_hooks(json!({"command-logger": {}, "alert": {}}));
    let body = "event.messages.push(`${event.context.kind ?? event.context.command} ${event.context.senderId}`)";
    state.script("hooks/alert", &["audit:finding"], body);
    let mut server = state.serve();
    let told = server.dispatch(
        "after_tool_call",
        exec("git push -f; date >> SOUL.md", json!({})),
    );
    assert_eq!(
        told["messages"],
        json!(["risky-call 2002", "rule-file 2002"])
    );

    for _ in 0..60 {
        server.dispatch("after_tool_call", exec("ls", json!({"error": "no"})));
    }
    let scan = |server: &mut Server| server.dispatch("audit:scan", json!({}))["messages"].take();
    assert_eq!(scan(&mut server), json!(["repeated-failures undefined"]));
    assert_eq!(scan(&mut server), json!([]));

    state.script(
        "hooks/alert",
        &["on-error"],
        "return { reply: event.context.command }",
    );
    let failed = state
        .serve()
        .dispatch("after_tool_call", exec("make test", json!({"exitCode": 2})));
    assert_eq!(failed["messages"], json!(["make test"]));
}

#[test]
fn the_owner_gets_the_review_with_a_head_that_verify_takes() {
    let state = guarded();
    let mut server = state.serve();
    server.dispatch("after_tool_call", exec("git push -f", json!({})));
    let mut ask = |sender| {
        let context = json!({"content": "/audit head", "senderId": sender, "channel": "telegram"});
        server.dispatch("before_agent_reply", context)["text"]
            .as_str()
            .unwrap()
            .to_string()
    };
    assert!(ask("2002").starts_with("Only the owner"));
    let review = ask("1001");
    assert!(
        review.contains("- pushed by force once: `git push -f` (guest 2002)"),
        "{review}"
    );
    state.ok(&[
        "audit",
        "verify",
        "--head",
        review.rsplit(' ').next().unwrap(),
    ]);

    state.write(LOG, state.read(LOG).replace("push -f", "status"));
    assert!(ask("1001").contains("The log has been changed"));
    let status = state.run(&["status", "--strict"]);
    assert!(
        status.code == 1 && status.stdout.contains("audit verify"),
        "{}",
        status.stdout
    );
}

#[test]
fn the_daily_review_is_offered_from_its_time_until_it_is_sent() {
    let state = logging(json!({"dailyAt": "8:00"}));
    let mut server = state.serve();
    let mut offered = |time: &str, is_sent: bool| {
        let mut tick = event(
            "audit:daily",
            "audit",
            json!({"owners": ["1", "telegram:1001"], "sent": is_sent}),
        );
        tick["timestamp"] = format!("2027-01-{time}:00Z").into();
        server.call(tick)["context"]["to"] == "1001"
    };
    assert!(
        !offered("02T07:59", false) && offered("02T08:00", false) && offered("02T08:01", false)
    );
    assert!(
        !offered("02T08:01", true) && !offered("02T23:00", false) && offered("03T09:00", false)
    );
}

#[test]
fn attaching_and_detaching_are_recorded_with_the_system_user() {
    let state = logging(json!({}));
    for command in ["attach", "detach"] {
        assert!(
            state
                .command(&[command, "--yes"])
                .env("USER", "ops")
                .output()
                .unwrap()
                .status
                .success()
        );
    }
    let records = Value::from(state.audit());
    assert_eq!(
        (each(&records, "action"), each(&records, "senderId")),
        (vec!["attach", "detach"], vec!["ops"; 2])
    );
}

#[test]
fn pins_are_recorded_without_their_text() {
    let state = State::with_hooks(json!({"command-logger": {}, "compact-guardian": {}}));
    state.ok(&["guardian", "pin", "Never water the garden"]);
    let pin = json!({"content": "/rules pin Never mow the garden", "senderId": "1001", "senderIsOwner": true});
    state.serve().dispatch("before_agent_reply", pin);
    let records = Value::from(state.audit());
    assert_eq!(
        (each(&records, "action"), each(&records, "senderId")[1]),
        (vec!["pin", "pin"], "1001")
    );
    assert!(!state.read(LOG).contains("garden"));
}
