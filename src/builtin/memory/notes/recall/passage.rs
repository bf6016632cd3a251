//! Cuts a note into the passages that are indexed: a message each, or a part of a long one.

use chrono::NaiveDate;

use super::speakers::{self, Speakers};
use crate::base::language::{Phrase, cues, dates, sentences, words};
use crate::base::redact;
use crate::builtin::memory::notes::audience::Audience;
use crate::builtin::memory::notes::message::{Message, Role};
use crate::builtin::memory::notes::parse::Parsed;

const MAX_CHARS: usize = 500;

#[derive(Clone, Debug, Default)]
pub struct Passage {
    /// `user`, `assistant` or `note`, for the most part.
    pub role: String,
    /// The first names of who said it and who heard it, if they are known.
    pub speaker: String,
    pub listener: String,
    pub day: NaiveDate,
    pub text: String,
    /// With a space on both sides of each.
    pub terms: String,
    /// How likely it is to hold something worth remembering, whatever the question. About 1.
    pub substance: f32,
    /// It says when something happened.
    pub tells_time: bool,
}

impl Passage {
    pub fn has(&self, term: &str) -> bool {
        let is_whole = |(start, _): (usize, &str)| {
            self.terms[..start].ends_with(' ') && self.terms[start + term.len()..].starts_with(' ')
        };
        self.terms.match_indices(term).any(is_whole)
    }
}

/// The note's passages in order, each with its audience. `day` is for those that name none.
pub fn of_note(note: &Parsed, day: NaiveDate) -> Vec<(Passage, Audience)> {
    let speakers = Speakers::of(&note.messages);
    let mut passages = Vec::new();
    let mut place_in_day = 0;
    for (index, message) in note.messages.iter().enumerate() {
        let starts_day = index == 0 || note.messages[index - 1].day != message.day;
        place_in_day = if starts_day { 0 } else { place_in_day + 1 };
        let audience = match note.field("Session Key") {
            Some(key) => Audience::of(key, note.field("Chat") == Some("group"), &message.person),
            None => Audience::default(),
        };
        let (speaker, listener) = speakers.sides(message);
        let day = message.day.unwrap_or(day);
        // A note that someone else wrote has not been masked.
        for text in parts(&redact::mask(&message.text)) {
            let passage = Passage {
                role: message.speaker(),
                terms: terms(&text, message, [&speaker, &listener], day),
                substance: substance(&text, message, place_in_day),
                tells_time: Phrase::TellsTime.is_in(&text),
                speaker: speaker.clone(),
                listener: listener.clone(),
                day,
                text,
            };
            passages.push((passage, audience.clone()));
        }
    }
    passages
}

fn parts(text: &str) -> Vec<String> {
    let mut parts = vec![String::new()];
    let mut length = 0;
    for sentence in sentences::split(text.trim()) {
        if length > 0 && length + sentence.chars().count() > MAX_CHARS {
            length = MAX_CHARS;
        }
        for c in sentence.chars() {
            // A sentence that is too long by itself is cut at a space, if one comes soon.
            if length == MAX_CHARS + 40
                || (length >= MAX_CHARS
                    && (c == ' ' || sentence.len() <= MAX_CHARS || words::is_unspaced(c)))
            {
                parts.push(String::new());
                length = 0;
            }
            parts.last_mut().expect("never empty").push(c);
            length += 1;
        }
    }
    parts
        .iter()
        .map(|part| part.trim().to_owned())
        .filter(|part| !part.is_empty())
        .collect()
}

fn terms(text: &str, message: &Message, names: [&str; 2], day: NaiveDate) -> String {
    let mut terms = words::terms(text);
    // "Thanks, Ann" is not about Ann.
    for word in words::split(text)
        .into_iter()
        .filter(|word| word.starts_with(char::is_uppercase))
    {
        if names
            .iter()
            .any(|name| speakers::is_same(name, &word.to_lowercase()) && word.len() <= name.len())
        {
            let name = words::term(word);
            terms.retain(|term| Some(term) != name.as_ref());
        }
    }
    if let Role::Written(heading) = &message.role {
        terms.extend(words::terms(&redact::mask(heading)).into_iter().take(20));
    }

    // Nobody writes "ticket" next to OPS-4821, but that is the word that they ask with.
    for (kind, phrase) in [
        ("ticket", Phrase::Ticket),
        ("link", Phrase::Link),
        ("email", Phrase::Email),
        ("money", Phrase::Money),
    ] {
        if phrase.is_in(text) {
            terms.push(format!("§{kind}"));
        }
    }
    terms.extend(dates::terms(day));
    terms.sort_unstable();
    terms.dedup();
    format!(" {} ", terms.join(" "))
}

/// People ask about what someone told of themselves, seldom about a question or a reaction.
fn substance(text: &str, message: &Message, place_in_day: usize) -> f32 {
    let statements: String = sentences::split(text)
        .into_iter()
        .filter(|sentence| !sentences::is_question(sentence))
        .collect();
    let telling = words::telling_terms(&statements).len() as f32;
    let mut substance = 0.6 + 0.5 * telling / (telling + 3.0);
    if Phrase::FirstPerson.is_in(&statements) || matches!(message.role, Role::Written(_)) {
        substance *= 1.15;
    }
    if cues::is_decision(&statements) {
        substance *= 1.1;
    }
    // News is told first.
    if place_in_day < 4 {
        substance *= 1.08;
    }
    substance
}
