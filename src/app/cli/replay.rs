//! `clawhooks rules replay`

use std::process::ExitCode;

use indicatif::{ProgressBar, ProgressStyle};

use super::global::Global;
use super::output;
use crate::app::ops::Installation;
use crate::app::ops::rules::{self, Replayed, Tally};
use crate::base::text::{clip, counted, one_line};

/// So much fits on one screen.
const MAX_RULES: usize = 10;
const MAX_GUARD_RULES: usize = 3;
const RULE_CHARS: usize = 100;

pub fn with_progress(installation: &Installation, all: bool) -> Replayed {
    let style =
        ProgressStyle::with_template("Reading old sessions {wide_bar} {bytes}/{total_bytes}");
    let bar = ProgressBar::no_length().with_style(style.expect("the tests show this bar"));
    let replayed = rules::replay(installation, all, |done, total| {
        bar.set_length(total);
        bar.set_position(done);
    });
    bar.finish_and_clear();
    replayed
}

pub fn run(global: &Global, installation: &Installation, all: bool) -> ExitCode {
    // Outside a project, there is no one that is meant.
    let past = with_progress(
        installation,
        all || (installation.project.is_none() && global.agent.is_none()),
    );
    if global.json {
        output::json(&past);
    } else if past.calls == 0 {
        output::say("No past session here has a tool call. `--all` looks at every project.");
        past.problems
            .iter()
            .for_each(|problem| output::problem("passed over", problem));
    } else {
        print(&past);
    }
    ExitCode::SUCCESS
}

pub fn print(past: &Replayed) {
    output::prose(format!(
        "In {} with {}, the agent would have been corrected {}, and you would have had about {}.",
        counted(past.sessions, "past session"),
        counted(past.calls, "call"),
        counted(past.redirects, "time"),
        counted(past.questions, "question")
    ));
    let broken = past.rules.iter().filter(|tally| tally.broken > 0).count();
    print_tallies("Your rules", &past.rules[..broken], MAX_RULES);
    if broken < past.rules.len() {
        output::say(format!(
            "\nNever broken: {}.",
            counted(past.rules.len() - broken, "rule")
        ));
    }
    print_tallies(
        "The guard, which cannot see the files as they were, and so asks more here",
        &past.guard,
        MAX_GUARD_RULES,
    );
    past.problems
        .iter()
        .for_each(|problem| output::problem("passed over", problem));
}

fn print_tallies(heading: &str, tallies: &[Tally], limit: usize) {
    if !tallies.is_empty() {
        output::say(format!("\n{heading}:"));
    }
    for tally in tallies.iter().take(limit) {
        output::say(format!(
            "  {}\n    {}",
            one_line(&clip(&tally.says.replace('\n', " "), RULE_CHARS)),
            outcome_of(tally)
        ));
    }
    if tallies.len() > limit {
        output::say(format!(
            "  and {} more; `--json` has them all",
            tallies.len() - limit
        ));
    }
}

pub fn outcome_of(tally: &Tally) -> String {
    let Some(example) = &tally.example else {
        return "never broken".into();
    };
    let day = tally
        .last_at
        .map(|time| time.format(" on %F").to_string())
        .unwrap_or_default();
    format!(
        "{}, {}; last{day}: {example}",
        counted(tally.broken, "time"),
        counted(tally.questions, "question")
    )
}
