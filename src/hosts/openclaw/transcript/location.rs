//! Finds where an event's transcript is stored.

use std::path::{Path, PathBuf};

use super::jsonl;
use crate::base::diagnostic::Result;
use crate::base::files::user_path;
use crate::hosts::openclaw::session;
use crate::model::config::Config;
use crate::model::event::Event;

pub struct Location {
    #[cfg(feature = "sqlite")]
    agent_id: String,
    agent_dir: PathBuf,
    /// The event's `storePath`, else `session.store`, else `sessions.json` among the agent's sessions.
    pub index: PathBuf,
}

impl Location {
    pub fn of(event: &Event, config: &Config) -> Self {
        let agent_id = config.agent_of(event);
        let agent_dir = config.places().state().join("agents").join(&agent_id);
        let index = match event
            .context
            .str("storePath")
            .or(config.get(&["session", "store"]).as_str())
        {
            Some(written) => config
                .places()
                .resolve(written.replace("{agentId}", &agent_id)),
            None => agent_dir.join("sessions/sessions.json"),
        };
        Self {
            #[cfg(feature = "sqlite")]
            agent_id,
            agent_dir,
            index,
        }
    }

    pub fn dir(&self) -> &Path {
        self.index.parent().unwrap_or(&self.agent_dir)
    }

    /// The JSONL file of this name, which may be a path.
    pub fn file(&self, name: &str) -> Result<Option<PathBuf>> {
        jsonl::find(&user_path(name, self.dir()))
    }

    /// The SQLite stores that may hold the session, most likely first.
    #[cfg(feature = "sqlite")]
    pub fn stores(&self) -> Vec<PathBuf> {
        const STORE: &str = "openclaw-agent";
        let stem = self
            .index
            .file_stem()
            .map_or(STORE.into(), |stem| stem.to_string_lossy());
        let name = if self.index.ends_with("sessions.json") {
            STORE
        } else {
            &stem
        };
        // Agents that share a `session.store` each get a file with their id in its name.
        let mut stores = vec![self.dir().join(format!("{name}.{}.sqlite", self.agent_id))];
        stores.push(self.dir().join(format!("{name}.sqlite")));
        for agent_dir in [
            self.dir().parent().unwrap_or(&self.agent_dir),
            &self.agent_dir,
        ] {
            stores.push(agent_dir.join(format!("agent/{STORE}.sqlite")));
        }
        stores.dedup();
        stores.retain(|store| store.is_file());
        stores
    }
}

/// The file that the event names. Since 2026.9 `sessionFile` is a label such as `sqlite:…`, not a path.
pub fn named_file(event: &Event) -> Option<&str> {
    let named = session::entry(event)["sessionFile"]
        .as_str()
        .or_else(|| event.context.str("sessionFile"))?;
    let is_path =
        !named.starts_with("sqlite:") && (named.contains(".jsonl") || named.starts_with('/'));
    is_path.then_some(named)
}
