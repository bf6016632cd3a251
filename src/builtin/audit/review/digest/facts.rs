//! What one record adds to a digest.

use std::path::Path;

use chrono::{DateTime, Utc};

use super::request::DigestRequest;
use crate::base::language::{Language, Text};
use crate::base::text;
use crate::builtin::audit::impact::{SAID_RULE, TOLD_ACTS};
use crate::builtin::audit::record::UNKNOWN;
use crate::builtin::audit::review::{CallOutcome, Entry};
use crate::model::effects::Act;

const NAME_CHARS: usize = 100;
const REASON_CHARS: usize = 120;
const NAMES_IN_LINE: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Heading {
    Waits,
    Stopped,
    Lasting,
    Project,
    Failed,
}

impl Heading {
    pub const ALL: [Self; 5] = [
        Self::Waits,
        Self::Stopped,
        Self::Lasting,
        Self::Project,
        Self::Failed,
    ];

    pub fn title(self) -> Text {
        match self {
            Self::Waits => Text::AuditWaits,
            Self::Stopped => Text::AuditStopped,
            Self::Lasting => Text::AuditLasting,
            Self::Project => Text::AuditProject,
            Self::Failed => Text::AuditFailed,
        }
    }
}

pub enum Fact {
    /// Of a hook or the model.
    Failure(String),
    Call(Box<Call>),
}

#[derive(Clone, Copy)]
pub enum TestRun {
    Passed,
    Failed,
    /// A pipe hid its exit code, or it went on in the background.
    Unseen,
}

pub struct Call {
    /// The records of one call share it, and so does the same call after a yes.
    pub key: String,
    pub time: DateTime<Utc>,
    pub outcome: CallOutcome,
    pub is_end_of_background: bool,
    what: String,
    /// A job, a guest or a subagent.
    who: Option<String>,
    /// The rule or the hook that stopped it.
    pub why: Option<String>,
    pub approver: Option<String>,
    exit_code: Option<String>,
    /// Each under its heading: a counted text, what follows that, and the count.
    pub deeds: Vec<(Heading, Option<Text>, String, usize)>,
    pub project: String,
    pub changed: Vec<String>,
    pub has_changed: bool,
    pub test: Option<TestRun>,
}

fn short(name: &str) -> String {
    text::one_line(&text::abridge(name, NAME_CHARS)).into()
}

/// In backticks, a chat app makes no link of a file's name.
fn code(name: &str) -> String {
    format!("`{}`", short(name).replace('`', "'"))
}

impl Fact {
    pub fn of(entry: &Entry, request: &DigestRequest) -> Option<Self> {
        let language = request.language;
        let Some(outcome) = entry.call_outcome() else {
            return match &*entry.action.text() {
                "hook_failure" => Some(Self::Failure(
                    language.fill(Text::AuditHook, &[&short(&entry.field("hook"))]),
                )),
                "model_failure" => Some(Self::Failure(language.say(Text::AuditModel))),
                _ => None,
            };
        };
        let fields = entry.fields();
        let field = |name: &str| fields.get(name).copied().unwrap_or_default();
        let given = |name| {
            Some(short(&field(name).text())).filter(|text| !text.is_empty() && text != UNKNOWN)
        };
        let what = match entry.tool.json() {
            Some(_) => code(&entry.call_in_words()),
            None if entry.is_end_of_turn() => language.say(Text::AuditEndOfTurn),
            None => language.say(Text::AuditMessage),
        };
        let rule = |name: String| match name.strip_prefix(SAID_RULE) {
            Some(id) => request
                .said_rules
                .get(id)
                .map_or(language.say(Text::AuditSaidRule), |words| {
                    text::quoted(&text::clip(words, REASON_CHARS))
                }),
            None => text::one_line(&text::clip(&name, REASON_CHARS)).into(),
        };
        let rules: Vec<_> = field("rules").strings().into_iter().map(rule).collect();
        let mut call = Call {
            key: format!("{} {}", entry.session_key.text(), what),
            time: entry.time,
            outcome,
            is_end_of_background: entry.action.text() == "tool_end",
            who: entry.origin(language),
            why: if rules.is_empty() {
                given("hook")
            } else {
                Some(rules.join(", "))
            },
            approver: given("approverId"),
            exit_code: given("exitCode"),
            deeds: Vec::new(),
            project: short(&field("project").text()),
            changed: Vec::new(),
            has_changed: false,
            test: match &*field("tests").text() {
                "passed" => Some(TestRun::Passed),
                "failed" => Some(TestRun::Failed),
                "unseen" => Some(TestRun::Unseen),
                _ => None,
            },
            what,
        };
        call.add_deeds(
            entry,
            &field("project").text(),
            field("to").strings(),
            given("copy"),
            language,
        );
        Some(Self::Call(Box::new(call)))
    }
}

impl Call {
    fn add_deeds(
        &mut self,
        entry: &Entry,
        project: &str,
        people: Vec<String>,
        copy: Option<String>,
        language: Language,
    ) {
        let impact = entry.effects();
        let shown = |path: &String| {
            code(
                &Path::new(path)
                    .strip_prefix(project)
                    .map_or(path.into(), Path::to_string_lossy),
            )
        };
        let listed = |names: Vec<String>| {
            let more = names.len().saturating_sub(NAMES_IN_LINE);
            let more = (more > 0).then(|| language.fill(Text::AndMore, &[&more]));
            names
                .into_iter()
                .take(NAMES_IN_LINE)
                .chain(more)
                .collect::<Vec<_>>()
                .join(", ")
        };
        for (act, text) in TOLD_ACTS {
            let Some(count) = impact.acts.get(&act) else {
                continue;
            };
            let (heading, mut details) = match act {
                Act::Commit | Act::Merge | Act::Install => (Heading::Project, String::new()),
                _ if !people.is_empty() && act.reaches_people() => (
                    Heading::Lasting,
                    language.fill(
                        Text::AuditTo,
                        &[&listed(people.iter().map(|it| code(it)).collect())],
                    ),
                ),
                Act::DeleteMail | Act::MoveMail => (Heading::Lasting, String::new()),
                _ => (Heading::Lasting, format!(": {}", self.what)),
            };
            if self.outcome == CallOutcome::Failed {
                if heading != Heading::Lasting {
                    continue;
                }
                details += &language.say(Text::AuditPerhaps);
            }
            self.deeds.push((heading, Some(text), details, *count));
        }
        let undo = copy
            .as_ref()
            .map_or(String::new(), |id| language.fill(Text::AuditUndo, &[id]));
        if !impact.deleted.is_empty() {
            let names = listed(impact.deleted.iter().map(shown).collect());
            self.deeds.push((
                Heading::Lasting,
                None,
                language.fill(Text::AuditDeleted, &[&names]) + &undo,
                1,
            ));
        } else if !impact.risks.is_empty()
            && self.deeds.is_empty()
            && self.outcome != CallOutcome::Failed
        {
            self.deeds
                .push((Heading::Lasting, None, format!("{}{undo}", self.what), 1));
        }
        self.changed = impact
            .wrote
            .iter()
            .chain(&impact.moved)
            .map(shown)
            .collect();
        self.has_changed = !self.changed.is_empty() || !impact.deleted.is_empty() || copy.is_some();
    }

    /// Who asked and who approved, in brackets, if that is worth telling.
    pub fn origin(&self, language: Language) -> String {
        let approval = self
            .approver
            .iter()
            .map(|who| language.fill(Text::AuditConfirm, &[who]));
        let parts: Vec<_> = self.who.iter().cloned().chain(approval).collect();
        if parts.is_empty() {
            String::new()
        } else {
            format!(" ({})", parts.join(", "))
        }
    }

    pub fn as_failed(&self, language: Language) -> String {
        let code = self
            .exit_code
            .iter()
            .map(|code| language.fill(Text::AuditExitCode, &[code]));
        [self.what.clone()]
            .into_iter()
            .chain(code)
            .collect::<String>()
            + &self.origin(language)
    }

    pub fn as_stopped(&self, language: Language) -> String {
        let answerer = self
            .approver
            .clone()
            .unwrap_or(language.say(Text::AuditButton));
        let outcome = match self.outcome {
            CallOutcome::Asked => language.say(Text::AuditAsked),
            CallOutcome::Declined => language.fill(Text::AuditCancel, &[&answerer]),
            CallOutcome::Unanswered => language.say(Text::AuditExpire),
            CallOutcome::Unasked => language.say(Text::AuditUnasked),
            CallOutcome::Redirected => language.say(Text::AuditRedirected),
            CallOutcome::Skipped => language.say(Text::AuditSkipped),
            _ => language.say(Text::AuditBlock),
        };
        let who = self
            .who
            .as_ref()
            .map_or(String::new(), |who| format!(" ({who})"));
        let why = self
            .why
            .as_ref()
            .map_or(String::new(), |why| language.fill(Text::AuditWhy, &[why]));
        format!("{}{who}: {outcome}{why}", self.what)
    }
}
