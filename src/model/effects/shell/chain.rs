//! Follows which commands must have succeeded for a script to get further.

use super::parser::tree::{Body, Join, Scope, Statement};
use super::step::Step;
use super::walker::Walker;

/// Statements that `&&`, `||` and `|` join. The numbers are indexes of steps.
#[derive(Default)]
pub struct Chain {
    start: Option<usize>,
    last_statement: usize,
    has_conditions: bool,
    /// The pipeline at hand may be skipped, or its result ignored.
    is_unseen: bool,
}

impl Chain {
    pub fn before(&mut self, statement: &Statement, walker: &mut Walker) {
        let now = walker.steps.len();
        let start = *self.start.get_or_insert(now);
        match statement.join {
            Join::Sequence => {
                // Even `set -e` lets a script go on after `a && b` has failed at `a`.
                if !walker.stops_at_failure || self.has_conditions {
                    walker.doubt_since(start);
                }
                *self = Self {
                    start: Some(now),
                    ..Self::default()
                };
            }
            Join::And | Join::Or => {
                self.has_conditions = true;
                self.is_unseen = statement.join == Join::Or;
                if self.is_unseen {
                    self.doubt(walker);
                }
            }
            Join::Pipe if walker.pipes_pass_failure => {}
            Join::Pipe => walker.doubt_since(self.last_statement),
        }
        self.last_statement = now;
    }

    pub fn after(&mut self, statement: &Statement, walker: &mut Walker) {
        if statement.is_in_background {
            for step in walker.steps.iter_mut().skip(self.last_statement) {
                if let Step::Run(run) = step {
                    run.is_in_background = true;
                }
            }
        }
        self.is_unseen |= statement.hides_failure;
        if self.is_unseen {
            self.doubt(walker);
        } else if matches!(statement.body, Body::Group(Scope::Branch, _)) {
            walker.doubt_since(self.last_statement);
        }
    }

    fn doubt(&mut self, walker: &mut Walker) {
        if let Some(start) = self.start.replace(walker.steps.len()) {
            walker.doubt_since(start);
        }
    }
}
