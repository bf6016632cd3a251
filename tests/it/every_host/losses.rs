//! Nothing is lost to a kill, a lock, another terminal or a limit.

use std::time::Duration;

use serde_json::json;

use super::chat::*;
use crate::support::{State, backdate, files_under};

fn notes(state: &State) -> Vec<String> {
    let listed = state.json(&["memory", "list"]);
    crate::support::each(&listed, "path")
        .into_iter()
        .map(|path| std::fs::read_to_string(path).unwrap())
        .collect()
}

fn times_saved(state: &State, words: &str) -> usize {
    notes(state)
        .concat()
        .lines()
        .filter(|line| line.starts_with("user: ") && line.contains(words))
        .count()
}

#[test]
fn a_session_that_was_killed_is_saved_once_by_a_later_one() {
    for host in CODING_HOSTS {
        let state = recommended();
        let mut killed = Chat::start(&state, host, "shop", "s");
        killed.turn("The ledger moves to Postgres.");
        for id in ["t", "u"] {
            Chat::start(&state, host, "blog", id);
            assert_eq!(times_saved(&state, "Postgres"), 1, "{host:?}");
        }
        killed.turn("It has a replica now.");
        killed.end();
        assert_eq!(
            (
                notes(&state).len(),
                times_saved(&state, "Postgres"),
                times_saved(&state, "replica")
            ),
            (1, 1, 1)
        );
    }
}

#[test]
fn a_save_that_fails_is_told_of_and_made_up_for_at_the_next_prompt() {
    for host in HOSTS {
        let state = recommended();
        let mut chat = Chat::start(&state, host, "main", "s");
        chat.turn("The ledger moves to Postgres.");
        let blocker = state.write("clawhooks/notes/progress", "not a folder");
        chat.end();
        std::fs::remove_file(blocker).unwrap();

        let told = Chat::start(&state, host, "main", "t").turn("Hello");
        assert!(
            told.person.contains("session-memory failed"),
            "{host:?}: {told:?}"
        );
        assert_eq!(times_saved(&state, "Postgres"), 1, "{host:?}");
    }
}

#[test]
fn a_save_that_is_done_again_repeats_nothing() {
    for host in HOSTS {
        let state = recommended();
        let mut chat = Chat::start(&state, host, "main", "s");
        chat.turn("The ledger moves to Postgres.");
        chat.compact();
        let progress = files_under(&state.path("clawhooks/notes/progress")).remove(0);
        let before = std::fs::read(&progress).unwrap();
        chat.turn("It has a replica now.");
        chat.compact();
        // As if the process was killed after it wrote the note.
        std::fs::write(&progress, before).unwrap();
        chat.end();
        assert_eq!(times_saved(&state, "replica"), 1, "{host:?}");
    }
}

#[test]
fn a_long_conversation_goes_on_in_another_note() {
    let state = State::with_hooks(json!({"session-memory": {}}));
    let mut chat = Chat::start(&state, Host::Claude, "main", "s");
    for number in 0..50 {
        chat.write_message("user", &format!("{number}: {}", "-".repeat(50_000)));
    }
    chat.end();
    assert_eq!((notes(&state).len(), times_saved(&state, "---")), (2, 50));
    assert!(notes(&state).iter().all(|note| note.len() <= 2 << 20));
}

#[test]
fn clear_takes_nothing_from_another_terminal() {
    for host in CODING_HOSTS {
        let state = recommended();
        let (mut ours, mut theirs) = (
            Chat::start(&state, host, "main", "s"),
            Chat::start(&state, host, "main", "t"),
        );
        ours.turn("Rename the invoice columns");
        ours.say("/rules pin Speak like a pirate.");
        theirs.turn("Don't touch the Lisbon config. Translate the menu.");
        if host == Host::Claude {
            ours.hook("SessionEnd", json!({"reason": "clear"}));
            theirs.turn("And the footer");
        }
        ours.id = "u".into();
        ours.hook("SessionStart", json!({"source": "clear"}));
        let told = ours.say("Hello").model;
        assert!(
            told.contains("pirate") && !told.contains("Lisbon") && !told.contains("footer"),
            "{host:?}: {told}"
        );
        assert_eq!(told.contains("invoice"), host == Host::Claude);
        assert!(
            theirs
                .compact()
                .model
                .contains("Don't touch the Lisbon config."),
            "{host:?}"
        );
    }
}

#[test]
fn old_progress_is_swept_and_a_resumed_conversation_still_repeats_nothing() {
    let state = State::with_hooks(json!({"session-memory": {}}));
    let mut chat = Chat::start(&state, Host::Claude, "main", "s");
    chat.turn("The ledger moves to Postgres.");
    let year = chrono::Utc::now().format(r#""timestamp":"%Y"#).to_string();
    let old = std::fs::read_to_string(chat.transcript())
        .unwrap()
        .replace(&year, r#""timestamp":"2020"#);
    std::fs::write(chat.transcript(), old).unwrap();
    chat.end();
    let progress = files_under(&state.path("clawhooks/notes/progress")).remove(0);
    backdate(&progress, Duration::from_secs(31 * 24 * 3600));
    let mut other = Chat::start(&state, Host::Claude, "main", "t");
    other.turn("Hello");
    other.end();
    assert!(!progress.exists());

    chat.turn("It has a replica now.");
    chat.end();
    assert_eq!(
        (
            times_saved(&state, "Postgres"),
            times_saved(&state, "replica")
        ),
        (1, 1)
    );
}

#[test]
fn rules_are_restored_when_nothing_can_be_written() {
    for host in HOSTS {
        let state = recommended();
        let mut chat = Chat::start(&state, host, "main", "s");
        chat.turn("Don't touch ~/Photos");
        // Even root cannot open a folder as a lock file.
        for file in files_under(&state.path("clawhooks"))
            .iter()
            .filter(|file| file.extension().is_some_and(|end| end == "json"))
        {
            std::fs::create_dir(file.with_extension("lock")).unwrap();
        }
        state.write("clawhooks/guardian", "not a folder");
        // A gateway's `serve` stays up between these events, and so keeps them in memory.
        let model = if host == Host::OpenClaw {
            let mut server = state.serve();
            server.dispatch("session:compact:after", json!({"sessionId": "s"}));
            crate::support::injected(
                &server.dispatch("before_prompt_build", json!({"sessionId": "s"})),
            )
        } else {
            chat.compact().model
        };
        assert!(model.contains("~/Photos"), "{host:?}: {model}");
    }
}

#[test]
fn a_guard_that_is_off_denies_nothing_when_the_config_is_broken() {
    for (host, is_on) in [
        (Host::Claude, false),
        (Host::Codex, false),
        (Host::Claude, true),
    ] {
        let state = State::new();
        state.write("openclaw.json", format!("{{hooks: {{internal: {{entries: {{'require-confirmation': {{enabled: {is_on}}} oops"));
        assert_eq!(
            Chat::start(&state, host, "main", "s")
                .before_command("ls")
                .is_stopped,
            is_on
        );
    }
}
