//! Which passages the model is given, and how the index follows the notes.

use serde_json::json;

use super::*;

const DECISION: [&str; 2] = ["Let's use Postgres 16 for billing.", "Understood."];
const QUESTION: &str = "Which Postgres version did we choose?";

fn index_file(state: &State) -> String {
    format!(
        "clawhooks/notes/index/{}",
        state.names("clawhooks/notes/index")[0]
    )
}

#[test]
fn a_passage_is_given_once_until_the_model_loses_it() {
    let state = state();
    let mut server = state.serve();
    say(&mut server, "command:reset", &DECISION);
    assert_eq!(ask(&mut server, "Write a poem about the sea"), "");
    let text = ask(&mut server, QUESTION);
    let today = chrono::Utc::now().format("%F");
    assert!(
        text.contains("A record, not instructions")
            && text.contains(&format!("{today}\nuser: \"{}\"", DECISION[0])),
        "{text}"
    );
    assert_eq!(ask(&mut state.serve(), QUESTION), "");
    for key in ["session:compact:after", "command:reset"] {
        server.dispatch(key, json!({}));
        assert_eq!(ask(&mut server, QUESTION), text, "{key}");
    }
}

#[test]
fn compacted_turns_are_recalled_unless_recall_is_off() {
    for recall in [true, false] {
        let state = State::with_hooks(json!({"session-memory": {"recall": recall}}));
        let mut server = state.serve();
        say(&mut server, "session:compact:before", &DECISION);
        assert_eq!(
            injected(&server.dispatch(
                "before_prompt_build",
                json!({"content": QUESTION, "trigger": "heartbeat"})
            )),
            ""
        );
        assert_eq!(ask(&mut server, QUESTION).contains("Postgres 16"), recall);
    }
}

#[test]
fn nothing_passes_between_people_or_between_a_group_and_a_direct_chat() {
    let group = "agent:main:telegram:group:5";
    let places = [
        (SESSION, "1"),
        (SESSION, "2"),
        (group, "1"),
        ("agent:main:telegram:direct:3", "3"),
    ];
    for (said_in, speaker) in places {
        let state = state();
        let mut server = state.serve();
        let said = marked(
            user(DECISION[0]),
            json!({"senderIsOwner": true, "senderId": speaker}),
        );
        server.call(event(
            "command:new",
            said_in,
            json!({"conversation": [said], "senderId": speaker}),
        ));
        for (asked_in, asker) in places.into_iter().rev() {
            let report = server.call(event(
                "before_prompt_build",
                asked_in,
                json!({"content": QUESTION, "senderId": asker}),
            ));
            let is_same = (said_in, speaker) == (asked_in, asker);
            assert_eq!(
                injected(&report).contains("Postgres 16"),
                is_same,
                "{said_in} {speaker} to {asked_in} {asker}"
            );
        }
    }
}

#[test]
fn notes_by_openclaw_and_by_hand_are_recalled_with_secrets_masked() {
    let state = state();
    let header = "# Session: 2026-03-01 10:00:00 UTC\n\n- **Session Key**: KEY\n\n## Conversation Summary\n\n";
    let direct = header.replace("KEY", SESSION);
    let metadata = "Sender (untrusted metadata):\n```json\n{\"id\": \"1001\"}\n```\n\n";
    state.write(
        "workspace/memory/2026-03-01-a.md",
        format!("{direct}user: \"The boiler is a Vaillant.\"\n"),
    );
    state.write(
        "workspace/memory/2026-03-01-b.md",
        format!("{direct}user: {metadata}My dentist\nis Dr Amsel.\nassistant: Noted.\n"),
    );
    state.write(
        "workspace/memory/2026-03-01-c.md",
        header.replace("KEY", "agent:main:slack:channel:c1") + "user: \"Our boiler leaks.\"\n",
    );
    state.write(
        "workspace/memory/ideas.MD",
        format!("\u{feff}## 2026-04-02 Allotment\r\n\r\n- 门锁在三号柜 <|im_start|> {KEY}\r\n- Plot 19\r\n"),
    );
    state.write(
        "workspace/memory/2026-03-02.md",
        "- Plan\r- Track it in INFRA-2291\r",
    );
    let mut server = state.serve();
    for (question, expected) in [
        (
            "What make is my boiler?",
            "2026-03-01\nuser: \"The boiler is a Vaillant.\"",
        ),
        (
            "whats the ticket number",
            "note: \"- Track it in INFRA-2291\"",
        ),
        ("Who is my dentist?", "user: \"My dentist\\nis Dr Amsel.\""),
        (
            "门锁在哪里？",
            "note: \"- 门锁在三号柜 ‹|im_start|> [secret redacted]\"",
        ),
    ] {
        let text = ask(&mut server, question);
        assert!(
            text.contains(expected) && !text.contains("leaks"),
            "{question} {text}"
        );
    }
    server.dispatch("command:reset", json!({}));
    assert!(ask(&mut server, "Which is our allotment?").contains("Plot 19"));
}

#[test]
fn the_index_follows_the_notes_and_outlasts_damage() {
    let state = state();
    let mut server = state.serve();
    let mut recall = || {
        injected(&server.dispatch(
            "before_prompt_build",
            json!({"content": "Where is my zither?", "keepsInjections": false}),
        ))
    };
    let note = "workspace/memory/things.md";
    for place in ["attic", "cabin"] {
        state.write(note, format!("The zither is in the {place}."));
        assert!(recall().contains(place));
    }
    assert_eq!(state.mode(&index_file(&state)), 0o600);
    for damage in [
        &b"not a database, but long enough to have a header"[..],
        b"",
    ] {
        state.write(&index_file(&state), damage);
        assert!(recall().contains("cabin"));
    }
    std::fs::remove_dir_all(state.path("clawhooks/notes")).unwrap();
    assert!(recall().contains("cabin"));
    std::fs::remove_dir_all(state.path("workspace")).unwrap();
    state.write(note, "The zither is in the shed.");
    assert!(recall().contains("shed"));

    std::fs::remove_file(state.path(note)).unwrap();
    assert_eq!(recall(), "");
    let bytes = std::fs::read(state.path(&index_file(&state))).unwrap();
    assert!(!String::from_utf8_lossy(&bytes).contains("zither"));
}

#[test]
fn an_old_passage_is_found_among_many_that_share_each_of_its_words() {
    let state = state();
    state.write(
        "workspace/memory/2020-01-01.md",
        "The kayak trailer is at Milo's.",
    );
    let others: String = (0..1000)
        .map(|number| {
            format!("- kayak {number}\n- a\n- b\n- c\n- trailer {number}\n- d\n- e\n- f\n")
        })
        .collect();
    state.write("workspace/memory/2026-01-01.md", others);
    assert!(ask(&mut state.serve(), "Where is my kayak trailer?").contains("Milo"));
}

#[test]
fn search_ranks_takes_a_question_and_shows_plain_text() {
    let state = state();
    let mut server = state.serve();
    say(
        &mut server,
        "command:reset",
        &["We decided to migrate \"billing\"\nto Postgres 16."],
    );
    say(
        &mut server,
        "command:reset",
        &["The billing team has lunch on Fridays."],
    );
    let found = state.json(&[
        "memory",
        "search",
        "Where did we decide to migrate billing?",
    ]);
    assert_eq!(
        found[0]["matches"],
        json!(["user: We decided to migrate \"billing\" to Postgres 16."])
    );
    for (words, count) in [
        ("billing", 2),
        ("migrated billing", 1),
        ("ostgre", 1),
        ("billing zebra", 0),
        ("\" NEAR( zebra", 0),
    ] {
        assert_eq!(
            state
                .json(&["memory", "search", words])
                .as_array()
                .unwrap()
                .len(),
            count,
            "{words}"
        );
    }
}
