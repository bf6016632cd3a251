//! A personal assistant has an owner, guests, subagents and cron jobs. A rule holds for all, and a yes is for one question.

use serde_json::{Value, json};

use super::chat::recommended;
use crate::support::*;

const MAIL: &str = "gog gmail send --to bob@example.com --body hi";
const GROUP: &str = "telegram:group:-1";

fn send(server: &mut Server, key: &str, session: &str, context: Value) -> Value {
    server.call(event(key, &format!("agent:main:{session}"), context))
}

fn say(server: &mut Server, words: &str) -> String {
    let stage = if words.starts_with('/') {
        "before_agent_reply"
    } else {
        "before_prompt_build"
    };
    send(server, stage, "main", json!({"content": words})).to_string()
}

fn runs(server: &mut Server, session: &str, command: &str) -> bool {
    let call = json!({"toolName": "exec", "params": {"command": command}, "canAsk": false});
    send(server, "before_tool_call", session, call)["outcome"] == "continue"
}

/// Says a rule that only a model can turn into a check, and answers as that model.
fn say_with_model(server: &mut Server) {
    let rule = "Never email my boss without asking me.";
    let context = json!({"content": rule, "canComplete": true, "canNotify": true});
    server.send(event("before_prompt_build", "agent:main:main", context));
    let check = json!([{"says": rule, "act": ["send-mail"]}]).to_string();
    // The prompt's report, the request to the model, and the notice.
    for _ in 0..3 {
        let line = server.receive();
        if line["method"].is_string() {
            server.send_line(json!({"id": line["id"], "result": {"text": check}}).to_string());
        }
    }
}

#[test]
fn the_recommended_hooks_do_not_listen_to_incoming_messages() {
    // OpenClaw would refuse its goals.
    let state = recommended();
    let mut server = state.serve();
    server.send_line(json!({"id": 1, "method": "listeners"}).to_string());
    let events = &server.receive()["result"]["events"];
    assert!(
        events["pre-process"].is_null() && events["before_agent_reply"].is_number(),
        "{events}"
    );
}

#[test]
fn a_rule_that_is_said_again_is_enforced_again() {
    let state = recommended();
    let mut server = state.serve();
    for _ in 0..2 {
        say_with_model(&mut server);
        assert!(!runs(&mut server, "main", MAIL));
        say(&mut server, "/rules drop 1");
        assert!(runs(&mut server, "main", MAIL));
    }
}

#[test]
fn a_rule_under_notes_off_is_one_rule_and_outlasts_a_restart_without_its_words() {
    let state = recommended();
    let mut server = state.serve();
    say(&mut server, "/notes off");
    say(&mut server, "Never send emails.");
    say(&mut server, "/rules drop 1");
    assert!(runs(&mut server, "main", MAIL));
    say_with_model(&mut server);
    server.finish();
    assert!(!runs(&mut state.serve(), "cron:mail", MAIL));
    assert!(!stored_text(&state, &["clawhooks"]).contains("boss"));
}

#[test]
fn a_guest_gets_no_allowance_and_a_groups_subagent_no_private_words() {
    let state = recommended();
    let mut server = state.serve();
    say(&mut server, "Never send emails.");
    let call = json!({"toolName": "exec", "params": {"command": MAIL}, "spawnedBy": format!("agent:main:{GROUP}")});
    let report = send(&mut server, "before_tool_call", "subagent:1", call);
    assert!(
        report["outcome"] != "continue" && !report.to_string().contains("Never send"),
        "{report}"
    );

    assert!(!runs(&mut server, "main", MAIL));
    say(&mut server, "/rules allow");
    assert!(runs(&mut server, "main", MAIL));
    let call = json!({"toolName": "exec", "params": {"command": MAIL}, "senderId": "2", "senderIsOwner": false});
    assert_ne!(
        send(&mut server, "before_tool_call", GROUP, call)["outcome"],
        "continue"
    );
}

#[test]
fn a_yes_is_for_a_job_only_while_its_question_is_the_last() {
    let (first, second) = ("gog gmail trash 1", "gog gmail trash 2");
    for (sent, is_released) in [
        ("Good morning!", true),
        ("Good morning! Want the news?", false),
    ] {
        let state = recommended();
        let mut server = state.serve();
        assert!(!runs(&mut server, "cron:tidy", first) && !runs(&mut server, "cron:tidy", second));
        assert!(say(&mut server, "Hello").contains(second));
        send(
            &mut server,
            "message:sent",
            "cron:morning",
            json!({"content": sent}),
        );
        say(&mut server, "yes");
        assert!(!runs(&mut server, "cron:tidy", first), "{sent}");
        say(&mut server, "yes");
        let released = [first, second].map(|command| runs(&mut server, "cron:tidy", command));
        assert_eq!(released, [is_released; 2], "{sent}");
    }
}

#[test]
fn a_stop_ends_a_question() {
    for is_stopped in [false, true] {
        let state = recommended();
        let mut server = state.serve();
        assert!(!runs(&mut server, "main", "gog gmail trash 1"));
        if is_stopped {
            send(&mut server, "command:stop", "main", json!({}));
        }
        say(&mut server, "ok");
        assert_eq!(runs(&mut server, "main", "gog gmail trash 1"), !is_stopped);
    }
}

#[test]
fn the_review_names_all_who_may_have_got_mail() {
    let state = recommended();
    let mut server = state.serve();
    for (command, exit_code) in [
        (
            "for to in a@example.com b@example.com; do gog gmail send --to $to; done",
            0,
        ),
        ("gog gmail send --to c@example.com && ls none", 2),
        ("gog gmail send --to d@example.com", 1),
    ] {
        let call = json!({"toolName": "exec", "toolCallId": command, "params": {"command": command}, "exitCode": exit_code});
        send(&mut server, "after_tool_call", "main", call);
    }
    let review = say(&mut server, "/audit");
    assert!(
        review.contains("to `a@example.com`, `b@example.com`")
            && review.contains("to `c@example.com`, perhaps")
            && !review.contains("to `d@example.com`"),
        "{review}"
    );
}
