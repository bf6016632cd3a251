//! What every command shares.

use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::output;
use crate::app::ops::Installation;
use crate::base::diagnostic::Result;
use crate::hosts::{HOSTS, KnownHost, known, openclaw};
use crate::model::config::Places;

/// The options that every command takes.
#[derive(Args)]
#[command(next_help_heading = "Global options")]
pub struct Global {
    /// The state folder [default: OpenClaw's, usually ~/.openclaw; with only Claude Code or Codex, ~/.clawhooks]
    #[arg(long, global = true, value_name = "DIR")]
    state_dir: Option<PathBuf>,
    /// The OpenClaw profile, as in `openclaw --profile NAME`
    #[arg(long, global = true, value_name = "NAME", conflicts_with = "state_dir")]
    #[arg(value_parser = openclaw::profile_places)]
    profile: Option<Places>,
    /// The agent to look at
    #[arg(long, global = true, value_name = "ID")]
    pub agent: Option<String>,
    /// Print JSON
    #[arg(long, global = true)]
    pub json: bool,
}

impl Global {
    pub fn places(&self) -> Places {
        self.named_places()
            .unwrap_or_else(|| known::default_places(false))
    }

    /// Like `places`, for a command that shows this host to be in use.
    pub fn places_for(&self, host: &dyn KnownHost) -> Places {
        let is_openclaw = host.name() == HOSTS[0].name();
        self.named_places().unwrap_or_else(|| {
            if is_openclaw {
                openclaw::places(None)
            } else {
                known::default_places(true)
            }
        })
    }

    fn named_places(&self) -> Option<Places> {
        self.profile.clone().or(self
            .state_dir
            .as_deref()
            .map(|dir| openclaw::places(Some(dir))))
    }

    pub fn installation(&self) -> Result<Installation> {
        Installation::open(&self.places(), self.agent.as_deref())
    }

    /// The same for the project whose rules hold in this folder, unless an agent is named.
    pub fn installation_for_rules(&self, folder: &Path) -> Result<Installation> {
        let installation = self.installation()?;
        if self.agent.is_some() {
            Ok(installation)
        } else {
            installation.in_folder_with_rules(folder)
        }
    }

    /// Prints a line for people, unless JSON was asked for.
    pub fn tell(&self, message: impl std::fmt::Display) {
        if !self.json {
            output::prose(message);
        }
    }
}

/// Runs a command's asynchronous part.
pub fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let tokio = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let result = tokio.block_on(work);
    // A hook that is stuck in blocking work must not keep the process alive.
    tokio.shutdown_background();
    result
}

/// Reads the name of one of these hosts.
pub fn host_named(
    hosts: &'static [&'static dyn KnownHost],
) -> impl TypedValueParser<Value = &'static dyn KnownHost> {
    let find = |name: String| {
        hosts
            .iter()
            .copied()
            .find(|host| host.name().eq_ignore_ascii_case(&name))
            .unwrap_or(hosts[0])
    };
    PossibleValuesParser::new(hosts.iter().map(|host| host.name())).map(find)
}

// A doc comment here would become the help text of each command that has it.
#[derive(Clone, Args, Default, PartialEq)]
pub struct ProjectOption {
    /// Every project and agent, and not only the project that you are in
    #[arg(long, global = true)]
    all: bool,
}

impl ProjectOption {
    /// The installation, and the agent that the command is limited to. It says so if that is a project.
    pub fn resolve(&self, global: &Global) -> Result<(Installation, Option<String>)> {
        let mut installation = global.installation()?;
        if global.agent.is_none() && !self.all {
            installation = installation.in_folder(&std::env::current_dir()?)?;
        }
        if let Some(dir) = installation.project.as_ref().filter(|_| !global.json) {
            let line = format!(
                "Project {}, in {}. Add --all for everything.",
                installation.agent_id,
                dir.display()
            );
            output::aside(line);
        }
        let agent = (global.agent.is_some() || installation.project.is_some())
            .then(|| installation.agent_id.clone());
        Ok((installation, agent))
    }
}
