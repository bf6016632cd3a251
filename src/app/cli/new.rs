//! `clawhooks new`

use std::process::ExitCode;

use clap::Args;
use serde_json::json;

use super::global::Global;
use super::output;
use crate::app::ops;
use crate::base::diagnostic::Result;

#[derive(Args)]
pub struct Options {
    /// The hook's name, which is also its folder's
    name: String,
    /// The event to listen to; repeat it for several
    #[arg(
        long = "event",
        value_name = "KEY",
        value_delimiter = ',',
        default_value = "command:new"
    )]
    events: Vec<String>,
    /// The handler's language
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    lang: ops::ScriptLanguage,
}

pub fn run(global: &Global, Options { name, events, lang }: &Options) -> Result<ExitCode> {
    let hook = ops::new_hook(&global.installation()?, name, events, *lang)?;
    if global.json {
        let (dir, handler) = (hook.dir.to_string_lossy(), hook.handler.to_string_lossy());
        output::json(
            &json!({"name": name, "events": events, "baseDir": dir, "handlerPath": handler}),
        );
    } else {
        output::say(format!(
            "Wrote {} and HOOK.md beside it.",
            hook.handler.display()
        ));
        output::say(format!(
            "Try it:       clawhooks emit {} --hook {name}",
            hook.first_event
        ));
        output::say(format!("Switch it on: clawhooks enable {name}"));
    }
    Ok(ExitCode::SUCCESS)
}
