//! What every command shares.

use std::path::PathBuf;

use clap::Args;

use super::output;
use crate::config::Places;
use crate::diagnostic::Result;
use crate::ops::Installation;
use crate::ops::coding_hosts::{self, CodingHost};

/// The options that every command takes.
#[derive(Args)]
#[command(next_help_heading = "Global options")]
pub struct Global {
    /// The state folder [default: OpenClaw's, usually ~/.openclaw; with only Claude Code or Codex, ~/.clawhooks]
    #[arg(long, global = true, value_name = "DIR")]
    state_dir: Option<PathBuf>,
    /// The OpenClaw profile, as in `openclaw --profile NAME`
    #[arg(long, global = true, value_name = "NAME", value_parser = Places::of_profile, conflicts_with = "state_dir")]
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
        self.places_for(None)
    }

    /// Like `places`, for a command that shows a coding host to be in use.
    pub fn places_for(&self, host: Option<CodingHost>) -> Places {
        if self.profile.is_some() || self.state_dir.is_some() {
            self.openclaw_places()
        } else {
            coding_hosts::default_places(host)
        }
    }

    pub fn openclaw_places(&self) -> Places {
        self.profile
            .clone()
            .unwrap_or_else(|| Places::from_env(self.state_dir.as_deref()))
    }

    pub fn installation(&self) -> Result<Installation> {
        Installation::open(&self.places(), self.agent.as_deref())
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
