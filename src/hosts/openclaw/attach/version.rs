//! Which OpenClaw is here, and whether we can attach to it.

use std::process::{Command, Stdio};

use crate::base::diagnostic::{Diagnostic, Result};
use crate::model::config::Config;

/// A year, a month and a number.
type Release = (u32, u32, u32);

const OLDEST: Release = (2026, 8, 2);

/// Refuses an old OpenClaw. If none is found, gives a note that says so.
pub fn check(config: &Config) -> Result<Option<String>> {
    let asked = Command::new("openclaw")
        .arg("--version")
        .stdin(Stdio::null())
        .output();
    let installed = asked
        .map(|output| String::from_utf8_lossy(&output.stdout).into_owned())
        .unwrap_or_default();
    let last_writer = config
        .get(&["meta", "lastTouchedVersion"])
        .as_str()
        .unwrap_or_default();
    let (year, month, number) = OLDEST;
    match parse(&installed).or_else(|| parse(last_writer)) {
        Some((version, release)) if release < OLDEST => {
            let problem = Diagnostic::new(format!(
                "OpenClaw {version} is too old: attaching needs {year}.{month}.{number} or later"
            ));
            Err(problem.fix("upgrade OpenClaw, start it once, and attach again"))
        }
        Some(_) => Ok(None),
        None => Ok(Some(format!(
            "OpenClaw was not found, so its version is unchecked. It must be {year}.{month}.{number} or later."
        ))),
    }
}

/// The first word that is a version such as `2026.9.6` or `2026.9.6-beta.1`, with its numbers.
fn parse(text: &str) -> Option<(&str, Release)> {
    text.split_whitespace().find_map(|word| {
        let mut numbers = word
            .trim_start_matches('v')
            .split(['.', '-'])
            .map(str::parse);
        let (year, month) = (numbers.next()?.ok()?, numbers.next()?.ok()?);
        let number = numbers.next().and_then(|number| number.ok()).unwrap_or(0);
        Some((word, (year, month, number)))
    })
}
