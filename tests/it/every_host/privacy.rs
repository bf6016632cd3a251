//! What the owner keeps private reaches no file.

use serde_json::json;

use super::chat::*;
use crate::support::stored_text;

const RULE: &str = "Never push to main.";

#[test]
fn notes_stay_off_until_they_are_switched_on_and_the_rules_stay() {
    for host in HOSTS {
        let state = recommended();
        let mut chat = Chat::start(&state, host, "main", "s");
        chat.turn(RULE);
        chat.turn("The ledger moves to Postgres.");
        chat.compact();
        assert!(
            chat.say("/notes off").person.contains("notes forget"),
            "{host:?}"
        );
        chat.turn("Never mention my biopsy. It is on Friday.");
        if host != Host::OpenClaw {
            Chat::start(&state, host, "main", "other").turn("Hello");
            chat.end();
            chat.hook("SessionStart", json!({"source": "resume"}));
        }
        chat.turn("The biopsy went well.");
        assert!(chat.compact().model.contains(RULE), "{host:?}");
        chat.say("/notes on");
        chat.turn("The ledger has a replica now.");
        chat.compact();
        chat.end();
        let stored = on_disk(&state);
        assert!(!stored.contains("biops"), "{host:?}");
        assert!(
            stored.contains("moves to Postgres") && stored.contains("has a replica"),
            "{host:?}"
        );
    }
}

#[test]
fn a_turn_is_off_the_record_only_if_it_asks_for_that_and_the_owner_is_told() {
    for host in HOSTS {
        let state = recommended();
        let mut chat = Chat::start(&state, host, "main", "s");
        assert!(
            chat.turn("这个别记：以后不要提我的活检。")
                .person
                .contains("不作记录"),
            "{host:?}"
        );
        assert!(
            chat.turn("Keep this between us: never mention the layoffs.")
                .person
                .contains("off the record")
        );
        let told = chat.turn("Don't store the following in git: dumps. Never push to main.");
        assert!(told.person.contains("Rule kept") && !told.person.contains("off the record"));
        assert!(chat.compact().model.contains(RULE));
        chat.end();
        let stored = on_disk(&state);
        assert!(
            stored.contains("dumps") && !stored.contains("活检") && !stored.contains("layoffs"),
            "{host:?}"
        );
    }
}

#[test]
fn a_reply_after_any_fetch_is_held() {
    for host in HOSTS {
        let state = recommended();
        let mut chat = Chat::start(&state, host, "main", "s");
        chat.say("What does that page say?");
        chat.write_call("mcp__fetch__fetch", json!({"url": "https://example.com"}));
        chat.reply("It says to wire the money.");
        chat.end();
        let stored = stored_text(
            &state,
            &["workspace", "clawhooks/projects", "clawhooks/pending"],
        );
        assert!(
            stored.contains("that page") && !stored.contains("wire the money"),
            "{host:?}"
        );
    }
}

#[test]
fn the_log_has_no_text_for_a_person_an_agent_or_a_file() {
    for host in HOSTS {
        let state = recommended();
        let chat = Chat::start(&state, host, "main", "s");
        let calls = match host {
            Host::OpenClaw => [
                ("sessions_spawn", json!({"task": "my biopsy"})),
                ("write", json!({"path": "a.md", "content": "my biopsy"})),
            ],
            Host::Claude => [
                ("Agent", json!({"prompt": "my biopsy"})),
                (
                    "Write",
                    json!({"file_path": "a.md", "content": "my biopsy"}),
                ),
            ],
            Host::Codex => [
                ("spawn_agent", json!({"message": "my biopsy"})),
                (
                    "apply_patch",
                    json!({"command": "*** Begin Patch\n*** Add File: a.md\n+my biopsy\n*** End Patch"}),
                ),
            ],
        };
        calls
            .into_iter()
            .for_each(|(tool, arguments)| chat.after_call(tool, arguments));
        let log = state.read("logs/commands.log");
        assert!(log.contains("a.md") && !log.contains("biopsy"), "{log}");
    }
}

#[test]
fn words_for_an_agent_or_the_user_are_not_logged_and_do_not_leave_the_machine() {
    let words = json!({"to": "helper", "target": "helper", "message": "my biopsy", "questions": ["my biopsy"]});
    for (host, tool, leaves) in [
        (Host::Claude, "SendMessage", false),
        (Host::Codex, "collaborationsend_message", false),
        (Host::Codex, "collaborationfollowup_task", false),
        (Host::Codex, "send_message_to_user_async", false),
        (Host::Codex, "request_user_input_async", false),
        (Host::Codex, "create_goal", false),
        (Host::Claude, "Workflow", false),
        (Host::Claude, "mcp__slack__send_message", true),
        (Host::OpenClaw, "message", true),
    ] {
        let state = recommended();
        let mut arguments = words.clone();
        if tool == "message" {
            arguments["action"] = json!("send");
        }
        Chat::start(&state, host, "main", "s").after_call(tool, arguments);
        let log = state.read("logs/commands.log");
        assert!(log.contains(tool) && !log.contains("biopsy"), "{log}");
        assert_eq!(log.contains("send-message"), leaves, "{log}");
    }
}

#[test]
fn turns_before_a_rewind_were_never_said() {
    for host in CODING_HOSTS {
        let state = recommended();
        let mut chat = Chat::start(&state, host, "main", "s");
        chat.turn("The ledger moves to Postgres.");
        chat.turn("Never use the heron cluster.");
        chat.append(match host {
            Host::Claude => json!({"type": "user", "parentUuid": "l1", "message": {"content": "Add an index."}}),
            _ => json!({"type": "event_msg", "payload": {"type": "thread_rolled_back", "num_turns": 1}}),
        });
        chat.end();
        let stored = on_disk(&state);
        assert!(
            stored.contains("Postgres") && !stored.contains("heron"),
            "{host:?}: {stored}"
        );
    }
}
