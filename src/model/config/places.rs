//! Where the state folder and the config file are.

use std::path::{Path, PathBuf};

use crate::base::files::user_path;

/// The state folder and the config file.
#[derive(Clone, Debug)]
pub struct Places {
    state: PathBuf,
    pub(crate) config_file: PathBuf,
    /// What `~` means in the config, where that is not the user's home.
    pub(crate) home: Option<PathBuf>,
    /// The default agent's workspace, where the environment names one.
    pub(crate) workspace: Option<PathBuf>,
}

impl Places {
    /// This state folder and the `openclaw.json` in it, whatever the environment says.
    pub fn new(state_dir: impl AsRef<Path>) -> Self {
        let state = user_path(state_dir, &std::env::current_dir().unwrap_or_default());
        Self {
            config_file: state.join("openclaw.json"),
            state,
            home: None,
            workspace: None,
        }
    }

    /// The state folder.
    pub fn state(&self) -> &Path {
        &self.state
    }

    /// The config file.
    pub fn config_file(&self) -> &Path {
        &self.config_file
    }

    /// The folder that relative paths in the config start from.
    pub(crate) fn config_dir(&self) -> &Path {
        self.config_file.parent().unwrap_or(&self.state)
    }

    /// Resolves a path from the config: `~` is the home folder, and a relative one starts at the config's folder.
    pub fn resolve(&self, written: impl AsRef<Path>) -> PathBuf {
        match (written.as_ref().strip_prefix("~"), &self.home) {
            (Ok(rest), Some(home)) => user_path(rest, home),
            _ => user_path(written, self.config_dir()),
        }
    }

    pub(crate) fn default_workspace(&self) -> PathBuf {
        self.workspace
            .clone()
            .unwrap_or_else(|| self.state.join("workspace"))
    }

    /// A file or folder of our own, under `<state>/clawhooks/`.
    pub fn own(&self, name: impl AsRef<Path>) -> PathBuf {
        self.state.join("clawhooks").join(name)
    }

    /// The folder with a workspace for each project of a coding host, named after its agent.
    pub(crate) fn projects(&self) -> PathBuf {
        self.own("projects")
    }

    /// The folder of managed hooks.
    pub fn managed_hooks(&self) -> PathBuf {
        self.state.join("hooks")
    }
}
