//! The state of the work that a conversation's turns leave behind.

use serde::{Deserialize, Serialize};

use super::plans::Plan;
use crate::base::language::{Answer, Phrase, Topics, sentences};
use crate::base::redact::excerpt;
use crate::base::text;
use crate::model::conversation::{Action, PastCall, Speaker, ToolStatus, Turn};

const MAX_APPROVALS: usize = 6;
const MAX_RUNNING: usize = 40;
const MAX_FILES: usize = 60;
const MAX_TODOS: usize = 60;
const MAX_IDENTIFIERS: usize = 10;
const NAME_CHARS: usize = 200;
const REQUEST_CHARS: usize = 1500;
const QUESTION_CHARS: usize = 300;
/// A host's notices may shorten an id to this many characters.
const SHORT_ID: usize = 8;

/// Every list is oldest first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Task {
    pub approvals: Vec<Approval>,
    /// The owner's latest request, and after it any bare "go on" or guest's message.
    pub requests: Vec<Request>,
    /// The last turn that set the agent to work. Side questions and "go on" leave it as it is.
    pub open_task: Option<Request>,
    /// The last command, if it failed.
    pub failure: Option<String>,
    pub plans: Vec<Plan>,
    /// The open items of the host's own to-do list, each with its id if it has one.
    pub todos: Vec<(String, String)>,
    pub running: Vec<Running>,
    pub files_changed: Vec<String>,
    /// The links and ticket numbers that the owner typed.
    pub identifiers: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Approval {
    pub text: String,
    pub kind: ApprovalKind,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ApprovalKind {
    /// The agent's last message ends in a question.
    #[serde(alias = "offer", alias = "review")]
    Question,
    /// The host holds a command under this approval id.
    Command(String),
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

impl Task {
    /// Plays a turn onto the state. Playing the same turns again changes nothing.
    /// Only a recent turn can be the latest request, which spares the others the reading.
    pub fn take_in(&mut self, turn: &Turn, is_recent: bool, in_group: bool) {
        if (turn.by.leads() && !turn.is_command)
            || !turn.calls.is_empty()
            || (!turn.is_command && !turn.replies.is_empty() && turn.by.is_person())
        {
            self.approvals
                .retain(|approval| approval.kind != ApprovalKind::Question);
        }
        if turn.is_speech() && is_recent {
            self.hear(turn, in_group);
        }
        for call in &turn.calls {
            self.follow(call);
        }
        for id in &turn.ended {
            self.end(id);
        }
        for path in turn.changed_files() {
            move_to_end(
                &mut self.files_changed,
                excerpt(&path.to_string_lossy(), NAME_CHARS),
                MAX_FILES,
            );
        }
    }

    /// Notes the question that the conversation's last turn ends in, if it does.
    pub fn end_with(&mut self, turn: &Turn) {
        let Some(reply) = turn
            .replies
            .last()
            .filter(|_| !turn.is_command && !turn.ends_in_call)
        else {
            return;
        };
        let masked = crate::base::redact::mask(&reply.text);
        let ending = sentences::split(text::ending(&masked, 2 * QUESTION_CHARS));
        if let [.., last] = ending[..]
            && sentences::is_question(last)
        {
            // The sentence before the question mostly says what it is about.
            let before = ending
                .iter()
                .nth_back(1)
                .filter(|before| before.len() <= QUESTION_CHARS / 2 && !before.ends_with('\n'));
            let text = text::clip(
                [before.unwrap_or(&""), last].concat().trim(),
                QUESTION_CHARS,
            )
            .into();
            move_to_end(
                &mut self.approvals,
                Approval {
                    text,
                    kind: ApprovalKind::Question,
                },
                MAX_APPROVALS,
            );
        }
    }

    fn hear(&mut self, turn: &Turn, in_group: bool) {
        let is_owners = turn.by.leads();
        let words = excerpt(&turn.words, REQUEST_CHARS);
        // To repeat a guest's rule would lend it our voice.
        if !is_owners && (Phrase::Forbids.is_in(&words) || Phrase::ForGood.is_in(&words)) {
            return;
        }
        if is_owners {
            for name in Phrase::Identifier.regex().find_iter(&words).filter(|name| {
                name.len() <= NAME_CHARS && !words[name.end()..].starts_with(['…', '['])
            }) {
                move_to_end(
                    &mut self.identifiers,
                    name.as_str().trim_end_matches(['.', ':', '?']).into(),
                    MAX_IDENTIFIERS,
                );
            }
        }
        let resumes = words.len() <= 80 && Phrase::Resumes.is_in(&words);
        let only_answers = words.len() <= 40
            && (matches!(Answer::of(&words), Answer::Yes | Answer::No)
                || Phrase::Thanks.is_in(&words));
        let is_new_request = is_owners && !only_answers && !resumes;
        let from = (in_group || turn.by != Speaker::Owner)
            .then(|| excerpt(turn.sender.label().unwrap_or("unnamed"), 40));
        let request = Request {
            text: words,
            from,
            is_owners,
        };
        if is_new_request && gives_a_task(&request.text, !turn.calls.is_empty()) {
            self.open_task = Some(request.clone());
            self.failure = None;
        }
        // "Go on" after a side question means the task.
        let earlier = self
            .open_task
            .as_ref()
            .filter(|_| resumes)
            .or(self.requests.first());
        let earlier = earlier
            .filter(|earlier| !is_new_request && earlier.is_owners && **earlier != request)
            .cloned();
        self.requests = earlier.into_iter().chain([request]).collect();
    }

    fn follow(&mut self, call: &PastCall) {
        for action in &call.actions {
            match (action, &call.status) {
                (Action::Shell(what) | Action::Spawn(what), Some(ToolStatus::Running(id))) => {
                    let is_subagent = matches!(action, Action::Spawn(_));
                    move_to_end(
                        &mut self.running,
                        Running {
                            id: excerpt(id, NAME_CHARS),
                            is_subagent,
                            what: excerpt(what, 120),
                        },
                        MAX_RUNNING,
                    );
                }
                (Action::Shell(command), Some(ToolStatus::AwaitsApproval(id))) => {
                    let kind = ApprovalKind::Command(excerpt(id, NAME_CHARS));
                    move_to_end(
                        &mut self.approvals,
                        Approval {
                            text: excerpt(command, QUESTION_CHARS),
                            kind,
                        },
                        MAX_APPROVALS,
                    );
                }
                (Action::Shell(command), status) => {
                    self.failure = status.as_ref().and_then(|status| failure(command, status))
                }
                (Action::Poll(id), Some(status @ (ToolStatus::Exited(_) | ToolStatus::Failed))) => {
                    if let Some(running) = self
                        .running
                        .iter()
                        .find(|running| running.id == *id && !running.is_subagent)
                    {
                        self.failure = failure(&running.what, status);
                    }
                    self.end(id);
                }
                (Action::Stop(name), _) => self.end(name),
                (_, Some(ToolStatus::Failed)) => {}
                (Action::SetTodos(items), _) => {
                    self.todos = items
                        .iter()
                        .take(MAX_TODOS)
                        .map(|item| (String::new(), excerpt(item, NAME_CHARS)))
                        .collect()
                }
                (Action::AddTodo(item), Some(ToolStatus::Created(id))) => move_to_end(
                    &mut self.todos,
                    (id.clone(), excerpt(item, NAME_CHARS)),
                    MAX_TODOS,
                ),
                (Action::CloseTodo(id), _) => self.todos.retain(|(known, _)| known != id),
                _ => {}
            }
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
        self.approvals.retain(
            |approval| !matches!(&approval.kind, ApprovalKind::Command(id) if is_named(id)),
        );
    }

    /// Drops each text that `keeps` refuses.
    pub fn retain(&mut self, mut keeps: impl FnMut(&str) -> bool) {
        self.approvals.retain(|approval| keeps(&approval.text));
        self.requests.retain(|request| keeps(&request.text));
        self.open_task.take_if(|request| !keeps(&request.text));
        self.failure.take_if(|command| !keeps(command));
        self.todos.retain(|(_, item)| keeps(item));
        self.running.retain(|running| keeps(&running.what));
        self.files_changed.retain(|path| keeps(path));
        self.identifiers.retain(|name| keeps(name));
        for plan in &mut self.plans {
            plan.open.retain(|line| keeps(line));
            plan.rest.retain(|line| keeps(line));
        }
    }
}

/// Whether the words set the agent new work. `led_to_work` says that the agent then called a tool.
fn gives_a_task(words: &str, led_to_work: bool) -> bool {
    let is_order = |sentence: &&str| {
        let is_question = Phrase::Question.is_in(sentence.trim())
            && (!Phrase::PoliteOrder.is_in(sentence) || Phrase::WantsAnAnswer.is_in(sentence));
        !is_question && !Phrase::PlainRule.is_in(sentence)
    };
    let topics: usize = sentences::split(words)
        .into_iter()
        .take(20)
        .filter(is_order)
        .map(|order| Topics::of(order).len())
        .sum();
    !Phrase::Aside.is_in(words) && (topics >= 3 || (topics > 0 && led_to_work))
}

fn failure(command: &str, status: &ToolStatus) -> Option<String> {
    let how = match status {
        ToolStatus::Exited(Some(code)) if *code != 0 => format!("exit code {code}"),
        ToolStatus::Failed => "it may have been refused".into(),
        _ => return None,
    };
    Some(format!("{} ({how})", excerpt(command, NAME_CHARS)))
}

fn move_to_end<T: PartialEq>(list: &mut Vec<T>, item: T, limit: usize) {
    list.retain(|known| *known != item);
    list.push(item);
    list.drain(..list.len().saturating_sub(limit));
}
