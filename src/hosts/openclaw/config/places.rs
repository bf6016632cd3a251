//! Finds the state folder and the config file as OpenClaw does.

use std::path::{Path, PathBuf};

use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::files::user_path;
use crate::model::config::Places;

/// OpenClaw's places. The state folder is `state_dir`, else `OPENCLAW_STATE_DIR`, else that of
/// `OPENCLAW_PROFILE`, else `.openclaw` (or an old `.clawdbot`) in `OPENCLAW_HOME` or the home folder.
/// The config is `OPENCLAW_CONFIG_PATH`, else `openclaw.json` (or an old `clawdbot.json`) in that folder.
pub fn places(state_dir: Option<&Path>) -> Places {
    let state = match (
        state_dir,
        path_variable("OPENCLAW_STATE_DIR"),
        variable("OPENCLAW_PROFILE"),
    ) {
        (Some(given), ..) => given.into(),
        (None, Some(named), _) => named,
        (None, None, Some(profile)) if is_profile_name(&profile) => profile_dir(&profile),
        _ => default_dir(),
    };
    let mut places = Places::new(&state);
    let old_name = places.state().join("clawdbot.json");
    if let Some(file) = path_variable("OPENCLAW_CONFIG_PATH") {
        places.config_file = file;
    } else if !places.config_file.exists() && old_name.exists() {
        places.config_file = old_name;
    }
    places.home = Some(home());
    places.workspace = path_variable("OPENCLAW_WORKSPACE_DIR");
    places
}

/// The places of `openclaw --profile NAME`.
pub fn profile_places(name: &str) -> Result<Places> {
    if !is_profile_name(name) {
        return Err(Diagnostic::new(format!("`{name}` is no profile's name"))
            .fix("use letters, digits, - and _"));
    }
    Ok(places(Some(
        &path_variable("OPENCLAW_STATE_DIR").unwrap_or_else(|| profile_dir(name)),
    )))
}

/// Whether OpenClaw has been used, or is pointed at by the environment.
pub fn is_in_use() -> bool {
    let is_set = |name: &str| variable(&format!("OPENCLAW_{name}")).is_some();
    ["STATE_DIR", "CONFIG_PATH", "HOME", "PROFILE"]
        .into_iter()
        .any(is_set)
        || places(None).state().exists()
}

fn is_profile_name(name: &str) -> bool {
    !name.is_empty()
        && name
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
}

fn profile_dir(name: &str) -> PathBuf {
    if name.eq_ignore_ascii_case("default") {
        default_dir()
    } else {
        home().join(format!(".openclaw-{name}"))
    }
}

fn default_dir() -> PathBuf {
    let (current, old) = (home().join(".openclaw"), home().join(".clawdbot"));
    if !current.exists() && old.exists() {
        old
    } else {
        current
    }
}

fn home() -> PathBuf {
    absolute(variable("OPENCLAW_HOME").unwrap_or_else(|| "~".into()))
}

/// In these, `~` is OpenClaw's home.
fn path_variable(name: &str) -> Option<PathBuf> {
    let written = PathBuf::from(variable(name)?);
    Some(
        written
            .strip_prefix("~")
            .map_or_else(|_| absolute(&written), |rest| home().join(rest)),
    )
}

fn variable(name: &str) -> Option<String> {
    Some(std::env::var(name).ok()?.trim().to_owned()).filter(|value| !value.is_empty())
}

fn absolute(path: impl AsRef<Path>) -> PathBuf {
    user_path(path, &std::env::current_dir().unwrap_or_default())
}
