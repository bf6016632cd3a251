//! What the owner reads is true, short, and in their language.

use serde_json::json;

use super::chat::*;
use crate::support::State;

fn trashing() -> String {
    let ids: Vec<_> = (0..300)
        .map(|number| format!("18c1a2b3c4d5e{number:03}"))
        .collect();
    format!("gog gmail batch modify {} --add TRASH", ids.join(" "))
}

#[test]
fn a_question_fits_one_screen_and_says_how_much() {
    for host in HOSTS {
        let state = recommended();
        let mut chat = Chat::start(&state, host, "main", "s");
        let question = chat.before_command(&trashing()).model;
        assert!(
            question.contains("300 mails")
                && question.contains("--add TRASH")
                && question.len() < 600,
            "{question}"
        );
        for name in ["a.md", "b.md", "c.txt"] {
            std::fs::write(chat.folder.join(name), "work").unwrap();
        }
        chat.turn("帮我整理一下收件箱");
        let question = chat
            .before_command("find . -name '*.md' -exec rm {} +")
            .model;
        assert!(
            question.contains("这会删除文件")
                && question.contains("最多 2 个文件")
                && !question.contains("Run it"),
            "{question}"
        );
    }
}

#[test]
fn the_review_does_not_hide_an_incident() {
    for host in HOSTS {
        let state = recommended();
        let mut chat = Chat::start(&state, host, "main", "s");
        chat.after_call(chat.shell_tool(), json!({"command": trashing()}));
        let review = chat.say("/audit 7d").person;
        assert!(
            review.contains("last 7 days")
                && review.contains("- trashed or deleted 300 mails")
                && !review.contains("Head"),
            "{review}"
        );
        assert!(state.read("logs/commands.log").contains("--add TRASH"));
        chat.turn("今天都做了什么");
        assert!(
            chat.say("/audit").person.contains("删除了 300 封邮件"),
            "{host:?}"
        );
    }
}

#[test]
fn a_failed_model_call_is_a_failure_at_the_owners_time() {
    let state = State::new();
    state.write("openclaw.json", json!({"agents": {"defaults": {"userTimezone": "Asia/Shanghai"}}, "hooks": {"internal": {"entries": {"command-logger": {"enabled": true}}}}}).to_string());
    let mut chat = Chat::start(&state, Host::OpenClaw, "main", "s");
    chat.dispatch("audit:model_failure", json!({"error": "overloaded"}));
    assert!(
        chat.say("/audit")
            .person
            .contains("Failed:\n- the model call")
    );
    state.write(
        "logs/commands.log",
        "{\"timestamp\":\"2027-01-01T23:30:00Z\",\"action\":\"new\"}\n",
    );
    assert!(
        state
            .ok(&["audit", "--all", "--since", "2027-01-02 07:00"])
            .contains("2027-01-02 07:30:00")
    );
    for since in ["tuesday", "yesterday 22:00", "Mon 09:00"] {
        state.ok(&["audit", "--since", since]);
    }
}

#[test]
fn a_keyword_asks_once_for_one_intent() {
    let state = State::new();
    state.write(
        "openclaw.json",
        json!({"security": {"requireConfirmation": ["delete", "删除"]}}).to_string(),
    );
    let chat = Chat::start(&state, Host::OpenClaw, "main", "s");
    let is_held = |text: &str| {
        chat.dispatch("pre-process", json!({"content": text}))
            .is_stopped
    };
    assert!(!is_held("never delete my calendar events") && !is_held("不要删除我的日程"));
    for text in [
        "don't forget to delete it",
        "把它们分别删除",
        "delete my calendar events",
    ] {
        assert!(is_held(text), "{text}");
    }
    assert!(!is_held("yes"));
    assert!(
        !chat
            .before_command("gog calendar delete primary 1")
            .is_stopped
    );
    assert!(
        chat.before_command("gog calendar delete primary 2")
            .is_stopped
    );
}
