//! Foretells what OpenClaw's character budgets will leave of each file.

use std::path::PathBuf;

use serde::Serialize;
use serde_json::json;

use super::{Candidate, Wanted};
use crate::config::Config;
use crate::diagnostic::Result;
use crate::event::Event;

/// The root files that OpenClaw 2026.9 loads by itself, ahead of ours.
const HOST_FILES: [&str; 6] = ["AGENTS.md", "SOUL.md", "IDENTITY.md", "USER.md", "BOOTSTRAP.md", "MEMORY.md"];
const USER_FILE_CHARS: usize = 4000;
/// With less than this left, OpenClaw adds no more files.
const SMALLEST_SHARE: usize = 64;

#[derive(Serialize)]
pub struct Fate {
    pub path: PathBuf,
    /// `loaded`, `cut` or `refused`.
    pub status: &'static str,
    pub chars: usize,
    pub reason: String,
}

/// What becomes of each file in a private conversation with this agent.
pub fn forecast(wanted: &Wanted, config: &Config, agent_id: &str) -> Result<Vec<Fate>> {
    let budget =
        |setting, default| config.agent_setting(agent_id, setting).as_u64().map_or(default, |chars| chars as usize);
    let (per_file, total) = (budget("bootstrapMaxChars", 20_000), budget("bootstrapTotalMaxChars", 60_000));
    let (event, workspace) =
        (Event::new("agent:bootstrap", format!("agent:{agent_id}:main")), config.workspace(agent_id));

    let host = Wanted { patterns: HOST_FILES.map(Into::into).into(), other_names: Vec::new() };
    let mut candidates = host.collect(&event, &workspace, &[])?;
    candidates.retain(|candidate| candidate.path.is_absolute());
    let listed: Vec<_> = candidates.iter().map(|candidate| json!({"path": candidate.path.to_string_lossy()})).collect();
    candidates.extend(wanted.collect(&event, &workspace, &listed)?);

    let mut left = total;
    let judge = |(index, Candidate { path, loaded })| {
        let (name, content) = match loaded {
            Ok(loaded) => loaded,
            Err(reason) => return Fate { path, status: "refused", chars: 0, reason },
        };
        // OpenClaw counts as JavaScript does.
        let chars = content.trim_end().encode_utf16().count();
        let own_limit = if name == "USER.md" { per_file.min(USER_FILE_CHARS) } else { per_file };
        let share = if left < SMALLEST_SHARE { 0 } else { own_limit.min(left) };
        left -= chars.min(share);
        let (status, reason) = match share {
            0 => (
                "refused",
                format!("earlier files use up the total budget of {total} characters (bootstrapTotalMaxChars)"),
            ),
            _ if chars <= share => {
                ("loaded", if index < listed.len() { "by OpenClaw itself" } else { "within the budgets" }.into())
            }
            _ if share < own_limit => {
                ("cut", format!("{share} characters are left of the total {total} (bootstrapTotalMaxChars)"))
            }
            _ if own_limit < per_file => ("cut", format!("USER.md may have {own_limit} characters")),
            _ => ("cut", format!("a file may have {own_limit} characters (bootstrapMaxChars)")),
        };
        Fate { path, status, chars, reason }
    };
    Ok(candidates.into_iter().enumerate().map(judge).collect())
}
