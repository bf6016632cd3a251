//! Where Claude Code differs from the other coding hosts.

use serde_json::Value;

use super::{prompt, tools, transcript};
use crate::claude_protocol::HookEvent::{self, *};
use crate::diagnostic::Diagnostic;
use crate::event::Event;
use crate::hosts::coding::CodingHost;

pub static CLAUDE: CodingHost = CodingHost {
    name: "claude",
    title: "Claude Code",
    home_variable: "CLAUDE_CONFIG_DIR",
    hooks_file: "settings.json",
    events: &[
        SessionStart,
        UserPromptSubmit,
        PreToolUse,
        PostToolUse,
        PostToolUseFailure,
        PreCompact,
        PostCompact,
        Stop,
        SessionEnd,
    ],
    next_step: "Claude Code takes this up at once, in folders that you trust.",
    reports_end_late: false,
    rewrite_needs_allow: false,
    tune_entry: |_, _| {},
    obstacle,
    format: transcript::FORMAT,
    can_ask,
    takes_summary_instructions: true,
    project_dir: || {
        std::env::var_os("CLAUDE_PROJECT_DIR")
            .filter(|dir| !dir.is_empty())
            .map(Into::into)
    },
    unwrap: prompt::unwrap,
    add_result: tools::add_result,
};

/// In the other modes we cannot be sure that the question reaches a person.
fn can_ask(event: &Event) -> bool {
    matches!(
        event.context.str("permissionMode"),
        None | Some("default" | "acceptEdits" | "plan" | "auto")
    )
}

fn obstacle(host: &CodingHost, settings: &Value, _: &[(HookEvent, usize)]) -> Option<Diagnostic> {
    let problem = Diagnostic::new("`disableAllHooks` keeps Claude Code from running any hook");
    (settings["disableAllHooks"] == true)
        .then(|| problem.in_file(host.hooks_path()).fix("remove it"))
}
