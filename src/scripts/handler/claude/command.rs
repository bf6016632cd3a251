//! One command of a `hooks.json`: whether it runs, and what it answered.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use regex::Captures;

use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::{files, redact, text};
use crate::model::claude_protocol::{
    Condition, HookEntry, HookEvent, HooksFile, Input, Matcher, Output, Permission,
};
use crate::model::hook::Context;
use crate::scripts::handler::command::{Finished, Job, Runner};

pub struct Command {
    pub entry: HookEntry,
    matcher: Result<Matcher>,
    condition: Option<Result<Condition>>,
}

/// The folders that a plugin's commands are told of.
#[derive(Clone)]
pub struct Folders {
    pub plugin: PathBuf,
    pub data: PathBuf,
    pub project: PathBuf,
}

impl Command {
    pub fn new(entry: &HookEntry) -> Self {
        let condition = entry.condition.as_deref().map(Condition::new);
        Self {
            entry: entry.clone(),
            matcher: Matcher::new(&entry.matcher),
            condition,
        }
    }

    /// A matcher may name the tool as Claude Code does, or as the host does.
    pub fn is_for(&self, input: &Input, host_tool: Option<&str>) -> Result<bool> {
        if self.entry.event != input.hook_event_name {
            return Ok(false);
        }
        let Some(subject) = input.subject() else {
            return Ok(true);
        };
        let matcher = self.matcher.as_ref().map_err(Clone::clone)?;
        if !matcher.matches(subject) && !host_tool.is_some_and(|name| matcher.matches(name)) {
            return Ok(false);
        }
        match &self.condition {
            Some(condition) => Ok(condition.as_ref().map_err(Clone::clone)?.holds(input)),
            None => Ok(true),
        }
    }
}

/// Runs the entry's command to its end, or to its `timeout`.
pub async fn run(
    entry: &HookEntry,
    input: &Input,
    folders: &Folders,
    runner: &Runner,
    cx: &Context,
) -> Result<Finished> {
    if !folders.data.is_dir() {
        files::create_dir(&folders.data)?;
    }
    let env: Vec<(&str, OsString)> = vec![
        ("CLAUDE_PLUGIN_ROOT", folders.plugin.clone().into()),
        ("CLAUDE_PLUGIN_DATA", folders.data.clone().into()),
        ("CLAUDE_PROJECT_DIR", folders.project.clone().into()),
        ("CLAUDE_CODE_SESSION_ID", input.session_id.clone().into()),
    ];
    let words = match &entry.args {
        None => vec![
            if entry.needs_bash { "bash" } else { "/bin/sh" }.into(),
            "-c".into(),
            (&entry.command).into(),
        ],
        Some(args) => {
            let mut variables = runner.launch(cx).env;
            variables.extend(
                env.iter()
                    .map(|(name, value)| ((*name).into(), value.to_string_lossy().into())),
            );
            [&entry.command]
                .into_iter()
                .chain(args)
                .map(|word| expand(word, &variables).into())
                .collect()
        }
    };
    let mut line = serde_json::to_vec(input).map_err(Diagnostic::new)?;
    line.push(b'\n');
    // Not `cwd`: the agent chooses that, and with it what a relative path in the command would mean.
    let running = runner.run(
        Job {
            words,
            dir: folders.project.clone(),
            env,
            input: line,
        },
        cx,
    );
    match entry.timeout {
        Some(limit) => tokio::time::timeout(limit, running)
            .await
            .unwrap_or_else(|_| {
                Err(Diagnostic::new(format!(
                    "it was stopped at its timeout of {} s",
                    limit.as_secs_f64()
                )))
            }),
        None => running.await,
    }
}

/// What the command's exit code and output mean.
pub fn answer(event: HookEvent, finished: &Finished) -> Result<Output> {
    let parsed = Output::parse(event, &finished.stdout);
    if finished.objects() {
        let mut output = parsed.ok().flatten().unwrap_or_default();
        let reason = output
            .permission
            .take()
            .map(|(_, reason)| reason)
            .filter(|reason| !reason.is_empty());
        output.permission = Some((
            Permission::Deny,
            reason.unwrap_or_else(|| finished.stderr.clone()),
        ));
        return Ok(output);
    }
    let takes_plain_text = matches!(event, HookEvent::SessionStart | HookEvent::UserPromptSubmit);
    match parsed? {
        Some(output)
            if finished.status.success() || output.permission.is_some() || !event.is_guard() =>
        {
            Ok(output)
        }
        _ if !finished.status.success() => Err(finished.failure()),
        _ if takes_plain_text => Ok(Output {
            context: Some(finished.stdout.trim().into()),
            ..Output::default()
        }),
        _ if event.is_guard() && finished.stdout.contains("\"permissionDecision\"") => {
            Err(Diagnostic::new(
                "its decision is not the only thing on standard output, or is not valid JSON",
            ))
        }
        _ => Ok(Output::default()),
    }
}

/// Says which command a problem is about.
pub fn blame(entry: &HookEntry, problem: Diagnostic) -> Diagnostic {
    let command = text::clip(&redact::mask(&entry.command), 80).into_owned();
    problem.reworded(|message| format!("{} hook `{command}`: {message}", entry.event.name()))
}

/// Replaces `${NAME}` and `${user_config.KEY}` where no shell does.
fn expand(word: &str, variables: &BTreeMap<String, String>) -> String {
    regex!(VARIABLE = r"\$\{(user_config\.)?([A-Za-z0-9_]+)\}");
    let value = |found: &Captures| {
        let name = match found.get(1) {
            Some(_) => format!("CLAUDE_PLUGIN_OPTION_{}", found[2].to_uppercase()),
            None => found[2].into(),
        };
        variables
            .get(&name)
            .cloned()
            .unwrap_or_else(|| found[0].into())
    };
    VARIABLE.replace_all(word, value).into()
}

/// The plugin's own files that its commands name, and that are not there.
pub fn missing_programs(file: &HooksFile, dir: &Path) -> Vec<Diagnostic> {
    regex!(OWN_FILE = r#"(>\s*"?)?\$\{?CLAUDE_PLUGIN_ROOT\}?"?/([A-Za-z0-9_./-]+)(?:["\s;]|$)"#);
    let mut problems = Vec::new();
    for entry in &file.entries {
        for word in [&entry.command]
            .into_iter()
            .chain(entry.args.iter().flatten())
        {
            for found in OWN_FILE.captures_iter(word) {
                let is_written_to = found.get(1).is_some();
                if !is_written_to && !dir.join(&found[2]).exists() {
                    let problem =
                        Diagnostic::new(format!("{} is not in the hook's folder", &found[2]));
                    problems.push(
                        blame(entry, problem)
                            .in_file(&file.path)
                            .fix("add the file, or correct the path"),
                    );
                }
            }
        }
    }
    problems
}
