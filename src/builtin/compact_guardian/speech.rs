//! What a person's turn holds: rules, a request, an answer.

use super::answers::{self, Answer};
use super::approvals::{self, Approval};
use super::excerpt::excerpt;
use super::requests::{self, Request};
use super::rules::{Line, Scorer};
use crate::conversation::{Sender, Speaker};
use crate::redact;

/// How many bytes of one turn, and of all long turns of one snapshot, are scored in full. More
/// than anyone types; see [`Scorer::read`] for the rest.
const CLOSE_READING_PER_TURN: usize = 16 << 10;
const CLOSE_READING_IN_ALL: usize = 256 << 10;
/// A turn up to this size is always scored in full.
const SHORT_TURN: usize = 400;
const REQUEST_CHARS: usize = 1500;
/// How many of the newest turns may serve as the latest request or the open task.
const REQUEST_CANDIDATES: usize = 30;
/// A guest's turn with a line of this score is not repeated, which would lend their rule our voice.
const GUEST_RULE_SCORE: f32 = -1.0;

pub struct Speech {
    pub is_owners: bool,
    /// Who said it, in a group.
    pub from: Option<String>,
    pub lines: Vec<Line>,
    pub request: Option<Request>,
    pub gives_a_task: bool,
    pub resumes: bool,
    pub answer: Option<Answer>,
    /// A review that the owner says is still to come.
    pub awaited: Option<Approval>,
}

/// Reads a conversation's turns, newest first.
pub struct TurnReader {
    in_group: bool,
    turns: usize,
    read_closely: usize,
}

impl TurnReader {
    pub fn new(in_group: bool) -> Self {
        Self {
            in_group,
            turns: 0,
            read_closely: 0,
        }
    }

    /// `None` if the turn is too old to matter. `led_to_work` says that the agent then called a tool.
    pub fn read(
        &mut self,
        by: Speaker,
        sender: &Sender,
        words: &str,
        led_to_work: bool,
    ) -> Option<Speech> {
        self.turns += 1;
        let is_owners = by.leads();
        let is_recent = self.turns <= REQUEST_CANDIDATES;
        if !is_owners && !is_recent {
            return None;
        }
        let words = redact::mask(words);
        let from = (self.in_group || by != Speaker::Owner)
            .then(|| excerpt(sender.label().unwrap_or("unnamed"), 40));
        let answer = answers::answer_in(&words);
        let mut lines = Scorer::trained().read(&words, self.allowance(&words));
        // Without its question, "don't" is no rule and "go ahead" is a blank permission.
        if answer
            .as_ref()
            .is_some_and(|answer| answer.is_all_of(&words))
        {
            lines.clear();
        }
        let may_be_repeated =
            is_recent && (is_owners || lines.iter().all(|line| line.score < GUEST_RULE_SCORE));
        Some(Speech {
            request: may_be_repeated.then(|| Request {
                text: excerpt(&words, REQUEST_CHARS),
                from: from.clone(),
                is_owners,
            }),
            gives_a_task: is_recent && is_owners && requests::gives_a_task(&lines, led_to_work),
            resumes: requests::resumes(&words),
            answer,
            awaited: if is_recent {
                approvals::awaited_in(&words)
            } else {
                None
            },
            is_owners,
            from,
            lines,
        })
    }

    /// How many bytes of the turn are scored in full.
    fn allowance(&mut self, words: &str) -> usize {
        if words.len() <= SHORT_TURN {
            return SHORT_TURN;
        }
        let allowed = CLOSE_READING_IN_ALL
            .saturating_sub(self.read_closely)
            .min(CLOSE_READING_PER_TURN);
        self.read_closely += words.len().min(allowed);
        allowed
    }
}
