//! The hosts that this user has, and the state folder that follows from them.

use std::path::{Path, PathBuf};

use super::coding::CodingHost;
use super::contract::KnownHost;
use super::openclaw::{self, OpenClaw};
use super::{claude, codex};
use crate::base::files::user_path;
use crate::model::config::{Config, Places};

/// Every host that can be attached. The first is the default.
pub static HOSTS: [&dyn KnownHost; 3] = [
    &OpenClaw { in_gateway: false },
    &claude::CLAUDE,
    &codex::CODEX,
];
pub static CODING_HOSTS: [&CodingHost; 2] = [&claude::CLAUDE, &codex::CODEX];

/// The hosts that hold an agent's conversations, or those of any agent.
pub fn hosts_of(config: &Config, agent: Option<&str>) -> Vec<&'static dyn KnownHost> {
    let is_project = agent.map(|agent| config.project_ids().iter().any(|id| id == agent));
    let mut hosts = Vec::new();
    if is_project != Some(true) && !is_without_openclaw(config.places()) {
        hosts.push(HOSTS[0]);
    }
    for host in CODING_HOSTS {
        if is_project != Some(false) && host.has_been_used(config.places()) {
            hosts.push(host);
        }
    }
    hosts
}

/// Whether these are the places of a user who has no OpenClaw.
pub fn is_without_openclaw(places: &Places) -> bool {
    places.state() == own_state_dir()
}

/// The state folder where there is no OpenClaw.
pub fn own_state_dir() -> PathBuf {
    user_path("~/.clawhooks", Path::new("/"))
}

/// OpenClaw's places, unless only a coding host is in use. `for_coding_host` says that one is.
#[cfg_attr(not(feature = "cli"), expect(dead_code))]
pub fn default_places(for_coding_host: bool) -> Places {
    let uses_coding_host = || {
        for_coding_host
            || own_state_dir().exists()
            || CODING_HOSTS.iter().any(|host| host.is_present())
    };
    // The program alone does not count once we have a folder of our own, or installing it would hide that folder.
    let has_openclaw =
        || openclaw::is_in_use() || (!own_state_dir().exists() && HOSTS[0].is_present());
    if !has_openclaw() && uses_coding_host() {
        openclaw::places(Some(&own_state_dir()))
    } else {
        openclaw::places(None)
    }
}

pub fn is_any_attached(places: &Places) -> bool {
    CODING_HOSTS
        .iter()
        .any(|host| super::coding::attach::is_attached(host, places))
}
