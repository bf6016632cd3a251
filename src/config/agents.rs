//! The agents, their workspaces and the user's time zone.

use std::path::PathBuf;

use serde_json::Value;

use super::Config;
use crate::event::Event;
use crate::files::user_path;

impl Config {
    /// Each configured agent's id and settings. OpenClaw has kept them in a map and in a list.
    fn roster(&self) -> Vec<(&str, &Value)> {
        match (self.get(&["agents", "entries"]), self.get(&["agents", "list"])) {
            (Value::Object(entries), _) => entries.iter().map(|(id, agent)| (id.as_str(), agent)).collect(),
            (_, Value::Array(list)) => list.iter().filter_map(|agent| Some((agent["id"].as_str()?, agent))).collect(),
            _ => Vec::new(),
        }
    }

    /// The ids of all agents. There is always at least one.
    pub fn agent_ids(&self) -> Vec<String> {
        let ids: Vec<_> = self.roster().into_iter().map(|(id, _)| folder_safe(id)).collect();
        if ids.is_empty() { vec![self.default_agent()] } else { ids }
    }

    /// The agent that is meant where none is named.
    pub fn default_agent(&self) -> String {
        let roster = self.roster();
        let marked = roster.iter().find(|(_, agent)| agent["default"] == true);
        let system = self.get(&["agents", "defaults", "systemAgent", "agentId"]).as_str().unwrap_or("main");
        let main = roster.iter().find(|(id, _)| *id == system);
        folder_safe(marked.or(main).or(roster.first()).map_or("main", |(id, _)| id))
    }

    /// The agent that an event belongs to.
    pub fn agent_of(&self, event: &Event) -> String {
        event.agent_id().map_or_else(|| self.default_agent(), folder_safe)
    }

    fn agent(&self, id: &str) -> &Value {
        self.roster()
            .into_iter()
            .find(|(written, _)| folder_safe(written) == id)
            .map_or(&Value::Null, |(_, agent)| agent)
    }

    /// An agent's own value for a setting, else the one in `agents.defaults`.
    pub(crate) fn agent_setting(&self, id: &str, setting: &str) -> &Value {
        self.agent(id).get(setting).unwrap_or(self.get(&["agents", "defaults", setting]))
    }

    /// An agent's workspace folder.
    pub fn workspace(&self, agent_id: &str) -> PathBuf {
        let id = folder_safe(agent_id);
        let path = |value: &Value| {
            let written = value.as_str().map(str::trim).filter(|path| !path.is_empty())?;
            Some(user_path(written, self.places.config_dir()))
        };
        let shared = path(self.get(&["agents", "defaults", "workspace"]));
        // Under explicit ownership no agent of several inherits the default workspace.
        let is_inherited = self.get(&["agents", "ownership"]) != "explicit" || self.roster().len() < 2;
        match (path(&self.agent(&id)["workspace"]), shared, is_inherited && id == self.default_agent()) {
            (Some(own), ..) | (None, Some(own), true) => own,
            (None, Some(shared), false) => shared.join(id),
            (None, None, true) => self.places.state().join("workspace"),
            (None, None, false) => self.places.state().join(format!("workspace-{id}")),
        }
    }

    /// The event's `workspaceDir`, else the workspace of its agent.
    pub fn workspace_of(&self, event: &Event) -> PathBuf {
        match event.context.str("workspaceDir").filter(|dir| !dir.trim().is_empty()) {
            Some(dir) => user_path(dir, self.places.config_dir()),
            None => self.workspace(&self.agent_of(event)),
        }
    }
}

/// An id as OpenClaw normalizes it. It becomes part of paths, so it must not hold `/` or `..`.
fn folder_safe(id: &str) -> String {
    let id = id.to_lowercase();
    let words: Vec<_> =
        id.split(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '_' | '-')).filter(|w| !w.is_empty()).collect();
    if words.is_empty() { "main".into() } else { words.join("-") }
}
