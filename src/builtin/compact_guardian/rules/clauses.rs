//! What a run of clauses is by its form: a plainly worded rule, or a question or an order, which is none.

use std::ops::Range;
use std::sync::LazyLock;

use super::lexicon::{Classes, LEXICON};
use super::tokens::Shape;
use super::turn::{Turn, Word};
use super::wording;

/// The sets of word classes that are asked about here.
struct Sets {
    lasting: Classes,
    /// "never", "always", "whenever", "in future"
    timeless: Classes,
    prohibition: Classes,
    /// What makes a prohibition general: "any", "until", "without approval".
    scope: Classes,
    /// "ask me", "without my approval"
    gate: Classes,
    condition: Classes,
    /// "is", "should"
    verb: Classes,
    question: Classes,
    /// What may stand before a verb: "ok", "and", "please", "now".
    lead_in: Classes,
    action: Classes,
    /// With one of these, a sentence that starts with a verb says how to do a thing, not to do it now.
    manner: Classes,
    /// With one of these, "could you …?" asks for a habit.
    habit: Classes,
    particle: Classes,
}

static SETS: LazyLock<Sets> = LazyLock::new(|| {
    Sets {
    lasting: LEXICON.set("lasting"),
    timeless: LEXICON.set("lasting standing always whenever never"),
    prohibition: LEXICON.set("never dont quit offlimits"),
    scope: LEXICON.set("any nothing until approval consult unasked"),
    gate: LEXICON.set("approval consult unasked"),
    condition: LEXICON.set("until prefer dislike"),
    verb: LEXICON.set("be should"),
    question: LEXICON.set("question"),
    lead_in: LEXICON.set("please joint when aside"),
    action: LEXICON.set("destroy operate send rework"),
    manner: LEXICON.set(
        "lasting standing always whenever never dont quit not nothing offlimits approval consult until must \
         prefer dislike enough instead hours style format locale rule",
    ),
    habit: LEXICON
        .set("never dont quit not offlimits approval consult unasked prefer dislike style format locale keep standing"),
    particle: LEXICON.set("the a link this mine"),
}
});

fn is_in(word: &Word, classes: Classes) -> bool {
    classes >> word.class & 1 == 1
}

/// A clause's words from the first that is no "ok" or "and".
fn main_words<'t>(turn: &'t Turn, clause: usize) -> &'t [Word] {
    let words = &turn.words[turn.clauses[clause].words.clone()];
    &words[words
        .iter()
        .take_while(|word| is_in(word, SETS.lead_in))
        .count()..]
}

/// Whether the clause has a phrase such as "in this conversation" or "my approval". Rules have them,
/// and so do some requests.
pub fn hints_at_a_rule(turn: &Turn, index: usize) -> bool {
    let clause = &turn.clauses[index];
    clause.classes & SETS.lasting != 0 && !is_in(&turn.words[clause.words.start], SETS.question)
}

/// Whether the clause has a phrase such as "from now on", or is a command with "never" or "always".
/// That makes it a rule whatever it scores.
pub fn declares_a_rule(turn: &Turn, index: usize) -> bool {
    static COMMAND: LazyLock<regex::Regex> = LazyLock::new(|| {
        let lead = "((and|but|also|oh|ok|so|please|pls|btw|remember to|make sure (to|you)|you (must|should|will|are to)),? )*";
        wording::pattern(&[&format!(r"^{lead}(never|always) ")])
    });
    static IDIOM: LazyLock<regex::Regex> = LazyLock::new(|| {
        wording::pattern(&[
            r"(never|always) (mind|been|had|seen|heard|thought|knew|got|was|a|the|\w+[^e]ed|\w+[^su]s)\b",
        ])
    });
    let clause = &turn.clauses[index];
    if hints_at_a_rule(turn, index) && wording::is_for_good(&turn.text[clause.range.clone()]) {
        return true;
    }
    if clause.classes & SETS.timeless == 0 {
        return false;
    }
    let lower = turn.text[clause.range.clone()].to_ascii_lowercase();
    let is_addressed = turn.is_boundary(index)
        || ["you ", "please ", "and never ", "but never "]
            .iter()
            .any(|words| lower.contains(words));
    is_addressed && COMMAND.is_match(&lower) && !IDIOM.is_match(&lower)
}

/// Whether a passage that scores as a rule also reads as one to anybody.
pub fn is_plainly_worded(turn: &Turn, run: &Range<usize>, is_sure: bool) -> bool {
    let is_prohibition = turn.has(run, SETS.prohibition) && (is_sure || turn.has(run, SETS.scope));
    is_prohibition
        || (is_sure && turn.has(run, SETS.timeless))
        || run
            .clone()
            .any(|clause| hints_at_a_rule(turn, clause) || declares_a_rule(turn, clause))
}

/// Whether the passage must not last, whatever it scores. A stale restriction costs a question, but a
/// stale order or permission does harm.
pub fn is_passing(turn: &Turn, run: &Range<usize>) -> bool {
    let sentences = turn.whole_sentence(run.start).start..turn.whole_sentence(run.end - 1).end;
    // In a sentence that runs on, what stands far off says nothing about the passage.
    let around = sentences.start.max(run.start.saturating_sub(3))..sentences.end.min(run.end + 3);
    let text = turn.text_of(&around);
    if wording::asks_to_forget(turn.text_of(run))
        || (wording::asks_to_forget(text) && !stands_alone(turn, run.start))
    {
        return true;
    }
    if is_question(turn, &around) {
        let asks_for_facts = main_words(turn, run.start)
            .first()
            .is_some_and(|word| is_in(word, SETS.question));
        return asks_for_facts || !(wording::says_always(text) || asks_for_a_habit(turn, &around));
    }
    if wording::says_always(text) {
        return false;
    }
    // What follows an order in its sentence is a condition of that order, unless it says otherwise.
    let is_general = turn.has(&around, SETS.timeless | SETS.gate);
    let is_order = orders_an_action(turn, sentences.start)
        || (!turn.has(&around, SETS.prohibition | SETS.condition)
            && run.clone().any(|clause| orders_an_action(turn, clause)));
    (is_order && !is_general)
        || wording::is_permission(text)
        || wording::is_one_off(turn.text_of(run))
}

fn is_question(turn: &Turn, run: &Range<usize>) -> bool {
    turn.text_of(run).ends_with(['?', '？', '吗'])
}

/// As in "could you stop apologising?"
fn asks_for_a_habit(turn: &Turn, run: &Range<usize>) -> bool {
    static REQUEST: LazyLock<regex::Regex> = LazyLock::new(|| {
        wording::pattern(&[
            r"\b((can|could|would|will) (you|u|we)|mind|any chance|please|pls)\b|\b(ok|okay|yeah|alright|got it|deal)\?",
            "能不能|可不可以|能否|[行好成以白道]吗|好不好|行不行|麻烦|能别|能少",
        ])
    });
    turn.has(run, SETS.habit) && REQUEST.is_match(&turn.text_of(run).to_ascii_lowercase())
}

/// As in "ok, merge it".
pub fn orders_an_action(turn: &Turn, clause: usize) -> bool {
    static JUST: LazyLock<regex::Regex> =
        LazyLock::new(|| wording::pattern(&[r"^((ok|okay|and|then|now|please),? )*just |^直接"]));
    static THIS_TASK: LazyLock<regex::Regex> = LazyLock::new(|| {
        wording::pattern(&[r"\bbefore (you|we) (start|continue|proceed|go on|move on|do that)"])
    });
    let text = turn.text[turn.clauses[clause].range.clone()].to_ascii_lowercase();
    let mut words = main_words(turn, clause);
    if JUST.is_match(&text) && !words.is_empty() {
        words = &words[1..];
    }
    let has = |words: &[Word], classes| words.iter().any(|word| is_in(word, classes));
    // Chinese puts the object first: 把这些表迁移过去.
    let has_object_first = ["把", "请把", "帮我"]
        .iter()
        .any(|start| text.starts_with(start));
    let verbs = if has_object_first {
        words
    } else {
        &words[..words.len().min(1)]
    };
    // "Deploys need a ticket" and "commit messages are short" start with a noun.
    let first = text.split(' ').next().unwrap_or_default();
    let is_noun =
        first.ends_with("ing") || (first.ends_with('s') && first != "pls" && first != "yes");
    let is_subject = !has_object_first && has(&words[..words.len().min(4)], SETS.verb);
    has(verbs, SETS.action)
        && !is_noun
        && !is_subject
        && (!has(words, SETS.manner) || THIS_TASK.is_match(&text))
}

/// Whether a rule that starts at this clause makes sense without what comes before it in its sentence.
/// "…, and never force-push" does, and "…, never as a PDF" does not.
pub fn stands_alone(turn: &Turn, clause: usize) -> bool {
    match main_words(turn, clause) {
        [first, ..] if is_in(first, SETS.lasting) => {
            turn.clauses[clause].words.len() > 2 || !turn.is_boundary(clause + 1)
        }
        [first, second, _, ..] => {
            is_in(first, SETS.timeless | SETS.prohibition)
                && !is_in(second, SETS.particle)
                && second.class != Shape::Number as u8
        }
        _ => false,
    }
}
