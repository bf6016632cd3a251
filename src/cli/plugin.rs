//! `clawhooks plugin`, which only the gateway plugin calls.

use std::process::ExitCode;

use clap::Subcommand;

use super::{Global, output};
use crate::attach;
use crate::diagnostic::Result;

#[derive(Subcommand)]
pub enum Request {
    /// Print which events to send
    Listeners,
    /// Make the gateway register the plugin anew
    Reload,
}

pub fn run(global: &Global, request: &Request) -> Result<ExitCode> {
    match request {
        Request::Listeners => output::json(&attach::save_listeners(&global.places())?),
        Request::Reload => attach::reload(&global.places())?,
    }
    Ok(ExitCode::SUCCESS)
}
