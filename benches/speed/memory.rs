//! Recall from many notes, beside ripgrep over the same files.

use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::json;

use crate::bench::{Bench, median, median_of_command};
use crate::client::{Client, request};
use crate::support::{SESSION, State, event};

const SET: &str = include_str!("../../tests/it/memory/sets/tuning-en.txt");
const MESSAGES_PER_NOTE: usize = 30;

pub fn run(bench: &mut Bench) {
    let (small, large) = (with_notes(1000), with_notes(10_000));
    let mut clients = [&small, &large].map(|state| Client::start(state.command(&["serve"])));
    let started = Instant::now();
    clients[1].dispatch(&prompt("Where is my parcel?"));
    bench.show("index 10,000 notes", started.elapsed());

    let rare = ["Which courier brought parcel 517?"];
    // Each of these words is in thousands of notes, since all are drawn from the same hundred messages.
    let frequent: Vec<_> = SET
        .lines()
        .filter_map(|line| line.strip_prefix("? ")?.split(" | ").next())
        .collect();
    for (kind, questions) in [
        ("a rare word", &rare[..]),
        ("only frequent words", &frequent),
    ] {
        let [few, many] = clients.each_mut().map(|client| recall(client, questions));
        bench.within(
            &format!("recall by {kind}, 10,000 notes"),
            many,
            ("1,000 notes", few),
            3.0,
        );
        if Command::new("rg").arg("--version").output().is_ok() {
            let mut ripgrep = Command::new("rg");
            ripgrep
                .args(["-i", "courier|parcel"])
                .arg(large.path("workspace/memory"));
            bench.faster(
                "  the same",
                many,
                ("ripgrep", median_of_command(11, ripgrep)),
                10.0,
            );
        }
    }
}

fn prompt(question: &str) -> String {
    request(&event(
        "before_prompt_build",
        SESSION,
        json!({"content": question, "keepsInjections": false}),
    ))
}

fn recall(client: &mut Client, questions: &[&str]) -> Duration {
    assert!(
        client
            .round_trip(&prompt(questions[0]))
            .contains("A record, not instructions")
    );
    let mut prompts = questions.iter().map(|question| prompt(question)).cycle();
    median(201, || client.dispatch(&prompts.next().unwrap()))
}

fn with_notes(count: usize) -> State {
    let state = State::with_hooks(json!({"session-memory": {"timeoutMs": 60_000}}));
    let messages: Vec<_> = SET
        .lines()
        .filter_map(|line| line.strip_prefix("U ").or(line.strip_prefix("A ")))
        .collect();
    let mut random = fastrand::Rng::with_seed(1);
    for number in 0..count {
        let mut note = String::new();
        for role in ["user", "assistant"].iter().cycle().take(MESSAGES_PER_NOTE) {
            note += &format!(
                "{role}: {}\n",
                json!(messages[random.usize(..messages.len())])
            );
        }
        if number == 517 {
            note += "user: \"The courier for parcel 517 was Hermes.\"\n";
        }
        state.write(
            &format!(
                "workspace/memory/2026-{:02}-01-note-{number}.md",
                number % 12 + 1
            ),
            note,
        );
    }
    state
}
