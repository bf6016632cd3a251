//! `clawhooks demo`: a short day, played through the real dispatcher in a throwaway state folder.

mod day;
mod project;

use std::path::Path;
use std::process::ExitCode;

use chrono::Utc;
use serde_json::{Map, Value, json};

use super::global::{Global, block_on};
use super::output;
use crate::base::diagnostic::Result;
use crate::base::files;
use crate::builtin::audit::review::{Filter, Search, Snapshot};
use crate::hosts::openclaw;
use crate::model::config::Places;
use crate::model::hook::{Decision, HookError, Host, HostRequest};
use crate::model::report::{Outcome, Report};

const COLUMNS: usize = 80;
const MAX_FILE_BYTES: u64 = 1 << 20;

/// Stands in for the agent, so that the demo needs no model.
struct Actor;

impl Host for Actor {
    async fn run_agent(&self, _: HostRequest) -> Result<String, HookError> {
        Ok("NO_REPLY".into())
    }

    async fn complete(&self, _: HostRequest) -> Result<String, HookError> {
        Err("the demo has no model".into())
    }
}

/// A scene's story, and the key and report of each of its events.
struct Played {
    story: String,
    reports: Vec<(String, Report)>,
}

pub fn run(global: &Global) -> Result<ExitCode> {
    let state = tempfile::Builder::new()
        .prefix("clawhooks-demo-")
        .tempdir()?;
    let places = Places::new(&state);
    day::set_up(&places)?;
    let scenes = block_on(play(&places))?;
    if global.json {
        output::json(&as_json(&scenes, places.state())?);
    } else {
        tell(&scenes, &places)?;
    }
    Ok(ExitCode::SUCCESS)
}

async fn play(places: &Places) -> Result<Vec<Played>> {
    let runtime = openclaw::runtime_builder(places.clone())
        .host(Actor)
        .build()?;
    let first = project::play(places).await?.map(|(story, report)| Played {
        story,
        reports: Vec::from_iter(report),
    });
    let mut played = Vec::from(first);
    for scene in day::scenes() {
        let mut reports = Vec::new();
        for mut event in scene.events {
            event.timestamp = Utc::now();
            let report = runtime.dispatch(event.clone()).await;
            if report.outcome == Outcome::Confirm {
                runtime
                    .record_approval(
                        &event.clone().with("approverId", "you"),
                        Decision::Cancelled,
                    )
                    .await?;
            }
            reports.push((event.key(), report));
        }
        played.push(Played {
            story: scene.story,
            reports,
        });
    }
    runtime.shutdown().await;
    Ok(played)
}

fn tell(scenes: &[Played], places: &Places) -> Result<()> {
    let folder = format!("{}/", places.state().display());
    let say = |text: &str| output::say(output::wrapped(&text.replace(&folder, ""), COLUMNS));
    for scene in scenes {
        say(&scene.story);
        for (key, report) in &scene.reports {
            for line in what_happened(key, report) {
                say(&line);
            }
        }
        say("");
    }
    say("Afterwards you read the log.");
    let log = Snapshot::take(places)?;
    for record in Search::new(&log, Filter::default(), &|_| {})?.newest_entries(20)? {
        say(&format!("  - {}", record.entry().sentence()));
    }
    say("\nThat ran the real hooks, in a folder that is gone now. To set up: clawhooks init");
    Ok(())
}

fn what_happened(key: &str, report: &Report) -> Vec<String> {
    let mut lines = Vec::new();
    // Around a compaction, what the model gets afterwards says more than the hooks' notes.
    if !key.starts_with("session:compact") {
        for run in &report.hooks {
            lines.extend(
                run.notes
                    .iter()
                    .chain(&run.reason)
                    .map(|note| format!("  {}: {note}", run.name)),
            );
        }
    }
    lines.extend(
        report
            .messages
            .last()
            .filter(|_| key.ends_with(":after"))
            .map(|text| format!("  In the chat: {text}")),
    );
    if let (Some(hook), Some(question)) = (&report.decided_by, &report.text) {
        lines.push(if report.outcome == Outcome::Confirm {
            format!("  {hook} asks you:")
        } else {
            "  The agent is told:".into()
        });
        lines.extend(
            question
                .lines()
                .filter(|line| !line.is_empty())
                .map(|line| format!("    {line}")),
        );
    }
    if !report.inject.is_empty() {
        lines.push("  The model is given:".into());
    }
    for injection in &report.inject {
        // The rest tells the model what the quotes are.
        let is_quote = |line: &&str| line.starts_with('-') || line.ends_with('"');
        lines.extend(
            injection
                .text
                .lines()
                .map(str::trim)
                .filter(is_quote)
                .map(|quote| format!("    {quote}")),
        );
    }
    lines
}

fn as_json(scenes: &[Played], state: &Path) -> Result<Value> {
    let mut steps = Vec::new();
    for scene in scenes {
        for (key, report) in &scene.reports {
            steps.push(json!({"story": scene.story, "event": key, "report": report}));
        }
    }
    let mut paths = files::list_dir(&state.join("workspace/memory"))?;
    paths.push(state.join("logs/commands.log"));
    let mut written = Map::new();
    for path in &paths {
        let name = path
            .strip_prefix(state)
            .unwrap_or(path)
            .display()
            .to_string();
        written.insert(name, files::read_text(path, MAX_FILE_BYTES)?.into());
    }
    Ok(json!({"steps": steps, "files": written}))
}
