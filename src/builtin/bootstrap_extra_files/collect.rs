//! Loads the files that the settings ask for and the session may have.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use cap_std::fs::Dir;
use glob::Pattern;
use serde_json::Value;

use super::walk;
use crate::base::diagnostic::{InFile, Result};
use crate::base::files::{self, file_name, real_path};
use crate::base::platform;
use crate::model::config::Settings;
use crate::model::conversation::Session;

const NAMES: [&str; 8] = [
    "AGENTS.md",
    "SOUL.md",
    "TOOLS.md",
    "IDENTITY.md",
    "USER.md",
    "HEARTBEAT.md",
    "BOOTSTRAP.md",
    MEMORY,
];
const MEMORY: &str = "MEMORY.md";
const MAX_FILE_BYTES: u64 = 2 << 20;
const MAX_TOTAL_BYTES: usize = 16 << 20;

/// The settings of [`BootstrapExtraFiles`](crate::builtin::BootstrapExtraFiles).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct BootstrapExtraFilesSettings {
    /// Patterns such as `packages/*/AGENTS.md`. With none, the files at the workspace's root are added.
    pub paths: Vec<String>,
    /// File names to load besides the usual eight.
    pub allow_names: Vec<Pattern>,
}

/// A path that a pattern led to: its name and content, or why it is left out.
pub struct Candidate {
    pub path: PathBuf,
    pub loaded: Result<(String, String), String>,
}

impl BootstrapExtraFilesSettings {
    pub(super) fn read(settings: &mut Settings) -> Self {
        let patterns = ["paths", "patterns", "files"]
            .map(|name| settings.strings(name))
            .into_iter()
            .find(|list| !list.is_empty());
        let other_names: Result<Vec<_>, _> = settings
            .strings("allowNames")
            .iter()
            .map(|name| Pattern::new(name))
            .collect();
        if other_names.is_err() {
            settings.refuse(
                "allowNames",
                r#"a list of file names or patterns, such as ["*.md"]"#,
            );
        }
        Self {
            paths: patterns.unwrap_or_default(),
            allow_names: other_names.unwrap_or_default(),
        }
    }

    /// Loads what the patterns match, in their order and then by path, less what the host has `listed`.
    pub(super) fn collect(
        &self,
        session: &Session,
        workspace: &Path,
        listed: &[Value],
    ) -> Result<Vec<Candidate>> {
        let root = match Dir::open_ambient_dir(workspace, cap_std::ambient_authority()) {
            Err(error) if files::is_absent(&error) => return Ok(Vec::new()),
            root => root.in_file(workspace)?,
        };
        let mut paths: HashSet<_> = listed
            .iter()
            .filter_map(|file| Some(files::user_path(file["path"].as_str()?, workspace)))
            .collect();
        let mut ids = paths
            .iter()
            .filter_map(|path| Some(platform::file_id(&path.metadata().ok()?)))
            .collect();
        let is_default = self.paths.is_empty();
        let is_listed = |name: &&&str| {
            listed
                .iter()
                .any(|file| file["name"] == **name && file["path"].is_null())
        };
        let defaults: Vec<_> = NAMES
            .iter()
            .filter(|name| is_default && **name != MEMORY && !is_listed(name))
            .map(|name| name.to_string())
            .collect();

        let (mut candidates, mut bytes) = (Vec::new(), 0);
        for pattern in self.paths.iter().chain(&defaults) {
            let matches = match walk::matches(workspace, pattern) {
                Ok(matches) if matches.is_empty() && !is_default => Err("nothing matches".into()),
                matches => matches,
            };
            if let Err(reason) = &matches {
                candidates.push(Candidate {
                    path: pattern.into(),
                    loaded: Err(reason.clone()),
                });
            }
            for path in matches
                .unwrap_or_default()
                .into_iter()
                .filter(|path| paths.insert(path.clone()))
            {
                let loaded = self.name_for(session, &path).and_then(|name| {
                    if bytes > MAX_TOTAL_BYTES {
                        return Err(format!(
                            "the files before it fill the limit of {} MiB",
                            MAX_TOTAL_BYTES >> 20
                        ));
                    }
                    Ok((name, read_inside(&root, workspace, &path, &mut ids)?))
                });
                bytes += loaded.as_ref().map_or(0, |(_, content)| content.len());
                candidates.push(Candidate { path, loaded });
            }
        }
        Ok(candidates)
    }

    /// The name under which this session may have the file.
    fn name_for(&self, session: &Session, path: &Path) -> Result<String, String> {
        let written = file_name(path);
        let opted_in = || {
            self.allow_names
                .iter()
                .any(|name| name.matches(written))
                .then_some(written)
        };
        let name = NAMES
            .into_iter()
            .find(|name| name.eq_ignore_ascii_case(written))
            .or_else(opted_in);
        let name = name.ok_or("not a bootstrap file name; add it to `allowNames` to load it")?;
        if session.in_subagent && name != NAMES[0] {
            return Err("subagents get AGENTS.md only".into());
        }
        if is_kept_from(session, name.as_ref()) || is_kept_from(session, &real_path(path)) {
            return Err("MEMORY.md is for private conversations only".into());
        }
        Ok(name.into())
    }
}

/// The kernel holds the open inside the workspace, so a link swapped in meanwhile cannot lead out.
fn read_inside(
    root: &Dir,
    workspace: &Path,
    path: &Path,
    seen: &mut HashSet<(u64, u64)>,
) -> Result<String, String> {
    let open = |path: &Path, base: &Path| {
        path.strip_prefix(base)
            .ok()
            .map(|inner| platform::open_beneath(root, inner))
    };
    // That also refuses an absolute link to a place inside, so such a link is resolved first.
    let file = open(path, workspace)
        .filter(Result::is_ok)
        .or_else(|| open(&real_path(path), &real_path(workspace)));
    let read = |file: std::fs::File| {
        if !seen.insert(platform::file_id(&file.metadata()?)) {
            return Err(std::io::Error::other(
                "the same file is loaded under another path",
            ));
        }
        files::read_opened(file, MAX_FILE_BYTES)
    };
    let bytes = file
        .ok_or(walk::OUTSIDE)?
        .and_then(read)
        .map_err(|error| error.to_string())?;
    Ok(files::decode(&bytes))
}

/// Whether this is the owner's memory, and the session is not their private one.
pub fn is_kept_from(session: &Session, path: &Path) -> bool {
    let is_private = !session.in_group && !session.in_subagent && !session.is_scheduled;
    !is_private && file_name(path).eq_ignore_ascii_case(MEMORY)
}
