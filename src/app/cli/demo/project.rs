//! The demo's first part: a `CLAUDE.md` becomes checks.

use std::path::PathBuf;

use serde_json::json;

use crate::base::diagnostic::Result;
use crate::base::files;
use crate::base::language::Language;
use crate::builtin::rules::InForce;
use crate::hosts::openclaw;
use crate::model::config::{Config, Places};
use crate::model::event::Event;
use crate::model::hook::{Adapter, Context, HookError, Host, HostRequest, NoHost};
use crate::model::report::Report;

const SESSION: &str = "agent:shop:main";
const INSTRUCTIONS: &str =
    "- We use pnpm here, so avoid npm.\n- Run `pnpm test` before you commit.\n";
const ANSWER: &str = r#"[
    {"says": "We use pnpm here, so avoid npm.", "run": ["npm"], "then": "redirect"},
    {"says": "Run `pnpm test` before you commit.", "act": ["commit"], "needs": ["pnpm test"], "then": "redirect"}
]"#;
const COMMAND: &str = "npm install zod";

/// A host that loads a `CLAUDE.md`, and whose model has its answer ready.
#[derive(Clone)]
struct Coder(PathBuf);

impl Adapter for Coder {
    fn instruction_files(&self, _: &Event, _: &Config) -> Vec<PathBuf> {
        vec![self.0.join("CLAUDE.md")]
    }
}

impl Host for Coder {
    async fn run_agent(&self, _: HostRequest) -> Result<String, HookError> {
        Err(NoHost.into())
    }

    async fn complete(&self, _: HostRequest) -> Result<String, HookError> {
        Ok(ANSWER.into())
    }
}

/// Each scene's story, with the key and report of its event if that is to be shown.
pub async fn play(places: &Places) -> Result<[(String, Option<(String, Report)>); 2]> {
    let coder = Coder(files::real_path(places.state()).join("shop"));
    files::write_private(&coder.0.join("CLAUDE.md"), INSTRUCTIONS.as_bytes())?;
    let start = || {
        openclaw::runtime_builder(places.clone())
            .adapter(coder.clone())
            .host(coder.clone())
            .build()
    };
    let in_shop = |event: Event| {
        event
            .sent_by("you", true)
            .with("commandSource", "demo")
            .with("project", coder.0.to_string_lossy())
    };

    let (runtime, prompt) = (
        start()?,
        in_shop(Event::prompt(SESSION, "Add zod.")).with("canComplete", true),
    );
    runtime.dispatch(prompt.clone()).await;
    let cx = Context::new(runtime.config()).with_adapter(coder.clone());
    runtime.shutdown().await;
    let mut story =
        "A model reads your CLAUDE.md, once. (The demo has its answer ready.)".to_owned();
    for rule in InForce::of(&prompt, &cx, &[]).listed(cx.config(), Language::En) {
        story += &format!("\n  > {}\n    {}", rule.says, rule.effect);
    }

    let (runtime, call) = (
        start()?,
        in_shop(Event::before_tool_call(
            SESSION,
            "Bash",
            json!({"command": COMMAND}),
        )),
    );
    let report = runtime.dispatch(call.clone()).await;
    runtime.shutdown().await;
    Ok([
        (story, None),
        (
            format!("The agent tries `{COMMAND}`. You are not asked."),
            Some((call.key(), report)),
        ),
    ])
}
