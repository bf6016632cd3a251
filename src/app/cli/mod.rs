//! The command line: one file per command.

mod ask;
mod attach;
mod audit;
mod check;
mod completions;
mod demo;
mod emit;
mod global;
mod guard;
mod guardian;
mod hook;
mod import;
mod info;
mod init;
mod learn;
mod list;
mod memory;
mod new;
mod output;
mod picker;
mod plugin;
mod replay;
mod rules;
mod serve;
mod status;
mod switch;
mod undo;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use global::Global;

/// A hook runtime for AI agents. With no command, lists the hooks.
#[derive(Parser)]
#[command(name = "clawhooks", version)]
struct Cli {
    #[command(flatten)]
    global: Global,
    #[command(subcommand)]
    command: Option<Command>,
}

// `hook` runs twice for each tool call, so only the command that is given builds its options.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Choose hooks, and attach to the hosts that are found
    Init(init::Options),
    /// Make OpenClaw, Claude Code or Codex run these hooks
    Attach(attach::Options),
    /// Undo `attach`
    Detach(attach::Options),
    /// Say whether everything is working
    Status(status::Options),
    /// Play a short day through the hooks, with no set-up
    Demo,
    /// List the hooks, and whether each runs
    List(list::Options),
    /// Show one hook in detail
    Info(info::Options),
    /// Find the hooks that cannot fire, and say why
    Check(check::Options),
    /// Switch a hook on
    Enable(switch::EnableOptions),
    /// Switch a hook off
    Disable(switch::DisableOptions),
    /// Write a new script hook
    New(new::Options),
    /// Send one event through the hooks
    Emit(emit::Options),
    /// Answer JSON-RPC on standard input and output
    Serve(serve::Options),
    /// Answer one event of Claude Code or Codex, from standard input
    Hook(hook::Options),
    /// Review the audit log: who did what, and has it been changed?
    Audit(Box<audit::Options>),
    /// Show which of the guard's rules a command meets, and why
    Guard(guard::Options),
    /// List, learn, try and drop the rules in force here
    Rules(rules::Options),
    /// Put back what a turn or a tool call changed
    Undo(undo::Options),
    /// Read the notes that session-memory saved
    Memory {
        #[command(subcommand)]
        request: Option<memory::Request>,
        #[command(flatten)]
        project: global::ProjectOption,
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
    // The log must be readable with a broken config. The hooks read the config themselves.
    if matches!(
        command,
        Command::Audit(_) | Command::Status(_) | Command::Info(_)
    ) && let Ok(installation) = global.installation()
    {
        installation.config.time_zone().unwrap_or_default().show();
    }
    let result = match command {
        Command::Init(options) => init::run(&global, &options),
        Command::Attach(options) => attach::attach(&global, &options),
        Command::Detach(options) => attach::detach(&global, &options),
        Command::Demo => demo::run(&global),
        Command::Status(options) => status::run(&global, &options),
        Command::List(options) => list::run(&global, &options),
        Command::Info(options) => info::run(&global, &options),
        Command::Check(options) => check::run(&global, &options),
        Command::Enable(options) => switch::enable(&global, &options),
        Command::Disable(options) => switch::disable(&global, &options),
        Command::New(options) => new::run(&global, &options),
        Command::Emit(options) => emit::run(&global, options),
        Command::Serve(options) => serve::run(&global, &options),
        Command::Hook(options) => hook::run(&global, &options),
        Command::Audit(options) => audit::run(&global, &options),
        Command::Guard(options) => guard::run(&global, &options),
        Command::Memory { request, project } => memory::run(&global, &project, request.as_ref()),
        Command::Rules(options) => rules::run(&global, &options),
        Command::Undo(options) => undo::run(&global, &options),
        Command::Plugin(request) => plugin::run(&global, &request),
        Command::Guardian(options) => guardian::run(&global, &options),
        Command::Completions(options) => completions::run(&options, Cli::command()),
    };
    result.unwrap_or_else(|problem| {
        output::error(&problem);
        ExitCode::FAILURE
    })
}
