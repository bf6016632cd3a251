//! Where the work stands: the state that a conversation's steps leave behind.

use std::collections::HashMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::answers::Answer;
use super::approvals::{self, Approval, Kind};
use super::excerpt::excerpt;
use super::identifiers::MAX_IDENTIFIERS;
use super::plans::Plan;
use super::requests::Request;
use super::speech::Speech;
use super::steps::{History, Step};
use crate::conversation::{Action, ToolStatus};

const MAX_APPROVALS: usize = 6;
const MAX_RUNNING: usize = 40;
const MAX_FILES: usize = 60;
const NAME_CHARS: usize = 200;
/// A turn of more bytes than this says more than yes or no.
const LONGEST_ANSWER: usize = 40;
/// A host's notices may shorten an id to this many characters.
const SHORT_ID: usize = 8;

/// Every list is oldest first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Task {
    pub approvals: Vec<Approval>,
    /// The owner's latest request, and after it any bare "go on" or guest's message.
    pub requests: Vec<Request>,
    /// The last turn that set the agent to work. Side questions and "go on" leave it as it is.
    pub open_task: Option<Request>,
    /// The last command, if it failed.
    pub failure: Option<String>,
    pub plans: Vec<Plan>,
    pub running: Vec<Running>,
    pub files_changed: Vec<String>,
    pub identifiers: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Running {
    pub id: String,
    pub is_subagent: bool,
    pub what: String,
}

impl Task {
    /// Plays steps onto the state. Playing the same ones again changes nothing.
    pub fn take_in(&mut self, history: History) {
        let mut calls: HashMap<String, Vec<Action>> = HashMap::new();
        // A change counts unless its result says that it failed.
        let mut changes: Vec<(String, PathBuf)> = Vec::new();
        for step in history.steps {
            match step {
                Step::Said(speech) => self.hear(*speech),
                Step::Asked(approval) => self.wait_for(approval),
                Step::Ended(id) => self.end(&id),
                Step::Called(id, actions) => {
                    for action in &actions {
                        match action {
                            Action::Write(path) | Action::Delete(path) => {
                                changes.push((id.clone(), path.clone()))
                            }
                            Action::Stop(name) => self.end(name),
                            Action::Shell(_) => self.failure = None,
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
            move_to_end(
                &mut self.files_changed,
                excerpt(&path.to_string_lossy(), NAME_CHARS),
                MAX_FILES,
            );
        }
        for found in history.identifiers {
            move_to_end(&mut self.identifiers, found, MAX_IDENTIFIERS);
        }
    }

    fn hear(&mut self, speech: Speech) {
        self.note_request(&speech);
        if speech.is_owners {
            self.note_answer(speech);
        }
    }

    fn note_request(&mut self, speech: &Speech) {
        let Some(request) = &speech.request else {
            return;
        };
        let only_answers = match &speech.answer {
            _ if request.text.len() > LONGEST_ANSWER => false,
            Some(Answer::Explicit(answer)) if answer.has_topics() => self
                .approvals
                .iter()
                .any(|approval| answer.settles(approval)),
            answer => answer.is_some(),
        };
        let is_new_request = speech.is_owners && !only_answers && !speech.resumes;
        if is_new_request && speech.gives_a_task {
            self.open_task = Some(request.clone());
            self.failure = None;
        }
        // "Go on" after a side question means the task.
        let earlier = self
            .open_task
            .as_ref()
            .filter(|_| speech.resumes)
            .or(self.requests.first());
        let earlier = earlier
            .filter(|earlier| !is_new_request && earlier.is_owners && *earlier != request)
            .cloned();
        self.requests = earlier.into_iter().chain([request.clone()]).collect();
    }

    fn note_answer(&mut self, speech: Speech) {
        let is_answered = |approval: &Approval| match (&speech.answer, &approval.kind) {
            (None | Some(Answer::Thanks), _) | (_, Kind::Command(_)) => false,
            (Some(Answer::Explicit(answer)), _) => answer.settles(approval),
            (Some(Answer::Bare), kind) => !approval.passed_over && *kind != Kind::Review,
        };
        if let Some(index) = self.approvals.iter().rposition(is_answered) {
            self.approvals.remove(index);
        }
        self.approvals
            .retain(|approval| approval.kind != Kind::Offer);
        for approval in &mut self.approvals {
            approval.passed_over = true;
            if let Some(Answer::Explicit(answer)) = &speech.answer {
                move_to_end(&mut approval.outlived, answer.digest.clone(), MAX_APPROVALS);
            }
        }
        if let Some(review) = speech.awaited {
            self.wait_for(review);
        }
    }

    fn wait_for(&mut self, approval: Approval) {
        self.approvals.retain(|known| known.text != approval.text);
        if self.approvals.len() >= MAX_APPROVALS {
            let least = self
                .approvals
                .iter()
                .position(|known| !known.has_consequences());
            self.approvals.remove(least.unwrap_or(0));
        }
        self.approvals.push(approval);
    }

    fn follow(&mut self, action: &Action, status: &ToolStatus) {
        match (action, status) {
            (Action::Shell(what) | Action::Spawn(what), ToolStatus::Running(id)) => {
                let is_subagent = matches!(action, Action::Spawn(_));
                let running = Running {
                    id: excerpt(id, NAME_CHARS),
                    is_subagent,
                    what: excerpt(what, 120),
                };
                move_to_end(&mut self.running, running, MAX_RUNNING);
            }
            (Action::Shell(command), ToolStatus::AwaitsApproval(id)) => {
                self.wait_for(approvals::approval(
                    command,
                    Kind::Command(excerpt(id, NAME_CHARS)),
                ));
            }
            (Action::Shell(command), ToolStatus::Exited(_) | ToolStatus::Failed) => {
                self.failure = failure(command, status)
            }
            (Action::Poll(id), ToolStatus::Exited(_) | ToolStatus::Failed) => {
                if let Some(running) = self
                    .running
                    .iter()
                    .find(|running| running.id == *id && !running.is_subagent)
                {
                    self.failure = failure(&running.what, status);
                }
                self.end(id);
            }
            _ => {}
        }
    }

    /// Ends what has this id, this short id or this label.
    fn end(&mut self, name: &str) {
        let is_named = |id: &str| id == name || (name.len() == SHORT_ID && id.starts_with(name));
        self.running.retain(|running| {
            let has_label = running
                .what
                .split_once(": ")
                .is_some_and(|(label, _)| label == name);
            !(is_named(&running.id) || (running.is_subagent && (name == "all" || has_label)))
        });
        self.approvals
            .retain(|approval| !matches!(&approval.kind, Kind::Command(id) if is_named(id)));
    }
}

fn failure(command: &str, status: &ToolStatus) -> Option<String> {
    match status {
        ToolStatus::Exited(None | Some(0)) => None,
        ToolStatus::Exited(Some(code)) => Some(format!(
            "{} (exit code {code})",
            excerpt(command, NAME_CHARS)
        )),
        _ => Some(format!(
            "{} (it may have been refused)",
            excerpt(command, NAME_CHARS)
        )),
    }
}

fn move_to_end<T: PartialEq>(list: &mut Vec<T>, item: T, limit: usize) {
    list.retain(|known| *known != item);
    list.push(item);
    list.drain(..list.len().saturating_sub(limit));
}
