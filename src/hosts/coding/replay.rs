//! Reads an old transcript from its start, with all that its calls were given.

use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::transcript::{Format, MAX_LINE_BYTES};
use crate::base::diagnostic::{InFile, Result};
use crate::base::{files, json, platform};
use crate::hosts::contract::PastStep;
use crate::model::conversation::Entry;

/// The calls of its subagents follow its own. Their tasks are nobody's word.
pub fn replay(format: &Format, transcript: &Path, visit: &mut dyn FnMut(PastStep)) -> Result<()> {
    read(format, transcript, visit).in_file(transcript)?;
    for path in
        files::list_dir(&transcript.with_extension("").join("subagents")).unwrap_or_default()
    {
        let mut visit_calls = |step: PastStep| {
            if matches!(step.entry, Entry::Called(_) | Entry::Returned { .. }) {
                visit(step);
            }
        };
        if path
            .extension()
            .is_some_and(|extension| extension == "jsonl")
        {
            read(format, &path, &mut visit_calls).in_file(&path)?;
        }
    }
    Ok(())
}

fn read(format: &Format, path: &Path, visit: &mut dyn FnMut(PastStep)) -> std::io::Result<()> {
    let mut file = BufReader::with_capacity(1 << 20, platform::open_for_reading(path)?);
    let (mut folder, mut branch): (Option<PathBuf>, Option<String>) = (None, None);
    let mut bytes = Vec::new();
    while file
        .by_ref()
        .take(MAX_LINE_BYTES as u64)
        .read_until(b'\n', &mut bytes)?
        > 0
    {
        let parsed = json::parse::<Value>(&files::decode(&bytes));
        bytes.clear();
        let Ok(mut line @ Value::Object(_)) = parsed else {
            continue;
        };
        let is_subagents = line["isSidechain"].take() == true;
        if let Some(cwd) = line["cwd"].as_str().or(line["payload"]["cwd"].as_str()) {
            folder = Some(cwd.into());
        }
        if let Some(name) = line["gitBranch"]
            .as_str()
            .or(line["payload"]["git"]["branch"].as_str())
        {
            branch = Some(name.into());
        }
        if !format
            .types
            .contains(&line["type"].as_str().unwrap_or_default())
        {
            continue;
        }
        let time = line["timestamp"]
            .as_str()
            .and_then(|time| time.parse().ok());
        for entry in (format.entries)(&line) {
            if !is_subagents || !matches!(entry, Entry::Said { .. }) {
                visit(PastStep {
                    entry,
                    time,
                    folder: folder.clone(),
                    branch: branch.take(),
                });
            }
        }
    }
    Ok(())
}
