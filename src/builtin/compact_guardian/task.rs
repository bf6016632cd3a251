//! Where the work stands: the state that a conversation's steps leave behind.

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::answers::Answer;
use super::approvals::{self, Approval, Kind};
use super::identifiers::MAX_IDENTIFIERS;
use super::plans::Plan;
use super::speech::Speech;
use super::steps::{History, Step};
use crate::conversation::{Action, ToolStatus};
use crate::{redact, text};

const MAX_APPROVALS: usize = 6;
const MAX_RUNNING: usize = 40;
const MAX_FILES: usize = 60;
const NAME_CHARS: usize = 200;
/// OpenClaw's notices shorten an id to this many characters.
const SHORT_ID: usize = 8;

/// Every list is oldest first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Task {
    pub approvals: Vec<Approval>,
    /// The owner's latest request, and after it any bare "go on" or guest's message.
    pub requests: Vec<Request>,
    pub plans: Vec<Plan>,
    pub running: Vec<Running>,
    pub files_changed: Vec<String>,
    pub identifiers: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    pub text: String,
    /// Who sent it, in a group.
    pub from: Option<String>,
    pub is_owners: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Running {
    pub id: String,
    pub is_subagent: bool,
    pub what: String,
}

/// The start of a text, masked before it is cut so that no secret is cut out of recognition.
pub fn excerpt(text: &str, chars: usize) -> String {
    let text = text.trim();
    let start = &text[..text.floor_char_boundary(chars * 4 + 4096)];
    text::clip(&redact::mask(start), chars).into()
}

/// What `pick` takes from the text once that is masked as a whole, since a secret's label may stand
/// outside the part that is taken. Most texts give nothing, and are never masked.
pub fn from_masked<T>(text: &str, pick: impl Fn(&str) -> Option<T>) -> Option<T> {
    let picked = pick(text)?;
    match redact::mask(text) {
        Cow::Borrowed(_) => Some(picked),
        Cow::Owned(masked) => pick(&masked),
    }
}

impl Task {
    /// Plays steps onto the state. Playing the same ones again changes nothing.
    pub fn take_in(&mut self, history: History) {
        let mut calls: HashMap<String, Vec<Action>> = HashMap::new();
        // A change counts unless its result says that it failed.
        let mut changes: Vec<(String, PathBuf)> = Vec::new();
        for step in history.steps {
            match step {
                Step::Said(speech) => self.hear(speech),
                Step::Asked(approval) => self.wait_for(approval),
                Step::Ended(id) => self.end(&id),
                Step::Called(id, actions) => {
                    for action in &actions {
                        match action {
                            Action::Write(path) | Action::Delete(path) => changes.push((id.clone(), path.clone())),
                            Action::Stop(name) => self.end(name),
                            _ => {}
                        }
                    }
                    calls.insert(id, actions);
                }
                Step::Returned(id, status) => {
                    for action in calls.remove(&id).unwrap_or_default() {
                        if status == ToolStatus::Failed
                            && matches!(action, Action::Write(_) | Action::Delete(_))
                            && let Some(index) = changes.iter().rposition(|(call, _)| *call == id)
                        {
                            changes.remove(index);
                        }
                        self.follow(&action, &status);
                    }
                }
            }
        }
        for (_, path) in changes {
            move_to_end(&mut self.files_changed, excerpt(&path.to_string_lossy(), NAME_CHARS), MAX_FILES);
        }
        history.identifiers.into_iter().for_each(|found| move_to_end(&mut self.identifiers, found, MAX_IDENTIFIERS));
    }

    fn hear(&mut self, speech: Speech) {
        if let Some(request) = speech.request {
            let says_more = match &speech.answer {
                Some(Answer::Explicit(verdict)) if verdict.has_topics() => {
                    !self.approvals.iter().any(|approval| verdict.settles(approval))
                }
                answer => answer.is_none(),
            };
            let is_new_request = speech.is_owners && (says_more || request.text.len() > 40);
            let keeps_earlier =
                !is_new_request && self.requests.first().is_some_and(|first| first.is_owners && *first != request);
            self.requests.truncate(keeps_earlier.into());
            self.requests.push(request);
        }
        if !speech.is_owners {
            return;
        }
        let is_answered = |approval: &Approval| match (&speech.answer, &approval.kind) {
            (None | Some(Answer::Thanks), _) | (_, Kind::Command(_)) => false,
            (Some(Answer::Explicit(answer)), _) => answer.settles(approval),
            (Some(Answer::Bare), kind) => !approval.passed_over && *kind != Kind::Review,
        };
        if let Some(index) = self.approvals.iter().rposition(is_answered) {
            self.approvals.remove(index);
        }
        self.approvals.retain(|approval| approval.kind != Kind::Offer);
        for approval in &mut self.approvals {
            approval.passed_over = true;
            if let Some(Answer::Explicit(answer)) = &speech.answer {
                move_to_end(&mut approval.outlived, answer.digest.clone(), MAX_APPROVALS);
            }
        }
        speech.awaited.into_iter().for_each(|review| self.wait_for(review));
    }

    fn wait_for(&mut self, approval: Approval) {
        self.approvals.retain(|known| known.text != approval.text);
        move_to_end(&mut self.approvals, approval, MAX_APPROVALS);
    }

    fn follow(&mut self, action: &Action, status: &ToolStatus) {
        match (action, status) {
            (Action::Shell(what) | Action::Spawn(what), ToolStatus::Running(id)) => {
                let is_subagent = matches!(action, Action::Spawn(_));
                let running = Running { id: excerpt(id, NAME_CHARS), is_subagent, what: excerpt(what, 120) };
                move_to_end(&mut self.running, running, MAX_RUNNING);
            }
            (Action::Shell(command), ToolStatus::AwaitsApproval(id)) => {
                self.wait_for(approvals::approval(command, Kind::Command(excerpt(id, NAME_CHARS))));
            }
            (Action::Poll(id), ToolStatus::Exited(_) | ToolStatus::Failed) => self.end(id),
            _ => {}
        }
    }

    /// Ends what has this id, this short id or this label.
    fn end(&mut self, name: &str) {
        let is_named = |id: &str| id == name || (name.len() == SHORT_ID && id.starts_with(name));
        self.running.retain(|running| {
            let has_label = running.what.split_once(": ").is_some_and(|(label, _)| label == name);
            !(is_named(&running.id) || (running.is_subagent && (name == "all" || has_label)))
        });
        self.approvals.retain(|approval| !matches!(&approval.kind, Kind::Command(id) if is_named(id)));
    }
}

fn move_to_end<T: PartialEq>(list: &mut Vec<T>, item: T, limit: usize) {
    list.retain(|known| *known != item);
    list.push(item);
    list.drain(..list.len().saturating_sub(limit));
}
