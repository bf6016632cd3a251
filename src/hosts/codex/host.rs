//! Where Codex differs from the other coding hosts.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use super::transcript;
use crate::base::diagnostic::Diagnostic;
use crate::base::{files, text};
use crate::hosts::coding::{CodingHost, CommandFormat, Instructions, Site};
use crate::hosts::project::Project;
use crate::model::claude_protocol::HookEvent::{self, *};
use crate::model::claude_protocol::Permission;

const LONGEST_END_SECONDS: u64 = 3;
/// In units of four bytes. Codex's default would cut a restore in Chinese.
const CONTEXT_LIMIT: u64 = 10_000;
const TRUST_STEP: &str = "Codex runs a hook only once you trust it. Start `codex`, and accept the hooks when it \
    says that they need review; `/hooks` shows them at any time.";

pub static CODEX: CodingHost = CodingHost {
    name: "codex",
    title: "Codex",
    home_variable: "CODEX_HOME",
    hooks_file: "hooks.json",
    events: &[
        SessionStart,
        UserPromptSubmit,
        SubagentStart,
        PreToolUse,
        PostToolUse,
        PreCompact,
        Stop,
        SessionEnd,
    ],
    next_step: TRUST_STEP,
    reports_end_late: true,
    rewrite_needs_allow: true,
    tune_entry,
    obstacles,
    instructions: Instructions {
        at_start: instruction_files,
        in_subfolder: |_, _| Vec::new(),
        imports: |_, _| Vec::new(),
    },
    has_hidden_threads: true,
    transcript_folders: &["sessions", "archived_sessions"],
    commands: CommandFormat {
        // Its screen refuses a slash command that it does not know, and lists skills after a `$`.
        prefix: "$",
        files: |name, description, text| {
            vec![
                (
                    format!("skills/{name}/SKILL.md"),
                    format!("---\nname: {name}\ndescription: {description}\n---\n{text}"),
                ),
                (
                    format!("skills/{name}/agents/openai.yaml"),
                    "policy:\n  allow_implicit_invocation: false\n".into(),
                ),
            ]
        },
        own_places: &["skills/{}/SKILL.md", "../.agents/skills/{}/SKILL.md"],
    },
    format: transcript::FORMAT,
    // Codex takes `ask` for an error, and runs the tool.
    can_ask: |_| false,
    is_scripted: transcript::is_scripted,
    one_answer,
    takes_summary_instructions: false,
    project_dir: || None,
    unwrap: transcript::unwrap,
    add_result: transcript::add_result,
    replaces_results: "all",
    // The reason of a block takes the result's place.
    replace_result: |result, output| {
        let text = result
            .as_str()
            .map_or_else(|| result.to_string(), Into::into);
        output.permission = Some((Permission::Deny, text));
    },
};

/// One file from its own folder, and one from each between the project's root and where the session started.
fn instruction_files(site: &Site) -> Vec<PathBuf> {
    let config = config_in(&site.home);
    let lines = config.lines().skip_while(|line| {
        !line
            .trim_start()
            .starts_with("project_doc_fallback_filenames")
    });
    let setting = lines.collect::<String>();
    let fallbacks = setting
        .split(']')
        .next()
        .unwrap_or_default()
        .split(['"', '\''])
        .skip(1)
        .step_by(2);
    let names: Vec<_> = ["AGENTS.override.md", "AGENTS.md"]
        .into_iter()
        .chain(fallbacks)
        .collect();
    let first_in = |folder: &Path| {
        names
            .iter()
            .map(|name| folder.join(name))
            .find(|path| path.metadata().is_ok_and(|file| file.len() > 0))
    };
    let folders = site
        .start
        .ancestors()
        .take_while(|folder| folder.starts_with(site.project));
    folders
        .chain([site.home.as_path()])
        .filter_map(first_in)
        .collect()
}

fn config_in(home: &Path) -> String {
    files::read_text(&home.join("config.toml"), 8 << 20)
        .ok()
        .flatten()
        .unwrap_or_default()
}

/// It has no switch for all tools, so each kind is switched off, and the sandbox lets the rest change nothing.
fn one_answer(home: &Path) -> Vec<String> {
    let features = "hooks shell_tool multi_agent apps plugins browser_use computer_use image_generation view_image";
    let mut settings: Vec<_> = features
        .split(' ')
        .map(|name| format!("features.{name}=false"))
        .collect();
    settings.extend(
        [
            "web_search=disabled",
            "approval_policy=never",
            "project_doc_max_bytes=0",
        ]
        .map(String::from),
    );
    regex!(SERVER = r"(?m)^\s*\[(mcp_servers\.[\w-]+)\]");
    settings.extend(
        SERVER
            .captures_iter(&config_in(home))
            .map(|found| format!("{}.enabled=false", &found[1])),
    );
    let options = [
        "exec",
        "--skip-git-repo-check",
        "--ephemeral",
        "--sandbox",
        "read-only",
    ]
    .map(String::from);
    options
        .into_iter()
        .chain(
            settings
                .into_iter()
                .flat_map(|setting| ["-c".into(), setting]),
        )
        .collect()
}

fn tune_entry(event: HookEvent, entry: &mut Map<String, Value>) {
    let (field, value) = match event {
        SessionEnd => ("timeout", LONGEST_END_SECONDS),
        SessionStart | UserPromptSubmit | SubagentStart => {
            ("additionalContextLimit", CONTEXT_LIMIT)
        }
        _ => return,
    };
    entry.insert(field.into(), value.into());
}

fn obstacles(
    host: &CodingHost,
    settings: &Value,
    groups: &[(HookEvent, usize)],
) -> Vec<Diagnostic> {
    regex!(
        SILENCER = r"(?m)^\s*(allow_managed_hooks_only\s*=\s*true|(features\.)?(codex_)?hooks\s*=\s*false)"
    );
    let project = Project::of(&std::env::current_dir().unwrap_or_default()).worktree;
    let paths = [
        host.home().join("config.toml"),
        project.join(".codex/config.toml"),
        "/etc/codex/config.toml".into(),
        "/etc/codex/requirements.toml".into(),
        "/etc/codex/managed_config.toml".into(),
    ];
    let mut problems = Vec::from_iter(untrusted(host, settings, groups));
    for path in BTreeSet::from(paths) {
        let text = files::read_text(&path, 8 << 20)
            .ok()
            .flatten()
            .unwrap_or_default();
        for found in SILENCER.captures_iter(&text) {
            problems.push(
                Diagnostic::new(format!(
                    "`{}` keeps Codex from running our hooks",
                    &found[1]
                ))
                .in_file(&path)
                .fix("remove it, or ask your administrator to"),
            );
        }
    }
    problems
}

fn untrusted(
    host: &CodingHost,
    settings: &Value,
    groups: &[(HookEvent, usize)],
) -> Option<Diagnostic> {
    if let Some(key) = settings
        .as_object()?
        .keys()
        .find(|key| !["hooks", "description"].contains(&key.as_str()))
    {
        let problem = Diagnostic::new(format!(
            "Codex ignores this whole file because of the key `{key}`"
        ));
        return Some(problem.in_file(host.hooks_path()).fix("remove that key"));
    }
    // Codex records its user's trust under `FILE:snake_case_event:GROUP:HOOK`.
    let trusted = config_in(&host.home());
    let is_trusted = |(event, group): &(HookEvent, usize)| {
        let name = text::name_words(&event.name())
            .collect::<Vec<_>>()
            .join("_")
            .to_lowercase();
        let mut paths = [host.hooks_path(), files::real_path(&host.hooks_path())].into_iter();
        let table = paths
            .find_map(|path| trusted.split_once(&format!("{}:{name}:{group}:", path.display())));
        table.is_some_and(|(_, rest)| {
            !rest
                .split("\n[")
                .next()
                .unwrap_or_default()
                .contains("enabled = false")
        })
    };
    (!groups.iter().all(is_trusted)).then(|| {
        Diagnostic::new("Codex does not trust our hooks yet, or has some switched off")
            .fix(TRUST_STEP)
    })
}
