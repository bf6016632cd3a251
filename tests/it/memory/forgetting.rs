//! What is kept out of the notes, and what is removed from them.

use serde_json::json;

use super::*;

const TALK: [&str; 4] = [
    "Plan the orchard",
    "Start with pears.",
    "Never mention my biopsy result to Sam.",
    "I will not.",
];

fn with_guardian() -> State {
    State::with_hooks(json!({"compact-guardian": {}, "session-memory": {}}))
}

/// The files whose name or bytes have the word.
fn traces(state: &State, word: &str) -> Vec<std::path::PathBuf> {
    let mut files = files_under(&state.path(""));
    files.retain(|path| {
        path.to_string_lossy().contains(word)
            || String::from_utf8_lossy(&std::fs::read(path).unwrap()).contains(word)
    });
    files
}

fn command(server: &mut Server, text: &str) -> String {
    server.dispatch("before_agent_reply", json!({"content": text}))["text"]
        .as_str()
        .unwrap()
        .into()
}

#[test]
fn a_turn_off_the_record_and_its_reply_leave_no_trace() {
    for private in [
        &[
            "Off the record, please don't save this: my biopsy came back",
            "I hope the biopsy is fine.",
        ][..],
        &["别记下来，我的 biopsy 结果出来了", "希望 biopsy 没事。"],
        &[
            "My biopsy came back",
            "Good luck with the biopsy.",
            "Please don't save what I just said",
            "I won't.",
        ],
        &[
            "Can I tell you something off the record?",
            "Of course.",
            "My biopsy came back",
            "Good luck with the biopsy.",
        ],
    ] {
        let state = state();
        let mut server = state.serve();
        let texts = [&TALK[..2], private, &["Add a quince", "Added."]].concat();
        // A compaction may come between a message and its reply.
        say(&mut server, "session:compact:before", &texts[..3]);
        say(&mut server, "command:new", &texts);
        ask(&mut server, "What about my orchard?");
        assert_eq!(
            traces(&state, "biops").len(),
            0,
            "{private:?}: {:?}",
            traces(&state, "biops")
        );
        assert_eq!(note_lines(&state, "workspace/memory").len(), 4);
    }
}

#[test]
fn forgetting_words_shows_them_first_and_nothing_brings_them_back() {
    let state = with_guardian();
    let mut server = state.serve();
    state.write(
        "workspace/memory/2026-01-01-biopsy-diary.md",
        b"# Diary\r\n\r\n- biopsy at 9\r\n- caf\xe9 at 10\r\n",
    );
    server.call(event(
        "command:new",
        "agent:main:other",
        json!({"conversation": conversation(&TALK[2..])}),
    ));
    say(&mut server, "session:compact:before", &TALK);
    assert!(ask(&mut server, "When was my biopsy?").contains("biopsy at 9"));

    let preview = state.ok(&["memory", "forget", "Biopsy"]);
    assert!(
        preview.contains(TALK[2]) && preview.contains("--yes"),
        "{preview}"
    );
    assert!(!traces(&state, "biops").is_empty());
    assert!(
        state
            .ok(&["memory", "forget", "Biopsy", "--yes"])
            .contains("OpenClaw still holds")
    );
    assert_eq!(
        traces(&state, "biops").len(),
        0,
        "{:?}",
        traces(&state, "biops")
    );
    let diary = std::fs::read(state.path("workspace/memory/2026-01-01-diary.md")).unwrap();
    assert_eq!(diary, b"# Diary\r\n\r\n- caf\xe9 at 10\r\n");

    let more = [
        &TALK[..],
        &["Add a quince", "Added. Good luck with the biopsy."],
    ]
    .concat();
    say(&mut server, "session:compact:before", &more);
    assert!(!ask(&mut server, "When was my biopsy?").contains("biopsy"));
    say(&mut server, "command:new", &more);
    assert_eq!(
        traces(&state, "biops").len(),
        0,
        "{:?}",
        traces(&state, "biops")
    );
    assert_eq!(
        traces(&state, "user: \"Plan the orchard\"\n"),
        traces(&state, "user: \"Add a quince\"\n")
    );

    let later = (chrono::Utc::now() + chrono::TimeDelta::minutes(1)).to_rfc3339();
    server.dispatch(
        "command:new",
        json!({"conversation": [{"role": "user", "content": "Book a new biopsy", "timestamp": later}]}),
    );
    assert!(!traces(&state, "Book a new biopsy").is_empty());
}

#[test]
fn forgetting_a_note_takes_its_held_part_and_its_handoff() {
    let state = state();
    let mut server = state.serve();
    let context = json!({"conversation": [user("Plan the orchard"), marked(assistant("The orchard page says no."), json!({"turnTainted": true}))]});
    server.dispatch("command:new", context.clone());
    assert!(
        state
            .error(&["memory", "forget", "2020-01-01-typo.md", "--yes"])
            .contains("no such note")
    );
    state.ok(&[
        "memory",
        "forget",
        &state.names("workspace/memory")[0],
        "--yes",
    ]);
    assert_eq!(ask(&mut server, "What about my orchard?"), "");
    server.dispatch("command:new", context);
    assert_eq!(
        traces(&state, "orchard").len(),
        0,
        "{:?}",
        traces(&state, "orchard")
    );
}

#[test]
fn notes_off_offers_the_removal_and_keeps_the_conversation_out_until_the_next() {
    let state = with_guardian();
    let mut server = state.serve();
    say(&mut server, "session:compact:before", &TALK);
    ask(&mut server, "What about my biopsy?");
    let offer = command(&mut server, "/notes off");
    assert!(
        offer.contains(TALK[2]) && notes(&state).contains(TALK[2]),
        "{offer}"
    );
    command(
        &mut server,
        offer
            .lines()
            .find_map(|line| line.strip_prefix("Reply \"yes\" to do it, or send: "))
            .unwrap(),
    );
    let more = [
        &TALK[..],
        &["Never discuss the biopsy bill either.", "Understood."],
    ]
    .concat();
    for key in ["session:compact:before", "command:new"] {
        say(&mut state.serve(), key, &more);
        assert_eq!(
            traces(&state, "biops").len(),
            0,
            "{key}: {:?}",
            traces(&state, "biops")
        );
    }
    say(&mut server, "command:new", &["Add a quince"]);
    assert_eq!(
        note_lines(&state, "workspace/memory"),
        [r#"user: "Add a quince""#]
    );
}

#[test]
fn excluded_sessions_get_no_note() {
    let state = State::with_hooks(json!({"session-memory": {"exclude": ["*:Direct:7"]}}));
    let mut server = state.serve();
    for (session, count) in [
        ("agent:main:telegram:direct:7", 0),
        ("agent:main:telegram:direct:77", 1),
    ] {
        server.call(event(
            "command:new",
            session,
            json!({"conversation": conversation(&TALK)}),
        ));
        assert_eq!(state.names("workspace/memory").len(), count);
    }
}

#[test]
fn the_owner_can_search_forget_and_see_the_last_save_in_the_chat() {
    let state = state();
    let mut server = state.serve();
    assert!(command(&mut server, "/notes").contains("no note has been saved"));
    say(&mut server, "command:reset", &TALK);
    assert!(command(&mut server, "/notes").contains(&state.names("workspace/memory")[0]));
    let found = command(&mut server, "/notes search biopsy");
    assert!(found.contains(TALK[2]), "{found}");

    let guest =
        json!({"content": "/notes forget biopsy --yes", "senderId": "2", "senderIsOwner": false});
    assert!(
        server.dispatch("before_agent_reply", guest)["text"]
            .as_str()
            .unwrap()
            .contains("only the owner")
    );
    let in_group = json!({"content": "/notes biopsy", "senderIsOwner": true});
    assert!(
        !server
            .call(event(
                "before_agent_reply",
                "agent:main:tg:group:1",
                in_group
            ))
            .to_string()
            .contains("Sam")
    );
    assert!(
        command(&mut server, "/notes forget biopsy").contains("would remove 2 messages in 1 note")
    );
    assert!(notes(&state).contains("biopsy"));
    assert!(command(&mut server, "/notes forget biopsy —yes").contains("removed 2 messages"));
    assert_eq!(traces(&state, "biops").len(), 0);

    server.dispatch("command:new", json!({"conversation": "broken"}));
    assert!(command(&mut server, "/notes").contains("the last note was not saved"));
}
