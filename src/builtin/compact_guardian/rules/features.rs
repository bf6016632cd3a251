//! What the scorer sees of a passage: its words, their classes, and its place in the turn.

use std::ops::Range;
use std::sync::LazyLock;

use super::cues::Cue;
use super::lexicon::{Classes, LEXICON, is_listed};
use super::tokens::{Shape, mix};
use super::turn::{Clause, Turn};

/// The number of weights. Features are hashed into them.
pub const WEIGHTS: usize = 1 << 18;

/// The index of the weight that every passage gets.
const BIAS: usize = 0;

/// The index of the weight that every passage of a short turn gets.
const SHORT_TURN: usize = 1;
const SHORT_TURN_WORDS: usize = 25;

/// A passage is a whole sentence, or a run of at most this many clauses within a line.
const LONGEST_RUN: usize = 4;

/// The class of what lies beyond either end of a clause.
const NO_CLASS: u64 = 255;

/// Collects features: the scorer adds up their weights, and the trainer lists them.
pub trait Evidence: Clone {
    /// Counts one feature.
    fn add(&mut self, weight_index: usize);
    /// Counts the features of `other`, each `scale` times.
    fn absorb(&mut self, other: &Self, scale: f32);
}

/// Keeps apart features that are made of the same numbers.
#[derive(Clone, Copy)]
enum Kind {
    Word = 1,
    WordPair,
    ClassThenWord,
    WordThenClass,
    ClassPair,
    ClassTriple,
    Opening,
    Closing,
    ClassesTogether,
    ClassInTurn,
    Surroundings,
    Shape,
    Part,
    Cue,
}

fn note(evidence: &mut impl Evidence, kind: Kind, left: u64, right: u64) {
    evidence.add((mix(mix(kind as u64, left), right) % WEIGHTS as u64) as usize);
}

/// The bytes and the evidence of every passage of a turn, for training.
pub fn passages_of<E: Evidence + Default>(text: &str) -> Vec<(Range<usize>, E)> {
    let turn = Turn::read(text);
    let mut all = Vec::new();
    passages(&turn, &E::default(), |run, evidence| {
        all.push((turn.range_of(&run), evidence))
    });
    all
}

/// Calls `visit` with the clauses and the evidence of every passage that could be a rule.
pub fn passages<E: Evidence>(turn: &Turn, empty: &E, mut visit: impl FnMut(Range<usize>, E)) {
    let wordings: Vec<E> = turn
        .clauses
        .iter()
        .map(|clause| wording(turn, clause, empty))
        .collect();
    let shared_topics = shared_topics(turn);
    for start in 0..turn.clauses.len() {
        let first = &turn.clauses[start];
        for end in start + 1..=turn.clauses.len() {
            let last = &turn.clauses[end - 1];
            let in_one_sentence = last.sentence == first.sentence;
            let is_short = end - start <= LONGEST_RUN;
            let may_be_whole = in_one_sentence && turn.is_boundary(start);
            let on_one_line = turn.sentence_of(end - 1).line == turn.sentence_of(start).line;
            if !(is_short || may_be_whole) || !on_one_line || last.sentence > first.sentence + 1 {
                break;
            }
            let is_whole = turn.is_boundary(start) && turn.is_boundary(end);
            if is_whole || (is_short && in_one_sentence) {
                let mut evidence = outline(turn, start..end, &shared_topics[start..end], empty);
                let scale = 1.5 / ((last.words.end - first.words.start) as f32 + 2.0).sqrt();
                for words in &wordings[start..end] {
                    evidence.absorb(words, scale);
                }
                visit(start..end, evidence);
            }
        }
    }
}

fn wording<E: Evidence>(turn: &Turn, clause: &Clause, empty: &E) -> E {
    let mut evidence = empty.clone();
    let mut hash_before = 0;
    let mut class_before = NO_CLASS;
    let mut class_two_before = NO_CLASS;
    for word in &turn.words[clause.words.clone()] {
        let class = u64::from(word.class);
        note(&mut evidence, Kind::Word, word.hash, 0);
        note(&mut evidence, Kind::Part, word.parts[0], 0);
        note(&mut evidence, Kind::Part, word.parts[1], 1);
        note(&mut evidence, Kind::WordPair, hash_before, word.hash);
        note(&mut evidence, Kind::ClassThenWord, class_before, word.hash);
        note(&mut evidence, Kind::WordThenClass, hash_before, class);
        note(&mut evidence, Kind::ClassPair, class_before, class);
        note(
            &mut evidence,
            Kind::ClassTriple,
            class_two_before << 8 | class_before,
            class,
        );
        hash_before = word.hash;
        class_two_before = class_before;
        class_before = class;
    }
    note(&mut evidence, Kind::WordPair, hash_before, 0);
    evidence
}

/// The features of a passage as a whole.
fn outline<E: Evidence>(turn: &Turn, run: Range<usize>, shared_topics: &[usize], empty: &E) -> E {
    let clauses = &turn.clauses[run.clone()];
    let words = &turn.words[clauses[0].words.start..clauses[clauses.len() - 1].words.end];
    let class_at = |index: usize| {
        words
            .get(index)
            .map_or(NO_CLASS, |word| u64::from(word.class))
    };
    let mut evidence = empty.clone();
    evidence.add(BIAS);
    if turn.words.len() < SHORT_TURN_WORDS {
        evidence.add(SHORT_TURN);
    }
    note(&mut evidence, Kind::Opening, 0, class_at(0));
    note(&mut evidence, Kind::Opening, 1, words[0].hash);
    note(&mut evidence, Kind::Opening, 2 + class_at(0), class_at(1));
    note(&mut evidence, Kind::Closing, 0, class_at(words.len() - 1));

    let classes = clauses.iter().fold(0, |set, clause| set | clause.classes);
    let is_alone = run.len() == turn.clauses.len();
    let mut together = empty.clone();
    for class in members(classes) {
        note(&mut evidence, Kind::ClassInTurn, class, 2);
        note(&mut together, Kind::ClassInTurn, class, is_alone.into());
        for other in members(classes & ((1 << class) - 1)) {
            note(&mut together, Kind::ClassesTogether, class, other);
        }
    }
    evidence.absorb(&together, 0.5 / (classes.count_ones() as f32).sqrt());

    note_surroundings(&mut evidence, turn, &run, empty);
    note_cue(&mut evidence, turn, &run);

    let ending = match turn.text[turn.range_of(&run)]
        .trim_end()
        .chars()
        .next_back()
    {
        Some('?' | '？') => 1,
        Some(':' | '：') => 2,
        _ => 0,
    };
    let unlisted = words.iter().filter(|word| !is_listed(word.class)).count();
    let pair = |left: bool, right: bool| usize::from(left) * 2 + usize::from(right);
    let shape = [
        ending,
        turn.text[turn.sentence_of(run.end - 1).range.clone()]
            .ends_with(['?', '？'])
            .into(),
        words.len().ilog2() as usize,
        unlisted * 5 / words.len(),
        shared_topics.iter().sum::<usize>().min(3),
        (turn.words.len() - words.len() + 1).ilog2().min(8) as usize,
        pair(turn.is_boundary(run.start), turn.is_boundary(run.end)),
        pair(run.start == 0, run.end == turn.clauses.len()),
        clauses[clauses.len() - 1].sentence - clauses[0].sentence,
        turn.sentence_of(run.start).is_list_item.into(),
    ];
    for (aspect, value) in shape.into_iter().enumerate() {
        note(&mut evidence, Kind::Shape, aspect as u64, value as u64);
    }
    evidence
}

/// The kind of cue that the passage has, paired with signs that it is about the task at hand. These are
/// the same in both languages, so what real turns teach in one holds in the other.
fn note_cue(evidence: &mut impl Evidence, turn: &Turn, run: &Range<usize>) {
    static PARTICULARS: LazyLock<[Classes; 4]> = LazyLock::new(|| {
        let names = 1 << Shape::Code as u8 | 1 << Shape::Quotation as u8;
        [
            names,
            1 << Shape::Number as u8,
            LEXICON.set("this once when"),
            LEXICON.set("task rework question want"),
        ]
    });
    let sentence = turn.sentence_classes[turn.clauses[run.start].sentence];
    let cue = Cue::among(
        turn.clauses[run.clone()]
            .iter()
            .fold(0, |set, clause| set | clause.classes),
    ) as u64;
    note(
        evidence,
        Kind::Cue,
        cue,
        turn.words.len().ilog2().min(7).into(),
    );
    note(
        evidence,
        Kind::Cue,
        cue,
        10 + u64::from(turn.sentence_of(run.start).range.len().ilog2()),
    );
    for (index, classes) in (0..).zip(*PARTICULARS) {
        let nearness = if sentence & classes != 0 {
            2
        } else {
            u64::from(turn.classes & classes != 0)
        };
        note(evidence, Kind::Cue, cue, 100 + index * 3 + nearness);
    }
}

/// The words around a passage tell "don't use pandas" after a request from "don't use emojis" after "by the way".
fn note_surroundings<E: Evidence>(evidence: &mut E, turn: &Turn, run: &Range<usize>, empty: &E) {
    let mut nearby = empty.clone();
    for (side, neighbour, edge) in [
        (0, run.start.wrapping_sub(1), run.start),
        (2, run.end, run.end),
    ] {
        for class in members(
            turn.clauses
                .get(neighbour)
                .map_or(0, |clause| clause.classes),
        ) {
            note(
                &mut nearby,
                Kind::Surroundings,
                class,
                side + u64::from(turn.is_boundary(edge)),
            );
        }
    }
    evidence.absorb(&nearby, 0.4);
    let sentence_start = (0..=run.start)
        .rev()
        .take(8)
        .find(|clause| turn.is_boundary(*clause));
    if let Some(first) = sentence_start.filter(|first| *first < run.start) {
        note(
            evidence,
            Kind::Surroundings,
            turn.words[turn.clauses[first].words.start].class.into(),
            4,
        );
    }
}

/// For each clause, how many of its uncommon words are also in another sentence. A condition of
/// the task speaks of the task; a standing rule mostly speaks of something else.
fn shared_topics(turn: &Turn) -> Vec<usize> {
    if turn.sentences.len() < 2 {
        return vec![0; turn.clauses.len()];
    }
    let mut uses = Vec::with_capacity(turn.words.len());
    for (index, clause) in turn.clauses.iter().enumerate() {
        let mut before = 0;
        for word in &turn.words[clause.words.clone()] {
            if let Some(topic) = word.topic(before) {
                uses.push((topic, index));
            }
            before = word.hash;
        }
    }
    uses.sort_unstable();
    let mut counts = vec![0; turn.clauses.len()];
    for same in uses.chunk_by(|left, right| left.0 == right.0) {
        if turn.clauses[same[0].1].sentence != turn.clauses[same[same.len() - 1].1].sentence {
            for (_, clause) in same {
                counts[*clause] += 1;
            }
        }
    }
    counts
}

fn members(mut set: Classes) -> impl Iterator<Item = u64> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| u64::from(set.trailing_zeros()))?;
        set &= set - 1;
        Some(lowest)
    })
}
