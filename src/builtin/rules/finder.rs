//! Finds the standing rules in what a person typed, by their wording and with no model call.

use super::prose::{Sentence, own_sentences};
use super::wording::is_rule;
use crate::base::language::{Answer, Phrase, Topics};
use crate::base::text::is_han;

/// A longer sentence is pasted matter, and a longer list is kept in parts.
const MAX_LINE_BYTES: usize = 960;
const MAX_LIST_ITEMS: usize = 200;

/// A rule, or else one sentence, word for word.
#[derive(Clone, Debug, PartialEq)]
pub struct Said {
    pub text: String,
    pub is_rule: bool,
}

/// The speaker's own words in a turn, in order: each rule as one item, and each other sentence.
pub fn read(text: &str) -> Vec<Said> {
    // Without its question, "don't" is no rule and "go ahead" is a blank permission.
    let is_only_an_answer = || match Answer::of(text) {
        Answer::Yes | Answer::No => Topics::of(text).is_empty(),
        answer => answer == Answer::Always,
    };
    if text.len() <= 24 && is_only_an_answer() {
        return Vec::new();
    }
    let sentences = own_sentences(text);
    let mut found: Vec<Said> = Vec::new();
    let mut index = 0;
    while let Some(sentence) = sentences.get(index) {
        let words = &text[sentence.range.clone()];
        index += 1;
        if words.len() > MAX_LINE_BYTES {
            continue;
        }
        let items = list_after(text, sentence, &sentences[index..]);
        if !items.is_empty()
            && (is_rule(words) || (Phrase::RuleHeading.is_in(words) && words.len() <= 60))
        {
            found.extend(with_heading(text, sentence, items));
            index += items.len();
        } else if !is_rule(words) {
            let (order, rule) = words.split_at(appended_rule(words).unwrap_or(words.len()));
            found.push(Said {
                text: order.trim_end().into(),
                is_rule: false,
            });
            found.extend((!rule.is_empty()).then(|| Said {
                text: rule.into(),
                is_rule: true,
            }));
        } else {
            let before = index.checked_sub(2).map(|before| &sentences[before]);
            let before = before.filter(|before| {
                before.line == sentence.line
                    && before.range.len() <= 200
                    && Phrase::RefersBack.is_in(words)
            });
            let start = match before {
                Some(before) if found.pop_if(|last| !last.is_rule).is_some() => before.range.start,
                _ => sentence.range.start + start_after_order(words),
            };
            let end = template_end(text, sentence, sentences.get(index));
            found.push(Said {
                text: text[start..end].into(),
                is_rule: true,
            });
        }
    }
    found
}

fn ends_in_colon(words: &str) -> bool {
    words.trim_end_matches('*').ends_with([':', '：'])
}

/// The sentences that this one introduces: marked items, or else one paragraph, or else the
/// paragraphs that open with a title.
fn list_after<'s>(text: &str, heading: &Sentence, rest: &'s [Sentence]) -> &'s [Sentence] {
    let words = &text[heading.range.clone()];
    let Some(first) = rest
        .first()
        .filter(|first| !first.follows_block && first.line != heading.line)
    else {
        return &[];
    };
    let is_title = !words.ends_with(['.', '!', '?', '。', '！', '？'])
        || Phrase::PointsAtTemplate.is_in(words);
    let heads_a_list = first.is_list_item && !heading.is_list_item && is_title;
    if !ends_in_colon(words) && !heads_a_list {
        return &[];
    }
    let has_title = |sentence: &Sentence| text[sentence.line..].starts_with(['#', '【']);
    let belongs = |pair: &&[Sentence]| {
        if first.is_list_item {
            pair[1].is_list_item
        } else {
            pair[1].paragraph == pair[0].paragraph || (has_title(first) && has_title(&pair[1]))
        }
    };
    &rest[..1 + rest
        .windows(2)
        .take(MAX_LIST_ITEMS)
        .take_while(belongs)
        .count()]
}

/// "Delete mail" under "Never:" is an order if it is quoted alone, so each part of a list gets the heading.
fn with_heading(text: &str, heading: &Sentence, items: &[Sentence]) -> Vec<Said> {
    let title = &text[heading.range.clone()];
    let mut parts = vec![title.to_owned()];
    let mut done = heading.range.end;
    for item in items
        .iter()
        .filter(|item| item.range.len() <= MAX_LINE_BYTES)
    {
        let piece =
            &text[done.max(text.floor_char_boundary(item.line.saturating_sub(4)))..item.range.end];
        match parts
            .last_mut()
            .filter(|part| part.len() + piece.len() <= MAX_LINE_BYTES)
        {
            Some(part) => *part += piece,
            None => parts.push(format!("{title}\n{}", piece.trim_start())),
        }
        done = item.range.end;
    }
    parts
        .into_iter()
        .map(|text| Said {
            text,
            is_rule: true,
        })
        .collect()
}

/// Where the rule starts in "merge this, and never force-push", so that the order does not last with it.
fn start_after_order(words: &str) -> usize {
    Phrase::RuleClause
        .start_in(words)
        .filter(|start| !is_rule(&words[..*start]))
        .map_or(0, |start| start + ", ".len())
}

/// Where a rule starts that was added to an order after a comma, if it reads as a sentence of its own.
fn appended_rule(words: &str) -> Option<usize> {
    let starts = words
        .rmatch_indices([',', '，'])
        .take(2)
        .map(|(at, comma)| words.len() - words[at + comma.len()..].trim_start().len());
    starts.into_iter().find(|start| {
        let rest = &words[*start..];
        (rest.starts_with(char::is_uppercase)
            || (rest.starts_with(is_han) && Phrase::BroadRule.is_in(rest)))
            && is_rule(rest)
    })
}

/// The end of the sentence, or of the code that follows one such as "always answer in this format:".
fn template_end(text: &str, sentence: &Sentence, next: Option<&Sentence>) -> usize {
    let (words, end) = (&text[sentence.range.clone()], sentence.range.end);
    let block = text
        .get(end..next.map_or(text.len(), |next| next.line))
        .unwrap_or_default()
        .trim_end();
    let has_template = ends_in_colon(words)
        && Phrase::PointsAtTemplate.is_in(words)
        && block.len() <= MAX_LINE_BYTES;
    end + if has_template { block.len() } else { 0 }
}
