//! Where the work stands: the state that a conversation's steps leave behind.

use std::borrow::Cow;
use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::answers::Answer;
use super::approvals::{self, Approval, Kind};
use super::identifiers::MAX_IDENTIFIERS;
use super::plans::Plan;
use super::speech::Speech;
use super::steps::{History, Step};
use super::tools::{Action, Call, Status};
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
        let mut calls: HashMap<String, Call> = HashMap::new();
        // A change counts unless its result says that it failed.
        let mut changes: Vec<(String, String)> = Vec::new();
        for step in history.steps {
            match step {
                Step::Said(speech) => self.hear(speech),
                Step::Asked(approval) => self.wait_for(approval),
                Step::Ended(id) => self.end(&id),
                Step::Called(call) => {
                    if call.action == Action::ChangeFiles {
                        changes.push((call.id.clone(), call.subject.clone()));
                    } else if call.action == Action::Stop {
                        self.end(&call.subject);
                    }
                    calls.insert(call.id.clone(), call);
                }
                Step::Returned(outcome) => match (calls.remove(&outcome.call_id), outcome.status) {
                    (Some(call), Status::Failed) if call.action == Action::ChangeFiles => {
                        changes.iter().rposition(|(id, _)| *id == call.id).map(|index| changes.remove(index));
                    }
                    (Some(call), status) => self.follow(&call, status),
                    (None, _) => {}
                },
            }
        }
        for path in changes.iter().flat_map(|(_, paths)| paths.lines()) {
            move_to_end(&mut self.files_changed, excerpt(path, NAME_CHARS), MAX_FILES);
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

    fn follow(&mut self, call: &Call, status: Status) {
        match (call.action, status) {
            (Action::Run | Action::Spawn, Status::Started(id)) => {
                let (id, what) = (excerpt(&id, NAME_CHARS), excerpt(&call.subject, 120));
                let running = Running { id, is_subagent: call.action == Action::Spawn, what };
                move_to_end(&mut self.running, running, MAX_RUNNING);
            }
            (Action::Run, Status::AwaitsApproval(id)) => {
                self.wait_for(approvals::approval(&call.subject, Kind::Command(excerpt(&id, NAME_CHARS))));
            }
            (Action::Poll, Status::Exited | Status::Failed) => self.end(&call.subject),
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
