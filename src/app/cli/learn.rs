//! `clawhooks rules learn` and `clawhooks rules add`

use std::process::ExitCode;

use serde_json::json;

use super::global::Global;
use super::{ask, output, replay};
use crate::app::ops::Installation;
use crate::app::ops::rules::{self, Listed};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::files;
use crate::base::language::Language;
use crate::base::text::{counted, one_line};
use crate::hosts::KnownHost;

const ALL_READ: &str = "There is no instruction file here with a line that no model has read.";
const BYTES_PER_TOKEN: usize = 4;

pub fn print_rule(rule: &Listed) {
    output::say(format!(
        "{:3}  {}",
        rule.number,
        one_line(&rule.says.replace('\n', " "))
    ));
    output::say(format!(
        "     {} · {}",
        one_line(&rule.source),
        one_line(&rule.standing(Language::En))
    ));
}

pub fn print_request(
    global: &Global,
    installation: &Installation,
    session: Option<&str>,
) -> Result<ExitCode> {
    match rules::request(installation, session, &std::env::current_dir()?, true) {
        request if global.json => output::json(&request),
        Some(request) => output::write(request.request.as_bytes()),
        None => output::aside(ALL_READ),
    }
    Ok(ExitCode::SUCCESS)
}

pub fn add(
    global: &Global,
    installation: &Installation,
    session: Option<&str>,
    checks: &str,
) -> Result<ExitCode> {
    let answer = if checks == "-" {
        files::decode(&read_input()?)
    } else {
        checks.into()
    };
    let added = rules::add(installation, session, &std::env::current_dir()?, &answer)?;
    if global.json {
        output::json(&added);
    } else {
        if added.rules.is_empty() && added.problems.is_empty() {
            output::say("No checks were given.");
        }
        added.notices.iter().for_each(output::say);
        added.rules.iter().for_each(print_rule);
        added.problems.iter().for_each(output::error);
    }
    Ok(if added.problems.is_empty() {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

fn read_input() -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    std::io::Read::read_to_end(
        &mut std::io::Read::take(std::io::stdin(), 8 << 20),
        &mut bytes,
    )?;
    Ok(bytes)
}

pub fn run(
    global: &Global,
    installation: &Installation,
    host: Option<&'static dyn KnownHost>,
    yes: bool,
) -> Result<ExitCode> {
    let folder = std::env::current_dir()?;
    let Some(request) = rules::request(installation, None, &folder, false) else {
        global.tell(ALL_READ);
        return Ok(ExitCode::SUCCESS);
    };
    let host = host.or_else(|| rules::reader(installation, &folder)).ok_or_else(|| {
        Diagnostic::new("neither `claude` nor `codex` is on the PATH")
            .fix("in OpenClaw, send /rules learn in the chat; or pipe `clawhooks rules learn --request` through any model into `clawhooks rules add -`")
    })?;
    let names: Vec<_> = request
        .files
        .iter()
        .map(|name| name.display().to_string())
        .collect();
    global.tell(format!(
        "{} can turn {} into checks that are enforced. That is one call of about {} tokens, on your own account, with no tools.",
        host.title(),
        if names.is_empty() { "the rules that you have said".into() } else { one_line(&names.join(", ")).into_owned() },
        (request.request.len() / BYTES_PER_TOKEN).next_multiple_of(100)
    ));
    if !(yes || (ask::is_possible(global) && ask::confirm("Run it?")?)) {
        global.tell("Nothing was run. `clawhooks rules learn --yes` does it.");
        return Ok(ExitCode::SUCCESS);
    }
    let request = rules::request(installation, None, &folder, true).unwrap_or(request);
    let waiting =
        indicatif::ProgressBar::new_spinner().with_message(format!("{} is reading", host.title()));
    waiting.enable_steady_tick(std::time::Duration::from_millis(200));
    let answer = rules::ask(host, &request.request, tempfile::tempdir()?.path());
    waiting.finish_and_clear();
    let added = rules::add(installation, None, &folder, &answer?)?;
    let past = replay::with_progress(installation, false);
    if global.json {
        output::json(
            &json!({"rules": added.rules, "problems": added.problems, "leftOver": request.left_over, "replay": past}),
        );
        return Ok(ExitCode::SUCCESS);
    }
    output::say(format!(
        "\n{} enforced.",
        counted(
            added.rules.iter().filter(|rule| rule.enforced).count(),
            "new rule"
        )
    ));
    for rule in &added.rules {
        print_rule(rule);
        if let Some(tally) = past
            .rules
            .iter()
            .find(|tally| tally.says == rule.says && past.calls > 0)
        {
            output::say(format!(
                "     in {}: {}",
                counted(past.calls, "past call"),
                replay::outcome_of(tally)
            ));
        }
    }
    added
        .problems
        .iter()
        .for_each(|problem| output::problem("left out", problem));
    if request.left_over > 0 {
        output::say(format!(
            "\n{} did not fit. Run this again for those.",
            counted(request.left_over, "line")
        ));
    }
    output::say("\nIf one is too wide: clawhooks rules drop NUMBER");
    Ok(ExitCode::SUCCESS)
}
