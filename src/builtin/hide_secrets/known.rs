//! The secrets around a call. They are read anew each time, and never stored.

use std::collections::VecDeque;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::settings::HideSecretsSettings;
use super::values::{Secret, secrets_in, secrets_in_file};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::{files, redact};
use crate::model::effects::disk::is_made_by_tools;
use crate::model::effects::well_known::is_secret_file;
use crate::model::effects::{Call, Effect};
use crate::model::event::Event;
use crate::model::hook::Context;
use crate::model::store::{Scope, Stored};

const IN_HOME: &str = ".aws/credentials .netrc .npmrc .pypirc .pgpass .git-credentials .config/gh/hosts.yml .docker/config.json \
    .cargo/credentials.toml .kube/config .claude/.credentials.json .claude/settings.json .codex/auth.json .codex/config.toml";
const MAX_FILE_BYTES: u64 = 256 << 10;
const MAX_DEPTH: usize = 3;
const MAX_ENTRIES: usize = 100_000;
/// One folder of data must not use them all up.
const MAX_ENTRIES_OF_FOLDER: usize = 10_000;

/// The secret files in a project's subfolders, as of the last prompt.
#[derive(Default, Serialize, Deserialize)]
struct Nested {
    files: Vec<PathBuf>,
    is_cut_short: bool,
}

impl Stored for Nested {
    const NAME: &str = "secret-files";
    const VERSION: u32 = 1;
    const KEPT_FOR: Option<Duration> = Some(Duration::from_secs(30 * 24 * 3600));
    const IS_DISPOSABLE: bool = true;
}

impl Nested {
    /// Shallow folders come first.
    fn search(root: &Path) -> Self {
        let mut folders = VecDeque::from([(root.to_owned(), 0)]);
        let (mut files, mut seen, mut is_cut_short) = (Vec::new(), 0, false);
        while seen < MAX_ENTRIES
            && let Some((folder, depth)) = folders.pop_front()
        {
            let mut entries = folder.read_dir().into_iter().flatten().flatten();
            for entry in entries.by_ref().take(MAX_ENTRIES_OF_FOLDER) {
                let path = entry.path();
                seen += 1;
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    if depth < MAX_DEPTH && !path.ends_with(".git") && !is_made_by_tools(&path) {
                        folders.push_back((path, depth + 1));
                    }
                } else if depth > 0 && is_secret_file(&path) && path.to_str().is_some() {
                    files.push(path);
                }
            }
            is_cut_short |= entries.next().is_some();
        }
        is_cut_short |= !folders.is_empty();
        Self {
            files,
            is_cut_short,
        }
    }
}

/// The owner is told once that a project is too large to search.
pub fn look_for_nested_files(event: &mut Event, cx: &Context) -> Result<()> {
    let root = cx.surroundings(event).workspace.unwrap_or_default();
    let found = Nested::search(&root);
    let is_cut_short = found.is_cut_short;
    let earlier = cx.store(event).update(
        Scope::Agent(&root.to_string_lossy()),
        |nested: &mut Nested| std::mem::replace(nested, found),
    )?;
    if is_cut_short && !earlier.is_cut_short {
        let problem = Diagnostic::new(format!(
            "secret files are looked for among only {MAX_ENTRIES_OF_FOLDER} names of a folder and {MAX_ENTRIES} in all, and there are more here"
        ));
        event.warn(
            problem
                .in_file(&root)
                .fix("start the agent in a smaller folder"),
        );
    }
    Ok(())
}

pub struct Known<'a> {
    secrets: Vec<Secret>,
    /// The files that have any.
    pub files: Vec<PathBuf>,
    pub root: PathBuf,
    settings: &'a HideSecretsSettings,
}

impl<'a> Known<'a> {
    /// What we store from now on is masked for them too.
    pub fn around(
        call: Option<&Call>,
        event: &Event,
        cx: &Context,
        settings: &'a HideSecretsSettings,
    ) -> Self {
        let (around, places) = (cx.surroundings(event), cx.config().places());
        let root = around.workspace.clone().unwrap_or_default();
        let mut folders = vec![root.clone()];
        folders.extend(call.map(Call::folder));
        folders.dedup();
        let mut paths: Vec<_> = folders
            .iter()
            .flat_map(|folder| files::list_dir(folder).unwrap_or_default())
            .collect();
        let effects = call.into_iter().flat_map(Call::effects);
        paths.extend(effects.filter_map(Effect::file).map(PathBuf::from));
        paths.retain(|path| is_secret_file(path));
        paths.extend(
            cx.store(event)
                .get::<Nested>(Scope::Agent(&root.to_string_lossy()))
                .unwrap_or_default()
                .files,
        );
        paths.extend(
            around
                .home
                .iter()
                .flat_map(|home| IN_HOME.split_whitespace().map(|name| home.join(name))),
        );
        paths.extend([places.config_file().into(), places.state().join(".env")]);
        let mut known = Self {
            secrets: Vec::new(),
            files: Vec::new(),
            root,
            settings,
        };
        for path in paths {
            if !known.files.contains(&path)
                && !known.is_allowed(&path)
                && let Ok(Some(content)) = files::read_text(&path, MAX_FILE_BYTES)
            {
                let secrets = secrets_in_file(&path, &content);
                known.files.extend(
                    (!secrets.is_empty() || content.contains("PRIVATE KEY-----")).then_some(path),
                );
                known.secrets.extend(secrets);
            }
        }
        let variables = std::env::vars_os()
            .filter_map(|(name, value)| Some(secrets_in(name.to_str()?, value.to_str()?, false)));
        known.secrets.extend(variables.flatten());
        let strong = known
            .secrets
            .iter()
            .filter(|secret| !secret.is_weak() && !settings.allow_names.contains(&secret.name));
        redact::also_mask(strong.map(|secret| secret.value.as_str()));
        known
    }

    pub fn is_allowed(&self, path: &Path) -> bool {
        self.settings.allows_file(path, &self.root)
    }

    /// Whether a value that was found is a plain word, such as `postgres`.
    pub fn is_weak(&self, value: &str) -> bool {
        self.secrets
            .iter()
            .any(|secret| secret.value == value && secret.is_weak())
    }

    /// Where the secrets in a text are, in order and apart, each with its name.
    pub fn find(&self, text: &str) -> Vec<(Range<usize>, &str)> {
        let mut found = Vec::new();
        for secret in &self.secrets {
            let starts = memchr::memmem::find_iter(text.as_bytes(), &secret.value);
            let ranges = starts.map(|start| start..start + secret.value.len());
            found.extend(
                ranges
                    .filter(|range| is_it(secret, text, range))
                    .map(|range| (range, secret.name.as_str())),
            );
        }
        found.extend(
            redact::keys_in(text)
                .into_iter()
                .map(|range| (range, "key")),
        );
        // Of two at one place the longer counts, and of two that are equal the one with a name.
        found.sort_by_key(|(range, _)| (range.start, std::cmp::Reverse(range.end)));
        found.dedup_by(|(later, _), (first, _)| {
            let overlaps = later.start < first.end;
            first.end = if overlaps {
                first.end.max(later.end)
            } else {
                first.end
            };
            overlaps
        });
        found.retain(|(_, name)| {
            !self
                .settings
                .allow_names
                .iter()
                .any(|allowed| allowed == name)
        });
        found
    }
}

fn is_it(secret: &Secret, text: &str, range: &Range<usize>) -> bool {
    let (before, after) = (&text[..range.start], &text[range.end..]);
    if !secret.is_weak() {
        return true;
    }
    let label =
        &before[before.floor_char_boundary(before.len().saturating_sub(secret.name.len() + 8))..];
    let is_named = label
        .trim_end_matches(['=', ':', ' ', '"', '\''])
        .ends_with(&secret.name)
        && label.ends_with(['=', ' ', '"', '\'']);
    (is_named && !after.starts_with(char::is_alphanumeric))
        || (before.ends_with(':') && after.starts_with('@'))
}
