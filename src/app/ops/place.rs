//! The place that a command is typed in, as the hooks would see it in a session there.

use std::path::{Path, PathBuf};

use super::installation::Installation;
use crate::base::files::real_path;
use crate::builtin::rules::{InForce, main_chat};
use crate::hosts::coding::{CodingHost, HostSession};
use crate::hosts::known::CODING_HOSTS;
use crate::hosts::openclaw::OpenClaw;
use crate::model::event::Event;
use crate::model::hook::Context;

pub struct Place {
    /// One for each host that works here. There is at least one.
    hosts: Vec<(Option<&'static CodingHost>, Context)>,
    agent: String,
    project: Option<PathBuf>,
    folder: PathBuf,
    pub session_key: String,
    /// What the coding host's own record says of that session.
    session: Option<HostSession>,
}

impl Place {
    /// Without a key, the session is the project's latest if that is still open, or else the agent's main one.
    pub fn of(installation: &Installation, session_key: Option<&str>, folder: &Path) -> Self {
        let (config, agent) = (&installation.config, &installation.agent_id);
        let plain = Context::new(config.clone());
        let mut hosts = vec![(None, plain.clone().with_adapter(OpenClaw::default()))];
        let mut open = None;
        if installation.project.is_some() {
            let is_used = |host: &&&CodingHost| host.has_been_used(config.places());
            let mut used: Vec<_> = CODING_HOSTS.iter().filter(is_used).copied().collect();
            if used.is_empty() {
                used = CODING_HOSTS.into();
            }
            open = HostSession::latest(config.places(), &used, agent)
                .filter(|session| !session.has_ended);
            // Its host comes first, so that the rules have the numbers that they have there.
            used.sort_by_key(|host| {
                open.as_ref()
                    .is_none_or(|session| session.host != host.name)
            });
            hosts = used
                .into_iter()
                .map(|host| (Some(host), plain.clone().with_adapter(*host)))
                .collect();
        }
        Self {
            hosts,
            agent: agent.clone(),
            project: installation.project.clone(),
            folder: real_path(folder),
            session: open
                .clone()
                .filter(|open| session_key.is_none_or(|key| key == open.key)),
            session_key: session_key
                .map(String::from)
                .or(open.map(|session| session.key))
                .unwrap_or_else(|| main_chat(agent)),
        }
    }

    /// The coding hosts that work here.
    pub fn coding_hosts(&self) -> impl Iterator<Item = &'static CodingHost> {
        self.hosts.iter().filter_map(|(host, _)| *host)
    }

    pub fn cx(&self) -> &Context {
        &self.hosts[0].1
    }

    pub fn event(&self, key: &str) -> Event {
        self.event_in(self.hosts[0].0, key)
    }

    fn event_in(&self, host: Option<&CodingHost>, key: &str) -> Event {
        let folder = self.folder.to_string_lossy();
        Event::new(key, &self.session_key)
            .with("agentId", self.agent.as_str())
            .with("senderIsOwner", true)
            .with("host", host.map(|host| host.name))
            .with(
                "project",
                self.project
                    .as_ref()
                    .map(|project| project.to_string_lossy()),
            )
            .with(
                "transcriptPath",
                self.session
                    .as_ref()
                    .and_then(|session| session.transcript.clone()),
            )
            .with(
                "isScripted",
                self.session
                    .as_ref()
                    .is_some_and(|session| session.is_scripted),
            )
            .with("startDir", folder.clone())
            .with("cwd", folder)
    }

    /// Those that hold in any of its hosts, and in these further folders.
    pub fn rules(&self, folders: &[&Path]) -> InForce {
        let mut all = InForce::of(&self.event("before_tool_call"), self.cx(), folders);
        for (host, cx) in &self.hosts {
            all.add_files_of(&self.event_in(*host, "before_tool_call"), cx);
        }
        all
    }
}
