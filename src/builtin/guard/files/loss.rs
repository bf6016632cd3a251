//! Says what a deletion or an overwrite would lose.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use super::disk::Disk;
use crate::base::language::Text;
use crate::builtin::guard::risk::Stake;
use crate::model::effects::pattern::is_like;
use crate::model::effects::shell::{Site, UNKNOWN, UNKNOWN_NAME};

const MAX_NAMED: usize = 3;
const MAX_COMPARED_BYTES: u64 = 4 << 20;
/// A smaller file is a placeholder itself.
const MIN_CONTENT_BYTES: usize = 100;

impl Disk<'_> {
    pub fn deleted(&mut self, words: &[&str], site: &Site) -> Stake {
        let mut paths = Vec::new();
        for word in words {
            paths.extend(self.targets(word, site));
            if self.may_look()
                && !self.can_look()
                && paths
                    .iter()
                    .any(|path| self.is_precious(path, site.is_remote))
            {
                return Stake::Unseen;
            } else if self.may_look() && !self.can_look() {
                paths.clear();
            }
        }
        self.lost(paths, site)
    }

    pub fn lost(&mut self, mut paths: Vec<PathBuf>, site: &Site) -> Stake {
        paths.retain(|path| self.is_precious(path, site.is_remote));
        let parts: Vec<_> = paths
            .iter()
            .take(MAX_NAMED)
            .map(|path| self.described(path, site))
            .collect();
        match paths.len() {
            0 => Stake::Nothing,
            1..=MAX_NAMED => Stake::Seen(parts.join(", ")),
            all => Stake::Seen(format!(
                "{}, {}",
                parts.join(", "),
                self.language().fill(Text::AndMore, &[&(all - MAX_NAMED)])
            )),
        }
    }

    fn described(&self, path: &Path, site: &Site) -> String {
        let (shown, language) = (self.shown(path), self.language());
        if shown.starts_with('…') && !site.is_remote && path.iter().count() == 1 {
            return language.say(Text::UnknownPath);
        }
        // What `find` gives is `FOLDER/…` or `FOLDER/…/NAME`.
        let folder: PathBuf = path
            .iter()
            .take_while(|name| *name != UNKNOWN_NAME)
            .collect();
        let is_search = folder != path;
        if site.is_remote
            || !self.can_look()
            || !path.is_absolute()
            || !folder.is_dir()
            || path.iter().count() > folder.iter().count() + 2
        {
            return shown;
        }
        let wanted = path
            .file_name()
            .filter(|name| is_search && *name != UNKNOWN_NAME)
            .map_or("*".into(), |name| name.to_string_lossy());
        let mut files = 0;
        let is_complete = self.walk(&folder, |entry, is_folder| {
            let mut names = entry.strip_prefix(&folder).unwrap_or(entry).iter();
            files += usize::from(
                !is_folder && names.any(|name| is_like(&wanted, &name.to_string_lossy())),
            );
            ControlFlow::Continue(())
        });
        let form = match (is_complete, is_search) {
            (_, true) if files == 0 || !is_complete => return shown,
            (false, _) => Text::AtLeastUnder,
            (true, true) => Text::UpToUnder,
            (true, false) => Text::Under,
        };
        language.fill(
            form,
            &[&language.count(Text::Files, files), &self.shown(&folder)],
        )
    }

    /// Whether putting the file `source` in its place loses most of the file.
    pub fn replaced_by(&mut self, path: &Path, source: &Path) -> Stake {
        let small = |file: &Path| {
            file.metadata()
                .is_ok_and(|file| file.is_file() && file.len() <= MAX_COMPARED_BYTES)
        };
        let read = |file: &Path| small(file).then(|| std::fs::read(file).ok()).flatten();
        match (read(path), read(source)) {
            (Some(old), Some(new))
                if keeps_most(
                    &String::from_utf8_lossy(&old),
                    &String::from_utf8_lossy(&new),
                ) =>
            {
                Stake::Nothing
            }
            _ => Stake::Seen(self.shown(path)),
        }
    }

    /// Whether writing `new` loses most of the file.
    pub fn overwritten(&mut self, path: &Path, new: &str, is_remote: bool) -> Stake {
        let shown = self.shown(path);
        if is_remote || !path.is_absolute() || !self.can_look() {
            return Stake::Seen(shown);
        }
        let Some(size) = path
            .metadata()
            .ok()
            .filter(|file| file.is_file())
            .map(|file| file.len())
        else {
            return Stake::Nothing;
        };
        let whole = Stake::Seen(self.language().fill(Text::HasBytes, &[&shown, &size]));
        if size > MAX_COMPARED_BYTES {
            return whole;
        }
        let Ok(old) = std::fs::read(path) else {
            return whole;
        };
        if old.len() < MIN_CONTENT_BYTES || keeps_most(&String::from_utf8_lossy(&old), new) {
            Stake::Nothing
        } else if new.contains(UNKNOWN) {
            whole
        } else {
            Stake::Seen(self.language().fill(
                Text::ReplacedBytes,
                &[
                    &size,
                    &shown,
                    &self.language().count(Text::Bytes, new.len()),
                ],
            ))
        }
    }
}

/// Compares pairs of words, so that new line breaks or a new order lose nothing.
fn keeps_most(old: &str, new: &str) -> bool {
    let words = |text| {
        str::split(text, |c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty())
            .collect::<Vec<_>>()
    };
    let (old_words, new_words) = (words(old), words(new));
    if old_words.len() < 2 {
        return new.contains(old.trim());
    }
    let mut available: HashMap<&[&str], usize> = HashMap::new();
    for pair in new_words.windows(2) {
        *available.entry(pair).or_default() += 1;
    }
    let mut kept = 0;
    for pair in old_words.windows(2) {
        if let Some(count) = available.get_mut(pair).filter(|count| **count > 0) {
            *count -= 1;
            kept += 1;
        }
    }
    kept * 2 >= old_words.len() - 1
}
