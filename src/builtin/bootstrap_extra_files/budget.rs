//! Foretells what the host's character budgets will leave of each file. The defaults are OpenClaw's.

use std::path::PathBuf;

use serde::Serialize;
use serde_json::json;

use super::collect::{BootstrapExtraFilesSettings, Candidate};
use crate::base::diagnostic::Result;
use crate::builtin::declaration::{Details, Table};
use crate::model::config::{Config, Settings};
use crate::model::conversation::Session;

/// The root files that the host loads by itself, ahead of ours.
const HOST_FILES: [&str; 6] = [
    "AGENTS.md",
    "SOUL.md",
    "IDENTITY.md",
    "USER.md",
    "BOOTSTRAP.md",
    "MEMORY.md",
];
const USER_FILE_CHARS: usize = 4000;
/// With less than this left, the host adds no more files.
const SMALLEST_SHARE: usize = 64;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Forecast {
    path: PathBuf,
    /// `loaded`, `cut` or `refused`.
    status: &'static str,
    chars: usize,
    reason: String,
    /// The headings of the sections that the model will not see whole.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    lost_sections: Vec<String>,
}

struct Budget {
    per_file: usize,
    total: usize,
    left: usize,
}

/// What becomes of each file in a private conversation with this agent.
pub fn info(settings: &mut Settings, agent_id: &str) -> Result<Details> {
    let config = settings.config();
    let forecasts = forecast(
        &BootstrapExtraFilesSettings::read(settings),
        config,
        agent_id,
    )?;
    let workspace = config.workspace(agent_id);
    let mut details = Details::default();
    details.fields.insert("files".into(), json!(forecasts));
    let mut rows = Vec::new();
    for file in forecasts {
        let name = file
            .path
            .strip_prefix(&workspace)
            .unwrap_or(&file.path)
            .display()
            .to_string();
        if !file.lost_sections.is_empty() {
            details.lines.push(format!(
                "{name} loses all or part of: {}",
                file.lost_sections.join("; ")
            ));
        }
        rows.push(vec![
            name,
            file.status.into(),
            file.chars.to_string(),
            file.reason,
        ]);
    }
    details.table = Some(Table {
        header: &["File", "Status", "Characters", "Why"],
        rows,
    });
    Ok(details)
}

fn forecast(
    settings: &BootstrapExtraFilesSettings,
    config: &Config,
    agent_id: &str,
) -> Result<Vec<Forecast>> {
    let limit = |setting, default| {
        config
            .agent_setting(agent_id, setting)
            .as_u64()
            .map_or(default, |chars| chars as usize)
    };
    let total = limit("bootstrapTotalMaxChars", 60_000);
    let mut budget = Budget {
        per_file: limit("bootstrapMaxChars", 20_000),
        total,
        left: total,
    };
    let workspace = config.workspace(agent_id);

    let host = BootstrapExtraFilesSettings {
        paths: HOST_FILES.map(Into::into).into(),
        allow_names: Vec::new(),
    };
    let mut hosts_files = host.collect(&Session::default(), &workspace, &[])?;
    hosts_files.retain(|candidate| candidate.path.is_absolute());
    let listed: Vec<_> = hosts_files
        .iter()
        .map(|candidate| json!({"path": candidate.path.to_string_lossy()}))
        .collect();
    let mut forecasts = Vec::new();
    for candidate in hosts_files {
        forecasts.push(budget.spend(candidate, "by OpenClaw itself"));
    }
    for candidate in settings.collect(&Session::default(), &workspace, &listed)? {
        forecasts.push(budget.spend(candidate, "within the budgets"));
    }
    Ok(forecasts)
}

impl Budget {
    fn spend(&mut self, Candidate { path, loaded }: Candidate, if_whole: &str) -> Forecast {
        let (name, content) = match loaded {
            Ok(loaded) => loaded,
            Err(reason) => {
                return Forecast {
                    path,
                    status: "refused",
                    chars: 0,
                    reason,
                    lost_sections: Vec::new(),
                };
            }
        };
        let total = self.total;
        let chars = length(content.trim_end());
        let own_limit = if name == "USER.md" {
            self.per_file.min(USER_FILE_CHARS)
        } else {
            self.per_file
        };
        let share = if self.left < SMALLEST_SHARE {
            0
        } else {
            own_limit.min(self.left)
        };
        self.left -= chars.min(share);
        let (status, reason) = if share == 0 {
            (
                "refused",
                format!(
                    "earlier files use up the total budget of {total} characters (bootstrapTotalMaxChars)"
                ),
            )
        } else if chars <= share {
            ("loaded", if_whole.into())
        } else if share < own_limit {
            (
                "cut",
                format!(
                    "{share} characters are left of the total {total} (bootstrapTotalMaxChars)"
                ),
            )
        } else if own_limit < self.per_file {
            ("cut", format!("USER.md may have {own_limit} characters"))
        } else {
            (
                "cut",
                format!("a file may have {own_limit} characters (bootstrapMaxChars)"),
            )
        };
        Forecast {
            path,
            status,
            chars,
            reason,
            lost_sections: lost_sections(&name, content.trim_end(), share),
        }
    }
}

/// The host keeps a file's start and its end, and cuts the middle. Of AGENTS.md it keeps less, to
/// make room for a digest of the lines that look like rules.
fn lost_sections(name: &str, content: &str, share: usize) -> Vec<String> {
    let chars = length(content);
    if chars <= share {
        return Vec::new();
    }
    let (start_percent, end_percent) = if name == "AGENTS.md" {
        (45, 15)
    } else {
        (75, 25)
    };
    let lost = share * start_percent / 100..chars - share * end_percent / 100;
    let mut headings: Vec<String> = Vec::new();
    let mut heading = None;
    let mut in_code = false;
    let mut position = 0;
    for line in content.split_inclusive('\n') {
        in_code ^= line.starts_with("```");
        if !in_code && line.starts_with('#') && line.trim_start_matches('#').starts_with(' ') {
            heading = Some(line.trim_start_matches('#').trim());
        }
        let is_lost =
            position < lost.end && position + length(line) > lost.start && !line.trim().is_empty();
        if is_lost && let Some(heading) = heading.take() {
            headings.push(heading.into());
        }
        position += length(line);
    }
    headings
}

/// The host counts as JavaScript does.
fn length(text: &str) -> usize {
    text.encode_utf16().count()
}
