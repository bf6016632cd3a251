//! Measures what compact-guardian keeps with no model, through the runtime, on text that it was not trained on.
//!
//! `cargo run --release --example guardian_eval -- TURNS.jsonl PROMPTS.jsonl [--mistakes]`
//!
//! Each turn is the whole of a conversation that is compacted. What counts is the lasting text of the
//! next prompt: a rule must be in it whole, and an ordinary turn counts as quoted if any part is.

#[path = "guardian_corpus/mod.rs"]
mod corpus;

use std::error::Error;

use clawhooks::builtin::{CompactGuardian, CompactGuardianSettings};
use clawhooks::conversation::{Entry, Speaker};
use clawhooks::{Config, Event, Places, Runtime};
use corpus::Tally;

const SESSION: &str = "eval";
/// The long conversation has so many compactions, each of so many ordinary turns.
const COMPACTIONS: usize = 1000;
const TURNS_EACH: usize = 5;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [turns, prompts, ..] = &arguments[..] else {
        return Err("usage: guardian_eval TURNS.jsonl PROMPTS.jsonl [--mistakes]".into());
    };
    let real = corpus::real_turns(turns, true)?;
    let prompts = corpus::public_prompts(prompts, 1)?;
    let state = tempfile::tempdir()?;
    let guardian = CompactGuardian::new(CompactGuardianSettings::default());
    let runtime = Runtime::with_config(Config::new(Places::new(&state)))
        .hook(guardian)
        .build()?;

    let mut tally = Tally::default();
    for turn in &real {
        tally.count_real(turn, &kept_of(&runtime, &turn.text).await);
    }
    for prompt in &prompts {
        tally.count(
            "public prompts quoted",
            None,
            &kept_of(&runtime, prompt).await,
        );
    }
    let ordinary: Vec<&String> = real
        .iter()
        .filter(|turn| turn.label == "ordinary")
        .map(|turn| &turn.text)
        .collect();
    let random = &mut fastrand::Rng::with_seed(1);
    for wording in ["plain", "casual"] {
        for rule in corpus::turns("held-out", wording)? {
            let requests: Vec<_> = ordinary
                .iter()
                .filter(|turn| corpus::language(turn) == corpus::language(&rule))
                .collect();
            let buried = corpus::bury(&rule, requests[random.usize(..requests.len())], random);
            tally.count(
                &format!("{wording} rules kept, alone"),
                Some(&rule),
                &kept_of(&runtime, &rule).await,
            );
            tally.count(
                &format!("{wording} rules kept, buried"),
                Some(&rule),
                &kept_of(&runtime, &buried).await,
            );
        }
    }

    for wording in ["plain", "casual"] {
        let rules: Vec<String> = corpus::turns("held-out", wording)?
            .into_iter()
            .step_by(6)
            .collect();
        runtime.dispatch(Event::new("command:reset", SESSION)).await;
        let mut kept = compact(&runtime, &rules).await;
        let found: Vec<&String> = rules.iter().filter(|rule| kept.contains(rule)).collect();
        let mut noise = ordinary.iter().copied().chain(&prompts).cycle();
        for _ in 0..COMPACTIONS {
            kept = compact(
                &runtime,
                &noise.by_ref().take(TURNS_EACH).cloned().collect::<Vec<_>>(),
            )
            .await;
        }
        for rule in found {
            tally.count(
                &format!("{wording} rules outlasting the noise"),
                Some(rule),
                &kept,
            );
        }
    }
    print!("{tally}");
    Ok(())
}

async fn kept_of(runtime: &Runtime, turn: &str) -> Vec<String> {
    runtime.dispatch(Event::new("command:reset", SESSION)).await;
    compact(runtime, &[turn.into()]).await
}

/// The lasting lines after a compaction of these turns.
async fn compact(runtime: &Runtime, turns: &[String]) -> Vec<String> {
    let entries = turns.iter().map(|turn| Entry::said(Speaker::Owner, turn));
    runtime
        .dispatch(Event::before_compaction(SESSION).with_conversation(entries))
        .await;
    let injections = runtime
        .dispatch(Event::prompt(SESSION, "go on"))
        .await
        .inject;
    let lines = injections
        .iter()
        .filter(|injection| injection.lasting)
        .flat_map(|injection| injection.text.lines());
    lines
        .filter_map(|line| line.strip_prefix("- "))
        .map(|line| line.trim_matches('"').replace("\\n", "\n"))
        .collect()
}
