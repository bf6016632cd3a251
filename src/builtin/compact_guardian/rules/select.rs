//! Turns scored passages into the stretches of text to keep.

use std::ops::Range;
use std::sync::LazyLock;

use super::lexicon::{Classes, LEXICON};
use super::turn::Turn;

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

/// A run of clauses and its score.
pub type Scored = (Range<usize>, f32);

/// The byte ranges of the rules among `passages`, in order, each with its best score.
pub fn select(turn: &Turn, mut passages: Vec<Scored>) -> Vec<Scored> {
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
    passages.retain(|(run, score)| *score >= THRESHOLD && turn.range_of(run).len() <= 2 * LONGEST_WHOLE_SENTENCE);
    passages.sort_by(|left, right| right.1.total_cmp(&left.1));

    let mut claimed = vec![false; turn.clauses.len()];
    let mut kept: Vec<Option<f32>> = vec![None; turn.clauses.len()];
    for (run, score) in passages {
        // A passage that overlaps a better one owes its score to it.
        if claimed[run.clone()].contains(&true) {
            continue;
        }
        claimed[run.clone()].fill(true);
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
    if start > 0 && is_companion(start - 1, start) {
        start = sentence_around(start - 1).start;
    }
    if end < turn.clauses.len() && turn.text[turn.range_of(&run)].ends_with([':', '：']) {
        let list = turn.sentence_of(end).paragraph;
        end +=
            (end..turn.clauses.len()).take(40).take_while(|clause| turn.sentence_of(*clause).paragraph == list).count();
    } else if end < turn.clauses.len() && is_companion(end, end - 1) {
        end = sentence_around(end).end;
    }
    start..end
}

/// Joins kept clauses that touch within a line.
fn join(turn: &Turn, kept: &[Option<f32>]) -> Vec<Scored> {
    let mut rules: Vec<Scored> = Vec::new();
    for (index, score) in kept.iter().enumerate() {
        let Some(score) = *score else { continue };
        let range = turn.clauses[index].range.clone();
        match rules.last_mut() {
            Some((rule, best))
                if matches!(&turn.text[rule.end..range.start], "" | " " | "  ")
                    && range.end - rule.start <= 2 * LONGEST_WHOLE_SENTENCE =>
            {
                (rule.end, *best) = (range.end, best.max(score));
            }
            _ => rules.push((range, score)),
        }
    }
    rules
}
