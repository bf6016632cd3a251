//! `clawhooks hook`

use std::process::ExitCode;

use clap::Args;

use super::global::{Global, host_named};
use super::output;
use crate::base::diagnostic::Result;
use crate::hosts::{HOSTS, KnownHost};

#[derive(Args)]
pub struct Options {
    /// The host whose event is on standard input
    #[arg(value_parser = host_named(&HOSTS[1..]))]
    host: &'static dyn KnownHost,
}

pub fn run(global: &Global, Options { host }: &Options) -> Result<ExitCode> {
    let answer = host
        .answer(&global.places_for(*host), &mut std::io::stdin())
        .unwrap_or_default();
    output::write(answer.as_bytes());
    Ok(ExitCode::SUCCESS)
}
