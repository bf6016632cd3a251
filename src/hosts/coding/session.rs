//! What we remember of a host's session from one process to the next.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::host::CodingHost;
use crate::base::diagnostic::Result;
use crate::base::files::real_path;
use crate::base::platform;
use crate::hosts::project::Project;
use crate::model::claude_protocol::Input;
use crate::model::config::{Config, Places};
use crate::model::event::{Event, SessionKey};
use crate::model::store::{Scope, Store, Stored};

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct HostSession {
    pub host: String,
    /// The host's id for it.
    pub id: String,
    /// Its worktree.
    pub project: PathBuf,
    /// The folder where it started, if that is not the worktree's root.
    pub start: Option<PathBuf>,
    /// Our session key, which names the project's agent.
    pub key: String,
    pub transcript: Option<String>,
    /// The digest of the person's last message.
    pub last_prompt: Option<String>,
    /// The agent has not finished with that message.
    pub is_busy: bool,
    /// Its latest prompt came from a script.
    pub is_scripted: bool,
    /// It began with `/clear`.
    pub follows_clear: bool,
    /// It was resumed or forked, and has had no prompt since.
    pub was_resumed: bool,
    pub has_ended: bool,
    /// The `trigger` of the last compaction.
    pub compaction: Option<String>,
    /// The model has had its text since that compaction.
    pub is_restored: bool,
    /// The digests of the lasting texts that are in the model's context.
    pub given: Vec<String>,
}

impl Stored for HostSession {
    const NAME: &str = "sessions";
    const VERSION: u32 = 1;
    const KEPT_FOR: Option<Duration> = Some(Duration::from_secs(30 * 24 * 3600));
    const IS_DISPOSABLE: bool = true;
}

impl HostSession {
    /// The input's session. It is written only by [`Self::change`].
    pub fn of(input: &Input, host: &CodingHost, places: &Places) -> Self {
        // A damaged record must not stop the guard, and is replaced at the next change.
        let mut session = Self::find(places, host.name, &input.session_id).unwrap_or_else(|| {
            Self::new(
                host,
                &input.session_id,
                &(host.project_dir)().unwrap_or_else(|| input.cwd.clone().into()),
            )
        });
        if input.text("agent_id").is_none() && input.transcript_path.is_some() {
            session.transcript.clone_from(&input.transcript_path);
        }
        session
    }

    pub fn find(places: &Places, host: &str, id: &str) -> Option<Self> {
        store(places, host)
            .load(Scope::Session(id))
            .inspect_err(|problem| tracing::warn!("{problem}"))
            .ok()
            .flatten()
    }

    pub fn new(host: &CodingHost, id: &str, folder: &Path) -> Self {
        let Project {
            agent, worktree, ..
        } = Project::of(folder);
        Self {
            host: host.name.into(),
            id: id.into(),
            key: format!("agent:{agent}:{id}"),
            start: Some(real_path(folder)).filter(|start| *start != worktree),
            project: worktree,
            ..Self::default()
        }
    }

    /// Changes the record while no other process can. This copy changes even if the disk refuses.
    pub fn change<T>(&mut self, places: &Places, change: impl FnOnce(&mut Self) -> T) -> Result<T> {
        let mut record = store(places, &self.host).lock::<Self>(Scope::Session(&self.id));
        if let Some(newer) = record.as_mut().ok().and_then(|record| record.value.take()) {
            *self = Self {
                transcript: self.transcript.take(),
                ..newer
            };
        }
        let result = change(self);
        let mut record = record?;
        record.value = Some(self.clone());
        record.save().map(|()| result)
    }

    /// When a session of this host last began or had a prompt.
    pub fn last_activity(places: &Places, host: &CodingHost) -> Option<SystemTime> {
        host.store(places)
            .folder::<Self>()
            .metadata()
            .ok()?
            .modified()
            .ok()
    }

    /// The session of this project whose record was last written.
    pub fn latest(places: &Places, hosts: &[&CodingHost], agent: &str) -> Option<Self> {
        let mut sessions = Vec::new();
        for store in hosts.iter().map(|host| host.store(places)) {
            let all = store
                .all::<Self>()
                .unwrap_or_default()
                .into_iter()
                .flatten();
            for (_, session) in
                all.filter(|(_, session)| SessionKey(&session.key).agent() == Some(agent))
            {
                sessions.push((
                    platform::age(&store.path::<Self>(Scope::Session(&session.id))),
                    session,
                ));
            }
        }
        sessions
            .into_iter()
            .min_by_key(|(age, _)| *age)
            .map(|(_, session)| session)
    }

    /// The worktrees in which the sessions of any host have run.
    pub fn all_worktrees(places: &Places) -> Vec<PathBuf> {
        let hosts = crate::base::files::list_dir(&places.own("hosts")).unwrap_or_default();
        let sessions = hosts.iter().flat_map(|dir| {
            store(places, crate::base::files::file_name(dir))
                .all::<Self>()
                .unwrap_or_default()
        });
        let dirs: std::collections::BTreeSet<_> = sessions
            .flatten()
            .map(|(_, session)| session.project)
            .collect();
        dirs.into_iter().collect()
    }

    /// An event in this session, from the person at the keyboard.
    pub fn event(&self, key: &str, config: &Config) -> Event {
        let event = Event::new(key, &self.key);
        let agent = config.agent_of(&event);
        event
            .sent_by("owner", true)
            .with("channel", self.host.as_str())
            .with("host", self.host.as_str())
            .with("project", self.project.to_string_lossy())
            .with(
                "workspaceDir",
                config.places().projects().join(agent).to_string_lossy(),
            )
            .with(
                "startDir",
                self.start
                    .as_ref()
                    .unwrap_or(&self.project)
                    .to_string_lossy(),
            )
            .with("sessionId", self.id.as_str())
            .with("isScripted", self.is_scripted)
            .with("hostSessionId", self.id.as_str())
            .with("transcriptPath", self.transcript.clone())
    }
}

fn store(places: &Places, host: &str) -> Store {
    Store::new(places).within("hosts").within(host)
}
