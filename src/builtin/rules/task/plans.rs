//! Reads the agent's plan files, `temp/*-plan.md` in its workspace.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::redact::excerpt;
use crate::base::{files, redact};
use crate::model::event::Event;

const MAX_PLANS: usize = 8;
const MAX_BYTES: u64 = 4 << 20;
const MAX_LINES: usize = 60;
const LINE_CHARS: usize = 400;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Plan {
    pub file: String,
    pub changed_at: Option<DateTime<Utc>>,
    /// Unticked items.
    pub open: Vec<String>,
    /// The other lines, with ticked items last.
    pub rest: Vec<String>,
    pub lines_not_kept: usize,
}

/// The most recently changed plans. One that cannot be read is a warning on the event.
pub fn read(workspace: &Path, event: &mut Event) -> Vec<Plan> {
    let mut paths: Vec<PathBuf> =
        files::list_dir(&workspace.join("temp")).unwrap_or_else(|problem| {
            event.warn(problem);
            Vec::new()
        });
    paths.retain(|path| files::file_name(path).to_lowercase().ends_with("-plan.md"));
    paths.sort_by_cached_key(|path| Reverse(changed_at(path)));
    if paths.len() > MAX_PLANS {
        event.note(format!(
            "read the newest {MAX_PLANS} of {} plan files",
            paths.len()
        ));
    }
    let mut plans = Vec::new();
    for path in paths.iter().take(MAX_PLANS) {
        match read_one(workspace, path, event) {
            Ok(plan) if plan.open.is_empty() && plan.rest.is_empty() => {}
            Ok(plan) => plans.push(plan),
            Err(problem) => event.warn(problem),
        }
    }
    plans
}

fn changed_at(path: &Path) -> Option<DateTime<Utc>> {
    Some(path.metadata().ok()?.modified().ok()?.into())
}

fn read_one(workspace: &Path, path: &Path, event: &mut Event) -> Result<Plan> {
    let real = files::real_path(path);
    if !real.starts_with(files::real_path(workspace)) {
        return Err(Diagnostic::new("not read: it leads out of the workspace")
            .in_file(path)
            .fix("copy the file in"));
    }
    let text = files::read_text(&real, MAX_BYTES)?
        .unwrap_or_default()
        .replace('\r', "\n")
        .replace("\n\n", "\n");
    if let Some(problem) = files::garbled(path, &text) {
        event.warn(problem);
    }
    // Masked as a whole, since a private key runs over many lines.
    let text = redact::mask(&text);
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    let (open, mut rest): (Vec<_>, Vec<_>) =
        lines.partition(|line| has_box(line, &["[ ]", "[~]", "[/]", "TODO", "☐", "⬜"]));
    rest.sort_by_key(|line| has_box(line, &["[x]", "[X]", "✅", "☑"]));
    let kept = |lines: &[&str]| {
        lines
            .iter()
            .take(MAX_LINES)
            .map(|line| excerpt(line, LINE_CHARS))
            .collect()
    };
    Ok(Plan {
        file: format!("temp/{}", files::file_name(path)),
        changed_at: changed_at(path),
        lines_not_kept: open.len().saturating_sub(MAX_LINES) + rest.len().saturating_sub(MAX_LINES),
        open: kept(&open),
        rest: kept(&rest),
    })
}

fn has_box(line: &str, boxes: &[&str]) -> bool {
    let item = line.trim_start_matches(|c: char| c.is_ascii_digit() || "-*+.) ".contains(c));
    boxes.iter().any(|mark| item.starts_with(mark))
}
