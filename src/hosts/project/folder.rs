//! The project that a folder is in.

use std::path::{Path, PathBuf};

use crate::base::diagnostic::Result;
use crate::base::files::{self, file_name, real_path};
use crate::base::text;
use crate::model::config::{Places, folder_safe};
use crate::model::effects::git::{main_checkout, superproject};

const NAME_CHARS: usize = 30;

pub struct Project {
    /// The checkout that the folder is in.
    pub worktree: PathBuf,
    /// The main checkout.
    pub repository: PathBuf,
    pub agent: String,
    /// The submodule that the folder is in, which used to be a project of its own.
    pub(super) submodule: Option<PathBuf>,
}

impl Project {
    /// The project that a folder is in. A home folder under git is no project.
    pub fn of(dir: &Path) -> Self {
        let dir = real_path(dir);
        let home = std::env::home_dir().map(|home| real_path(&home));
        let mut candidates = dir
            .ancestors()
            .take_while(|folder| Some(*folder) != home.as_deref());
        let nearest = candidates
            .find(|folder| folder.join(".git").exists())
            .unwrap_or(&dir);
        let outer = superproject(nearest).filter(|outer| Some(*outer) != home.as_deref());
        let worktree = outer.unwrap_or(nearest).to_owned();
        let repository = main_checkout(&worktree);
        let has_name = file_name(&repository).contains(|c: char| c.is_ascii_alphanumeric());
        Self {
            agent: agent_id(if has_name { "" } else { "project-" }, &repository),
            submodule: outer.map(|_| nearest.into()),
            worktree,
            repository,
        }
    }

    /// Makes its workspace, by which the config knows it as an agent.
    pub fn make_workspace(&self, places: &Places) -> Result<()> {
        files::create_dir(&places.projects().join(&self.agent))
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
