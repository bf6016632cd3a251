//! What a person really typed in a user turn, and the rules in it.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use super::answers::{self, Answer};
use super::approvals::{self, Approval};
use super::rules;
use super::snapshot::Rule;
use super::task::{Request, excerpt, from_masked};
use crate::event::Event;
use crate::transcript::{Message, Role, Utterance};

/// How many bytes of one turn, and of all long turns of one snapshot, are scored in full. More
/// than anyone types; see [`rules::find`] for the rest.
const CLOSE_READING_PER_TURN: usize = 16 << 10;
const CLOSE_READING_IN_ALL: usize = 256 << 10;
/// A turn up to this size is always scored in full.
const SHORT_TURN: usize = 400;
const REQUEST_CHARS: usize = 1500;
/// How many of the newest turns may serve as the latest request.
const REQUEST_CANDIDATES: usize = 30;

/// How turns in the user's role begin that no person wrote.
const NOT_A_PERSONS: [&str; 6] = [
    "The conversation history before this point was compacted",
    "[Subagent Context]",
    "[Internal task completion event]",
    "[System Message]",
    "A background task completed",
    "An async command",
];

/// Other people's words and fetched text, which a channel puts inside a user turn.
static QUOTED_BY_CHANNEL: LazyLock<Regex> = LazyLock::new(|| {
    let spans = [
        r"<<<EXTERNAL_UNTRUSTED_CONTENT.*?(<<<END_EXTERNAL_UNTRUSTED_CONTENT[^>]*>>>|\z)",
        r"\[Chat messages since your last reply.*(\[Current message[^\]]*\])",
        r"\[Replying to .*?\[/Replying\]",
        r"\[Forwarded from .*",
        r"\[clawhooks [a-z-]+\].*?(\n\n|\z)",
    ];
    Regex::new(&format!("(?s){}", spans.join("|"))).expect("valid")
});

pub struct Speech {
    pub is_owners: bool,
    pub rules: Vec<Rule>,
    pub request: Option<Request>,
    pub answer: Option<Answer>,
    /// A review that the owner says is still to come.
    pub awaited: Option<Approval>,
}

/// The sender's own words, if a person sent the message.
pub fn words_of(message: &Message) -> Option<String> {
    let speech = |utterance| if let Utterance::Speech(words) = utterance { Some(words) } else { None };
    let mut words = speech((message.role == Role::User).then(|| message.utterance())?)?;
    if memchr::memchr2(b'[', b'<', words.as_bytes()).is_some()
        && let Cow::Owned(own) = QUOTED_BY_CHANNEL.replace_all(&words, "")
    {
        // What was taken out may have stood before the channel's metadata.
        words = speech(Utterance::of(&own))?;
    }
    Some(words).filter(|words| !words.is_empty() && !NOT_A_PERSONS.iter().any(|start| words.starts_with(start)))
}

/// Hears a conversation's turns, newest first.
#[derive(Default)]
pub struct Listener {
    in_group: bool,
    /// In a subagent's session the user's role is played by another agent.
    in_subagent: bool,
    turns: usize,
    read_closely: usize,
}

impl Listener {
    pub fn new(event: &Event) -> Self {
        Self { in_group: event.in_group(), in_subagent: event.in_subagent(), ..Self::default() }
    }

    pub fn is_owners(&self, message: &Message) -> bool {
        message.is_owners(self.in_group)
    }

    pub fn hear(&mut self, message: &Message, words: String) -> Heard {
        self.turns += 1;
        let is_owners = self.is_owners(message);
        let may_be_request = self.turns <= REQUEST_CANDIDATES;
        Heard {
            from: (self.in_group || !is_owners).then(|| excerpt(message.sender().unwrap_or("unnamed"), 40)),
            allowance: (is_owners || may_be_request).then(|| self.allowance(&words)),
            gives_rules: is_owners && !self.in_subagent,
            is_owners,
            may_be_request,
            words,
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

/// A turn that has yet to be scored, which is most of a snapshot's work and can be done on any thread.
pub struct Heard {
    pub words: String,
    from: Option<String>,
    /// How many bytes to score in full, if any.
    allowance: Option<usize>,
    is_owners: bool,
    gives_rules: bool,
    may_be_request: bool,
}

impl Heard {
    pub fn understand(&self) -> Speech {
        let &Self { ref words, ref from, allowance, is_owners, gives_rules, may_be_request } = self;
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
            rules: if gives_rules { found } else { Vec::new() },
            request,
            answer: answers::answer_in(words),
            awaited: may_be_request.then(|| from_masked(words, approvals::awaited_in)).flatten(),
        }
    }
}
