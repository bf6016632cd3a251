//! Says what a deletion, an overwrite or a git command would lose.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use super::super::risk::Stake;
use super::super::rules::Loss;
use super::super::shell::arguments::{has_flag, operands};
use super::super::shell::{Run, Site, UNKNOWN};
use super::disk::Disk;
use super::git::State;
use super::names::NAMES;
use crate::text::counted;

const MAX_NAMED: usize = 3;
const MAX_COMPARED_BYTES: u64 = 4 << 20;
/// A smaller file is a placeholder itself.
const MIN_CONTENT_BYTES: usize = 100;

impl Disk<'_> {
    pub fn deleted(&mut self, words: &[&str], site: &Site) -> Stake {
        let mut precious = Vec::new();
        for word in words {
            precious.extend(self.targets(word, site).into_iter().filter(|path| self.is_precious(path, site.is_remote)));
            if !precious.is_empty() && self.around.may_look && !self.can_look() {
                return Stake::Unseen;
            }
        }
        if precious.is_empty() {
            return Stake::Nothing;
        }
        let mut parts: Vec<_> = precious.iter().take(MAX_NAMED).map(|path| self.described(path, site)).collect();
        if precious.len() > MAX_NAMED {
            parts.push(format!("and {} more", precious.len() - MAX_NAMED));
        }
        Stake::Seen(parts.join(", "))
    }

    fn described(&self, path: &Path, site: &Site) -> String {
        let shown = self.shown(path);
        if shown.starts_with('…') && !site.is_remote && path.iter().count() == 1 {
            return "a path that is known only at run time".into();
        }
        if site.is_remote || !self.can_look() || !path.is_absolute() || !path.is_dir() {
            return shown;
        }
        let mut files = 0;
        let is_complete = self.walk(path, |_, is_folder| {
            files += usize::from(!is_folder);
            ControlFlow::Continue(())
        });
        format!("{}{} under {shown}", if is_complete { "" } else { "at least " }, counted(files, "file"))
    }

    /// Whether writing `new` loses most of the file.
    pub fn overwritten(&mut self, path: &Path, new: &str, is_remote: bool) -> Stake {
        let shown = self.shown(path);
        if is_remote || !path.is_absolute() || !self.can_look() {
            return Stake::Seen(shown);
        }
        let Some(size) = path.metadata().ok().filter(|file| file.is_file()).map(|file| file.len()) else {
            return Stake::Nothing;
        };
        let whole = Stake::Seen(format!("{shown} has {size} bytes now"));
        if size > MAX_COMPARED_BYTES {
            return whole;
        }
        let Ok(old) = std::fs::read(path) else { return whole };
        if old.len() < MIN_CONTENT_BYTES || keeps_most(&String::from_utf8_lossy(&old), new) {
            Stake::Nothing
        } else if new.contains(UNKNOWN) {
            whole
        } else {
            Stake::Seen(format!("the {size} bytes of {shown} would be replaced by {}", counted(new.len(), "byte")))
        }
    }

    pub fn uncommitted(&mut self, loss: Loss, run: &Run) -> Stake {
        let unseen = if loss == Loss::ChangesIfPaths { Stake::Nothing } else { Stake::Unseen };
        let Some((site, arguments)) = after_git_options(run) else { return unseen };
        let folder = self.resolve(".", &site);
        let status =
            if site.is_remote || !folder.is_absolute() || !folder.is_dir() { None } else { self.repository(&folder) };
        let Some(status) = status.filter(|status| status.has_commits || loss == Loss::Untracked) else { return unseen };

        let named: Vec<PathBuf> = operands(arguments).iter().flat_map(|word| self.targets(word, &site)).collect();
        let has_values = has_flag(arguments, 'e') || arguments.iter().any(|word| word == "--exclude");
        let scope = match loss {
            Loss::AllChanges | Loss::ChangesAndCommits => vec![status.root.clone()],
            Loss::Untracked if named.is_empty() || has_values => vec![folder],
            _ => named,
        };
        let removes_ignored = has_flag(arguments, 'x') || has_flag(arguments, 'X');
        let mut count = 0;
        for (entry, state) in &status.entries {
            let is_lost = match state {
                State::Changed => loss != Loss::Untracked,
                State::Untracked => loss == Loss::Untracked && !has_flag(arguments, 'X'),
                State::Ignored => loss == Loss::Untracked && removes_ignored,
            };
            if !self.can_look() {
                return Stake::Unseen;
            }
            if is_lost && scope.iter().any(|path| entry.starts_with(path)) && !self.is_allowed(entry) {
                let inside = entry.strip_prefix(&status.root).unwrap_or(entry);
                let is_output = NAMES.generated.has_part_of(inside) || NAMES.usually_generated.has_part_of(inside);
                count += usize::from(*state == State::Changed || !is_output);
            }
        }
        match loss {
            Loss::Untracked if count > 0 => Stake::Seen(counted(count, "untracked file")),
            _ if count > 0 => Stake::Seen(format!("{} with uncommitted changes", counted(count, "file"))),
            // A word that names no file here may be a pattern that only git can read.
            _ if loss == Loss::ChangesAndCommits || !status.has_commits || !scope.iter().all(|path| path.exists()) => {
                unseen
            }
            _ => Stake::Nothing,
        }
    }
}

/// Where git would work, and the arguments after its subcommand. `None` if an option points it elsewhere.
fn after_git_options(run: &Run) -> Option<(Site, &[String])> {
    let mut site = run.site.clone();
    let mut words = run.arguments.as_slice();
    loop {
        match words {
            [option, folder, rest @ ..] if option == "-C" => {
                site.folder = site.join(folder);
                words = rest;
            }
            [option, ..] if option.starts_with('-') => return None,
            _ => return Some((site, words.get(1..)?)),
        }
    }
}

/// Compares pairs of words, so that new line breaks or a new order lose nothing.
fn keeps_most(old: &str, new: &str) -> bool {
    let words =
        |text| str::split(text, |c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect::<Vec<_>>();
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
