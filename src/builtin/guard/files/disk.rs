//! The places that one call is judged in, and the limits on looking at them.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, Instant};

use super::git::{self, Status};
use crate::base::language::Language;
use crate::builtin::guard::policy::Policy;
use crate::model::config::Config;
use crate::model::event::Event;

/// After this, what has not been seen counts as precious.
const MAX_LOOK: Duration = Duration::from_millis(1500);
const MAX_WALKED_ENTRIES: usize = 10_000;

/// Where a call would run.
#[derive(Clone, Debug, Default)]
pub struct Surroundings {
    /// The folder that relative paths start in.
    pub folder: Option<PathBuf>,
    /// The user's home folder.
    pub home: Option<PathBuf>,
    /// The agent's workspace, or in a coding host the project.
    pub workspace: Option<PathBuf>,
    /// Other folders that are never temporary, such as the host's state.
    pub kept: Vec<PathBuf>,
    /// Whether to look at the files. For a call in the past, they would mislead.
    pub may_look: bool,
    /// The files that the agent made earlier in this session.
    pub made: Vec<PathBuf>,
    /// Whether a copy has been kept of what the call would overwrite.
    pub has_copy: bool,
    /// The language of the risks' texts.
    pub language: Language,
}

impl Surroundings {
    /// Those of the event's call: its `cwd` if the host gives one, or else the agent's workspace.
    pub fn of(event: &Event, config: &Config) -> Self {
        let workspace = event
            .context
            .str("project")
            .map_or_else(|| config.workspace_of(event), PathBuf::from);
        let kept = vec![config.places().state().into()];
        Self {
            folder: Some(
                event
                    .context
                    .str("cwd")
                    .map_or(workspace.clone(), PathBuf::from),
            ),
            home: std::env::home_dir(),
            workspace: Some(workspace),
            kept,
            may_look: true,
            language: Language::En,
            made: Vec::new(),
            has_copy: event.copy() == Some("kept"),
        }
    }
}

pub struct Disk<'a> {
    given: &'a Surroundings,
    real: OnceCell<Surroundings>,
    pub policy: &'a Policy,
    /// What the script has created so far.
    pub created: HashSet<PathBuf>,
    /// The folders that it has made with `mkdir`, which unlike a download hardly fails.
    pub sure_folders: Vec<PathBuf>,
    /// Where it has moved precious files to.
    pub moved: Vec<PathBuf>,
    /// The files that it would write where there is none yet.
    pub new_files: Vec<PathBuf>,
    pub deadline: Instant,
    repositories: HashMap<PathBuf, Option<Rc<Status>>>,
}

impl<'a> Disk<'a> {
    pub fn new(given: &'a Surroundings, policy: &'a Policy) -> Self {
        Self {
            given,
            real: OnceCell::new(),
            policy,
            created: HashSet::new(),
            sure_folders: Vec::new(),
            moved: Vec::new(),
            new_files: Vec::new(),
            deadline: Instant::now() + MAX_LOOK,
            repositories: HashMap::new(),
        }
    }

    /// The surroundings with their links followed. Most commands never need them.
    pub fn around(&self) -> &Surroundings {
        if !self.may_look() {
            return self.given;
        }
        self.real.get_or_init(|| {
            let mut around = self.given.clone();
            let places = [&mut around.folder, &mut around.home, &mut around.workspace];
            for place in places.into_iter().flatten().chain(&mut around.kept) {
                if let Ok(real) = place.canonicalize() {
                    *place = real;
                }
            }
            around
        })
    }

    pub fn language(&self) -> Language {
        self.given.language
    }

    pub fn may_look(&self) -> bool {
        self.given.may_look
    }

    pub fn can_look(&self) -> bool {
        self.may_look() && Instant::now() < self.deadline
    }

    /// The folders that are never temporary.
    pub fn anchors(&self) -> impl Iterator<Item = &PathBuf> {
        self.around()
            .home
            .iter()
            .chain(&self.around().workspace)
            .chain(&self.around().kept)
    }

    /// The state of the repository that holds `path`, if there is one and git answers in time.
    pub fn repository(&mut self, path: &Path) -> Option<Rc<Status>> {
        if !self.can_look() {
            return None;
        }
        let root = path
            .ancestors()
            .find(|folder| folder.join(".git").exists())?;
        let deadline = self.deadline;
        self.repositories
            .entry(root.into())
            .or_insert_with(|| git::status(root, deadline).map(Rc::new))
            .clone()
    }

    /// Shows `visit` each entry under a folder and whether it is a folder, shallow ones first, following no link.
    /// Gives whether it saw them all.
    pub fn walk(
        &self,
        folder: &Path,
        mut visit: impl FnMut(&Path, bool) -> ControlFlow<()>,
    ) -> bool {
        let mut folders = std::collections::VecDeque::from([folder.to_path_buf()]);
        let mut seen = 0;
        while let Some(folder) = folders.pop_front() {
            for entry in folder.read_dir().into_iter().flatten().flatten() {
                let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
                seen += 1;
                if seen > MAX_WALKED_ENTRIES
                    || !self.can_look()
                    || visit(&entry.path(), is_folder).is_break()
                {
                    return false;
                }
                if is_folder {
                    folders.push_back(entry.path());
                }
            }
        }
        true
    }
}
