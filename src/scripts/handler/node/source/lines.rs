//! Turns the parser's offsets into lines and columns.

use oxc::diagnostics::Diagnostics;
use oxc::span::Span;

use super::compiled::Place;
use crate::base::diagnostic::{Diagnostic, Result};

pub struct Lines<'t> {
    text: &'t str,
    starts: Vec<usize>,
}

impl<'t> Lines<'t> {
    pub fn of(text: &'t str) -> Self {
        let after_breaks = memchr::memchr_iter(b'\n', text.as_bytes()).map(|offset| offset + 1);
        Self {
            text,
            starts: [0].into_iter().chain(after_breaks).collect(),
        }
    }

    pub fn place(&self, span: Span) -> Place {
        let offset = span.start as usize;
        let line = self.starts.partition_point(|start| *start <= offset);
        (
            line,
            self.text
                .get(self.starts[line - 1]..offset)
                .map_or(0, |before| before.chars().count())
                + 1,
        )
    }

    /// Fails with the first error, if there is one.
    pub fn refuse(&self, diagnostics: &Diagnostics) -> Result<()> {
        let Some(error) = diagnostics.errors().next() else {
            return Ok(());
        };
        let label = error
            .labels
            .iter()
            .find(|label| label.primary())
            .or(error.labels.iter().max_by_key(|l| l.offset()));
        let (line, column) = self.place(Span::empty(label.map_or(0, |label| label.offset())));
        let problem = Diagnostic::new(format!("syntax error: {}", error.message)).at(line, column);
        Err(problem.fix(
            error
                .help
                .as_deref()
                .unwrap_or("correct the code at that line and column"),
        ))
    }
}
