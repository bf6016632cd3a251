//! One part of a digest, in which equal lines are counted.

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use super::facts::Heading;
use crate::base::language::{Language, Text};

/// Beyond this many different lines or files, only the count grows.
const MAX_LINES: usize = 10_000;

/// A title with its lines, newest first. Each is one line of printable text.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Part {
    /// Such as "Stopped:".
    pub title: String,
    /// The last may say how many more there are.
    pub lines: Vec<String>,
}

#[derive(Default)]
pub struct Tally {
    /// A line may start with a counted text, such as "sent 3 mails".
    lines: IndexMap<(Option<Text>, String), usize>,
    files: IndexSet<String>,
    last: Vec<String>,
    dropped: usize,
}

impl Tally {
    pub fn add(&mut self, line: String) {
        self.add_counted(None, line, 1);
    }

    pub fn add_counted(&mut self, start: Option<Text>, rest: String, count: usize) {
        let line = (start, rest);
        if self.lines.len() < MAX_LINES || self.lines.contains_key(&line) {
            *self.lines.entry(line).or_default() += count;
        } else {
            self.dropped += 1;
        }
    }

    pub fn add_file(&mut self, path: String) {
        if self.files.len() < MAX_LINES {
            self.files.insert(path);
        }
    }

    /// One that is never cut.
    pub fn add_last(&mut self, line: String) {
        self.last.push(line);
    }

    pub fn into_part(self, heading: Heading, limit: usize, language: Language) -> Part {
        let more = |count: usize| (count > 0).then(|| language.fill(Text::AndMore, &[&count]));
        let told = |((start, rest), count): (&(Option<Text>, String), &usize)| match (start, count)
        {
            (Some(text), _) => language.count(*text, *count) + rest,
            (None, 2..) => format!("{rest} ×{count}"),
            (None, _) => rest.clone(),
        };
        // A payment must not be crowded out by deleted files.
        let (deeds, others): (Vec<_>, Vec<_>) = self
            .lines
            .iter()
            .rev()
            .partition(|((start, _), _)| start.is_some());
        let mut lines: Vec<_> = deeds
            .into_iter()
            .chain(others)
            .take(limit)
            .map(told)
            .collect();
        lines.extend(more(self.lines.len().saturating_sub(limit) + self.dropped));
        if !self.files.is_empty() {
            let mut names: Vec<_> = self.files.iter().rev().take(limit).cloned().collect();
            names.extend(more(self.files.len().saturating_sub(limit)));
            lines.push(language.fill(Text::AuditWrote, &[&names.join(", ")]));
        }
        lines.extend(self.last);
        Part {
            title: language.say(heading.title()),
            lines,
        }
    }
}
