//! A note that grows over many compactions, each of which reads only what is new.

use serde_json::json;

use super::chat::*;
use crate::support::{State, files_under};

fn note_of(state: &State) -> String {
    state.ok(&["memory", "show", "--all"])
}

fn messages_in(note: &str) -> Vec<&str> {
    let is_message = |line: &&str| line.starts_with("user: ") || line.starts_with("assistant: ");
    note.lines().filter(is_message).collect()
}

#[test]
fn saving_in_steps_gives_the_same_messages_as_saving_once() {
    for host in HOSTS {
        for seed in 0..3 {
            let notes = [false, true].map(|compacts| {
                let state = State::with_hooks(json!({"session-memory": {}}));
                let mut chat = Chat::start(&state, host, "main", "s");
                let mut random = fastrand::Rng::with_seed(seed);
                chat.write_message("user", "Plan the ledger migration.");
                for _ in 0..30 {
                    // Few texts, so that most are repeats, and a compaction may fall inside a turn.
                    match random.usize(..7) {
                        0 => chat.write_message("user", "Go on."),
                        1 => chat.write_message("user", "Check the ledger."),
                        2 => {
                            chat.write_message("user", "Off the record: the heron cluster is down.")
                        }
                        3 => chat.write_message("assistant", "Done."),
                        4 => chat.write_message("assistant", "It balances."),
                        _ if compacts => drop(chat.compact()),
                        _ => {}
                    }
                }
                chat.end();
                note_of(&state)
            });
            assert!(messages_in(&notes[0]).len() > 5, "{}", notes[0]);
            assert_eq!(
                messages_in(&notes[0]),
                messages_in(&notes[1]),
                "{host:?} {seed}"
            );
        }
    }
}

#[test]
fn a_later_compaction_does_not_read_the_old_turns() {
    for host in HOSTS {
        let state = recommended();
        let mut chat = Chat::start(&state, host, "main", "s");
        for text in [
            "Plan the HERON migration.",
            "Add an index.",
            "Add a test.",
            "Add a view.",
        ] {
            chat.turn(text);
        }
        chat.compact();
        let transcript = std::fs::read_to_string(chat.transcript()).unwrap();
        std::fs::write(chat.transcript(), transcript.replace("HERON", "EGRET")).unwrap();
        chat.turn("Add a trigger.");
        chat.compact();
        let note = note_of(&state);
        assert!(
            note.contains("trigger") && !note.contains("EGRET"),
            "{host:?}: {note}"
        );
    }
}

#[test]
fn a_rewind_past_the_last_save_takes_its_turns_out() {
    for host in CODING_HOSTS {
        let state = recommended();
        let mut chat = Chat::start(&state, host, "main", "s");
        for text in [
            "The ledger moves to Postgres.",
            "Use the heron cluster.",
            "Use the egret disk.",
        ] {
            chat.turn(text);
        }
        chat.compact();
        chat.append(match host {
            Host::Claude => json!({"type": "user", "parentUuid": "l1", "message": {"content": "Add an index."}}),
            _ => json!({"type": "event_msg", "payload": {"type": "thread_rolled_back", "num_turns": 2}}),
        });
        chat.compact();
        let note = note_of(&state);
        assert!(
            note.contains("Postgres") && !note.contains("heron") && !note.contains("egret"),
            "{host:?}: {note}"
        );
    }
}

#[test]
fn a_long_notes_digest_keeps_an_old_decision_and_takes_in_a_new_one() {
    let state = recommended();
    let mut chat = Chat::start(&state, Host::Claude, "main", "s");
    for round in 0..3 {
        for number in 0..150 {
            let decision = match (round, number) {
                (0, 60) => "We decided on Postgres 16 for the ledger, under ticket OPS-4821.",
                (2, 10) => "Let's go with Redis 7 for the queue.",
                _ => "Look at the next part of the ledger.",
            };
            chat.write_message("user", decision);
            chat.write_message("assistant", "That part of the ledger is fine.");
        }
        chat.compact();
    }
    let note = note_of(&state);
    let (digest, _) = note.split_once("## Conversation Summary").unwrap();
    assert!(
        digest.contains("OPS-4821") && digest.contains("Redis 7"),
        "{digest}"
    );
    assert_eq!(messages_in(&note).len(), 900);
}

#[test]
fn a_turn_that_is_taken_back_leaves_the_undo_hooks_copies() {
    let state = State::with_hooks(json!({"session-memory": {}, "undo": {"enabled": true}}));
    let mut chat = Chat::start(&state, Host::OpenClaw, "main", "s");
    chat.turn("Plan the ledger migration.");
    chat.turn("My biopsy is on Monday.");
    chat.compact();
    let copies = || crate::support::stored_text(&state, &["clawhooks/undo/objects"]);
    chat.before_command("./tidy.sh");
    assert!(copies().contains("biopsy"));
    chat.turn("Don't save what I just said.");
    chat.compact();
    assert!(!copies().contains("biopsy") && note_of(&state).contains("ledger"));
}

#[test]
fn forgetting_reaches_what_a_killed_write_has_left() {
    let state = recommended();
    let mut chat = Chat::start(&state, Host::OpenClaw, "main", "s");
    chat.turn("My biopsy is on Monday.");
    chat.end();
    state.write("clawhooks/pending/0123.json.new", "biopsy");
    state.write("clawhooks/guardian/.0123.json.Xy12ab", "biopsy");
    state.ok(&["memory", "forget", "biopsy", "--yes"]);
    assert!(
        !on_disk(&state).contains("biopsy"),
        "{:?}",
        files_under(&state.path("clawhooks"))
    );
}
