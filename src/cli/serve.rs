//! `clawhooks serve`

use std::process::ExitCode;

use clap::Args;

use super::Global;
use crate::attach::presence;
use crate::diagnostic::Result;
use crate::runtime::Runtime;

#[derive(Args)]
pub struct Options {
    /// Used by the gateway plugin, which passes its build
    #[arg(long, hide = true, value_name = "BUILD")]
    gateway: Option<String>,
}

pub fn run(global: &Global, options: &Options) -> Result<ExitCode> {
    let places = global.places();
    let announced = options.gateway.as_ref().map(|build| presence::announce(&places, build));
    // Hooks matter more than `status` does, so they run even if this failed.
    let _presence = announced.and_then(|lock| lock.inspect_err(|problem| tracing::warn!("{problem}")).ok());
    crate::serve::run(Runtime::builder(places).inside_gateway(options.gateway.is_some()))?;
    Ok(ExitCode::SUCCESS)
}
