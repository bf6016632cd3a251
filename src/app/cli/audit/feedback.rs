//! Warnings and progress, beside the records.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

use crate::app::cli::output;
use crate::base::diagnostic::Result;
use crate::base::text;
use crate::builtin::audit::review::{BadLines, Block, Snapshot};

/// On standard error, so that the records can go to a file or a program.
pub fn warn(problem: impl std::fmt::Display) {
    output::aside(format!("warning: {problem}"));
}

pub fn warn_of(bad: &BadLines, snapshot: &Snapshot) -> Result<()> {
    if bad.count > 0 {
        let examples: String = bad
            .examples(snapshot)?
            .iter()
            .map(|example| format!("\n  {example}"))
            .collect();
        warn(format!(
            "passed over {}{examples}",
            text::counted(bad.count, "bad line")
        ));
    }
    Ok(())
}

pub fn no_records(snapshot: &Snapshot) -> String {
    if snapshot.bytes() > 0 {
        return "No records match.".into();
    }
    format!(
        "No records in {} yet. `clawhooks enable command-logger` starts the log.",
        snapshot.path().display()
    )
}

/// Shows how far a pass over the log is, on a terminal and once it has taken a while. Drop it to clear it.
pub fn progress(snapshot: &Snapshot, doing: &'static str) -> impl Fn(&Block) + use<> {
    const QUIET: Duration = Duration::from_millis(300);
    let style = ProgressStyle::with_template("{msg} {wide_bar} {bytes} of {total_bytes}")
        .expect("a valid template");
    let bar = ProgressBar::with_draw_target(Some(snapshot.bytes()), ProgressDrawTarget::hidden());
    let bar = bar
        .with_style(style)
        .with_message(doing)
        .with_finish(ProgressFinish::AndClear);
    let (started, shown) = (Instant::now(), std::sync::Once::new());
    move |block| {
        if started.elapsed() > QUIET {
            shown.call_once(|| bar.set_draw_target(ProgressDrawTarget::stderr()));
        }
        bar.inc(block.bytes());
    }
}
