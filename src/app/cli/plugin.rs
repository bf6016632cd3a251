//! `clawhooks plugin`, which only the gateway plugin calls.

use std::process::ExitCode;

use clap::Subcommand;

use super::global::Global;
use super::output;
use crate::app::ops::gateway;
use crate::base::diagnostic::Result;

#[derive(Subcommand)]
pub enum Request {
    /// Print which events to send
    Listeners,
    /// Make the gateway register the plugin anew
    Reload,
}

pub fn run(global: &Global, request: &Request) -> Result<ExitCode> {
    match request {
        Request::Listeners => output::json(&gateway::listeners(&global.places())?),
        Request::Reload => gateway::reload_plugin(&global.places())?,
    }
    Ok(ExitCode::SUCCESS)
}
