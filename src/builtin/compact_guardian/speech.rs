//! What a person really typed in a user turn, and the rules in it.

use super::answers::{self, Answer};
use super::approvals::{self, Approval};
use super::rules;
use super::snapshot::Rule;
use super::task::{Request, excerpt, from_masked};
use crate::conversation::{Sender, Speaker};

/// How many bytes of one turn, and of all long turns of one snapshot, are scored in full. More
/// than anyone types; see [`rules::find`] for the rest.
const CLOSE_READING_PER_TURN: usize = 16 << 10;
const CLOSE_READING_IN_ALL: usize = 256 << 10;
/// A turn up to this size is always scored in full.
const SHORT_TURN: usize = 400;
const REQUEST_CHARS: usize = 1500;
/// How many of the newest turns may serve as the latest request.
const REQUEST_CANDIDATES: usize = 30;

pub struct Speech {
    pub is_owners: bool,
    pub rules: Vec<Rule>,
    pub request: Option<Request>,
    pub answer: Option<Answer>,
    /// A review that the owner says is still to come.
    pub awaited: Option<Approval>,
}

/// Hears a conversation's turns, newest first.
pub struct Listener {
    in_group: bool,
    turns: usize,
    read_closely: usize,
}

impl Listener {
    pub fn new(in_group: bool) -> Self {
        Self { in_group, turns: 0, read_closely: 0 }
    }

    pub fn hear(&mut self, by: Speaker, sender: &Sender, words: &str) -> Speech {
        self.turns += 1;
        let is_owners = by.leads();
        let may_be_request = self.turns <= REQUEST_CANDIDATES;
        let from = (self.in_group || by != Speaker::Owner).then(|| excerpt(sender.label().unwrap_or("unnamed"), 40));
        let allowance = (is_owners || may_be_request).then(|| self.allowance(words));
        let rule = |found: rules::Found| Rule {
            text: found.text.into(),
            score: found.score,
            from: from.clone(),
            pinned: false,
        };
        let rules_in = |words: &str| Some(rules::find(words, allowance?).into_iter().map(rule).collect::<Vec<_>>());
        let found = from_masked(words, |words| rules_in(words).filter(|rules| !rules.is_empty())).unwrap_or_default();
        // Repeating a guest's rule as the latest request would lend it our voice.
        let request = (may_be_request && (is_owners || found.is_empty())).then(|| Request {
            text: excerpt(words, REQUEST_CHARS),
            from: from.clone(),
            is_owners,
        });
        Speech {
            is_owners,
            rules: if is_owners { found } else { Vec::new() },
            request,
            answer: answers::answer_in(words),
            awaited: may_be_request.then(|| from_masked(words, approvals::awaited_in)).flatten(),
        }
    }

    fn allowance(&mut self, words: &str) -> usize {
        if words.len() <= SHORT_TURN {
            return 2 * SHORT_TURN;
        }
        let left = CLOSE_READING_IN_ALL.saturating_sub(self.read_closely);
        let allowed = left.min(CLOSE_READING_PER_TURN);
        self.read_closely += words.len().min(allowed);
        allowed
    }
}
