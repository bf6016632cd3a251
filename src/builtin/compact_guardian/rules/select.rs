//! Turns scored passages into the stretches of text to keep.

use std::ops::Range;

use super::clauses::{
    declares_a_rule, hints_at_a_rule, is_passing, is_plainly_worded, orders_an_action, stands_alone,
};
use super::lists::{heading_over, is_heading, list_end, template_end};
use super::turn::Turn;
use super::wording;
use crate::text::ending;

/// The least that a clause scores if it says in so many words that it is a rule.
const DECLARED_SCORE: f32 = 0.5;
/// From this score a bare "don't …" counts as plainly worded.
const SURE_SCORE: f32 = 1.5;
/// From this score up to 0, a sentence is doubtful.
const DOUBTFUL_SCORE: f32 = -2.0;
/// A sentence beside a rule often gives its reason or its second half, and is kept from this score.
const COMPANION_SCORE: f32 = -4.0;

/// Of a sentence with more bytes than this, only the clauses around the rule are kept.
const LONGEST_WHOLE_SENTENCE: usize = 480;
/// A longer sentence is not kept merely for standing beside a rule.
const LONGEST_COMPANION: usize = 200;
/// No quote has more bytes than this, apart from its heading or template.
const LONGEST_QUOTE: usize = 2 * LONGEST_WHOLE_SENTENCE;

/// How sure the scorer is that a line is a standing rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// It is none.
    Ordinary,
    /// It scores nearly as a rule does, or it is a permission, a question or an order that scores as one.
    Doubtful,
    /// It scores as a rule.
    Likely,
    /// It says that it is a rule.
    Plain,
}

/// The bytes of one rule or sentence.
pub struct Quote {
    /// For the later part of a long list, the line that says what the items are.
    pub heading: Option<Range<usize>>,
    pub range: Range<usize>,
    pub score: f32,
    pub certainty: Certainty,
}

/// The rules among the scored runs of clauses, and the sentences between them, in order.
pub fn select(turn: &Turn, mut passages: Vec<(Range<usize>, f32)>) -> Vec<Quote> {
    let mut best_of_sentence = vec![f32::MIN; turn.sentences.len()];
    for (run, score) in &mut passages {
        let is_hinted = *score >= DOUBTFUL_SCORE && hints_at_a_rule(turn, run.start);
        if run.len() == 1 && (is_hinted || declares_a_rule(turn, run.start)) {
            *score = score.max(DECLARED_SCORE);
        }
        let sentence = turn.clauses[run.start].sentence;
        if sentence == turn.clauses[run.end - 1].sentence {
            best_of_sentence[sentence] = best_of_sentence[sentence].max(*score);
        }
    }
    passages.retain(|(run, score)| *score >= 0.0 && turn.range_of(run).len() <= LONGEST_QUOTE);
    passages.retain(|(run, _)| may_last(turn, run));
    passages.sort_by(|left, right| right.1.total_cmp(&left.1));

    let mut claimed = vec![false; turn.clauses.len()];
    let mut kept: Vec<Option<(f32, Certainty)>> = vec![None; turn.clauses.len()];
    for (run, score) in passages {
        // A passage that overlaps a better one owes its score to it.
        if claimed[run.clone()].contains(&true) {
            continue;
        }
        claimed[run.clone()].fill(true);
        let wide = widen(turn, run, &best_of_sentence);
        let is_plain = is_plainly_worded(turn, &wide, score >= SURE_SCORE);
        for clause in wide {
            kept[clause].get_or_insert((
                score,
                if is_plain {
                    Certainty::Plain
                } else {
                    Certainty::Likely
                },
            ));
        }
    }
    let mut quotes = join(turn, &kept);
    quotes.extend(other_sentences(turn, &kept, &best_of_sentence));
    quotes.sort_by_key(|quote| quote.range.start);
    quotes
}

/// A run over two sentences may not carry an order or a permission in on the other's score.
fn may_last(turn: &Turn, run: &Range<usize>) -> bool {
    let second = turn.whole_sentence(run.end - 1).start;
    if second <= run.start {
        return !is_passing(turn, run);
    }
    !is_passing(turn, &(run.start..second)) && !is_passing(turn, &(second..run.end))
}

/// Grows a rule to whole sentences, to its companions, and over the list that it introduces.
fn widen(turn: &Turn, run: Range<usize>, best_of_sentence: &[f32]) -> Range<usize> {
    let sentence_around = |clause: usize| {
        let whole = turn.whole_sentence(clause);
        if turn.sentence_of(clause).range.len() <= LONGEST_WHOLE_SENTENCE {
            return whole;
        }
        whole.start.max(clause.saturating_sub(1))..whole.end.min(clause + 2)
    };
    let is_companion = |clause: usize, of: usize| {
        let sentence = turn.sentence_of(clause);
        sentence.line == turn.sentence_of(of).line
            && sentence.range.len() <= LONGEST_COMPANION
            && best_of_sentence[turn.clauses[clause].sentence] >= COMPANION_SCORE
            && !is_passing(turn, &turn.whole_sentence(clause))
    };
    let mut start = sentence_around(run.start).start;
    let mut end = sentence_around(run.end - 1).end;
    if let Some(heading) = heading_over(turn, start) {
        return sentence_around(heading).start..list_end(turn, heading + 1).max(end);
    }
    if let Some(rule_start) = start_after_order(turn, start..run.end) {
        start = rule_start;
    } else if start > 0 && is_companion(start - 1, start) {
        start = sentence_around(start - 1).start;
    }
    if is_heading(turn, end - 1) {
        end = list_end(turn, end);
    } else if end < turn.clauses.len() && is_companion(end, end - 1) {
        end = sentence_around(end).end;
    }
    start..end
}

/// Where the rule starts in "merge this, and never force-push", so that the order does not last with it.
fn start_after_order(turn: &Turn, clauses: Range<usize>) -> Option<usize> {
    let order = clauses
        .clone()
        .find(|clause| orders_an_action(turn, *clause))?;
    if wording::says_always(turn.text_of(&(clauses.start..order + 1))) {
        return None;
    }
    (order + 1..clauses.end).find(|clause| stands_alone(turn, *clause))
}

/// Joins kept clauses that touch within a line, and a list with its heading: "delete mail" under
/// "Never:" is an order if it is quoted alone.
fn join(turn: &Turn, kept: &[Option<(f32, Certainty)>]) -> Vec<Quote> {
    let mut quotes: Vec<Quote> = Vec::new();
    let mut heading = 0..0;
    let mut list = 0..0;
    for (index, kept_as) in kept.iter().enumerate() {
        let Some((score, certainty)) = *kept_as else {
            continue;
        };
        let mut range = turn.clauses[index].range.clone();
        if let Some(end) = template_end(turn, index).filter(|end| end - range.end <= LONGEST_QUOTE)
        {
            range.end = end;
        }
        let in_list = list.contains(&index);
        let touches = |quote: &Quote| {
            let gap = &turn.text[quote.range.end..range.start];
            let fits =
                range.end - quote.range.start <= LONGEST_QUOTE || (in_list && !gap.contains('\n'));
            fits && (matches!(gap, "" | " " | "  ")
                || (in_list && kept[index - 1].is_some() && gap.len() <= 16))
        };
        match quotes.last_mut().filter(|quote| touches(quote)) {
            Some(quote) => {
                quote.range.end = range.end;
                quote.score = quote.score.max(score);
                quote.certainty = quote.certainty.max(certainty);
            }
            None => quotes.push(Quote {
                heading: in_list.then(|| heading.clone()),
                range,
                score,
                certainty,
            }),
        }
        if !in_list && is_heading(turn, index) {
            let sentence = turn.sentence_of(index).range.clone();
            heading = sentence.end - ending(&turn.text[sentence.clone()], LONGEST_COMPANION).len()
                ..sentence.end;
            list = index + 1..list_end(turn, index + 1);
        }
    }
    quotes
}

/// The sentences that no rule touches. Those in a script that the scorer cannot read are among them.
fn other_sentences(
    turn: &Turn,
    kept: &[Option<(f32, Certainty)>],
    best_of_sentence: &[f32],
) -> Vec<Quote> {
    let mut in_rule = vec![false; turn.sentences.len()];
    let mut headings = vec![None; turn.sentences.len()];
    for (index, clause) in turn.clauses.iter().enumerate() {
        in_rule[clause.sentence] |= kept[index].is_some();
        if turn.is_boundary(index) && turn.sentence_of(index).is_list_item {
            headings[clause.sentence] =
                heading_over(turn, index).map(|heading| turn.sentence_of(heading).range.clone());
        }
    }
    let mut quotes = Vec::new();
    for (index, sentence) in turn.sentences.iter().enumerate() {
        if in_rule[index] || sentence.range.len() > LONGEST_QUOTE {
            continue;
        }
        let score = best_of_sentence[index];
        let certainty = if score >= DOUBTFUL_SCORE {
            Certainty::Doubtful
        } else {
            Certainty::Ordinary
        };
        let heading = headings[index]
            .take()
            .filter(|heading| heading.len() <= LONGEST_COMPANION);
        quotes.push(Quote {
            heading,
            range: sentence.range.clone(),
            score,
            certainty,
        });
    }
    quotes
}
