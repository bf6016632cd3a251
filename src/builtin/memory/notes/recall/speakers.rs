//! Works out what the two sides of a conversation are called, so that "What did Ann buy?" prefers what Ann said.

use std::collections::HashMap;

use crate::base::language::{lexicon, words};
use crate::builtin::memory::notes::message::{Message, Role};

/// Lower-case first names. Empty if unknown.
#[derive(Default)]
pub struct Speakers {
    pub user: String,
    pub assistant: String,
}

impl Speakers {
    pub fn of(messages: &[Message]) -> Self {
        let name_of = |role: Role, other: Role| {
            labelled(messages, &role)
                .or_else(|| greeted(messages, &other))
                .unwrap_or_default()
                .to_lowercase()
        };
        Self {
            user: name_of(Role::User, Role::Assistant),
            assistant: name_of(Role::Assistant, Role::User),
        }
    }

    /// The names of who says a message and who hears it.
    pub fn sides(&self, message: &Message) -> (String, String) {
        let display_name = message
            .person
            .name
            .as_deref()
            .and_then(|name| words::split(name).first().copied());
        let user = if self.user.is_empty() {
            display_name.unwrap_or_default().to_lowercase()
        } else {
            self.user.clone()
        };
        match message.role {
            Role::User => (user, self.assistant.clone()),
            Role::Assistant => (self.assistant.clone(), user),
            _ => Default::default(),
        }
    }
}

/// Whether two lower-case names can be one person's, as "mel" and "melanie" can.
pub fn is_same(a: &str, b: &str) -> bool {
    a.len() >= 2 && b.len() >= 2 && (a.starts_with(b) || b.starts_with(a))
}

/// The name in `Ann: …`, if most of one side's messages start with it, as in an imported chat.
fn labelled<'m>(messages: &'m [Message], role: &Role) -> Option<&'m str> {
    let own: Vec<_> = messages
        .iter()
        .filter(|message| message.role == *role)
        .collect();
    let labels = own
        .iter()
        .filter_map(|message| message.text.split_once(": "))
        .map(|(label, _)| label);
    let (name, count) = most_frequent(labels.filter(|label| is_name(label)))?;
    (count >= 2 && count * 2 > own.len()).then_some(name)
}

/// The name by which one side greets or thanks the other.
fn greeted<'m>(messages: &'m [Message], role: &Role) -> Option<&'m str> {
    regex!(
        GREETING = {
            let opening = "hey|hey there|hi|hello|morning|thanks|thank you|congrats|congratulations|wow|bye|take care|see you";
            format!(r"(?-u:\b)(?i:{opening}),? ([A-Z][a-z]+)(?:[,.!?]| -|$)")
        }
    );
    let own = messages.iter().filter(|message| message.role == *role);
    let names = own
        .flat_map(|message| GREETING.captures_iter(&message.text))
        .filter_map(|found| found.get(1));
    most_frequent(names.map(|name| name.as_str()).filter(|name| is_name(name)))
        .map(|(name, _)| name)
}

fn is_name(word: &str) -> bool {
    word.len() <= 20
        && word.starts_with(char::is_uppercase)
        && word.chars().all(char::is_alphabetic)
        && words::term(word).is_some_and(|term| !lexicon::is_common(&term))
}

fn most_frequent<'m>(names: impl Iterator<Item = &'m str>) -> Option<(&'m str, usize)> {
    let mut counts: HashMap<&str, usize> = HashMap::new();
    for name in names {
        *counts.entry(name).or_default() += 1;
    }
    counts
        .into_iter()
        .max_by_key(|(name, count)| (*count, *name))
}
