//! Claude Code behind the [`Adapter`] boundary.

use serde_json::Value;

use super::{tools, transcript};
use crate::claude_protocol::HookEvent::{self, *};
use crate::config::Config;
use crate::conversation::{Action, Reading, Session, Visitor};
use crate::diagnostic::{Diagnostic, Result};
use crate::event::Event;
use crate::hook::Adapter;
use crate::hosts::coding::{self, Profile};

pub static PROFILE: Profile = Profile {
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
        Stop,
        SessionEnd,
    ],
    next_step: "Claude Code takes this up at once, in folders that you trust.",
    reports_end_late: false,
    rewrite_needs_allow: false,
    tune_entry: |_, _| {},
    obstacle,
    adapter: &Claude,
    with_adapter: |builder| builder.adapter(Claude),
    project_dir: || {
        std::env::var_os("CLAUDE_PROJECT_DIR")
            .filter(|dir| !dir.is_empty())
            .map(Into::into)
    },
    is_typed: |prompt| !transcript::is_task_notice(prompt),
    add_result: tools::add_result,
};

struct Claude;

impl Adapter for Claude {
    fn session(&self, event: &Event, _: &Config) -> Session {
        coding::describe_session(event)
    }

    fn actions(&self, tool: &str, params: &Value, _: Option<&str>) -> Vec<Action> {
        tools::actions(tool, params)
    }

    fn read_back(&self, event: &Event, _: &Config, visit: Visitor) -> Result<Option<Reading>> {
        coding::transcript::read_back(&transcript::FORMAT, event, visit)
    }

    /// In the other modes we cannot be sure that the question reaches a person.
    fn can_ask(&self, event: &Event, _: &Config, _: &str) -> bool {
        matches!(
            event.context.str("permissionMode"),
            None | Some("default" | "acceptEdits" | "plan")
        )
    }
}

fn obstacle(profile: &Profile, settings: &Value, _: &[(HookEvent, usize)]) -> Option<Diagnostic> {
    let problem = Diagnostic::new("`disableAllHooks` keeps Claude Code from running any hook");
    (settings["disableAllHooks"] == true)
        .then(|| problem.in_file(profile.hooks_path()).fix("remove it"))
}
