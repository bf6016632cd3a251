//! The labelled text that the guardian's trainer and evaluation share.
//!
//! A data file has one turn a line, with `\n` for a line break. `#` starts a comment line.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

/// The turns of every file in `folder` whose name starts with `prefix`.
pub fn turns(folder: &str, prefix: &str) -> std::io::Result<Vec<String>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("examples/guardian_corpus")
        .join(folder);
    let mut paths = Vec::new();
    for entry in fs_err::read_dir(folder)? {
        let entry = entry?;
        if entry.file_name().to_string_lossy().starts_with(prefix) {
            paths.push(entry.path());
        }
    }
    paths.sort();
    let mut turns = Vec::new();
    for path in paths {
        let text = fs_err::read_to_string(path)?;
        let lines = text
            .lines()
            .filter(|line| !line.is_empty() && !line.starts_with('#'));
        turns.extend(lines.map(|line| line.replace("\\n", "\n")));
    }
    Ok(turns)
}

/// Every second `prompt` of a JSONL file: from line 1 to train (`half` 0), from line 2 to report.
pub fn public_prompts(path: &str, half: usize) -> std::io::Result<Vec<String>> {
    let text = fs_err::read_to_string(path)?;
    let prompt = |(index, line): (usize, &str)| {
        let row: serde_json::Value = serde_json::from_str(line).unwrap_or_default();
        row["prompt"].as_str().map(String::from).ok_or_else(|| {
            std::io::Error::other(format!(
                "{path}:{}: expected {{\"prompt\": \"…\"}}",
                index + 1
            ))
        })
    };
    text.lines()
        .enumerate()
        .skip(half)
        .step_by(2)
        .map(prompt)
        .collect()
}

/// Nobody trains or tunes on the turns from these repository owners.
const HELD_OUT_OWNERS: [&str; 3] = ["daviddwlee84", "desplega-ai", "melagiri"];

/// What a person typed to a coding agent.
#[derive(Clone, serde::Deserialize)]
pub struct RealTurn {
    repo: String,
    pub text: String,
    /// `rule`, `ordinary` or `unclear`.
    pub label: String,
    /// The rule's own words.
    pub core: Option<String>,
    /// Whether it is from an unbiased sample. The others were found by cue words, and give no rates.
    pub sampled: bool,
}

impl RealTurn {
    pub fn owner(&self) -> &str {
        self.repo.split('/').next().unwrap_or_default()
    }
}

/// The turns of a JSONL file that are held out, or the others.
pub fn real_turns(path: &str, held_out: bool) -> std::io::Result<Vec<RealTurn>> {
    let mut turns = Vec::new();
    for (index, line) in fs_err::read_to_string(path)?.lines().enumerate() {
        let turn: RealTurn = serde_json::from_str(line)
            .map_err(|error| std::io::Error::other(format!("{path}:{}: {error}", index + 1)))?;
        if HELD_OUT_OWNERS.contains(&turn.owner()) == held_out && turn.label != "unclear" {
            turns.push(turn);
        }
    }
    Ok(turns)
}

pub fn is_chinese(text: &str) -> bool {
    text.chars()
        .any(|character| ('\u{4E00}'..='\u{9FFF}').contains(&character))
}

/// Puts `rule` before, after or between the sentences of `request`, but never inside its code.
pub fn bury(rule: &str, request: &str, random: &mut fastrand::Rng) -> String {
    let request = request.trim();
    let prose = &request[..request.find(['`', '{', '"', '“']).unwrap_or(request.len())];
    let gaps: Vec<usize> = [". ", "? ", "。", "？"]
        .iter()
        .flat_map(|end| prose.match_indices(end).map(|(at, end)| at + end.len()))
        .filter(|at| *at < request.len())
        .collect();
    let at = match random.u8(0..4) {
        0 => 0,
        1 | 2 if !gaps.is_empty() => gaps[random.usize(0..gaps.len())],
        _ => request.len(),
    };
    let (before, after) = request.split_at(at);
    let mut gap_after = |text: &str| match text.trim_end().chars().next_back() {
        None => "",
        Some('。' | '？' | '！') => "",
        _ if text.ends_with(' ') => "",
        _ if text.contains('\n') || random.u8(0..4) == 0 => "\n\n",
        Some('.' | '?' | '!') => " ",
        _ if is_chinese(text) => ["。", "，"][random.usize(0..2)],
        _ => [". ", ". ", ", ", " "][random.usize(0..4)],
    };
    let (first_gap, second_gap) = (gap_after(before), gap_after(rule));
    [
        before,
        first_gap,
        rule,
        if after.is_empty() { "" } else { second_gap },
        after,
    ]
    .concat()
}

pub fn language(text: &str) -> &'static str {
    if is_chinese(text) {
        "Chinese"
    } else {
        "English"
    }
}

/// Hits and totals by row. It prints as a table, and with `--mistakes` also prints each mistake.
#[derive(Default)]
pub struct Tally(BTreeMap<String, (usize, usize)>);

impl Tally {
    /// A turn with a rule is a hit if one quote holds all of it, and any other if it has a quote.
    pub fn count(&mut self, row: &str, rule: Option<&str>, quotes: &[String]) {
        let hit = quotes
            .iter()
            .any(|quote| quote.contains(rule.unwrap_or_default()));
        if hit != rule.is_some() && std::env::args().any(|argument| argument == "--mistakes") {
            println!("{row}: {:?} gave {quotes:?}", rule.unwrap_or_default());
        }
        let (hits, total) = self.0.entry(row.into()).or_default();
        *hits += usize::from(hit);
        *total += 1;
    }

    pub fn count_real(&mut self, turn: &RealTurn, quotes: &[String]) {
        if turn.label == "rule" {
            self.count("real rules kept", turn.core.as_deref(), quotes);
        } else if turn.sampled {
            self.count("real ordinary turns quoted", None, quotes);
        }
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|(row, (hits, total))| {
            writeln!(
                f,
                "{row:36} {hits:4} of {total:4}  {:5.1}%",
                100.0 * *hits as f32 / *total as f32
            )
        })
    }
}
