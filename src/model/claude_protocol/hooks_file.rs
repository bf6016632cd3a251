//! Reads a `hooks.json`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Map, Value};

use super::condition::Condition;
use super::hook_event::HookEvent;
use super::matcher::Matcher;
use crate::base::diagnostic::{Diagnostic, InFile, Result};
use crate::base::{json, json5, text};

const LONGEST_TIMEOUT: Duration = Duration::from_secs(24 * 3600);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct HooksFile {
    pub path: PathBuf,
    pub description: Option<String>,
    pub entries: Vec<HookEntry>,
    /// Each event, hook type and field in it that we cannot honour.
    pub unsupported: Vec<Diagnostic>,
}

/// One command, and when it runs.
#[derive(Clone, Debug, PartialEq)]
pub struct HookEntry {
    pub event: HookEvent,
    pub matcher: String,
    pub condition: Option<String>,
    pub command: String,
    /// With these, `command` is a program and no shell runs.
    pub args: Option<Vec<String>>,
    pub needs_bash: bool,
    pub timeout: Option<Duration>,
    pub in_background: bool,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with `hooks`")]
struct Group {
    matcher: Option<String>,
    hooks: Vec<Value>,
    #[serde(flatten)]
    other: Map<String, Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object with `command`")]
struct Written {
    command: String,
    args: Option<Vec<String>>,
    timeout: Option<f64>,
    shell: Option<String>,
    #[serde(rename = "if")]
    condition: Option<String>,
    #[serde(rename = "async", default)]
    is_async: bool,
    #[serde(flatten)]
    other: Map<String, Value>,
}

impl HooksFile {
    /// A file whose shape is wrong is an error, so that a guard in it blocks.
    pub fn parse(text: &str, path: &Path) -> Result<Self> {
        let root = json5::parse(text).in_file(path)?;
        let description = root["description"].as_str().map(Into::into);
        let mut file = Self {
            path: path.into(),
            description,
            ..Self::default()
        };
        let Some(events) = json::member(&root, "hooks").as_object() else {
            return Err(file.misshapen("hooks", "it is missing, or is not an object"));
        };
        file.note_fields(
            "the file",
            root.as_object().unwrap_or(events),
            &["hooks", "description", "$schema"],
        );
        for (name, groups) in events {
            let Some(event) = HookEvent::named(name) else {
                file.note_event(name)?;
                continue;
            };
            let groups =
                Vec::<Group>::deserialize(groups).map_err(|error| file.misshapen(name, error))?;
            for group in groups {
                file.add_group(event, group)?;
            }
        }
        Ok(file)
    }

    fn add_group(&mut self, event: HookEvent, group: Group) -> Result<()> {
        let name = event.name();
        let matcher = group.matcher.unwrap_or_default();
        self.note_fields(&name, &group.other, &["description"]);
        self.check_matcher(event, &matcher);
        for hook in group.hooks {
            if let Some(kind) = hook["type"].as_str().filter(|kind| *kind != "command") {
                self.note(
                    format!("a {name} hook of type `{kind}` never runs"),
                    "only type `command` is supported",
                );
                continue;
            }
            let written =
                Written::deserialize(hook).map_err(|error| self.misshapen(&name, error))?;
            self.add_entry(event, &matcher, written)?;
        }
        Ok(())
    }

    fn add_entry(&mut self, event: HookEvent, matcher: &str, written: Written) -> Result<()> {
        let name = event.name();
        self.note_fields(&name, &written.other, &["type", "description"]);
        if let Some(shell) = written.shell.as_deref().filter(|shell| *shell != "bash") {
            self.note(
                format!("a {name} hook for the shell `{shell}` never runs"),
                "write it for sh or bash",
            );
            return Ok(());
        }
        if let Some(condition) = &written.condition {
            if !event.is_about_tool() {
                self.note(
                    format!("a {name} hook with an `if` never runs"),
                    "`if` is for tool events; remove it",
                );
                return Ok(());
            }
            self.note_error(Condition::new(condition));
        }
        if written.is_async {
            self.note(
                format!("the answer of an `async` {name} hook is not used"),
                "if it has one, remove `async`",
            );
        }
        if written.command.contains("CLAUDE_ENV_FILE") {
            self.note(
                "`CLAUDE_ENV_FILE` is not set".into(),
                "give the agent's shell its variables in the host",
            );
        }
        let timeout = match written.timeout {
            Some(seconds) if seconds <= 0.0 => {
                return Err(self.misshapen(&name, "`timeout` must be above 0"));
            }
            seconds => seconds
                .map(|seconds| Duration::from_secs_f64(seconds.min(LONGEST_TIMEOUT.as_secs_f64()))),
        };
        self.entries.push(HookEntry {
            event,
            matcher: matcher.into(),
            condition: written.condition,
            command: written.command,
            args: written.args,
            needs_bash: written.shell.is_some(),
            timeout,
            in_background: written.is_async
                || written.other.get("asyncRewake") == Some(&Value::Bool(true)),
        });
        Ok(())
    }

    fn check_matcher(&mut self, event: HookEvent, written: &str) {
        let subjects: &[&str] = match event {
            HookEvent::SessionStart => &["startup", "clear", "compact"],
            HookEvent::SessionEnd => &["clear", "other"],
            HookEvent::PreCompact | HookEvent::PostCompact => &["auto"],
            HookEvent::UserPromptSubmit | HookEvent::Stop | HookEvent::Notification => return,
            _ => return self.check_tool_matcher(written),
        };
        match Matcher::new(written) {
            Ok(matcher) if !subjects.iter().any(|subject| matcher.matches(subject)) => self.note(
                format!(
                    "the {} matcher {} never matches in OpenClaw",
                    event.name(),
                    text::quoted(written)
                ),
                &format!("there the event is one of: {}", subjects.join(", ")),
            ),
            checked => self.note_error(checked),
        }
    }

    /// Letter case counts, as in Claude Code, so `bash` guards nothing.
    fn check_tool_matcher(&mut self, written: &str) {
        match (Matcher::new(written), Matcher::in_any_case(written)) {
            (Ok(exact), Ok(loose)) if loose.matches("Bash") && !exact.matches("Bash") => {
                self.note(
                    format!(
                        "the matcher {} misses shell commands",
                        text::quoted(written)
                    ),
                    "write `Bash`",
                );
            }
            (checked, _) => self.note_error(checked),
        }
    }

    /// A misspelt guard must not pass for an event that we lack.
    fn note_event(&mut self, name: &str) -> Result<()> {
        let known = HookEvent::ALL.map(HookEvent::name);
        if let Some(meant) = text::near_miss(name, known.iter().map(String::as_str)) {
            return Err(Diagnostic::new(format!("unknown event `{name}`"))
                .in_file(&self.path)
                .fix(text::did_you_mean(meant)));
        }
        self.note(
            format!("the event `{name}` never comes"),
            &format!("the supported events are {}", known.join(", ")),
        );
        Ok(())
    }

    fn note_fields(&mut self, place: &str, fields: &Map<String, Value>, known: &[&str]) {
        for name in fields
            .keys()
            .filter(|name| !known.iter().any(|known| known.eq_ignore_ascii_case(name)))
        {
            self.note(
                format!("`{name}` in {place} does nothing here"),
                "remove it, unless Claude Code reads the file too",
            );
        }
    }

    fn note_error<T>(&mut self, checked: Result<T>) {
        if let Err(problem) = checked {
            self.unsupported.push(problem.in_file(&self.path));
        }
    }

    fn note(&mut self, message: String, fix: &str) {
        let problem = Diagnostic::new(message).in_file(&self.path).fix(fix);
        if !self.unsupported.contains(&problem) {
            self.unsupported.push(problem);
        }
    }

    fn misshapen(&self, key: &str, why: impl std::fmt::Display) -> Diagnostic {
        let shape = r#"{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "…"}]}]}}"#;
        Diagnostic::new(format!("`{key}` cannot be read: {why}"))
            .in_file(&self.path)
            .fix(format!("the shape is {shape}"))
    }
}
