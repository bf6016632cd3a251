//! A project is a repository with all its worktrees, or a plain folder. Each is an agent, which both
//! coding hosts share. Its workspace is in our state folder, so nothing is written into the repository.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::files::{self, file_name, real_path};
use crate::base::{platform, text};
use crate::builtin::memory::notes::{self, Progress};
use crate::builtin::rules::RuleStore;
use crate::model::config::{Config, Places, folder_safe};
use crate::model::effects::git::main_checkout;
use crate::model::store::Store;

/// Before there was one project for each repository, these hosts had one for each worktree.
const FORMER_PREFIXES: [&str; 2] = ["claude-", "codex-"];
const NAME_CHARS: usize = 30;

pub struct Project {
    /// The checkout that the folder is in.
    pub worktree: PathBuf,
    /// The main checkout.
    pub repository: PathBuf,
    pub agent: String,
}

impl Project {
    /// The project that a folder is in. A home folder under git is no project.
    pub fn of(dir: &Path) -> Self {
        let dir = real_path(dir);
        let home = std::env::home_dir().map(|home| real_path(&home));
        let mut candidates = dir
            .ancestors()
            .take_while(|folder| Some(*folder) != home.as_deref());
        let worktree = candidates
            .find(|folder| folder.join(".git").exists())
            .unwrap_or(&dir)
            .to_owned();
        let repository = main_checkout(&worktree);
        let has_name = file_name(&repository).contains(|c: char| c.is_ascii_alphanumeric());
        Self {
            agent: agent_id(if has_name { "" } else { "project-" }, &repository),
            worktree,
            repository,
        }
    }

    /// Makes its workspace, by which the config knows it as an agent.
    pub fn make_workspace(&self, places: &Places) -> Result<()> {
        files::create_dir(&places.projects().join(&self.agent))
    }

    /// Moves in the notes and pins of its former projects. Each leaves a link, so that its name still works.
    /// `seen_dirs` gives the folders that sessions have run in, since git forgets a worktree that is removed.
    pub fn adopt_former(
        &self,
        config: &Config,
        seen_dirs: impl FnOnce() -> Vec<PathBuf>,
    ) -> Result<()> {
        let ids = config.project_ids();
        if !ids
            .iter()
            .any(|id| FORMER_PREFIXES.iter().any(|prefix| id.starts_with(prefix)))
        {
            return Ok(());
        }
        let is_ours = |dir: &PathBuf| {
            if dir.exists() {
                Self::of(dir).agent == self.agent
            } else {
                dir.starts_with(&self.repository)
            }
        };
        let dirs = [
            self.checkouts(),
            seen_dirs().into_iter().filter(is_ours).collect(),
        ]
        .concat();
        let _lock = files::lock_dir(&config.places().projects())?;
        for id in dirs
            .iter()
            .flat_map(|dir| FORMER_PREFIXES.map(|prefix| agent_id(prefix, dir)))
        {
            if config.project_ids().contains(&id) {
                self.adopt(config, &id)?;
            }
        }
        Ok(())
    }

    /// Each step can be done again, so a kill loses nothing.
    fn adopt(&self, config: &Config, former: &str) -> Result<()> {
        let (places, store) = (config.places(), Store::new(config.places()));
        let workspace = |id: &str| places.projects().join(id);
        self.make_workspace(places)?;
        let _no_saves = files::lock_dir(&store.folder::<Progress>())?;
        let mut moves = move_files(&workspace(former), &workspace(&self.agent))?;
        moves.extend(move_files(
            &notes::held_dir(config, former),
            &notes::held_dir(config, &self.agent),
        )?);
        Progress::follow(&store, &moves)?;
        RuleStore::merge_agents(&store, former, &self.agent)?;
        Ok(platform::link(Path::new(&self.agent), &workspace(former))?)
    }

    /// The main checkout, and every worktree that git knows of.
    fn checkouts(&self) -> Vec<PathBuf> {
        let git_dir = Some(self.repository.join(".git"))
            .filter(|dir| dir.is_dir())
            .unwrap_or(self.repository.clone());
        let records = files::list_dir(&git_dir.join("worktrees")).unwrap_or_default();
        let others = records.iter().filter_map(|record| {
            Some(files::path_in(&record.join("gitdir"))?.parent()?.to_owned())
        });
        others
            .chain([self.repository.clone(), self.worktree.clone()])
            .collect()
    }
}

/// With a host's prefix, it is the id of a former project.
pub fn agent_id(prefix: &str, dir: &Path) -> String {
    let label = folder_safe(&format!(
        "{prefix}{}",
        text::clip(file_name(dir), NAME_CHARS)
    ));
    format!(
        "{label}-{}",
        &text::digest(dir.as_os_str().as_encoded_bytes())[..8]
    )
}

/// Moves every file to the same place under `to`, replacing none, and removes `from`.
fn move_files(from: &Path, to: &Path) -> Result<Vec<(PathBuf, Option<PathBuf>)>> {
    let mut moves = Vec::new();
    for entry in WalkDir::new(from)
        .contents_first(true)
        .sort_by_file_name()
        .into_iter()
        .filter(|_| from.exists())
    {
        let entry = entry.map_err(Diagnostic::new)?;
        if entry.file_type().is_dir() {
            fs_err::remove_dir(entry.path())?;
            continue;
        }
        let mut target = to.join(entry.path().strip_prefix(from).unwrap_or(entry.path()));
        while target.symlink_metadata().is_ok() {
            let name = file_name(&target);
            target.set_file_name(
                name.rsplit_once('.')
                    .map_or(format!("{name}-2"), |(stem, extension)| {
                        format!("{stem}-2.{extension}")
                    }),
            );
        }
        files::create_dir(target.parent().unwrap_or(to))?;
        fs_err::rename(entry.path(), &target)?;
        moves.push((entry.into_path(), Some(target)));
    }
    Ok(moves)
}
