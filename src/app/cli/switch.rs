//! `clawhooks enable` and `clawhooks disable`

use std::process::ExitCode;

use clap::{Args, ValueEnum};
use serde_json::json;

use super::global::Global;
use super::output;
use crate::app::ops::{self, Enable, Origin, Switched};
use crate::base::diagnostic::Result;

#[derive(Args)]
pub struct EnableOptions {
    /// The hook's name or `hookKey`
    name: String,
    /// Where several hooks share the name, use the one from here
    #[arg(long, value_name = "SOURCE")]
    from: Option<FromOption>,
    /// Run it in a clawhooks worker, with a deadline, and not inside the gateway [default for a hook that was off]
    #[arg(long)]
    isolate: bool,
    /// Leave it to the gateway
    #[arg(long, conflicts_with = "isolate")]
    no_isolate: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum FromOption {
    Workspace,
    /// The managed hook or, if there is none, the bundled one
    #[value(alias = "managed", alias = "bundled")]
    Default,
}

#[derive(Args)]
pub struct DisableOptions {
    /// The hook's name or `hookKey`
    name: String,
}

pub fn enable(global: &Global, options: &EnableOptions) -> Result<ExitCode> {
    let mut request = Enable::named(&options.name);
    request.from = options.from.map(|from| match from {
        FromOption::Workspace => Origin::Workspace,
        FromOption::Default => Origin::Default,
    });
    if options.isolate || options.no_isolate {
        request.isolate = Some(options.isolate);
    }
    Ok(show(
        global,
        ops::enable(&global.places(), global.agent.as_deref(), &[request])?,
        true,
    ))
}

pub fn disable(global: &Global, options: &DisableOptions) -> Result<ExitCode> {
    Ok(show(
        global,
        ops::disable(&global.places(), global.agent.as_deref(), &options.name)?,
        false,
    ))
}

fn show(global: &Global, Switched { hooks, notes }: Switched, enabled: bool) -> ExitCode {
    for (name, source) in hooks {
        if global.json {
            output::json(
                &json!({"name": name, "enabled": enabled, "source": source, "notes": notes}),
            );
        }
        global.tell(format!(
            "{} {name} ({}).",
            if enabled { "Enabled" } else { "Disabled" },
            source.label()
        ));
    }
    notes.iter().for_each(|note| global.tell(note));
    ExitCode::SUCCESS
}
