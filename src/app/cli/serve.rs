//! `clawhooks serve`

use std::process::ExitCode;

use clap::Args;

use super::global::Global;
use crate::app::ops::gateway;
use crate::base::diagnostic::Result;
use crate::hosts::openclaw;

#[derive(Args)]
pub struct Options {
    /// Used by the gateway plugin, which passes its build
    #[arg(long, hide = true, value_name = "BUILD")]
    gateway: Option<String>,
}

pub fn run(global: &Global, options: &Options) -> Result<ExitCode> {
    match &options.gateway {
        Some(plugin_build) => gateway::serve(global.places(), plugin_build)?,
        None => crate::runtime::serve::run(openclaw::runtime_builder(global.places()))?,
    }
    Ok(ExitCode::SUCCESS)
}
