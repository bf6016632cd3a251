//! `clawhooks serve`

use std::process::ExitCode;

use clap::Args;

use super::Global;
use crate::diagnostic::Result;
use crate::runtime::Runtime;

#[derive(Args)]
pub struct Options {
    /// Used by the gateway plugin, which passes its build
    #[arg(long, hide = true, value_name = "BUILD")]
    gateway: Option<String>,
}

pub fn run(global: &Global, options: &Options) -> Result<ExitCode> {
    crate::serve::run(Runtime::builder(global.places()).inside_gateway(options.gateway.is_some()), |_| {})?;
    Ok(ExitCode::SUCCESS)
}
