//! Which conversation is read from a JSONL file or the SQLite store.

use serde_json::{Value, json};

use crate::support::*;

const STORE: &str = "agents/main/agent/openclaw-agent.sqlite";
const START: i64 = 1_800_000_000_000;

fn state() -> State {
    State::with_hooks(json!({"session-memory": {}}))
}

/// Entries one second apart, each the child of the one before. `RESET` is a reset, and `a<b` is `a` as a child of `b`.
fn entries(texts: &[&str]) -> Vec<Value> {
    let mut previous = Value::Null;
    let entry = |(index, text): (i64, &&str)| {
        let (text, parent) = text
            .split_once('<')
            .map_or((*text, None), |(text, parent)| (text, Some(parent)));
        let id = if text == "RESET" {
            format!("reset-{index}")
        } else {
            text.into()
        };
        let before = std::mem::replace(&mut previous, json!(id));
        let mut entry = json!({"type": "reset", "id": id, "parentId": parent.map_or(before, Value::from), "timestamp": START + index * 1000});
        if text != "RESET" {
            (entry["type"], entry["message"]) =
                ("message".into(), json!({"role": "user", "content": text}));
        }
        entry
    };
    (0..).zip(texts).map(entry).collect()
}

fn jsonl(entries: &[Value]) -> String {
    entries.iter().map(|entry| format!("{entry}\n")).collect()
}

/// Every second row is compressed.
fn write_store(state: &State, entries: &[Value]) -> rusqlite::Connection {
    let store = rusqlite::Connection::open(state.write(STORE, "")).unwrap();
    store
        .execute_batch(
            "CREATE TABLE transcript_events (session_id, seq, event_json, event_zstd, PRIMARY KEY (session_id, seq))",
        )
        .unwrap();
    for (seq, entry) in (0..).zip(entries) {
        let json = entry.to_string();
        let (plain, packed) = if seq % 2 == 0 {
            (Some(json), None)
        } else {
            (None, Some(zstd::encode_all(json.as_bytes(), 1).unwrap()))
        };
        store
            .execute(
                "INSERT INTO transcript_events VALUES ('s1', ?1, ?2, ?3)",
                (seq, plain, packed),
            )
            .unwrap();
    }
    store
}

/// Sends `/new` at `second`, and gives the hook's run and the texts in the note.
fn save(state: &State, second: f64, context: Value) -> (Value, Vec<String>) {
    let mut reset = event("command:new", SESSION, context);
    reset["timestamp"] = json!(START + (second * 1000.0) as i64);
    let mut server = state.serve();
    let run = server.call(reset)["hooks"][0].take();
    server.finish();
    (
        run,
        note_lines(state, "workspace/memory")
            .iter()
            .map(|line| line.split('"').nth(1).unwrap().into())
            .collect(),
    )
}

fn of_session() -> Value {
    json!({"previousSessionEntry": {"sessionId": "s1"}})
}

#[test]
fn both_stores_give_the_ended_conversation_on_its_active_branch() {
    let rpc =
        json!({"sessionEntry": {"sessionId": "s1"}, "commandSource": "gateway:sessions.reset"});
    let started =
        |second: i64| json!({"sessionId": "s1", "sessionStartedAt": START + second * 1000 - 10});
    let not_stored_yet = json!({"previousSessionEntry": started(1), "sessionEntry": started(9)});
    for (texts, second, context, expected) in [
        (
            &["old", "RESET", "a", "b", "RESET"][..],
            9.0,
            of_session(),
            &["a", "b"][..],
        ),
        (&["old", "RESET", "a", "b"], 9.0, rpc.clone(), &["a", "b"]),
        (&["old", "RESET"], 9.0, rpc, &[]),
        (&["old", "RESET"], 9.0, not_stored_yet, &[]),
        (&["old", "RESET", "RESET"], 9.0, of_session(), &[]),
        (
            &["a", "RESET", "next turn", "RESET"],
            1.5,
            of_session(),
            &["a"],
        ),
        (
            &["a", "abandoned", "b<a", "c"],
            9.0,
            of_session(),
            &["a", "b", "c"],
        ),
        (
            &["old", "RESET", "a", "b<lost", "c"],
            9.0,
            of_session(),
            &["a", "b", "c"],
        ),
    ] {
        let (in_file, in_store) = (state(), state());
        in_file.write("agents/main/sessions/s1.jsonl", jsonl(&entries(texts)));
        write_store(&in_store, &entries(texts));
        for state in [in_file, in_store] {
            assert_eq!(
                save(&state, second, context.clone()).1,
                expected,
                "{texts:?}"
            );
        }
    }
}

#[test]
fn a_leaf_mark_moves_the_branch_and_a_side_entry_does_not() {
    let (state, mut entries) = (state(), entries(&["a", "b", "undone", "aside"]));
    entries[3]["appendMode"] = "side".into();
    entries.insert(
        3,
        json!({"type": "leaf", "id": "l", "parentId": "undone", "targetId": "b"}),
    );
    state.write("agents/main/sessions/s1.jsonl", jsonl(&entries));
    assert_eq!(save(&state, 9.0, of_session()).1, ["a", "b"]);
}

#[test]
fn the_reset_rename_is_followed_and_no_other_file_is_guessed() {
    let state = state();
    let context = json!({"previousSessionEntry": {"sessionId": "s1", "sessionFile": state.path("kept/s1.jsonl")}});
    state.write("kept/s2.jsonl", jsonl(&entries(&["someone else"])));
    state.write(
        "kept/s11.jsonl.reset.2027-01-03",
        jsonl(&entries(&["someone else"])),
    );
    assert_eq!(save(&state, 9.0, context.clone()).0["status"], "skipped");
    state.write(
        "kept/s1.jsonl.reset.2027-01-01",
        jsonl(&entries(&["earlier"])),
    );
    state.write("kept/s1.jsonl.reset.2027-01-02", jsonl(&entries(&["mine"])));
    assert_eq!(save(&state, 9.0, context).1, ["mine"]);
}

#[test]
fn a_file_as_people_save_it_reads_the_same_and_a_bad_line_costs_only_itself() {
    let state = state();
    let text = jsonl(&entries(&["a", "broken", "cut emoji", "c"]))
        .replace(r#""content":"broken"}}"#, "")
        .replace(r#":"cut emoji"}"#, r#":"cut \ud83d"}"#)
        .replace(r#""c"}}"#, r#""c",}},"#);
    state.write(
        "agents/main/sessions/s1.jsonl",
        format!("\u{feff}{}{{\"torn", text.replace('\n', "\r\n\r\n")),
    );
    let (run, saved) = save(&state, 9.0, of_session());
    assert_eq!(saved, ["a", "cut \u{fffd}", "c"]);
    assert_eq!(
        run["warnings"],
        json!(["passed over 2 lines of the transcript that could not be read"])
    );
}

#[test]
fn a_locked_corrupt_or_changed_store_costs_nothing_that_the_event_hands_over() {
    let mut handed_over = of_session();
    handed_over["previousSessionMemory"] = json!({"status": "available", "content": "user: \"from the event\"", "originClass": "agent"});
    for fault in [
        "BEGIN EXCLUSIVE",
        "ALTER TABLE transcript_events RENAME TO events_v2",
        "corrupt",
    ] {
        let state = state();
        let store = write_store(&state, &entries(&["a"]));
        if fault == "corrupt" {
            drop(state.write(STORE, [7; 4096]))
        } else {
            store.execute_batch(fault).unwrap()
        }

        let (run, saved) = save(&state, 9.0, of_session());
        assert!(
            run["status"] == "failed"
                && run["reason"].as_str().unwrap().contains(STORE)
                && saved.is_empty(),
            "{run}"
        );
        assert_eq!(save(&state, 9.0, handed_over.clone()).1, ["from the event"]);
        assert!(
            state
                .ok(&["status"])
                .contains("only what the event handed over was read")
        );
    }
}

#[test]
fn a_compaction_that_is_handled_after_a_reset_reads_its_own_conversation() {
    let state = State::with_hooks(json!({"compact-guardian": {}}));
    state.write(
        "agents/main/sessions/s1.jsonl.reset.1",
        jsonl(&entries(&["old", "RESET", "the request", "RESET"])),
    );
    let (mut server, mut compaction) = (
        state.serve(),
        event("session:compact:after", SESSION, json!({"sessionId": "s1"})),
    );
    compaction["timestamp"] = json!(START + 2500);
    server.call(compaction);
    assert!(injected(&server.dispatch("before_prompt_build", json!({}))).contains("the request"));
}

#[test]
fn a_file_of_bare_messages_is_a_transcript_too() {
    let state = State::with_hooks(json!({"session-memory": {}}));
    let file = state.write(
        "chat.jsonl",
        "{\"role\": \"user\", \"content\": \"Hi\"}\n{\"role\": \"assistant\", \"content\": \"Hello\"}\n",
    );
    state.serve().dispatch(
        "command:new",
        json!({"sessionEntry": {"sessionFile": file}}),
    );
    assert_eq!(
        note_lines(&state, "workspace/memory"),
        ["user: \"Hi\"", "assistant: \"Hello\""]
    );
}
