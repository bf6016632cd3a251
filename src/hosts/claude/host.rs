//! Where Claude Code differs from the other coding hosts.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value;

use super::instructions::{INSTRUCTIONS, MANAGED_FOLDERS};
use super::{prompt, tools, transcript};
use crate::base::diagnostic::Diagnostic;
use crate::base::{files, json5, platform};
use crate::hosts::coding::{CodingHost, CommandFormat};
use crate::hosts::project::Project;
use crate::model::claude_protocol::HookEvent::{self, *};
use crate::model::event::Event;

pub static CLAUDE: CodingHost = CodingHost {
    name: "claude",
    title: "Claude Code",
    home_variable: "CLAUDE_CONFIG_DIR",
    hooks_file: "settings.json",
    events: &[
        SessionStart,
        UserPromptSubmit,
        SubagentStart,
        PreToolUse,
        PreSkillShellCommand,
        PostToolUse,
        PostToolUseFailure,
        PreCompact,
        PostCompact,
        Stop,
        Notification,
        SessionEnd,
    ],
    next_step: "Claude Code takes this up at once, in folders that you trust.",
    reports_end_late: false,
    rewrite_needs_allow: false,
    tune_entry: |_, _| {},
    obstacles,
    instructions: INSTRUCTIONS,
    has_hidden_threads: false,
    transcript_folders: &["projects"],
    commands: CommandFormat {
        // A command of ours with a bare name would hide a project's own.
        prefix: "/clawhooks:",
        files: |name, description, text| {
            vec![(
                format!("commands/clawhooks/{name}.md"),
                format!(
                    "---\ndescription: {description}\ndisable-model-invocation: true\n---\n{text}"
                ),
            )]
        },
        own_places: &["commands/{}.md", "skills/{}/SKILL.md"],
    },
    format: transcript::FORMAT,
    can_ask,
    is_scripted: |_| is_scripted(),
    one_answer: |_| {
        let options = [
            "-p",
            "--tools",
            "",
            "--strict-mcp-config",
            "--disable-slash-commands",
            "--no-session-persistence",
        ];
        options
            .into_iter()
            .chain(["--settings", r#"{"disableAllHooks": true}"#])
            .map(Into::into)
            .collect()
    },
    takes_summary_instructions: true,
    project_dir: || {
        std::env::var_os("CLAUDE_PROJECT_DIR")
            .filter(|dir| !dir.is_empty())
            .map(Into::into)
    },
    unwrap: prompt::unwrap,
    add_result: tools::add_result,
    replaces_results: "successes",
    replace_result: |result, output| output.updated_result = Some(result),
};

/// Editors and apps start it with `-p` too, but they stay to talk to it.
fn is_scripted() -> bool {
    let has_driver = || {
        let arguments = std::env::var("CLAUDE_PID")
            .ok()
            .and_then(|id| platform::command_line(id.parse().ok()?));
        arguments.is_some_and(|line| {
            line.contains("--permission-prompt-tool") || line.contains("--input-format")
        })
    };
    std::env::var("CLAUDE_CODE_ENTRYPOINT").is_ok_and(|entry| entry == "sdk-cli") && !has_driver()
}

/// In the other modes we cannot be sure that the question reaches a person.
fn can_ask(event: &Event) -> bool {
    matches!(
        event.context.str("permissionMode"),
        None | Some("default" | "acceptEdits" | "plan" | "auto")
    )
}

/// Looks at the user's settings, the organisation's, and those of the project that we stand in.
fn obstacles(host: &CodingHost, _: &Value, _: &[(HookEvent, usize)]) -> Vec<Diagnostic> {
    let project = Project::of(&std::env::current_dir().unwrap_or_default())
        .worktree
        .join(".claude");
    let mut paths = BTreeSet::from([
        host.hooks_path(),
        project.join("settings.json"),
        project.join("settings.local.json"),
    ]);
    for folder in MANAGED_FOLDERS.map(Path::new) {
        paths.insert(folder.join("managed-settings.json"));
        paths.extend(files::list_dir(&folder.join("managed-settings.d")).unwrap_or_default());
    }
    let mut problems = Vec::new();
    for path in paths {
        let text = files::read_text(&path, 8 << 20)
            .ok()
            .flatten()
            .unwrap_or_default();
        let settings = json5::parse(&text).unwrap_or_default();
        let is_managed = MANAGED_FOLDERS
            .iter()
            .any(|folder| path.starts_with(folder));
        for key in ["disableAllHooks", "allowManagedHooksOnly"]
            .into_iter()
            .filter(|key| settings[key] == true && (is_managed || *key == "disableAllHooks"))
        {
            let fix = if is_managed {
                "ask your administrator to allow them"
            } else {
                "remove it"
            };
            problems.push(
                Diagnostic::new(format!("`{key}` keeps Claude Code from running our hooks"))
                    .in_file(&path)
                    .fix(fix),
            );
        }
    }
    problems
}
