//! The checks that a plainly worded ban amounts to.

use super::deeds::{bare, conditions_of};
use super::grammar::{self, Note};
use crate::base::language::sentences;
use crate::builtin::rules::check::{Check, Conditions, Then};
use crate::builtin::rules::quote::without_list_mark;

const DOCUMENTS: &str = "**/*.{md,mdx,txt,rst}";

pub struct Ban {
    pub checks: Vec<Check>,
    pub term: Term,
}

/// How long a ban is meant to hold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Term {
    Unstated,
    /// "Not yet": the first order ends it.
    Yet,
    /// "Until I say so": each order permits its own turn.
    UntilTold,
}

impl Ban {
    pub fn of(sentence: &str) -> Option<Self> {
        let words = bare(sentence);
        let notes = grammar::whole("ban", &words)?;
        let has = |mark| notes.contains(&Note::Mark(mark));
        let check = |when: Conditions| {
            let mut check = Check {
                when,
                ..Check::reminder(without_list_mark(sentence))
            };
            if has("code") && check.when.has_only_acts() {
                check.except.push(Conditions {
                    path: vec![DOCUMENTS.into()],
                    ..Conditions::default()
                });
            }
            if has("redirect") {
                check.then = Then::Redirect;
            }
            // `uv pip install` is the remedy, and not the fault.
            if check
                .when
                .run
                .iter()
                .any(|pattern| pattern.starts_with("pip"))
            {
                check.except.push(Conditions {
                    run: vec!["uv".into()],
                    ..Conditions::default()
                });
            }
            check
        };
        let checks: Vec<_> = conditions_of(&notes).into_iter().map(check).collect();
        let term = match (has("until"), has("yet")) {
            (true, _) => Term::UntilTold,
            (_, true) => Term::Yet,
            _ => Term::Unstated,
        };
        (!checks.is_empty()).then_some(Self { checks, term })
    }
}

/// The checks of each sentence of a text that is such a ban. There are none if another sentence may limit them.
pub fn checks_in(text: &str) -> Vec<Check> {
    let (mut checks, mut others) = (Vec::new(), Vec::new());
    for sentence in sentences::split(text) {
        match Ban::of(sentence) {
            Some(ban) => checks.extend(ban.checks),
            None => others.push(sentence),
        }
    }
    if !checks.is_empty() && others.into_iter().any(is_conditional) {
        checks.clear();
    }
    checks
}

/// Whether it may limit the lines beside it, as "When you review:" does.
pub fn is_conditional(text: &str) -> bool {
    grammar::has_word_of("condition", text)
}
