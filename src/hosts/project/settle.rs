//! Gives a project the notes, rules and copies that it had under another name, and none of another project's.

use std::path::{Path, PathBuf};

use super::adopt::{adopt, copies, move_state};
use super::folder::{Project, agent_id};
use super::identity::Identity;
use crate::base::diagnostic::Result;
use crate::base::{files, text};
use crate::model::config::Config;
use crate::model::store::{Scope, Store};

/// Before there was one project for each repository, these hosts had one for each worktree.
const FORMER_PREFIXES: [&str; 2] = ["claude-", "codex-"];

impl Project {
    /// Gives the path that it had, if it has moved. `seen_dirs` gives the folders that sessions have run in, since git
    /// forgets a worktree that is removed.
    pub fn settle(
        &self,
        config: &Config,
        seen_dirs: impl FnOnce() -> Vec<PathBuf>,
    ) -> Result<Option<PathBuf>> {
        if !config.places().projects().exists() {
            return Ok(None);
        }
        let _lock = files::lock_dir(&config.places().projects())?;
        let moved_from = self.follow_move(config)?;
        let ids = config.project_ids();
        let mut formers = Vec::from_iter(
            self.submodule
                .iter()
                .map(|submodule| agent_id("", submodule)),
        );
        if ids
            .iter()
            .any(|id| FORMER_PREFIXES.iter().any(|prefix| id.starts_with(prefix)))
        {
            let is_ours = |dir: &PathBuf| {
                if dir.exists() {
                    Self::of(dir).agent == self.agent
                } else {
                    dir.starts_with(&self.repository)
                }
            };
            let dirs = self
                .checkouts()
                .into_iter()
                .chain(seen_dirs().into_iter().filter(is_ours));
            formers
                .extend(dirs.flat_map(|dir| FORMER_PREFIXES.map(|prefix| agent_id(prefix, &dir))));
        }
        for id in formers {
            if config.project_ids().contains(&id) {
                adopt(config, &id, &self.agent)?;
            }
        }
        Ok(moved_from)
    }

    fn follow_move(&self, config: &Config) -> Result<Option<PathBuf>> {
        let (store, scope) = (Store::new(config.places()), Scope::Agent(&self.agent));
        let workspace = config.places().projects().join(&self.agent);
        let known = store.load::<Identity>(scope).ok().flatten();
        let Some(now) = Identity::of(&self.repository, known.as_ref()) else {
            return Ok(None);
        };
        if known.as_ref() == Some(&now) && !workspace.is_symlink() {
            return Ok(None);
        }
        let is_in_use = workspace.exists();
        // The link leads to a project that has moved away from here.
        if workspace.is_symlink() {
            files::remove(&workspace)?;
        }
        if let Some(old) = known.filter(|known| known.is_replaced_by(&now)) {
            let aside = format!(
                "{}-{}",
                self.agent,
                &text::digest(serde_json::json!(old).to_string())[..4]
            );
            store.save(Scope::Agent(&aside), old)?;
            move_state(config, &self.agent, &aside)?;
            store.take::<Identity>(scope)?;
        }
        let others = store.all::<Identity>()?.into_iter().flatten();
        let mut moved_from = None;
        for (id, old) in others.filter_map(|(id, old)| Some((id?, old))) {
            if id != self.agent && old.has_become(&now) {
                copies(config).hand_over(&id, &self.agent, Some((&old.folder, &now.folder)))?;
                adopt(config, &id, &self.agent)?;
                store.take::<Identity>(Scope::Agent(&id))?;
                moved_from = Some(old.folder);
            }
        }
        // A folder that a command was merely run in is no project.
        if is_in_use || moved_from.is_some() {
            self.make_workspace(config.places())?;
            store.save(scope, now)?;
        }
        Ok(moved_from)
    }

    /// The main checkout, and every worktree that git knows of.
    fn checkouts(&self) -> Vec<PathBuf> {
        let git_dir = Some(self.repository.join(".git")).filter(|dir| dir.is_dir());
        let records =
            files::list_dir(&git_dir.unwrap_or(self.repository.clone()).join("worktrees"));
        let checkout =
            |record: &Path| Some(files::path_in(&record.join("gitdir"))?.parent()?.to_owned());
        let others = records
            .unwrap_or_default()
            .into_iter()
            .filter_map(|record| checkout(&record));
        others
            .chain([self.repository.clone(), self.worktree.clone()])
            .collect()
    }
}
