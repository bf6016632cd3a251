//! Where the state folder and the config file are.

use std::path::{Path, PathBuf};

use crate::files::user_path;

/// The state folder and the config file.
#[derive(Clone, Debug)]
pub struct Places {
    state: PathBuf,
    config_file: PathBuf,
}

impl Places {
    /// This state folder and the `openclaw.json` in it, whatever the environment says.
    pub fn new(state_dir: impl AsRef<Path>) -> Self {
        let state = absolute(state_dir);
        Self { config_file: state.join("openclaw.json"), state }
    }

    /// OpenClaw's places: the state folder is `state_dir`, else `OPENCLAW_STATE_DIR`, else
    /// `~/.openclaw`; the config is `OPENCLAW_CONFIG_PATH`, else `openclaw.json` in that folder.
    pub fn from_env(state_dir: Option<&Path>) -> Self {
        let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let state = state_dir.map(Path::to_owned).or_else(|| variable("OPENCLAW_STATE_DIR"));
        let places = Self::new(state.unwrap_or_else(|| "~/.openclaw".into()));
        Self { config_file: variable("OPENCLAW_CONFIG_PATH").map_or(places.config_file, absolute), ..places }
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

    /// A file or folder of our own, under `<state>/clawhooks/`.
    pub fn own(&self, name: impl AsRef<Path>) -> PathBuf {
        self.state.join("clawhooks").join(name)
    }

    /// The folder of managed hooks.
    pub fn managed_hooks(&self) -> PathBuf {
        self.state.join("hooks")
    }
}

fn absolute(path: impl AsRef<Path>) -> PathBuf {
    user_path(path, &std::env::current_dir().unwrap_or_default())
}
