//! A record in words. What the agent chose comes last, after a colon, so it cannot pose as the outcome.

use serde_json::Value;

use super::entry::Entry;
use super::outcome::CallOutcome;
use crate::base::language::{Language, Text};
use crate::base::text;
use crate::builtin::audit::record::UNKNOWN;
use crate::model::consent::Job;

const MAX_ERROR_CHARS: usize = 80;
/// The arguments that say best what a call was about.
const SUBJECT_ARGUMENTS: [&str; 8] = [
    "command",
    "cmd",
    "path",
    "file_path",
    "url",
    "query",
    "sql",
    "data",
];

impl Entry<'_> {
    /// The job, the guest or the subagent that is behind the record, if it is not the owner's own turn.
    pub(super) fn origin(&self, language: Language) -> Option<String> {
        let job = self
            .job
            .json()
            .and_then(|job| serde_json::from_str::<Job>(job).ok());
        let sender =
            text::one_line(&text::clip(&self.sender_id.text(), MAX_ERROR_CHARS)).into_owned();
        let guest = self
            .guest
            .json()
            .map(|_| language.fill(Text::WhoGuest, &[&sender]));
        let subagent = self
            .parent_session_key
            .json()
            .map(|_| language.say(Text::WhoSubagent));
        job.map(|job| job.in_words(language)).or(guest).or(subagent)
    }

    /// Who is behind the record, such as `1001 on telegram`.
    pub fn who(&self) -> String {
        let (sender, source, agent) = (self.sender_id.text(), self.source.text(), self.agent());
        let is_named = self.job.json().is_some() || self.guest.json().is_some();
        let mut who = match self.origin(Language::En).filter(|_| is_named) {
            Some(origin) => origin,
            None if sender.is_empty() => UNKNOWN.into(),
            None => sender.into_owned(),
        };
        if !source.is_empty() && source != UNKNOWN && self.job.json().is_none() {
            who.push_str(&format!(" on {source}"));
        }
        if !agent.is_empty() && agent != "main" {
            who.push_str(&format!(", agent {agent}"));
        }
        text::one_line(&who).into()
    }

    /// What happened, on one line, such as `exec failed with exit code 9: make test`.
    pub fn sentence(&self) -> String {
        let fields = self.fields();
        let field = |name: &str| {
            fields
                .get(name)
                .map(|field| field.text().into_owned())
                .unwrap_or_default()
        };
        let tool = self.tool.text();
        let target = if tool.is_empty() { "a message" } else { &tool };
        let hook = field("hook");
        let guard = if hook.is_empty() { "A hook" } else { &hook };
        let approver = match field("approverId") {
            id if id.is_empty() || id == UNKNOWN => Language::En.say(Text::AuditButton),
            id => id,
        };
        let mut sentence = match self.call_outcome() {
            Some(CallOutcome::Redirected) if self.is_end_of_turn() => {
                "A rule sent the agent back to work".into()
            }
            Some(CallOutcome::Blocked) if self.is_end_of_turn() => {
                format!("{guard} sent the agent back to work")
            }
            Some(CallOutcome::Redirected) => format!("A rule turned the agent away from {target}"),
            Some(CallOutcome::Blocked) if field("stage") == "post-process" => {
                format!("{guard} blocked a reply")
            }
            Some(CallOutcome::Blocked) => format!("{guard} blocked {target}"),
            Some(CallOutcome::Asked) => format!("{guard} asked about {target}"),
            Some(CallOutcome::Approved) => format!("Approved by {approver}, for {target}"),
            Some(CallOutcome::Declined) => format!("Declined by {approver}, for {target}"),
            Some(CallOutcome::Unanswered) => format!("Nobody answered in time about {target}"),
            Some(CallOutcome::Unasked) => format!("Nobody could be asked, so {target} was refused"),
            Some(CallOutcome::Skipped) => format!("The host skipped {target}"),
            Some(outcome) => self.about_run(outcome, &field("exitCode"), &field("error")),
            None => self.about_other(&field),
        };
        if let Some(subject) = self.subject() {
            sentence.push_str(&format!(": {subject}"));
        }
        if self.parent_session_key.json().is_some() {
            sentence.insert_str(0, "(subagent) ");
        }
        text::one_line(&sentence).into()
    }

    fn about_other(&self, field: &dyn Fn(&str) -> String) -> String {
        let hook = field("hook");
        match &*self.action.text() {
            "hook_failure" => {
                let verb = if self.outcome.text() == "timeout" {
                    "timed out"
                } else {
                    "failed"
                };
                format!(
                    "The hook {hook} {verb} on {}: {}",
                    field("event"),
                    field("error")
                )
            }
            "model_failure" => format!("The model call failed: {}", field("error")),
            "hook_enabled" => format!("Enabled {hook}"),
            "hook_disabled" => format!("Disabled {hook}"),
            "attach" => format!("Attached clawhooks to {}", field("host")),
            "detach" => format!("Detached clawhooks from {}", field("host")),
            "pin" => "Pinned a rule".into(),
            "unpin" => "Removed a pinned rule".into(),
            "restore" => format!("Restored the copy {}", field("note")),
            "secret_hidden" => format!("Hid {} from the model", field("note")),
            "note_saved" => "Saved a note".into(),
            "note_forgotten" => "Deleted a note".into(),
            "log_pruned" => format!(
                "The retention deleted the records up to {}",
                field("through")
            ),
            command => format!(
                "Sent /{} {}",
                command.trim_start_matches('/'),
                field("choice")
            )
            .trim_end()
            .into(),
        }
    }

    fn about_run(&self, outcome: CallOutcome, exit_code: &str, error: &str) -> String {
        let tool = self.tool.text();
        let is_end = self.action.text() == "tool_end";
        let name = if is_end {
            format!("Background {tool}")
        } else {
            tool.into_owned()
        };
        match outcome {
            CallOutcome::Running => format!("{name} went on in the background"),
            CallOutcome::Failed if !matches!(exit_code, "" | "0") => {
                format!("{name} failed with exit code {exit_code}")
            }
            CallOutcome::Failed => {
                format!(
                    "{name} failed with {}",
                    text::quoted(&text::clip(error, MAX_ERROR_CHARS))
                )
            }
            _ if is_end => format!("{name} finished"),
            _ => format!("Ran {name}"),
        }
    }

    /// A command, or else the tool with what it was given.
    pub(super) fn call_in_words(&self) -> String {
        let arguments = self.arguments();
        match arguments["command"].as_str().or(arguments["cmd"].as_str()) {
            Some(command) if self.tool.text() != "apply_patch" => command.into(),
            _ => format!(
                "{} {}",
                self.tool.text(),
                self.subject().unwrap_or_default()
            )
            .trim()
            .into(),
        }
    }

    pub(crate) fn subject(&self) -> Option<String> {
        let arguments = self.arguments();
        let changed = [self.wrote.strings(), self.deleted.strings()].concat();
        let is_patch = self.tool.text() == "apply_patch";
        match SUBJECT_ARGUMENTS
            .iter()
            .find_map(|name| arguments[name].as_str())
        {
            Some(main) if !is_patch => Some(main.into()),
            _ if !changed.is_empty() => Some(changed.join(", ")),
            _ => {
                let spell = |(name, value): (&String, &Value)| match value {
                    Value::String(text) => format!("{name} {text}"),
                    other => format!("{name} {other}"),
                };
                let members = arguments
                    .as_object()
                    .filter(|members| !members.is_empty())?;
                Some(members.iter().map(spell).collect::<Vec<_>>().join(", "))
            }
        }
    }
}
