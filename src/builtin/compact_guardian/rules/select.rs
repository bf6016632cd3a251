//! Turns scored passages into the stretches of text to keep.

use std::ops::Range;
use std::sync::LazyLock;

use super::lexicon::{Classes, LEXICON};
use super::lists::{heading_over, is_heading, list_end, template_end};
use super::turn::Turn;
use crate::text::ending;

/// A passage that scores at least this is a rule.
pub const THRESHOLD: f32 = 0.0;

/// The least that a clause scores if it says in so many words that it is a rule.
const PLAIN_SCORE: f32 = 0.5;

/// A sentence beside a rule often gives its reason or its second half, and is kept from this score.
const COMPANION_THRESHOLD: f32 = -3.0;

/// Of a sentence with more bytes than this, only the clauses around the rule are kept.
const LONGEST_WHOLE_SENTENCE: usize = 480;

/// A longer sentence is not kept merely for standing beside a rule.
const LONGEST_COMPANION: usize = 200;

/// The least that a rule scores if it takes another back, so that it is not cut before that one.
const WITHDRAWAL_SCORE: f32 = 2.0;

/// No quote has more bytes than this, apart from its heading or template.
const LONGEST_QUOTE: usize = 2 * LONGEST_WHOLE_SENTENCE;

/// A run of clauses and its score.
pub type Scored = (Range<usize>, f32);

/// The bytes of one rule.
pub struct Quote {
    /// For the later part of a long list, the line that says what the items are.
    pub heading: Option<Range<usize>>,
    pub range: Range<usize>,
    pub score: f32,
}

/// The rules among `passages`, in order.
pub fn select(turn: &Turn, mut passages: Vec<Scored>) -> Vec<Quote> {
    static WITHDRAWAL: LazyLock<Classes> = LazyLock::new(|| LEXICON.set(&["withdraw"]));
    let mut best_of_sentence = vec![f32::MIN; turn.sentences.len()];
    for (run, score) in &mut passages {
        if run.len() == 1 && is_plain_rule(turn, run.start) {
            *score = score.max(PLAIN_SCORE);
        }
        let sentence = turn.clauses[run.start].sentence;
        if sentence == turn.clauses[run.end - 1].sentence {
            best_of_sentence[sentence] = best_of_sentence[sentence].max(*score);
        }
    }
    passages.retain(|(run, score)| *score >= THRESHOLD && turn.range_of(run).len() <= LONGEST_QUOTE);
    passages.sort_by(|left, right| right.1.total_cmp(&left.1));

    let mut claimed = vec![false; turn.clauses.len()];
    let mut kept: Vec<Option<f32>> = vec![None; turn.clauses.len()];
    for (run, score) in passages {
        // A passage that overlaps a better one owes its score to it.
        if claimed[run.clone()].contains(&true) {
            continue;
        }
        claimed[run.clone()].fill(true);
        let withdraws = turn.clauses[run.clone()].iter().any(|clause| clause.classes & *WITHDRAWAL != 0);
        let score = if withdraws { score.max(WITHDRAWAL_SCORE) } else { score };
        for clause in widen(turn, run, &best_of_sentence) {
            kept[clause].get_or_insert(score);
        }
    }
    join(turn, &kept)
}

/// Whether the clause has a phrase such as "from now on", or starts a sentence with "never" or "always".
fn is_plain_rule(turn: &Turn, index: usize) -> bool {
    static LASTING: LazyLock<Classes> = LazyLock::new(|| LEXICON.set(&["lasting"]));
    static QUESTION: LazyLock<Classes> = LazyLock::new(|| LEXICON.set(&["question"]));
    let clause = &turn.clauses[index];
    let text = &turn.text[clause.range.clone()];
    let starts_with = |word: &str| text.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word));
    let is_question = *QUESTION >> turn.words[clause.words.start].class & 1 == 1;
    let is_command = turn.is_boundary(index) && ["never ", "always "].into_iter().any(starts_with);
    (clause.classes & *LASTING != 0 && !is_question) || (is_command && !starts_with("never mind"))
}

/// Grows a rule to whole sentences, to its companions, and over the list that it introduces.
fn widen(turn: &Turn, run: Range<usize>, best_of_sentence: &[f32]) -> Range<usize> {
    let sentence_around = |clause: usize| {
        if turn.sentence_of(clause).range.len() > LONGEST_WHOLE_SENTENCE {
            let start = clause - usize::from(!turn.is_boundary(clause));
            return start..clause + 1 + usize::from(!turn.is_boundary(clause + 1));
        }
        let start = (0..=clause).rfind(|at| turn.is_boundary(*at)).unwrap_or(0);
        start..(clause + 1..).find(|at| turn.is_boundary(*at)).unwrap_or(clause + 1)
    };
    let is_companion = |clause: usize, of: usize| {
        let sentence = turn.sentence_of(clause);
        sentence.line == turn.sentence_of(of).line
            && sentence.range.len() <= LONGEST_COMPANION
            && best_of_sentence[turn.clauses[clause].sentence] >= COMPANION_THRESHOLD
    };
    let (mut start, mut end) = (sentence_around(run.start).start, sentence_around(run.end - 1).end);
    if let Some(heading) = heading_over(turn, start) {
        return sentence_around(heading).start..list_end(turn, heading + 1).max(end);
    }
    if start > 0 && is_companion(start - 1, start) {
        start = sentence_around(start - 1).start;
    }
    if is_heading(turn, end - 1) {
        end = list_end(turn, end);
    } else if end < turn.clauses.len() && is_companion(end, end - 1) {
        end = sentence_around(end).end;
    }
    start..end
}

/// Joins kept clauses that touch within a line, and a list with its heading: "delete mail" under
/// "Never:" is an order if it is quoted alone.
fn join(turn: &Turn, kept: &[Option<f32>]) -> Vec<Quote> {
    let mut quotes: Vec<Quote> = Vec::new();
    let (mut heading, mut list) = (0..0, 0..0);
    for (index, score) in kept.iter().enumerate() {
        let Some(score) = *score else { continue };
        let range = turn.clauses[index].range.clone();
        let range =
            range.start..template_end(turn, index).filter(|end| end - range.end <= LONGEST_QUOTE).unwrap_or(range.end);
        let in_list = list.contains(&index);
        let touches = |quote: &Quote| {
            let gap = &turn.text[quote.range.end..range.start];
            let fits = range.end - quote.range.start <= LONGEST_QUOTE || (in_list && !gap.contains('\n'));
            fits && (matches!(gap, "" | " " | "  ") || (in_list && kept[index - 1].is_some() && gap.len() <= 16))
        };
        match quotes.last_mut().filter(|quote| touches(quote)) {
            Some(quote) => (quote.range.end, quote.score) = (range.end, quote.score.max(score)),
            None => quotes.push(Quote { heading: in_list.then(|| heading.clone()), range, score }),
        }
        if !in_list && is_heading(turn, index) {
            let sentence = turn.sentence_of(index).range.clone();
            heading = sentence.end - ending(&turn.text[sentence.clone()], LONGEST_COMPANION).len()..sentence.end;
            list = index + 1..list_end(turn, index + 1);
        }
    }
    quotes
}
