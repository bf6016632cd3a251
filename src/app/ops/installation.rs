//! The config and the agent that an operation is about.

use std::path::{Path, PathBuf};

use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::files::{file_name, list_dir, real_path};
use crate::builtin::rules::RULES_FILE;
use crate::hosts::coding::HostSession;
use crate::hosts::project::Project;
use crate::hosts::{known, openclaw};
use crate::model::config::{Config, Places};
use crate::runtime;
use crate::scripts::discover::Inventory;

/// A config, seen for one of its agents.
#[derive(Clone, Debug)]
pub struct Installation {
    /// The config.
    pub config: Config,
    /// The agent, which decides the workspace.
    pub agent_id: String,
    /// The worktree, if the agent is the project that the command was run in.
    pub project: Option<PathBuf>,
}

impl Installation {
    /// Reads the config in these places. Without an `agent`, it is the default one.
    pub fn open(places: &Places, agent: Option<&str>) -> Result<Self> {
        Self::new(openclaw::load_config(places)?, agent)
    }

    /// Like `open`, for a config that has been read.
    pub fn new(config: Config, agent: Option<&str>) -> Result<Self> {
        let Some(wanted) = agent else {
            return Ok(Self {
                agent_id: config.default_agent(),
                project: None,
                config,
            });
        };
        let ids = [config.agent_ids(), config.project_ids()].concat();
        match ids
            .iter()
            .find(|id| id.eq_ignore_ascii_case(wanted.trim()) || **id == config.current_id(wanted))
        {
            Some(id) => Ok(Self {
                agent_id: id.clone(),
                project: None,
                config,
            }),
            None => Err(Diagnostic::new(format!("no agent is named `{wanted}`"))
                .fix(format!("the agents are {}", ids.join(", ")))),
        }
    }

    /// The same for the project that holds this folder, if a coding host has been used there or is attached.
    pub fn in_folder(self, dir: &Path) -> Result<Self> {
        self.in_project(dir, false)
    }

    /// Like `in_folder`, but any folder with a file of rules is a project.
    pub fn in_folder_with_rules(self, dir: &Path) -> Result<Self> {
        self.in_project(dir, true)
    }

    fn in_project(self, dir: &Path, for_rules: bool) -> Result<Self> {
        let (config, project) = (&self.config, Project::of(dir));
        let places = config.places();
        project.settle(config, || HostSession::all_worktrees(places))?;
        let is_workspace = config
            .agent_ids()
            .iter()
            .any(|id| real_path(dir).starts_with(real_path(&config.workspace(id))));
        // Rules can be tried in a project before any host is attached.
        let has_rules = [RULES_FILE, "CLAUDE.md", "AGENTS.md"]
            .iter()
            .any(|name| project.worktree.join(name).exists());
        let is_repository = project.worktree.join(".git").exists();
        let will_be_used = !is_workspace
            && ((known::is_any_attached(places) && is_repository) || (for_rules && has_rules));
        if !will_be_used && !config.project_ids().contains(&project.agent) {
            return Ok(self);
        }
        Ok(Self {
            agent_id: project.agent,
            project: Some(project.worktree),
            ..self
        })
    }

    /// The agent's id, and those of the projects that were merged into it.
    pub fn all_ids(&self) -> Vec<String> {
        let dirs = list_dir(&self.config.places().projects()).unwrap_or_default();
        let former = dirs
            .iter()
            .map(|dir| file_name(dir).to_owned())
            .filter(|id| *id != self.agent_id && self.config.current_id(id) == self.agent_id);
        former.chain([self.agent_id.clone()]).collect()
    }

    pub(crate) fn inventory(&self) -> Inventory {
        runtime::inventory(&self.config, &self.agent_id)
    }
}
