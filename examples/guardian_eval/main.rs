//! Measures which lines compact-guardian keeps as rules with no model, through the runtime.
//!
//! `cargo run --release --example guardian_eval -- TURNS.jsonl [--tuning] [--mistakes]`
//!
//! Each line of the file has a `repo`, a `text`, a `label`, `sampled`, and for a rule its `core`. Each turn is
//! the whole of a conversation that is compacted. A rule must be whole in the next prompt's lasting text, and
//! an ordinary turn counts as quoted if any part of it is there.

use std::collections::BTreeMap;
use std::error::Error;

use clawhooks::builtin::{CompactGuardian, CompactGuardianSettings};
use clawhooks::conversation::{Entry, Speaker};
use clawhooks::{Config, Event, Language, Places, Runtime};
use serde::Deserialize;

const SESSION: &str = "eval";
/// The phrases were not tuned on these people's turns. `--tuning` measures on everyone else's.
const HELD_OUT: [&str; 3] = ["daviddwlee84", "desplega-ai", "melagiri"];

#[derive(Deserialize)]
struct RealTurn {
    repo: String,
    text: String,
    label: String,
    core: Option<String>,
    sampled: bool,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let has_flag = |flag| std::env::args().any(|argument| argument == flag);
    let path = std::env::args()
        .nth(1)
        .ok_or("usage: guardian_eval TURNS.jsonl [--tuning] [--mistakes]")?;
    let mut turns: Vec<RealTurn> = std::fs::read_to_string(path)?
        .lines()
        .map(serde_json::from_str)
        .collect::<Result<_, _>>()?;
    turns.retain(|turn| {
        HELD_OUT.iter().any(|owner| turn.repo.starts_with(owner)) != has_flag("--tuning")
    });
    let state = tempfile::tempdir()?;
    let guardian = CompactGuardian::new(CompactGuardianSettings::default());
    let runtime = Runtime::with_config(Config::new(Places::new(&state)))
        .hook(guardian)
        .build()?;

    // Each case has a name, a turn, and the rule that is in it.
    let mut cases: Vec<(&str, String, Option<&str>)> = Vec::new();
    let ordinary: Vec<_> = turns
        .iter()
        .filter(|turn| turn.label == "ordinary" && turn.sampled)
        .collect();
    cases.extend(
        ordinary
            .iter()
            .map(|turn| ("real ordinary turns quoted", turn.text.clone(), None)),
    );
    let rules = turns.iter().filter(|turn| turn.label == "rule");
    cases.extend(rules.map(|turn| ("real rules kept", turn.text.clone(), turn.core.as_deref())));
    let mut random = fastrand::Rng::with_seed(1);
    for rule in include_str!("plain-rules.txt")
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
    {
        let requests: Vec<_> = ordinary
            .iter()
            .filter(|turn| Language::of(&turn.text) == Language::of(rule))
            .collect();
        cases.push(("plain rules kept, alone", rule.into(), Some(rule)));
        let request = &requests[random.usize(..requests.len())].text;
        cases.push((
            "plain rules kept, inside a real request",
            bury(rule, request, &mut random),
            Some(rule),
        ));
    }

    let mut tally: BTreeMap<&str, (usize, usize)> = BTreeMap::new();
    for (name, turn, rule) in cases {
        let kept = kept_of(&runtime, &turn).await;
        let is_hit = rule.map_or(!kept.is_empty(), |rule| {
            kept.contains(rule.trim_end_matches(['.', '。', '!', '！']))
        });
        let (hits, count) = tally.entry(name).or_default();
        (*hits, *count) = (*hits + usize::from(is_hit), *count + 1);
        if is_hit != rule.is_some() && has_flag("--mistakes") {
            eprintln!("{name}: {:?}", rule.map_or(&kept, |_| &turn));
        }
    }
    for (name, (hits, count)) in tally {
        println!(
            "{name}: {hits} of {count} ({:.1}%)",
            100.0 * hits as f64 / count as f64
        );
    }
    Ok(())
}

/// Puts the rule before the request, after it, or between two of its sentences, but not inside code or a quotation.
fn bury(rule: &str, request: &str, random: &mut fastrand::Rng) -> String {
    let prose = &request[..request.find(['`', '{', '"', '“']).unwrap_or(request.len())];
    let gaps = prose
        .match_indices(". ")
        .chain(prose.match_indices('。'))
        .map(|(at, mark)| at + mark.len());
    let places: Vec<_> = [0, request.len()].into_iter().chain(gaps).collect();
    let (before, after) = request.split_at(places[random.usize(..places.len())]);
    let joiners = if Language::of(rule) == Language::Zh {
        ["。", "，", "\n\n"]
    } else {
        [". ", ", ", "\n\n"]
    };
    let is_closed = before.is_empty()
        || before
            .trim_end()
            .ends_with(['.', '?', '!', '。', '？', '！']);
    let joiner = if is_closed {
        " "
    } else {
        joiners[random.usize(..joiners.len())]
    };
    format!("{before}{joiner}{rule} {after}").trim().into()
}

/// The lasting lines after a compaction of this turn.
async fn kept_of(runtime: &Runtime, turn: &str) -> String {
    runtime.dispatch(Event::new("command:reset", SESSION)).await;
    runtime
        .dispatch(
            Event::before_compaction(SESSION)
                .with_conversation([Entry::said(Speaker::Owner, turn)]),
        )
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
        .filter(|line| line.starts_with("- "))
        .map(|line| line.replace("\\n", "\n"))
        .collect()
}
