//! `clawhooks completions`

use std::process::ExitCode;

use clap::{Args, Command};

use super::output;
use crate::base::diagnostic::Result;

#[derive(Args)]
pub struct Options {
    shell: clap_complete::Shell,
}

pub fn run(options: &Options, mut command: Command) -> Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(options.shell, &mut command, "clawhooks", &mut script);
    output::write(&script);
    Ok(ExitCode::SUCCESS)
}
