//! `clawhooks completions`

use std::process::ExitCode;

use clap::{Args, CommandFactory};

use super::{Cli, output};
use crate::diagnostic::Result;

#[derive(Args)]
pub struct Options {
    shell: clap_complete::Shell,
}

pub fn run(options: &Options) -> Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(options.shell, &mut Cli::command(), "clawhooks", &mut script);
    output::write(&script);
    Ok(ExitCode::SUCCESS)
}
