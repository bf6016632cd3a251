//! Picks the sentences that sum a conversation up. It quotes the speakers, and needs no model.

use foldhash::{HashMap, HashSet};

use super::message::{Message, Role};
use super::subject::{TopicWeights, shape, start_of};
use crate::base::language::{Answer, Phrase, cues, lexicon, sentences, words};
use crate::base::text::{self, quoted_for_model};

const MAX_QUOTE_CHARS: usize = 180;
const SHORT_MESSAGE_BYTES: usize = 400;
/// Each further line of one kind is worth this much of the one before, so that every kind gets a place.
const FURTHER_LINE: f32 = 0.8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Kind {
    About,
    Decided,
    /// A person's sentence with something exact in it. Whether it is a fact cannot be told from its wording.
    Said,
    /// It corrects a line above it.
    Changed,
    Open,
}

struct Quote<'m> {
    kind: Kind,
    message: &'m Message,
    sentence: &'m str,
    position: usize,
    /// The index of its message.
    turn: usize,
    score: f32,
}

impl Quote<'_> {
    fn line(&self) -> String {
        let quote = quoted_for_model(&text::clip(self.sentence.trim(), MAX_QUOTE_CHARS));
        format!("- {:?} ({}): {quote}\n", self.kind, self.message.speaker())
    }
}

/// Lines on the subject, decisions, exact statements and open points, within this many characters.
pub fn digest(messages: &[Message], mut room: usize) -> String {
    let mut quotes = candidates(messages);
    quotes.sort_by(|a, b| b.score.total_cmp(&a.score));
    let mut discounts: HashMap<Kind, f32> = HashMap::default();
    for quote in &mut quotes {
        let discount = discounts.entry(quote.kind).or_insert(1.0);
        quote.score *= *discount;
        *discount *= FURTHER_LINE;
    }
    quotes.sort_by(|a, b| b.score.total_cmp(&a.score));

    let mut chosen = Vec::new();
    let mut said = HashSet::default();
    for quote in quotes.into_iter().take(60) {
        let terms = words::terms(quote.sentence);
        let length = quote.line().chars().count();
        // People repeat themselves, and a reply repeats what it was told.
        let new: Vec<_> = terms
            .iter()
            .filter(|term| !said.contains(*term) && !lexicon::is_common(term))
            .collect();
        let has_new_number = terms
            .iter()
            .any(|term| !said.contains(term) && term.starts_with(|c: char| c.is_ascii_digit()));
        let is_ruling =
            quote.message.is_from_person() && quote.kind != Kind::Said && terms.len() < 10;
        if length <= room
            && (chosen.is_empty() || is_ruling || has_new_number || new.len() * 5 > terms.len())
        {
            room -= length;
            said.extend(terms);
            chosen.push(quote);
        }
    }
    chosen.sort_by_key(|quote| (quote.kind, quote.position));
    chosen.iter().map(Quote::line).collect()
}

fn candidates(messages: &[Message]) -> Vec<Quote<'_>> {
    let topics = TopicWeights::of(messages);
    let unanswered = last_request(messages).filter(|index| *index == messages.len() - 1);
    let mut quotes = Vec::new();
    let mut repeats: HashMap<String, f32> = HashMap::default();
    for (index, message) in messages
        .iter()
        .enumerate()
        .filter(|(_, message)| message.role != Role::Quoted)
    {
        // A yes to a long reply may be to any part of it.
        let is_accepted = message.text.len() <= SHORT_MESSAGE_BYTES
            && messages
                .get(index + 1)
                .is_some_and(|next| next.is_from_person() && Answer::of(&next.text) == Answer::Yes);
        for (place, sentence) in prose(message).into_iter().enumerate() {
            let weights = topics.weights(sentence);
            let topicality: f32 = weights.iter().take(3).sum();
            let exactness = cues::exactness(sentence);
            let is_persons = message.is_from_person();
            let (kind, base) = if is_persons
                && Phrase::Corrects.is_in(sentence)
                && !sentences::is_question(sentence)
                && corrects_any(sentence, index, &quotes)
            {
                (Kind::Changed, 7.0)
            } else if (is_persons && cues::is_decision(sentence))
                || (is_accepted && Phrase::Proposal.is_in(sentence))
            {
                (Kind::Decided, 5.0)
            } else if (Phrase::OpenPoint.is_in(sentence)
                && (is_persons || index + 1 == messages.len()))
                || (unanswered == Some(index) && index > 0 && place == 0)
            {
                (Kind::Open, 4.0)
            } else if is_persons && states_something_exact(sentence, message) {
                (Kind::Said, 1.0)
            } else {
                (Kind::About, 0.0)
            };
            // What was said later stands.
            let recency = 1.0 + 0.2 * index as f32 / messages.len() as f32;
            let authority = if message.is_from_person() { 1.0 } else { 0.55 };
            *repeats.entry(shape(sentence)).or_default() += 1.0;
            let score = (base + exactness + topicality) * recency * authority;
            quotes.push(Quote {
                kind,
                message,
                sentence,
                position: quotes.len(),
                turn: index,
                score,
            });
        }
    }
    let subject = subject(&quotes, &topics);
    let mut seen = HashSet::default();
    quotes.retain(|quote| {
        seen.insert(quote.sentence.trim())
            && (quote.kind != Kind::About || Some(quote.position) == subject)
    });
    for quote in &mut quotes {
        if Some(quote.position) == subject {
            quote.score = f32::MAX;
            if quote.kind == Kind::Said {
                quote.kind = Kind::About;
            }
        } else {
            quote.score /= (repeats[&shape(quote.sentence)] - 1.0).max(1.0);
        }
    }
    quotes
}

/// A long message may be a pasted log, whose lines do not end as sentences do.
fn states_something_exact(sentence: &str, message: &Message) -> bool {
    let is_prose = message.text.len() <= SHORT_MESSAGE_BYTES
        || sentence.trim_end().ends_with(['.', '!', '。', '！']);
    is_prose && cues::has_exact_value(sentence) && !sentences::is_question(sentence)
}

/// Whether a decision or something exact was stated just before, or earlier on the same subject.
fn corrects_any(sentence: &str, turn: usize, earlier: &[Quote]) -> bool {
    let terms = words::telling_terms(sentence);
    let mut stated = earlier.iter().rev().take(200).filter(|quote| {
        quote.message.is_from_person()
            && matches!(quote.kind, Kind::Decided | Kind::Said | Kind::Changed)
    });
    stated.any(|quote| {
        turn - quote.turn <= 2
            || words::telling_terms(quote.sentence)
                .iter()
                .any(|term| terms.contains(term))
    })
}

/// The position of a person's early sentence with the most of the main terms.
fn subject(quotes: &[Quote], topics: &TopicWeights) -> Option<usize> {
    let people = quotes.iter().filter(|quote| quote.message.is_from_person());
    let scored = people.enumerate().map(|(rank, quote)| {
        let topicality: f32 = topics.weights(quote.sentence).iter().take(4).sum();
        (
            (0.1 + topicality) / (1.0 + rank as f32).sqrt(),
            quote.position,
        )
    });
    scored
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, position)| position)
}

/// A message's sentences, without code, small talk and the middle of what was pasted.
fn prose(message: &Message) -> Vec<&str> {
    let start = start_of(message);
    let end = text::ending(&message.text[start.len()..], 500);
    let mut kept = Vec::new();
    for part in start.split("```").step_by(2) {
        kept.extend(sentences::split(part));
    }
    if !end.contains("```") {
        kept.extend(sentences::split(end).into_iter().skip(1));
    }
    kept.retain(|sentence| {
        !cues::is_small_talk(sentence)
            && !Phrase::MachineLine.is_in(sentence)
            && words::first_terms(sentence, 2).len() >= 2
    });
    kept
}

/// The index of the last message in which a person wanted more than small talk.
pub fn last_request(messages: &[Message]) -> Option<usize> {
    messages.iter().rposition(|message| {
        message.is_from_person()
            && Answer::of(&message.text) != Answer::Yes
            && !prose(message).is_empty()
    })
}
