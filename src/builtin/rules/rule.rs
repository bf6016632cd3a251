//! One line that the owner said, and why it is kept.

use std::sync::OnceLock;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::check::Check;
use super::{plain, wording};
use crate::base::language::{Phrase, Topics};
use crate::base::{redact, text};

pub const MAX_PIN_CHARS: usize = 1000;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Rule {
    pub text: String,
    /// Who said it, in a group.
    pub from: Option<String>,
    pub said_at: Option<DateTime<Utc>>,
    pub pinned: bool,
    pub reason: Reason,
    /// Whether the host's model took it for a standing rule.
    pub picked: bool,
    /// The same for every repeat of it.
    pub id: String,
    /// The number of its turn, and its own number in that turn.
    pub place: (u64, usize),
    /// The ids of the earlier rules that it withdraws or changes.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub amends: Vec<String>,
    /// Names the conversation in which the model still sees it as it was said, so that it need not be repeated there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fresh_in: Option<String>,
    /// Where its checks come from.
    pub reading: Reading,
    /// It is the agent's, and holds in all of its sessions.
    #[serde(skip)]
    pub is_shared: bool,
    #[serde(skip)]
    pub(super) traits: OnceLock<Traits>,
}

/// What a line is by its wording.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Reason {
    /// It is from a snapshot of version 1, and has yet to be judged again.
    #[default]
    Unjudged,
    /// No rule, unless a model picks it.
    #[serde(alias = "doubtful")]
    Ordinary,
    /// A rule.
    #[serde(alias = "likely")]
    Plain,
    /// No rule. It is kept only as long as the rule that it withdraws or changes.
    Amendment,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Reading {
    /// It is from a book of version 2 or older, when looser wording was enforced. The owner has yet to be told.
    #[default]
    Outdated,
    /// Its wording, if that is plain.
    Wording,
    /// A model has written these. With none, it is a reminder.
    Model(Vec<Check>),
}

/// What a rule's wording says, worked out once because every later line is held against it.
#[derive(Clone, Debug)]
pub struct Traits {
    pub topics: Topics,
    pub forbids: bool,
    pub awaits_release: bool,
}

impl Rule {
    /// `text` is masked already.
    pub fn new(text: String, reason: Reason) -> Self {
        Self {
            id: id_of(&text),
            text,
            reason,
            reading: Reading::Wording,
            ..Self::default()
        }
    }

    /// A pin with text of the owner's own. `None` if that is empty or too long.
    pub fn pin(text: &str) -> Option<Self> {
        let rule = Self::new(redact::mask(text).into(), Reason::Plain);
        (1..=MAX_PIN_CHARS)
            .contains(&text.chars().count())
            .then(|| Self {
                pinned: true,
                said_at: Some(Utc::now()),
                ..rule
            })
    }

    /// Whether it stands by itself.
    pub fn lasts(&self) -> bool {
        self.pinned || self.picked || self.reason == Reason::Plain
    }

    /// A model's check takes the place of one from plain wording only if it stops as much.
    pub fn checks(&self) -> Vec<Check> {
        let mut checks = match &self.reading {
            _ if !self.lasts() => return Vec::new(),
            Reading::Model(checks) => checks.clone(),
            Reading::Outdated | Reading::Wording => Vec::new(),
        };
        let mut by_wording = plain::checks_in(&self.text);
        by_wording.retain(|plain| !checks.iter().any(|check| check.covers(plain)));
        checks.append(&mut by_wording);
        checks
    }

    /// Adds what a model has made of it. Nothing that it had is lost.
    pub fn learn(&mut self, new: impl IntoIterator<Item = Check>) {
        let mut checks = match std::mem::take(&mut self.reading) {
            Reading::Model(checks) => checks,
            Reading::Outdated | Reading::Wording => Vec::new(),
        };
        for check in new.into_iter().filter(|check| !check.is_reminder()) {
            if !checks.contains(&check) {
                checks.push(check);
            }
        }
        self.reading = Reading::Model(checks);
    }

    /// Whether it stands, and neither a model nor its wording has said what it stops.
    pub fn is_unread(&self) -> bool {
        self.lasts() && !matches!(self.reading, Reading::Model(_)) && self.checks().is_empty()
    }

    /// Whether it has no place among this session's turns.
    pub fn is_from_earlier_session(&self) -> bool {
        self.place.0 == 0
    }

    /// Whether only the owner can end it: no model, and no end of a conversation.
    pub fn is_for_good(&self) -> bool {
        self.pinned || (self.lasts() && wording::is_for_good(&self.text))
    }

    /// Where not all rules fit, the highest ranks stay. A line loses rank for the room that it takes.
    pub fn rank(&self) -> (bool, bool, std::cmp::Reverse<usize>) {
        let line_bytes = self.text.len() / self.text.lines().count().max(1);
        (
            self.pinned,
            self.picked,
            std::cmp::Reverse(line_bytes / 100),
        )
    }

    pub fn traits(&self) -> &Traits {
        self.traits.get_or_init(|| Traits {
            topics: Topics::of(&self.text),
            forbids: Phrase::Forbids.is_in(&self.text),
            awaits_release: wording::awaits_release(&self.text),
        })
    }
}

impl AsRef<str> for Rule {
    fn as_ref(&self) -> &str {
        &self.text
    }
}

/// Case, punctuation and a leading "again" or "please" make no new rule.
pub fn id_of(text: &str) -> String {
    let is_punctuation = |c: char| " ,.!:;'’\"。、".contains(c);
    text::digest(
        Phrase::Repeats
            .replaced(&text::fold(text), "")
            .replace(is_punctuation, ""),
    )
}
