//! The command line: one file per command.

mod ask;
mod attach;
mod audit;
mod check;
mod completions;
mod demo;
mod emit;
mod guardian;
mod info;
mod init;
mod list;
mod memory;
mod new;
mod output;
mod plugin;
mod sample;
mod serve;
mod status;
mod switch;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, Parser, Subcommand};

use crate::config::{Config, Places};
use crate::diagnostic::{Diagnostic, Result};
use crate::discover::Inventory;
use crate::runtime;

/// A hook runtime for AI agents. With no command, lists the hooks.
#[derive(Parser)]
#[command(name = "clawhooks", version)]
struct Cli {
    #[command(flatten)]
    global: Global,
    #[command(subcommand)]
    command: Option<Command>,
}

/// The options that every command takes.
#[derive(Args)]
#[command(next_help_heading = "Global options")]
struct Global {
    /// The state folder [default: $OPENCLAW_STATE_DIR, else ~/.openclaw]
    #[arg(long, global = true, value_name = "DIR")]
    state_dir: Option<PathBuf>,
    /// The agent to look at
    #[arg(long, global = true, value_name = "ID")]
    agent: Option<String>,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Choose hooks, and attach to the OpenClaw gateway
    Init(init::Options),
    /// Make the OpenClaw gateway run its hooks through clawhooks
    Attach(attach::Options),
    /// Undo `attach`
    Detach(attach::Options),
    /// Say whether everything is working
    Status,
    /// Play a short day through the hooks, with no set-up
    Demo,
    /// List the hooks, and whether each runs
    List(list::Options),
    /// Show one hook in detail
    Info(info::Options),
    /// Find the hooks that cannot fire, and say why
    Check(check::Options),
    /// Switch a hook on
    Enable(switch::Enable),
    /// Switch a hook off
    Disable(switch::Disable),
    /// Write a new script hook
    New(new::Options),
    /// Send one event through the hooks
    Emit(emit::Options),
    /// Answer JSON-RPC on standard input and output
    Serve(serve::Options),
    /// Review the audit log: who did what, and has it been changed?
    Audit(Box<audit::Options>),
    /// Read the notes that session-memory saved
    Memory {
        #[command(subcommand)]
        request: Option<memory::Request>,
    },
    #[command(subcommand, hide = true)]
    Plugin(plugin::Request),
    /// See and correct what compact-guardian keeps
    Guardian(guardian::Options),
    /// Print a completion script for a shell
    Completions(completions::Options),
}

/// Runs the `clawhooks` command.
pub fn main() -> ExitCode {
    let Cli { global, command } = Cli::parse();
    let command = command.unwrap_or(Command::List(list::Options::default()));
    // `emit` prints a report that already holds every warning.
    if !matches!(command, Command::Emit(_)) {
        output::log_to_stderr();
    }
    let result = match command {
        Command::Init(options) => init::run(&global, &options),
        Command::Attach(options) => attach::attach(&global, &options),
        Command::Detach(options) => attach::detach(&global, &options),
        Command::Demo => demo::run(&global),
        Command::Status => status::run(&global),
        Command::List(options) => list::run(&global, &options),
        Command::Info(options) => info::run(&global, &options),
        Command::Check(options) => check::run(&global, &options),
        Command::Enable(options) => switch::enable(&global, &options),
        Command::Disable(options) => switch::disable(&global, &options),
        Command::New(options) => new::run(&global, &options),
        Command::Emit(options) => emit::run(&global, &options),
        Command::Serve(options) => serve::run(&global, &options),
        Command::Audit(options) => audit::run(&global, &options),
        Command::Memory { request } => memory::run(&global, request.as_ref()),
        Command::Plugin(request) => plugin::run(&global, &request),
        Command::Guardian(options) => guardian::run(&global, &options),
        Command::Completions(options) => completions::run(&options),
    };
    result.unwrap_or_else(|problem| {
        output::error(&problem);
        ExitCode::FAILURE
    })
}

impl Global {
    fn places(&self) -> Places {
        Places::from_env(self.state_dir.as_deref())
    }

    /// Prints a line for people, unless JSON was asked for.
    fn tell(&self, message: impl std::fmt::Display) {
        if !self.json {
            output::say(message);
        }
    }

    fn config(&self) -> Result<Config> {
        Config::load(&self.places())
    }

    /// The agent that `--agent` names, else the default one.
    fn agent_id(&self, config: &Config) -> Result<String> {
        let Some(wanted) = &self.agent else { return Ok(config.default_agent()) };
        let ids = config.agent_ids();
        let unknown = || {
            Diagnostic::new(format!("no agent is named `{wanted}`")).fix(format!("the agents are {}", ids.join(", ")))
        };
        ids.iter().find(|id| id.eq_ignore_ascii_case(wanted.trim())).cloned().ok_or_else(unknown)
    }

    fn inventory(&self, config: &Config) -> Result<Inventory> {
        Ok(runtime::inventory(config, &self.agent_id(config)?))
    }
}

/// Runs a command's asynchronous part.
fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let tokio = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = tokio.block_on(work);
    // A hook that is stuck in blocking work must not keep the process alive.
    tokio.shutdown_background();
    result
}
