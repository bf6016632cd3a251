//! The lines that a rule introduces: a list, a template or a block of commands.

use std::sync::LazyLock;

use super::lexicon::{Classes, LEXICON};
use super::turn::Turn;

/// The most clauses that are kept for standing in a rule's list.
const LONGEST_LIST: usize = 200;

/// Words with which a sentence points at what follows it.
const POINTERS: &str = "these|following|below|这些|以下|如下|下列|下面";
const TEMPLATE_NAMES: &str =
    "format|template|structure|layout|shape|schema|json|like this|格式|模板|结构|这样";
/// Classes in a heading that turn its items' meaning around, or put a condition on them.
const TURNING: &str = "never dont not quit offlimits dislike approval consult until whenever";

/// The sentence that ends with this clause, if one does.
fn sentence_ending<'t>(turn: &Turn<'t>, clause: usize) -> Option<&'t str> {
    turn.is_boundary(clause + 1)
        .then(|| &turn.text[turn.sentence_of(clause).range.clone()])
}

fn ends_in_colon(sentence: &str) -> bool {
    sentence.trim_end_matches('*').ends_with([':', '：'])
}

fn mentions(sentence: &str, words: &str) -> bool {
    let lower = sentence.to_ascii_lowercase();
    words.split('|').any(|word| lower.contains(word))
}

/// Whether the clause introduces the lines after it.
pub fn is_heading(turn: &Turn, clause: usize) -> bool {
    let Some(sentence) = sentence_ending(turn, clause).filter(|_| clause + 1 < turn.clauses.len())
    else {
        return false;
    };
    let next = turn.sentence_of(clause + 1);
    let starts_list = next.is_list_item && !turn.sentence_of(clause).is_list_item;
    let is_title =
        || !sentence.ends_with(['.', '!', '?', '。', '！', '？']) || mentions(sentence, POINTERS);
    !next.follows_block && (ends_in_colon(sentence) || (starts_list && is_title()))
}

/// The heading of the list that `item` is in, if the item would say something else without it.
pub fn heading_over(turn: &Turn, item: usize) -> Option<usize> {
    static CLASSES: LazyLock<Classes> = LazyLock::new(|| LEXICON.set(TURNING));
    let heading = (0..=item)
        .rev()
        .take(LONGEST_LIST)
        .find(|clause| !turn.sentence_of(*clause).is_list_item)?;
    let mut own = turn.clauses[..=heading]
        .iter()
        .rev()
        .take_while(|c| c.sentence == turn.clauses[heading].sentence);
    (heading < item
        && is_heading(turn, heading)
        && own.any(|clause| clause.classes & *CLASSES != 0))
    .then_some(heading)
}

/// Where the list ends that starts with this clause: marked items, or else one paragraph, or else
/// the paragraphs that open with a title as the first does.
pub fn list_end(turn: &Turn, first: usize) -> usize {
    let start = turn.sentence_of(first);
    let has_title =
        |clause: usize| turn.text[turn.sentence_of(clause).line..].starts_with(['#', '【']);
    let belongs = |clause: &usize| {
        let sentence = turn.sentence_of(*clause);
        if start.is_list_item {
            return sentence.is_list_item;
        }
        sentence.paragraph == turn.sentence_of(clause - 1).paragraph
            || (has_title(first) && has_title(*clause))
    };
    first
        + 1
        + (first + 1..turn.clauses.len())
            .take(LONGEST_LIST)
            .take_while(belongs)
            .count()
}

/// The end of the code or sample that follows a clause such as "always answer in this format:".
pub fn template_end(turn: &Turn, clause: usize) -> Option<usize> {
    let sentence = sentence_ending(turn, clause).filter(|sentence| ends_in_colon(sentence))?;
    let end = turn.sentence_of(clause).range.end;
    let next = turn
        .sentences
        .get(turn.clauses[clause].sentence + 1)
        .map_or(turn.text.len(), |next| next.line);
    let block = turn.text.get(end..next)?.trim_end();
    (mentions(sentence, TEMPLATE_NAMES) || mentions(sentence, POINTERS)).then(|| end + block.len())
}
