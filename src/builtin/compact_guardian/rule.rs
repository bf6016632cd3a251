//! One line that the owner said, and why it is kept.

use std::sync::{LazyLock, OnceLock};

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::rules::{Certainty, Line, Topics, wording};
use crate::diagnostic::{Diagnostic, Result};
use crate::files::stored::digest;
use crate::{redact, text};

const MAX_PIN_CHARS: usize = 1000;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Rule {
    pub text: String,
    pub score: f32,
    /// Who said it, in a group.
    pub from: Option<String>,
    pub pinned: bool,
    #[serde(default)]
    pub reason: Reason,
    /// Whether the host's model took it for a standing rule.
    #[serde(default)]
    pub picked: bool,
    /// The same for every repeat of it.
    #[serde(default)]
    pub id: String,
    /// The number of its turn, and its own number in that turn.
    #[serde(default)]
    pub place: (u64, usize),
    /// The ids of the earlier rules that it withdraws or changes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub amends: Vec<String>,
    #[serde(skip)]
    pub(super) traits: OnceLock<Traits>,
}

/// What the local scorer made of a line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Reason {
    /// It is from a snapshot of version 1, and has yet to be judged again.
    #[default]
    Unjudged,
    Ordinary,
    Doubtful,
    Likely,
    Plain,
    /// It is no rule, and is kept only as long as the rule that it withdraws or changes.
    Amendment,
}

/// What a rule's wording says, worked out once because every later line is held against it.
#[derive(Clone, Debug)]
pub struct Traits {
    pub topics: Topics,
    pub forbids: bool,
    pub awaits_release: bool,
}

impl Rule {
    pub fn said(line: Line, from: Option<String>, place: (u64, usize)) -> Self {
        let reason = match line.certainty {
            Certainty::Ordinary => Reason::Ordinary,
            Certainty::Doubtful => Reason::Doubtful,
            Certainty::Likely => Reason::Likely,
            Certainty::Plain => Reason::Plain,
        };
        // JSON has no infinity, and a sentence with no words that the scorer knows has the lowest score.
        let score = line.score.max(-99.0);
        Self {
            id: id_of(&line.text),
            text: line.text,
            score,
            from,
            reason,
            place,
            ..Self::default()
        }
    }

    /// A pin with text of the owner's own.
    pub fn pin(text: &str) -> Result<Self> {
        if !(1..=MAX_PIN_CHARS).contains(&text.chars().count()) {
            let problem =
                Diagnostic::new(format!("a rule must have 1 to {MAX_PIN_CHARS} characters"));
            return Err(problem.fix("pin a long text as several rules"));
        }
        let text = redact::mask(text).into_owned();
        Ok(Self {
            id: id_of(&text),
            text,
            pinned: true,
            reason: Reason::Plain,
            ..Self::default()
        })
    }

    /// Whether it stands by itself.
    pub fn lasts(&self) -> bool {
        self.pinned || self.picked || matches!(self.reason, Reason::Plain | Reason::Likely)
    }

    /// Where not all rules fit, the highest ranks stay. A line loses rank for the room that it takes.
    pub fn rank(&self) -> f32 {
        if self.pinned {
            return f32::MAX;
        }
        let line_bytes = self.text.len() / self.text.lines().count().max(1);
        let mut rank = self.score.max(0.0) - (line_bytes / 50) as f32 / 2.0;
        if self.reason == Reason::Plain {
            rank += 3.0;
        }
        if self.picked {
            rank += 5.0;
        }
        rank
    }

    pub fn traits(&self) -> &Traits {
        self.traits.get_or_init(|| Traits {
            topics: Topics::of(&self.text),
            forbids: wording::forbids(&self.text),
            awaits_release: wording::awaits_release(&self.text),
        })
    }
}

/// Case, punctuation and a leading "again" or "please" make no new rule.
pub fn id_of(text: &str) -> String {
    static LEAD: LazyLock<Regex> = LazyLock::new(|| {
        let english =
            r"(again|remember|reminder|please|pls|btw|and|also|as i said|like i said|i repeat)\b";
        wording::pattern(&[&format!(
            "^(({english}|再说一遍|再强调一下|记住|请|对了)[ ,:!.]*)+"
        )])
    });
    let folded = text::fold(text);
    let is_punctuation = |c: char| " ,.!:;'’\"。、".contains(c);
    digest(LEAD.replace(&folded, "").replace(is_punctuation, ""))
}
