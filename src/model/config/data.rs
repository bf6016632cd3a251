//! The settings tree, and the agents that it describes.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::places::Places;
use super::time_zone::Zone;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::files;
use crate::model::event::{Event, Stage};

/// The path to all hook settings.
pub const INTERNAL: [&str; 2] = ["hooks", "internal"];
pub const CONFIRMATION_KEY: [&str; 2] = ["security", "requireConfirmation"];

/// The configuration, with includes and variables resolved.
#[derive(Clone, Debug)]
pub struct Config {
    pub(crate) places: Places,
    pub(crate) root: Value,
    /// What the config adds to this process's environment.
    pub(crate) variables: BTreeMap<String, String>,
    /// The file is missing or has nothing in it, as it is while some editors save.
    pub(crate) is_blank: bool,
    pub(crate) agents: Agents,
    /// A second place for the [`stage_keys`], where the host refuses them at the top level.
    pub(crate) own_section: Option<&'static [&'static str]>,
    /// A host that has hooks of its own runs ours, so "every hook" in its config meant only its own.
    pub(crate) is_attached: bool,
}

#[derive(Clone, Debug)]
pub struct Agents {
    /// There is at least one.
    pub listed: Vec<Agent>,
    pub default_id: String,
    /// An agent that is not listed works in this folder, under this prefix and its id.
    pub others: (PathBuf, &'static str),
}

#[derive(Clone, Debug)]
pub struct Agent {
    pub id: String,
    pub workspace: PathBuf,
    pub settings: Value,
}

impl Config {
    /// A config that comes from no file: no hook is enabled, and the one agent is `main`.
    pub fn new(places: Places) -> Self {
        let main = Agent {
            id: "main".into(),
            workspace: places.default_workspace(),
            settings: Value::Null,
        };
        let others = (places.state().into(), "workspace-");
        let agents = Agents {
            default_id: main.id.clone(),
            listed: vec![main],
            others,
        };
        let variables = BTreeMap::new();
        Self {
            places,
            root: json!({}),
            variables,
            is_blank: false,
            agents,
            own_section: None,
            is_attached: false,
        }
    }

    /// Gives the default agent this workspace.
    pub fn with_workspace(mut self, dir: impl Into<PathBuf>) -> Self {
        let Agents {
            listed, default_id, ..
        } = &mut self.agents;
        if let Some(agent) = listed.iter_mut().find(|agent| agent.id == *default_id) {
            agent.workspace = dir.into();
        }
        self
    }

    /// Sets the value at a path of object keys, such as `["hooks", "internal", "entries", "my-script"]`.
    pub fn with(mut self, path: &[&str], value: impl Into<Value>) -> Self {
        let mut place = &mut self.root;
        for key in path {
            if !place.is_object() {
                *place = json!({});
            }
            place = &mut place[key];
        }
        *place = value.into();
        self
    }

    /// What the config adds to this process's environment.
    pub(crate) fn variables(&self) -> &BTreeMap<String, String> {
        &self.variables
    }

    /// Where the state and the config file are.
    pub fn places(&self) -> &Places {
        &self.places
    }

    /// The value at a path of object keys, or `null`. The empty path gives the whole config.
    pub fn get(&self, path: &[&str]) -> &Value {
        path.iter().fold(&self.root, |value, key| &value[key])
    }

    /// A hook's settings, `hooks.internal.entries.<key>`, or `null`.
    pub fn entry(&self, key: &str) -> &Value {
        &self.get(&INTERNAL)["entries"][key]
    }

    /// Each place where a stage's scripts or `requireConfirmation` are set, with the value there.
    pub fn stage_values(&self, key: [&'static str; 2]) -> Vec<(Vec<&'static str>, &Value)> {
        let mut paths = vec![key.to_vec()];
        if let Some(section) = self.own_section {
            // There the first key (`hooks`, `security`) may be left out.
            paths.extend([[section, &key].concat(), [section, &key[1..]].concat()]);
        }
        let values = paths
            .into_iter()
            .map(|path| (path.clone(), self.get(&path)));
        values.filter(|(_, value)| !value.is_null()).collect()
    }

    /// The ids of all agents. There is always at least one.
    pub fn agent_ids(&self) -> Vec<String> {
        self.agents
            .listed
            .iter()
            .map(|agent| agent.id.clone())
            .collect()
    }

    /// The agents that stand for projects in Claude Code and Codex. The config does not list them.
    pub fn project_ids(&self) -> Vec<String> {
        let dirs = files::list_dir(&self.places.projects()).unwrap_or_default();
        dirs.iter()
            .filter(|dir| !dir.is_symlink())
            .map(|dir| files::file_name(dir).into())
            .collect()
    }

    /// An agent's id of today. A project that was merged into another has left a link to it.
    pub(crate) fn current_id(&self, id: &str) -> String {
        let id = folder_safe(id);
        self.places
            .projects()
            .join(&id)
            .read_link()
            .map_or(id, |target| files::file_name(&target).into())
    }

    /// The agent that is meant where none is named.
    pub fn default_agent(&self) -> String {
        self.agents.default_id.clone()
    }

    /// The agent that an event belongs to.
    pub fn agent_of(&self, event: &Event) -> String {
        event
            .agent_id()
            .map_or_else(|| self.default_agent(), |id| self.current_id(id))
    }

    /// An agent's own value for a setting, else the one in `agents.defaults`.
    pub fn agent_setting(&self, id: &str, setting: &str) -> &Value {
        let own = self.agent(id).and_then(|agent| agent.settings.get(setting));
        own.unwrap_or(self.get(&["agents", "defaults", setting]))
    }

    fn agent(&self, id: &str) -> Option<&Agent> {
        self.agents.listed.iter().find(|agent| agent.id == id)
    }

    /// An agent's workspace folder.
    pub fn workspace(&self, agent_id: &str) -> PathBuf {
        let id = folder_safe(agent_id);
        let (parent, prefix) = &self.agents.others;
        if let Some(agent) = self.agent(&id) {
            return agent.workspace.clone();
        }
        let of_project = self.places.projects().join(&id);
        if of_project.is_dir() {
            of_project
        } else {
            parent.join(format!("{prefix}{id}"))
        }
    }

    /// The event's `workspaceDir`, else the workspace of its agent.
    pub fn workspace_of(&self, event: &Event) -> PathBuf {
        match event
            .context
            .str("workspaceDir")
            .filter(|dir| !dir.trim().is_empty())
        {
            Some(dir) => self.places.resolve(dir),
            None => self.workspace(&self.agent_of(event)),
        }
    }

    /// The user's time zone: `agents.defaults.userTimezone`, else the system's. A name that is no
    /// zone is an error; [`Zone::default`] is the system's.
    pub fn time_zone(&self) -> Result<Zone> {
        let Some(name) = self.get(&["agents", "defaults", "userTimezone"]).as_str() else {
            return Ok(Zone::default());
        };
        Zone::named(name.trim()).ok_or_else(|| {
            let message = format!("is {name:?}, which is no time zone; the system's is used");
            self.problem("agents.defaults.userTimezone", message)
                .fix("write an IANA name such as \"Asia/Shanghai\"")
        })
    }

    /// A problem with the setting at a dotted path.
    pub fn problem(&self, setting: &str, message: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::new(format!("`{setting}` {message}")).in_file(self.places.config_file())
    }
}

/// The path to one of a hook's settings.
pub fn entry_path<'a>(key: &'a str, setting: &'a str) -> [&'a str; 5] {
    ["hooks", "internal", "entries", key, setting]
}

/// The keys of the stages' scripts and of `requireConfirmation`.
pub fn stage_keys() -> impl Iterator<Item = [&'static str; 2]> {
    Stage::ALL
        .into_iter()
        .map(|stage| ["hooks", stage.key()])
        .chain([CONFIRMATION_KEY])
}

/// Whether a process can be given this.
pub fn is_variable(name: &str, value: &str) -> bool {
    !name.is_empty() && !name.contains(['=', '\0']) && !value.contains('\0')
}

/// An id in its normal form. It becomes part of paths, so it must not hold `/` or `..`.
pub fn folder_safe(id: &str) -> String {
    let id = id.to_lowercase();
    let words: Vec<_> = id
        .split(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '_' | '-'))
        .filter(|w| !w.is_empty())
        .collect();
    if words.is_empty() {
        "main".into()
    } else {
        words.join("-")
    }
}
