//! Turns a path as a script writes it into the files that it means.

use std::path::{Component, Path, PathBuf};

use super::look::Disk;
use super::place::Surroundings;
use crate::base::files::has_wildcard;
use crate::model::effects::pattern::is_like;
use crate::model::effects::shell::{Site, UNKNOWN};

const MAX_MATCHES: usize = 100_000;
/// A pattern with wildcards at more levels could search the whole disk.
const MAX_WILDCARD_LEVELS: usize = 2;
const MAX_BRACE_CHOICES: usize = 64;

impl Disk<'_> {
    /// An absolute path, or one that starts with unknown text, with no look at the files. Wildcards stay.
    pub fn lexical(&self, written: &str, site: &Site) -> PathBuf {
        without_dots(&absolute(written, site, self.around_as_given()))
    }

    /// The same with its links followed.
    pub fn resolve(&self, written: &str, site: &Site) -> PathBuf {
        let path = absolute(written, site, self.around());
        if site.is_remote || !self.can_look() || !path.is_absolute() {
            return without_dots(&path);
        }
        // A link as the last name is followed only with a slash after it. Any other name is looked up,
        // since on a Mac it may be written in another letter case.
        let is_followed = written.ends_with('/') || written.ends_with("/.") || !path.is_symlink();
        for folder in path.ancestors().skip(usize::from(!is_followed)) {
            if let (Some(real), Ok(rest)) = (self.real_path(folder), path.strip_prefix(folder)) {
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
            self.real_path(path)
        };
        real.unwrap_or(path.into())
    }

    /// The files that a word names. A pattern that matches nothing here, or too much, stands for itself.
    pub fn targets(&self, written: &str, site: &Site) -> Vec<PathBuf> {
        let mut targets = Vec::new();
        for choice in brace_choices(written) {
            let path = self.resolve(&choice, site);
            let matches = if site.is_remote {
                Vec::new()
            } else {
                self.matches(&path, choice.ends_with('/'))
            };
            if matches.is_empty() || matches.len() > MAX_MATCHES {
                targets.push(path);
            } else {
                targets.extend(matches);
            }
        }
        targets
    }

    fn matches(&self, path: &Path, is_followed: bool) -> Vec<PathBuf> {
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
            if matches.len() > MAX_MATCHES {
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

fn absolute(written: &str, site: &Site, around: &Surroundings) -> PathBuf {
    let path = site.join(written);
    let unknown_home = Path::new("~");
    let (base, rest) = match path.split_once('/').unwrap_or((&path, "")) {
        _ if path.starts_with(['/', UNKNOWN]) => return path.into(),
        ("~+", rest) => (around.folder.as_deref(), rest),
        ("~", rest) if !site.is_remote => (around.home.as_deref().or(Some(unknown_home)), rest),
        (first, rest) if first.starts_with('~') => (Some(unknown_home), rest),
        _ => (around.folder.as_deref(), &*path),
    };
    base.map_or(UNKNOWN.to_string().into(), PathBuf::from)
        .join(rest.trim_start_matches('/'))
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
pub fn brace_choices(word: &str) -> Vec<String> {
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

/// Whether it has neither wildcards nor unknown text.
pub fn is_exact(path: &Path) -> bool {
    let text = path.to_string_lossy();
    !has_wildcard(&text) && !text.contains(UNKNOWN)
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
