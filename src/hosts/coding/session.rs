//! What we remember of a host's session from one process to the next.
//!
//! Each project of each host is an agent, with a workspace of its own in our state folder. So its
//! notes and rules stay apart, and none of them is written into the repository.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::profile::Profile;
use crate::claude_protocol::Input;
use crate::config::{Places, folder_safe};
use crate::conversation::{Session, Speaker};
use crate::diagnostic::Result;
use crate::event::Event;
use crate::files::stored::{Stored, digest};
use crate::files::{self, SessionFiles, file_name, real_path};
use crate::text;

const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 3600);

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct HostSession {
    pub host: String,
    /// The host's id for it.
    pub id: String,
    pub project: PathBuf,
    pub agent: String,
    /// Our session key. After `/clear` it is that of the conversation before, as in a chat.
    pub key: String,
    pub transcript: Option<String>,
    /// The digest of the person's last message.
    pub last_prompt: Option<String>,
    pub has_ended: bool,
    /// The `trigger` of the last compaction.
    pub compaction: Option<String>,
    /// The model has had its text since that compaction.
    pub is_restored: bool,
    /// The digests of the lasting texts that are in the model's context.
    pub given: Vec<String>,
}

impl Stored for HostSession {
    const VERSION: u32 = 1;
}

fn files(places: &Places, host: &str) -> SessionFiles {
    SessionFiles::on_disk(places.own("hosts").join(host).join("sessions"))
}

impl HostSession {
    /// The input's session. It is written only by [`Self::change`].
    pub fn of(input: &Input, profile: &Profile, places: &Places) -> Self {
        // A damaged record must not stop the guard, and is replaced at the next change.
        let known = Self::find(places, profile.name, &input.session_id);
        let mut session = known.unwrap_or_else(|| Self::new(input, profile));
        if input.text("agent_id").is_none() && input.transcript_path.is_some() {
            session.transcript.clone_from(&input.transcript_path);
        }
        session
    }

    pub fn find(places: &Places, host: &str, id: &str) -> Option<Self> {
        files(places, host)
            .load(id)
            .inspect_err(|problem| tracing::warn!("{problem}"))
            .ok()
            .flatten()
    }

    fn new(input: &Input, profile: &Profile) -> Self {
        let project =
            repository_of(&(profile.project_dir)().unwrap_or_else(|| input.cwd.clone().into()));
        let label = format!("{}-{}", profile.name, text::clip(file_name(&project), 30));
        let agent = format!(
            "{}-{}",
            folder_safe(&label),
            &digest(project.as_os_str().as_encoded_bytes())[..8]
        );
        Self {
            host: profile.name.into(),
            id: input.session_id.clone(),
            key: format!("agent:{agent}:{}", input.session_id),
            project,
            agent,
            transcript: None,
            last_prompt: None,
            has_ended: false,
            compaction: None,
            is_restored: false,
            given: Vec::new(),
        }
    }

    /// Changes the record while no other process can.
    pub fn change<T>(&mut self, places: &Places, change: impl FnOnce(&mut Self) -> T) -> Result<T> {
        files(places, &self.host).update(&self.id.clone(), |stored: &mut Option<Self>| {
            if let Some(newer) = stored.take() {
                *self = Self {
                    transcript: self.transcript.take(),
                    ..newer
                };
            }
            let result = change(self);
            *stored = Some(self.clone());
            Ok(result)
        })
    }

    pub fn remove_stale(&self, places: &Places) -> Result<()> {
        files(places, &self.host).remove_stale_once(KEPT_FOR)
    }

    /// When a session of this host last began or had a prompt.
    pub fn last_activity(places: &Places, host: &str) -> Option<std::time::SystemTime> {
        files(places, host).dir().metadata().ok()?.modified().ok()
    }

    /// Makes the project's workspace, by which the config knows it as an agent.
    pub fn make_workspace(&self, places: &Places) -> Result<()> {
        let workspace = places.projects().join(&self.agent);
        if workspace.is_dir() {
            Ok(())
        } else {
            files::create_dir(&workspace)
        }
    }

    /// An event in this session, from the person at the keyboard.
    pub fn event(&self, key: &str, places: &Places) -> Event {
        Event::new(key, &self.key)
            .sent_by("owner", true)
            .with("channel", self.host.as_str())
            .with("host", self.host.as_str())
            .with("project", self.project.to_string_lossy())
            .with(
                "workspaceDir",
                places.projects().join(&self.agent).to_string_lossy(),
            )
            .with("sessionId", self.id.as_str())
            .with("hostSessionId", self.id.as_str())
            .with("transcriptPath", self.transcript.clone())
    }
}

/// A session that starts in a subfolder belongs to the repository. A home folder under git is no project.
fn repository_of(dir: &Path) -> PathBuf {
    let dir = real_path(dir);
    let home = std::env::home_dir().map(|home| real_path(&home));
    let mut candidates = dir
        .ancestors()
        .take_while(|folder| Some(*folder) != home.as_deref());
    candidates
        .find(|folder| folder.join(".git").exists())
        .unwrap_or(&dir)
        .into()
}

/// [`Adapter::session`](crate::Adapter::session) for the events that [`HostSession::event`] makes.
pub fn describe(event: &Event) -> Session {
    let in_subagent = event.context.contains("parentSessionKey");
    Session {
        id: event.context.str("sessionId").map(Into::into),
        speaker: if in_subagent {
            Speaker::Agent
        } else {
            Speaker::Owner
        },
        in_subagent,
        ..Session::default()
    }
}
