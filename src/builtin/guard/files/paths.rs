//! Turns a path as a script writes it into the files that it means.

use std::ops::ControlFlow;
use std::path::{Component, Path, PathBuf};

use super::disk::Disk;
use crate::model::effects::Effect;
use crate::model::effects::pattern::is_like;
use crate::model::effects::shell::{NEW_TEMPORARY_NAME, Site, UNKNOWN};

const MAX_MATCHES: usize = 2000;
/// A pattern with wildcards at more levels could search the whole disk.
const MAX_WILDCARD_LEVELS: usize = 2;
const MAX_BRACE_CHOICES: usize = 64;

impl Disk<'_> {
    /// An absolute path, or one that starts with unknown text. Wildcards stay.
    pub fn resolve(&self, written: &str, site: &Site) -> PathBuf {
        let mut joined = site.join(written);
        if let Some(fallback) = &site.fallback_folder
            && self.is_missing_folder(site)
        {
            joined = Site {
                folder: fallback.clone(),
                ..Site::default()
            }
            .join(written);
        }
        let path = self.absolute(&joined, site.is_remote);
        if site.is_remote || !self.can_look() || !path.is_absolute() {
            return without_dots(&path);
        }
        // A link as the last name is followed only with a slash after it. Any other name is looked up,
        // since on a Mac it may be written in another letter case.
        let is_followed = written.ends_with('/') || written.ends_with("/.") || !path.is_symlink();
        for folder in path.ancestors().skip(usize::from(!is_followed)) {
            if let (Ok(real), Ok(rest)) = (folder.canonicalize(), path.strip_prefix(folder)) {
                return without_dots(&real.join(rest));
            }
        }
        without_dots(&path)
    }

    /// The file that a write to `path` changes.
    pub fn behind_link(&self, path: &Path, site: &Site) -> PathBuf {
        let real = if site.is_remote || !self.can_look() {
            None
        } else {
            path.canonicalize().ok()
        };
        real.unwrap_or(path.into())
    }

    fn absolute(&self, path: &str, is_remote: bool) -> PathBuf {
        let (base, rest) = match path.split_once('/').unwrap_or((path, "")) {
            _ if path.starts_with(['/', UNKNOWN]) => return path.into(),
            ("~+", rest) => (self.around().folder.as_deref(), rest),
            ("~", rest) => (
                self.around()
                    .home
                    .as_deref()
                    .filter(|_| !is_remote)
                    .or(Some(Path::new("~"))),
                rest,
            ),
            (first, rest) if first.starts_with('~') => (Some(Path::new("~")), rest),
            _ => (self.around().folder.as_deref(), path),
        };
        base.map_or(UNKNOWN.to_string().into(), PathBuf::from)
            .join(rest.trim_start_matches('/'))
    }

    fn is_missing_folder(&self, site: &Site) -> bool {
        if site.is_remote || !self.can_look() || site.folder.contains(NEW_TEMPORARY_NAME) {
            return false;
        }
        let folder = self.resolve(&site.folder, &Site::default());
        !folder.is_dir()
            && !self
                .sure_folders
                .iter()
                .any(|made| made.starts_with(&folder))
    }

    /// The files that a word names. A pattern that matches nothing here, or too much, stands for itself.
    pub fn targets(&self, written: &str, site: &Site) -> Vec<PathBuf> {
        self.targets_up_to(written, site, MAX_MATCHES)
    }

    pub fn every_target(&self, written: &str, site: &Site) -> Vec<PathBuf> {
        self.targets_up_to(written, site, usize::MAX)
    }

    fn targets_up_to(&self, written: &str, site: &Site, limit: usize) -> Vec<PathBuf> {
        let mut targets = Vec::new();
        // After a `cd` that may fail, the word is at stake in both folders.
        if site.fallback_folder.is_some() && self.is_missing_folder(site) {
            targets = self.targets(
                written,
                &Site {
                    fallback_folder: None,
                    ..site.clone()
                },
            );
            targets.retain(|path| !path.is_absolute() || path.to_string_lossy().contains(UNKNOWN));
        }
        for choice in brace_choices(written) {
            let path = self.resolve(&choice, site);
            let matches = if site.is_remote {
                Vec::new()
            } else {
                self.matches(&path, choice.ends_with('/'), limit)
            };
            if matches.is_empty() || matches.len() > limit {
                targets.push(path);
            } else {
                targets.extend(matches);
            }
        }
        targets
    }

    fn matches(&self, path: &Path, is_followed: bool, limit: usize) -> Vec<PathBuf> {
        let levels = path
            .iter()
            .filter(|name| has_wildcard(&name.to_string_lossy()))
            .count();
        let pattern = path.to_string_lossy().replace("**", "*");
        if !(1..=MAX_WILDCARD_LEVELS).contains(&levels)
            || !path.is_absolute()
            || !self.can_look()
            || path.exists()
        {
            return Vec::new();
        }
        let is_hidden = |file: &Path| {
            file.file_name()
                .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
        };
        let mut matches = Vec::new();
        for file in glob::glob(&pattern).into_iter().flatten().flatten() {
            if matches.len() > limit {
                break;
            }
            let is_dots =
                file.file_name().is_none() || file.as_os_str().as_encoded_bytes().ends_with(b"/.");
            if is_dots || (is_hidden(&file) && !is_hidden(path)) {
                continue;
            }
            let is_link_itself = file.is_symlink() && !is_followed;
            matches.push(if is_link_itself {
                file
            } else {
                file.canonicalize().unwrap_or(file)
            });
        }
        matches
    }

    /// The files that a write, a copy or a move puts in place, each with its source if it has one.
    pub fn replaced(&self, effect: &Effect) -> Vec<(PathBuf, Option<PathBuf>)> {
        let destination = self.resolve(&effect.target, &effect.site);
        if effect.sources.is_empty() {
            return vec![(destination, None)];
        }
        let is_folder = destination.is_dir();
        let mut replaced = Vec::new();
        for written in &effect.sources {
            for source in self.targets(written, &effect.site) {
                let name = source
                    .file_name()
                    .filter(|_| is_folder && !written.ends_with("/."));
                let place = name.map_or(destination.clone(), |name| destination.join(name));
                if !(source.is_dir() && place.is_dir()) {
                    replaced.push((place, Some(source)));
                    continue;
                }
                self.walk(&source, |entry, is_folder| {
                    replaced.extend(
                        entry
                            .strip_prefix(&source)
                            .ok()
                            .filter(|_| !is_folder)
                            .map(|inner| (place.join(inner), Some(entry.into()))),
                    );
                    ControlFlow::Continue(())
                });
            }
        }
        replaced
    }

    /// A path from the operator's settings. A relative one starts in the workspace.
    pub fn setting_path(&self, written: &str) -> PathBuf {
        let workspace = self.around().workspace.as_deref().unwrap_or(Path::new(""));
        let site = Site {
            folder: workspace.to_string_lossy().into(),
            ..Site::default()
        };
        let folder = written.trim_end_matches("/**").trim_end_matches('/');
        self.resolve(&format!("{folder}/"), &site)
    }

    /// A path as people would write it.
    pub fn shown(&self, path: &Path) -> String {
        let under = |folder: &Option<PathBuf>| path.strip_prefix(folder.as_ref()?).ok();
        let shown = match (under(&self.around().workspace), under(&self.around().home)) {
            (Some(rest), _)
                if rest != Path::new("") && self.around().workspace != self.around().home =>
            {
                rest.into()
            }
            (_, Some(rest)) => Path::new("~").join(rest),
            _ => path.into(),
        };
        shown
            .components()
            .as_path()
            .to_string_lossy()
            .replace(UNKNOWN, "…")
    }
}

fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if plain.pop() && plain.as_os_str().is_empty() => {
                plain.push(UNKNOWN.to_string())
            }
            Component::ParentDir => {}
            _ => plain.push(part),
        }
    }
    plain
}

/// `a/{b,c}` is `a/b` and `a/c`.
fn brace_choices(word: &str) -> Vec<String> {
    let mut open = vec![word.to_string()];
    let mut choices = Vec::new();
    while let Some(word) = open.pop() {
        let list = word
            .split_once('}')
            .and_then(|(start, after)| Some((start.rsplit_once('{')?, after)));
        match list {
            Some(((before, list), after)) if list.contains(',') => {
                if open.len() + choices.len() + list.matches(',').count() > MAX_BRACE_CHOICES {
                    return vec![UNKNOWN.into()];
                }
                open.extend(
                    list.rsplit(',')
                        .map(|choice| format!("{before}{choice}{after}")),
                );
            }
            _ => choices.push(word),
        }
    }
    choices
}

pub fn has_wildcard(name: &str) -> bool {
    name.contains(['*', '?', '['])
}

/// Whether `pattern`, with its wildcards and unknown text, may be `path` or a folder above it.
pub fn may_hold(pattern: &Path, path: &Path) -> bool {
    let mut names = path.iter();
    for wanted in pattern.iter().map(|name| name.to_string_lossy()) {
        // A name that is wholly unknown may be several.
        if wanted.chars().all(|c| c == UNKNOWN) {
            return true;
        }
        let is_same = |name: &std::ffi::OsStr| {
            let name = name.to_string_lossy();
            let is_pattern = has_wildcard(&wanted) || wanted.contains(UNKNOWN);
            name == wanted
                || (is_pattern && is_like(&wanted.replace(UNKNOWN, "*").replace("**", "*"), &name))
        };
        if !names.next().is_some_and(is_same) {
            return false;
        }
    }
    true
}
