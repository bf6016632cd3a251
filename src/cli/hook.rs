//! `clawhooks hook`

use std::process::ExitCode;

use clap::Args;

use super::global::Global;
use super::output;
use crate::diagnostic::Result;
use crate::ops::coding_hosts::{self, CodingHost};

#[derive(Args)]
pub struct Options {
    /// The host whose event is on standard input
    #[arg(value_enum)]
    host: CodingHost,
}

pub fn run(global: &Global, Options { host }: &Options) -> Result<ExitCode> {
    let answer = coding_hosts::answer(*host, &global.places_for(Some(*host)), std::io::stdin());
    output::write(answer.as_bytes());
    Ok(ExitCode::SUCCESS)
}
