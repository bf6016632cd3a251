//! `/rules`

use serde_json::json;

use super::support::*;
use crate::support::{Server, event};

fn say(server: &mut Server, text: &str) -> String {
    let report = server.dispatch(
        "before_agent_reply",
        json!({"content": text, "senderId": "1", "senderIsOwner": true}),
    );
    report["text"]
        .as_str()
        .unwrap_or_else(|| panic!("{report}"))
        .into()
}

#[test]
fn the_owner_lists_pins_and_drops_rules() {
    let (_state, mut server) = guarded();
    assert_shows(
        &say(&mut server, "/rules"),
        &["No rules", "/rules pin"],
        &[],
    );
    compact_turns(&mut server, &[RULE, "Always answer in French."]);
    assert_shows(
        &say(&mut server, "/rules"),
        &[&format!("1. {RULE}\n"), "2. Always answer in French.\n"],
        &[],
    );
    assert_eq!(
        say(&mut server, "/rules drop 2"),
        "Dropped: Always answer in French."
    );
    say(&mut server, "/rules pin 1");
    say(&mut server, "/rules always Speak like a pirate.");
    assert_shows(
        &say(&mut server, "/rules drop 7"),
        &["not exactly one"],
        &[],
    );
    assert_shows(
        &say(&mut server, "/rules"),
        &[
            "first.\n   pinned",
            "2. Speak like a pirate.\n   pinned for every",
        ],
        &["French"],
    );
    assert_shows(&lasting(&mut server), &[RULE, "pirate"], &["French"]);
}

#[test]
fn it_answers_in_the_owners_language_and_to_nobody_else() {
    let (_state, mut server) = guarded();
    compact_turns(&mut server, &[RULE, "今天天气怎么样？", "明天呢？"]);
    assert_shows(&say(&mut server, "/rules"), &["规则", RULE], &[]);

    let group = "agent:main:telegram:group:-1";
    server.call(event(
        "before_agent_reply",
        group,
        json!({"content": "/rules pin No jokes.", "senderId": "1", "senderIsOwner": true}),
    ));
    for command in ["/rules", "/rules drop 1"] {
        let context = json!({"content": command, "senderId": "2", "senderIsOwner": false});
        assert_shows(
            &server
                .call(event("before_agent_reply", group, context))
                .to_string(),
            &["Only the owner"],
            &["jokes"],
        );
    }
}
