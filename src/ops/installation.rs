//! The config and the agent that an operation is about.

use crate::config::{Config, Places};
use crate::diagnostic::{Diagnostic, Result};
use crate::discover::Inventory;
use crate::hosts::openclaw;
use crate::runtime;

/// A config, seen for one of its agents.
#[derive(Clone, Debug)]
pub struct Installation {
    /// The config.
    pub config: Config,
    /// The agent, which decides the workspace.
    pub agent_id: String,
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
                config,
            }),
            None => Err(Diagnostic::new(format!("no agent is named `{wanted}`"))
                .fix(format!("the agents are {}", ids.join(", ")))),
        }
    }

    pub(crate) fn inventory(&self) -> Inventory {
        runtime::inventory(&self.config, &self.agent_id)
    }
}
