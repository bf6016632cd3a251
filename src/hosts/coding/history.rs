//! Finds the transcripts of a host's old sessions.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use serde_json::Value;
use walkdir::WalkDir;

use super::host::CodingHost;
use super::session::HostSession;
use super::transcript::MAX_LINE_BYTES;
use crate::base::diagnostic::{Diagnostic, InFile, Result};
use crate::base::files::{file_name, real_path};
use crate::base::{json, platform};
use crate::hosts::contract::OldConversation;
use crate::model::config::Config;
use crate::model::event::CATCH_UP;

/// A transcript names its folder in one of its first lines.
const OPENING_BYTES: u64 = 2 * MAX_LINE_BYTES as u64;

/// Oldest first.
pub fn list(host: &CodingHost, config: &Config) -> Vec<Result<OldConversation>> {
    let folders = host
        .transcript_folders
        .iter()
        .map(|folder| WalkDir::new(host.home().join(folder)));
    let mut paths: Vec<_> = folders
        .flatten()
        .flatten()
        .map(|entry| entry.into_path())
        .collect();
    let is_subagents = |path: &Path| {
        path.iter().any(|name| name == "subagents") || (host.format.is_subagents)(path)
    };
    paths.retain(|path| {
        (file_name(path).ends_with(".jsonl") || file_name(path).ends_with(".jsonl.zst"))
            && !is_subagents(path)
    });
    paths.sort_by_cached_key(|path| std::cmp::Reverse(platform::age(path)));
    paths
        .iter()
        .filter_map(|path| open(host, path, config).in_file(path).transpose())
        .collect()
}

/// `None` if nothing was said in it.
fn open(host: &CodingHost, path: &Path, config: &Config) -> Result<Option<OldConversation>> {
    if file_name(path).ends_with(".zst") {
        return Err(Diagnostic::new("a compressed transcript is not read")
            .fix("unpack a copy beside it with `zstd -dk`"));
    }
    let file = platform::open_for_reading(path)?;
    let bytes = file.metadata()?.len();
    let mut is_readable = bytes == 0;
    for line in BufReader::new(file.take(OPENING_BYTES)).split(b'\n') {
        let Ok(line) = json::parse::<Value>(&crate::base::files::decode(&line?)) else {
            continue;
        };
        is_readable = true;
        let Some(folder) = line["cwd"].as_str().or(line["payload"]["cwd"].as_str()) else {
            continue;
        };
        if is_openclaws(&line, Path::new(folder), config) {
            return Ok(None);
        }
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let id = line["payload"]["id"].as_str().unwrap_or(&name);
        let mut session = HostSession::find(config.places(), host.name, id)
            .unwrap_or_else(|| HostSession::new(host, id, Path::new(folder)));
        session.transcript = Some(path.to_string_lossy().into());
        return Ok(Some(OldConversation {
            event: session.event(CATCH_UP, config),
            id: session.key,
            file: path.into(),
            bytes,
        }));
    }
    if is_readable {
        Ok(None)
    } else {
        Err(Diagnostic::new("no line of it is JSON"))
    }
}

/// OpenClaw starts these hosts as its backend, in an agent's workspace. There the "user" may be any guest.
fn is_openclaws(line: &Value, folder: &Path, config: &Config) -> bool {
    let is_in_workspace =
        |agent: &String| real_path(folder).starts_with(real_path(&config.workspace(agent)));
    let is_typed = line["entrypoint"] == "cli" || line["payload"]["source"] == "cli";
    line["payload"]["originator"]
        .as_str()
        .is_some_and(|name| name.contains("openclaw"))
        || (!is_typed && config.agent_ids().iter().any(is_in_workspace))
}
