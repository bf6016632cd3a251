//! The list of operations as it grows. Each one's targets are resolved as it is added.

use std::path::PathBuf;

use crate::model::effects::act::Act;
use crate::model::effects::disk::{Disk, is_exact};
use crate::model::effects::effect::{Effect, Target};
use crate::model::effects::harms;
use crate::model::effects::operation::Operation;
use crate::model::effects::shell::{NEW_TEMPORARY_NAME, Site, UNKNOWN_NAME};

const NO_FILES: [&str; 5] = ["-", "/dev/null", "/dev/stdout", "/dev/stderr", "/dev/tty"];

pub struct List<'a> {
    pub disk: &'a Disk<'a>,
    pub operations: Vec<Operation>,
    /// The operation whose code is being read.
    pub parent: Option<usize>,
    /// How many scripts have been read.
    pub scripts: usize,
    /// The folders that the call has made with `mkdir`, which unlike a download hardly fails.
    sure_folders: Vec<PathBuf>,
    /// The branch that it has switched to.
    branch: Option<String>,
}

impl<'a> List<'a> {
    pub fn new(disk: &'a Disk<'a>) -> Self {
        Self {
            disk,
            operations: Vec::new(),
            parent: None,
            scripts: 0,
            sure_folders: Vec::new(),
            branch: None,
        }
    }

    /// Gives its index.
    pub fn push(&mut self, mut operation: Operation) -> usize {
        for effect in std::mem::take(&mut operation.effects) {
            if !NO_FILES.contains(&effect.written.as_str()) && !self.checks_out_file(&effect) {
                for effect in self.where_it_runs(effect) {
                    operation.effects.push(Effect {
                        target: self.target_of(&effect),
                        ..effect
                    });
                }
            }
        }
        // What an act is says more than the name of the program that does it.
        for harm in operation
            .effects
            .iter()
            .flat_map(|effect| harms::of_act(effect.act))
        {
            operation.harms.retain(|known| *known != harm);
            operation.harms.insert(0, harm);
        }
        if operation.run().is_some_and(|run| run.program == "mkdir") {
            let folders = operation.effects.iter().filter_map(Effect::file);
            self.sure_folders.extend(folders.map(PathBuf::from));
        }
        if let Some(switch) = operation
            .effects
            .iter()
            .find(|effect| effect.act == Act::SwitchBranch)
        {
            self.branch = Some(switch.written.clone());
        }
        operation.parent = self.parent;
        self.operations.push(operation);
        self.operations.len() - 1
    }

    /// `git checkout NAME` is given a branch or a file.
    fn checks_out_file(&self, effect: &Effect) -> bool {
        let is_file =
            || self.disk.can_look() && self.disk.lexical(&effect.written, &effect.site).is_file();
        effect.act == Act::SwitchBranch && (effect.written == "." || is_file())
    }

    /// After a `cd` that fails, it happens in the folder before. If that cannot be told, in both.
    fn where_it_runs(&self, effect: Effect) -> Vec<Effect> {
        let is_relative = !effect.written.starts_with(['/', '~']);
        let Some(fallback) = effect.site.fallback_folder.clone() else {
            return vec![effect];
        };
        if !effect.act.changes_files() || !is_relative || !self.is_missing(&effect.site) {
            return vec![effect];
        }
        let mut after_failure = effect.clone();
        after_failure.site.folder = fallback;
        let folder = self.disk.lexical(".", &effect.site);
        if folder.is_absolute() && is_exact(&folder) {
            vec![after_failure]
        } else {
            vec![effect, after_failure]
        }
    }

    fn is_missing(&self, site: &Site) -> bool {
        if site.is_remote || !self.disk.can_look() || site.folder.contains(NEW_TEMPORARY_NAME) {
            return false;
        }
        let folder = self.disk.resolve(".", site);
        !folder.is_dir()
            && !self
                .sure_folders
                .iter()
                .any(|made| made.starts_with(&folder))
    }

    fn target_of(&self, effect: &Effect) -> Target {
        let Effect { written, site, .. } = effect;
        match effect.act {
            Act::Read => Target::File(self.disk.lexical(written, site)),
            Act::Edit | Act::Replace => Target::File(
                self.disk
                    .behind_link(&self.disk.resolve(written, site), site),
            ),
            act if act.changes_files() => Target::File(self.disk.resolve(written, site)),
            // A name that is wholly unknown is nearly always `$(git branch --show-current)`.
            act if act.is_on_branch()
                && (written.is_empty() || (written == UNKNOWN_NAME && act == Act::Push)) =>
            {
                self.branch_at(site).map_or(Target::None, Target::Branch)
            }
            act if act.is_on_branch() => Target::Branch(written.clone()),
            _ if written.is_empty() => Target::None,
            _ => Target::Name(written.clone()),
        }
    }

    fn branch_at(&self, site: &Site) -> Option<String> {
        let folder = self.disk.lexical(".", site);
        if self.branch.is_some() || site.is_remote || !folder.is_absolute() {
            return self.branch.clone();
        }
        self.disk.branch_at(&folder)
    }
}

/// Notes on the effects on mail how many the call names.
pub fn count_mail(effects: &mut [Effect], count: impl Fn() -> usize) {
    for effect in effects {
        if matches!(effect.act, Act::DeleteMail | Act::MoveMail) {
            effect.count = Some(count()).filter(|count| *count > 0);
        }
    }
}
