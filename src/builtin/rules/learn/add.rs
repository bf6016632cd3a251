//! Takes in the checks that a model has written. Each must quote an instruction file or the owner.

use std::cell::OnceCell;
use std::ops::ControlFlow;

use serde_json::Value;

use super::request::Asked;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::language::{Language, Text, sentences};
use crate::base::{redact, text};
use crate::builtin::rules::check::Check;
use crate::builtin::rules::files::{Learned, LearnedCheck, Passage};
use crate::builtin::rules::in_force::InForce;
use crate::builtin::rules::place::{rule_store_of, shown};
use crate::builtin::rules::prose::own_sentences;
use crate::builtin::rules::quote::{Quotable, comparable, id_of_words};
use crate::builtin::rules::rule::{Reason, Rule};
use crate::builtin::rules::turn::Turn;
use crate::model::conversation::Privacy;
use crate::model::event::Event;
use crate::model::hook::Context;
use crate::model::store::Scope;

/// How far back in the transcript the owner's words are looked for.
const MAX_TURNS: usize = 200;

/// What came of a model's answer.
#[derive(Default)]
pub struct Added {
    /// The checks that were taken in. One that is faulty is among them as a reminder.
    from_files: Vec<Check>,
    from_owner: Vec<Check>,
    /// What is wrong with the others, in words that a model can act on.
    pub problems: Vec<Diagnostic>,
}

/// Where the words of a check can be from. Each is read when first needed.
struct Sources<'a> {
    all: &'a InForce,
    event: &'a Event,
    cx: &'a Context,
    files: Vec<(Vec<Passage>, Quotable)>,
    kept: Quotable,
    said: OnceCell<Quotable>,
}

/// `is_answer` says that they surely answer the latest request, whose lines then count as read.
pub fn add(
    items: &[Value],
    is_answer: bool,
    all: &InForce,
    event: &Event,
    cx: &Context,
) -> Result<Added> {
    let sources = Sources::new(all, event, cx);
    let mut added = Added::default();
    let mut learned: Vec<(usize, LearnedCheck)> = Vec::new();
    for (number, item) in (1..).zip(items) {
        let says = Check::says_in(item).unwrap_or_default();
        let mut fault = |problem: Diagnostic| {
            let quoted = text::quoted(&text::clip(&redact::mask(says), 60));
            added
                .problems
                .push(problem.reworded(|why| format!("check {number} ({quoted}): {why}")));
        };
        let (in_files, of_owner) = (sources.in_files(says), || sources.of_owner(says));
        let Some(words) = in_files
            .first()
            .map(|(_, _, words)| words.clone())
            .or_else(of_owner)
        else {
            let unfound = || {
                Diagnostic::new(
                    "its `says` is neither in an instruction file nor among the user's own words",
                )
            };
            fault(
                Check::parse(item)
                    .err()
                    .filter(|_| says.is_empty())
                    .unwrap_or_else(|| {
                        unfound().fix("copy the rule's sentence exactly, and add nothing")
                    }),
            );
            continue;
        };
        let parsed = Check::parse(item).map_err(|problem| {
            fault(problem.reworded(|why| format!("{why}, so the rule is only a reminder")))
        });
        let check = Check {
            says: words,
            ..parsed.unwrap_or_default()
        };
        if in_files.is_empty() {
            added.from_owner.push(check);
        } else {
            learned.extend(in_files.into_iter().map(|(file, passages, _)| {
                (
                    file,
                    LearnedCheck {
                        passages,
                        check: check.clone(),
                    },
                )
            }));
            added.from_files.push(check);
        }
    }
    // One rule that the agent records in passing is no answer to a request.
    let asked = all
        .store
        .get::<Asked>(Scope::Agent(&all.agent))
        .unwrap_or_default();
    let is_about_asked = |check: &Check| {
        all.rules
            .iter()
            .filter_map(|rule| rule.in_book())
            .any(|rule| asked.rules.contains(&rule.id) && rule.text.contains(&check.says))
    };
    let is_answer = is_answer
        || items.is_empty()
        || !learned.is_empty()
        || added.from_owner.iter().any(is_about_asked);
    let asked = if is_answer {
        all.store
            .take::<Asked>(Scope::Agent(&all.agent))?
            .unwrap_or_default()
    } else {
        Asked::default()
    };
    keep_for_files(learned, &asked, &sources)?;
    keep_for_owner(&mut added, &asked, event, cx)?;
    Ok(added)
}

impl<'a> Sources<'a> {
    fn new(all: &'a InForce, event: &'a Event, cx: &'a Context) -> Self {
        let with_sentences = |passages: Vec<Passage>| {
            let masked: Vec<_> = passages
                .iter()
                .map(|passage| redact::mask(&passage.text))
                .collect();
            let quotable = Quotable::new(masked.iter().map(AsRef::as_ref));
            (passages, quotable)
        };
        let kept = all.rules.iter().filter_map(|rule| rule.in_book());
        Self {
            files: all
                .files
                .iter()
                .map(|file| with_sentences(file.passages()))
                .collect(),
            kept: Quotable::new(kept.map(|rule| rule.text.as_str())),
            said: OnceCell::new(),
            all,
            event,
            cx,
        }
    }

    /// Each file that has these words, with the ids of their passages and the whole sentences.
    fn in_files(&self, says: &str) -> Vec<(usize, Vec<String>, String)> {
        let in_file = |(index, (passages, quotable)): (usize, &(Vec<Passage>, Quotable))| {
            let quote = quotable.find(says)?;
            Some((
                index,
                passages[quote.texts].iter().map(Passage::id).collect(),
                quote.words,
            ))
        };
        self.files.iter().enumerate().filter_map(in_file).collect()
    }

    fn of_owner(&self, says: &str) -> Option<String> {
        let (says, heard) = (
            redact::mask(says),
            Turn::of(&self.all.store, &self.all.chat).sentences,
        );
        // The transcript may not have the latest message yet.
        if !says.is_empty()
            && sentences::split(&says)
                .iter()
                .all(|sentence| heard.contains(&id_of_words(sentence)))
        {
            return Some(says.into());
        }
        let quote = self
            .kept
            .find(&says)
            .or_else(|| self.said.get_or_init(|| self.read_transcript()).find(&says));
        Some(quote?.words)
    }

    fn read_transcript(&self) -> Quotable {
        let mut messages = Vec::new();
        let _ = self.cx.read_turns(&mut self.event.clone(), |turn| {
            if turn.by.leads() && turn.privacy != Privacy::Withheld {
                let words = redact::mask(&turn.words);
                messages.push(
                    own_sentences(&words)
                        .into_iter()
                        .map(|sentence| &words[sentence.range])
                        .collect::<Vec<_>>()
                        .join("\n"),
                );
            }
            if messages.len() < MAX_TURNS {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        });
        Quotable::new(messages.iter().map(String::as_str))
    }
}

fn keep_for_files(
    mut new: Vec<(usize, LearnedCheck)>,
    asked: &Asked,
    sources: &Sources,
) -> Result<()> {
    let all = sources.all;
    for (index, (passages, _)) in sources.files.iter().enumerate() {
        let checks: Vec<_> = new
            .extract_if(.., |(file, _)| *file == index)
            .map(|(_, check)| check)
            .collect();
        let mut read: Vec<_> = passages
            .iter()
            .map(Passage::id)
            .filter(|id| asked.passages.contains(id))
            .collect();
        read.extend(checks.iter().flat_map(|check| check.passages.clone()));
        if read.is_empty() {
            continue;
        }
        all.store.update(
            all.files[index].scope(&all.agent),
            |learned: &mut Learned| {
                learned.read.extend(read);
                for check in checks {
                    if !learned.checks.contains(&check) {
                        learned.checks.push(check);
                    }
                }
            },
        )?;
    }
    Ok(())
}

fn keep_for_owner(added: &mut Added, asked: &Asked, event: &Event, cx: &Context) -> Result<()> {
    if added.from_owner.is_empty() && asked.rules.is_empty() {
        return Ok(());
    }
    let dropped = rule_store_of(event, cx).update(|book| {
        book.rules
            .iter_mut()
            .filter(|rule| asked.rules.contains(&rule.id))
            .for_each(|rule| rule.learn([]));
        added
            .from_owner
            .extract_if(.., |check| {
                !book.learn(
                    Rule::new(check.says.clone(), Reason::Ordinary),
                    check.clone(),
                )
            })
            .collect::<Vec<_>>()
    })?;
    let problem = |check: Check| {
        Diagnostic::new(format!(
            "the user has dropped the rule {}",
            text::quoted(&shown(&check.says))
        ))
        .fix("leave it out")
    };
    added.problems.extend(dropped.into_iter().map(problem));
    Ok(())
}

impl Added {
    pub fn checks(&self) -> impl Iterator<Item = &Check> {
        self.from_owner.iter().chain(&self.from_files)
    }

    pub fn is_for(&self, rule: &str) -> bool {
        let words = comparable(rule);
        self.checks()
            .any(|check| words.contains(&comparable(&check.says)))
    }

    /// What the owner is told: a line for each rule that they said, and one for all of the files.
    pub fn notices(&self, language: Language, command: &str) -> Vec<String> {
        let mut lines = Check::kept_notices(&self.from_owner, language);
        let mut enforced: Vec<_> = self
            .from_files
            .iter()
            .filter(|check| !check.is_reminder())
            .map(|check| &check.says)
            .collect();
        enforced.sort();
        enforced.dedup();
        if !enforced.is_empty() {
            lines.push(language.fill(Text::FileRulesLearned, &[&enforced.len(), &command]));
        }
        lines
    }
}
