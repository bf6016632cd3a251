//! What happened while the owner was away, in five parts.

mod facts;
mod part;
mod request;

use std::collections::HashMap;
use std::ops::ControlFlow;

use facts::{Call, Fact, Heading, TestRun};
use indexmap::IndexMap;
pub use part::Part;
use part::Tally;
pub use request::DigestRequest;

use super::outcome::CallOutcome;
use super::{Entry, Search, Snapshot};
use crate::base::diagnostic::Result;
use crate::base::language::{Language, Text};
use crate::model::consent::WAIT;

/// Beyond this many, a question's later answer is told without its reason.
const MAX_QUESTIONS: usize = 10_000;

/// What waits, what was stopped, what cannot be undone, what changed and what failed.
pub struct Digest {
    /// How many tool calls ran or failed.
    pub calls: usize,
    /// Those that have something to tell, in that order.
    pub parts: Vec<Part>,
}

#[derive(Default)]
struct Telling {
    calls: usize,
    tallies: HashMap<Heading, Tally>,
    /// The calls that were asked about, and whose answer has not come.
    questions: IndexMap<String, Call>,
    /// Who approved each call that has not run yet.
    approvers: HashMap<String, String>,
    /// For each project, its last test run and whether a file has changed since.
    tests: IndexMap<String, (Option<TestRun>, bool)>,
}

impl Digest {
    /// Reads the log once.
    pub fn of(log: &Snapshot, request: &DigestRequest) -> Result<Self> {
        let mut telling = Telling::default();
        let collect = |facts: &mut Vec<Fact>, entry: &Entry| {
            let is_in =
                |chat| entry.session_key.text() == chat || entry.parent_session_key.text() == chat;
            if request.chat.is_none_or(is_in) {
                facts.extend(Fact::of(entry, request));
            }
        };
        Search::new(log, request.filter.clone(), &|_| {})?.each(
            &log.blocks(),
            collect,
            |_, facts| {
                facts
                    .into_iter()
                    .for_each(|fact| telling.add(fact, request.language));
                ControlFlow::Continue(())
            },
        )?;
        Ok(telling.finish(request))
    }

    /// The parts as lines of text.
    pub fn lines(&self, language: Language) -> Vec<String> {
        if self.parts.is_empty() {
            return vec![language.say(Text::AuditNothing)];
        }
        let lines = |part: &Part| {
            let items = part.lines.iter().map(|line| format!("- {line}"));
            [String::new(), part.title.clone()]
                .into_iter()
                .chain(items)
                .collect::<Vec<_>>()
        };
        self.parts.iter().flat_map(lines).collect()
    }
}

impl Telling {
    fn tally(&mut self, heading: Heading) -> &mut Tally {
        self.tallies.entry(heading).or_default()
    }

    fn add(&mut self, fact: Fact, language: Language) {
        let mut call = match fact {
            Fact::Failure(name) => return self.tally(Heading::Failed).add(name),
            Fact::Call(call) => *call,
        };
        match call.outcome {
            CallOutcome::Asked if self.questions.len() < MAX_QUESTIONS => {
                drop(self.questions.insert(call.key.clone(), call))
            }
            CallOutcome::Asked => {}
            CallOutcome::Approved => {
                self.questions.shift_remove(&call.key);
                if self.approvers.len() < MAX_QUESTIONS {
                    self.approvers.insert(
                        call.key,
                        call.approver.unwrap_or(language.say(Text::AuditButton)),
                    );
                }
            }
            CallOutcome::Ran | CallOutcome::Running | CallOutcome::Failed => {
                self.questions.shift_remove(&call.key);
                call.approver = self.approvers.remove(&call.key);
                self.add_run(call, language);
            }
            _ => {
                if let Some(asked) = self.questions.shift_remove(&call.key) {
                    call.why = asked.why;
                }
                self.tally(Heading::Stopped).add(call.as_stopped(language));
            }
        }
    }

    fn add_run(&mut self, call: Call, language: Language) {
        self.calls += usize::from(!call.is_end_of_background);
        if call.outcome == CallOutcome::Failed {
            self.tally(Heading::Failed).add(call.as_failed(language));
        }
        let origin = call.origin(language);
        for (heading, act, details, count) in &call.deeds {
            let origin = if *heading == Heading::Project {
                ""
            } else {
                &origin
            };
            self.tally(*heading)
                .add_counted(*act, format!("{details}{origin}"), *count);
        }
        for path in &call.changed {
            self.tally(Heading::Project).add_file(path.clone());
        }
        if call.has_changed || call.test.is_some() {
            let (last, is_stale) = self.tests.entry(call.project).or_default();
            *last = call.test.or(*last);
            *is_stale = call.test.is_none() || !call.changed.is_empty();
        }
    }

    fn finish(mut self, request: &DigestRequest) -> Digest {
        let language = request.language;
        for mut call in std::mem::take(&mut self.questions).into_values() {
            if (request.now - call.time)
                .to_std()
                .is_ok_and(|age| age > WAIT)
            {
                call.outcome = CallOutcome::Unanswered;
                self.tally(Heading::Stopped).add(call.as_stopped(language));
            } else {
                self.tally(Heading::Waits).add(call.as_stopped(language));
            }
        }
        for line in &request.waiting {
            self.tally(Heading::Waits).add(line.clone());
        }
        let has_several = self.tests.len() > 1;
        for (project, (last, is_stale)) in std::mem::take(&mut self.tests) {
            let text = match last {
                // An assistant's workspace has no tests to speak of.
                None if project.is_empty() => continue,
                None => Text::AuditNoTests,
                Some(TestRun::Failed) => Text::AuditTestsFailed,
                Some(TestRun::Unseen) => Text::AuditTestsUnseen,
                Some(TestRun::Passed) if is_stale => Text::AuditTestsStale,
                Some(TestRun::Passed) => Text::AuditTestsPassed,
            };
            let place = if has_several && !project.is_empty() {
                format!("{project}: ")
            } else {
                String::new()
            };
            self.tally(Heading::Project)
                .add_last(place + &language.say(text));
        }
        let part = |heading| {
            Some(
                self.tallies
                    .remove(&heading)?
                    .into_part(heading, request.limit, language),
            )
        };
        Digest {
            calls: self.calls,
            parts: Heading::ALL.into_iter().filter_map(part).collect(),
        }
    }
}
