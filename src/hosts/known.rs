//! The hosts that this user has, and the state folder that follows from them.

use std::path::{Path, PathBuf};

use super::coding::Profile;
use super::{claude, codex};
use crate::config::Places;
use crate::files::user_path;

pub static CODING_HOSTS: [&Profile; 2] = [&claude::PROFILE, &codex::PROFILE];

/// The state folder where there is no OpenClaw.
pub fn own_state_dir() -> PathBuf {
    user_path("~/.clawhooks", Path::new("/"))
}

/// Whether OpenClaw is installed, has been used, or is pointed at by the environment.
pub fn has_openclaw() -> bool {
    let is_set = |name: &str| {
        std::env::var_os(format!("OPENCLAW_{name}")).is_some_and(|value| !value.is_empty())
    };
    ["STATE_DIR", "CONFIG_PATH", "HOME", "PROFILE"]
        .into_iter()
        .any(is_set)
        || Places::from_env(None).state().exists()
        || (!own_state_dir().exists() && which::which("openclaw").is_ok())
}

/// OpenClaw's places, unless only a coding host is in use. `for_coding_host` says that one is.
pub fn default_places(for_coding_host: bool) -> Places {
    let uses_coding_host = || {
        for_coding_host
            || own_state_dir().exists()
            || CODING_HOSTS.iter().any(|host| host.is_present())
    };
    if !has_openclaw() && uses_coding_host() {
        Places::from_env(Some(&own_state_dir()))
    } else {
        Places::from_env(None)
    }
}
