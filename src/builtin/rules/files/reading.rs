//! What one file's content says.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::learned::Learned;
use super::passages::{Kind, Passage, passages_of};
use super::rules_file::{self, MISNAMED_RULES_FILE, RULES_FILE};
use crate::base::diagnostic::Diagnostic;
use crate::base::{files, yaml};
use crate::builtin::rules::check::Check;
use crate::builtin::rules::plain;
use crate::builtin::rules::quote::comparable;
use crate::model::hook::Adapter;

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Reading {
    pub rules: Vec<FileRule>,
    /// The files that the host loads with it.
    pub imports: Vec<PathBuf>,
    /// The globs of its front matter's `paths`.
    pub paths: Vec<String>,
    pub problems: Vec<Diagnostic>,
    /// How many of its passages no model has read.
    pub unread: usize,
}

/// The checks that have the same words.
#[derive(Serialize, Deserialize)]
pub struct FileRule {
    pub line: usize,
    pub checks: Vec<Check>,
}

impl Reading {
    pub(super) fn of(content: &str, path: &Path, learned: &Learned, adapter: &dyn Adapter) -> Self {
        let mut reading = Self::default();
        reading.problems.extend(files::garbled(path, content));
        if content.contains('\0') {
            let problem = Diagnostic::new("the file is not text, so its rules do not hold");
            reading.problems = vec![problem.in_file(path).fix("save it as UTF-8")];
        } else if path.ends_with(MISNAMED_RULES_FILE) {
            let problem =
                Diagnostic::new("a file of this name is not read, so its rules do not hold");
            reading.problems = vec![problem.in_file(path).fix("rename it to rules.yaml")];
        } else if path.ends_with(RULES_FILE) {
            let (checks, problems) = rules_file::checks_in(content, path);
            checks
                .into_iter()
                .for_each(|(line, check)| reading.add(line, check));
            reading.problems.extend(problems);
        } else {
            reading.read_instructions(&passages_of(content), learned);
            reading.imports = adapter.imports_in(content, path);
            reading.paths = paths_in(content);
        }
        reading
    }

    fn read_instructions(&mut self, passages: &[Passage], learned: &Learned) {
        let ids: Vec<_> = passages.iter().map(Passage::id).collect();
        let lines: HashMap<_, _> = ids
            .iter()
            .zip(passages)
            .rev()
            .map(|(id, passage)| (id, passage.line))
            .collect();
        for known in &learned.checks {
            let found: Option<Vec<_>> = known.passages.iter().map(|id| lines.get(id)).collect();
            if let Some(line) = found.and_then(|lines| lines.into_iter().max()) {
                self.add(*line, known.check.clone());
            }
        }
        for (index, passage) in passages.iter().enumerate() {
            self.unread += usize::from(!learned.read.contains(&ids[index]));
            let mut checks = if passage.kind == Kind::Verbatim {
                Vec::new()
            } else {
                plain::checks_in(&passage.text)
            };
            // A model's check takes the place of one from plain wording only if it stops as much.
            checks.retain(|plain| {
                !learned
                    .checks
                    .iter()
                    .any(|known| known.passages == ids[index..=index] && known.check.covers(plain))
            });
            if !checks.is_empty() && !is_under_condition(passage, &passages[..index]) {
                checks
                    .into_iter()
                    .for_each(|check| self.add(passage.line, check));
            }
        }
        self.rules.sort_by_key(|rule| rule.line);
    }

    fn add(&mut self, line: usize, check: Check) {
        let has_same_words = |rule: &&mut FileRule| {
            let known = &rule.checks[0].says;
            *known == check.says
                || (rule.line == line && comparable(known) == comparable(&check.says))
        };
        match self.rules.iter_mut().rfind(has_same_words) {
            Some(rule) => rule.checks.push(check),
            None => self.rules.push(FileRule {
                line,
                checks: vec![check],
            }),
        }
    }
}

/// Whether its heading, the line that introduces its list or an item above it says when it holds.
fn is_under_condition(passage: &Passage, earlier: &[Passage]) -> bool {
    let (mut indent, mut is_introduced) = (passage.indent, false);
    for above in earlier.iter().rev() {
        let governs = match above.kind {
            Kind::Heading => return plain::is_conditional(&above.text),
            Kind::Item => above.indent < indent,
            Kind::Paragraph => {
                !std::mem::replace(&mut is_introduced, true)
                    && above.text.trim_end_matches('*').ends_with([':', '：'])
            }
            Kind::Verbatim => false,
        };
        if governs && plain::is_conditional(&above.text) {
            return true;
        }
        indent = indent.min(above.indent);
    }
    false
}

fn paths_in(content: &str) -> Vec<String> {
    let front_matter = content
        .strip_prefix("---")
        .and_then(|rest| rest.split_once("\n---"));
    let Some((front_matter, _)) =
        front_matter.filter(|(front_matter, _)| front_matter.contains("paths:"))
    else {
        return Vec::new();
    };
    // People leave out the quotes that YAML needs before a `*`.
    let quoted = front_matter.lines().map(|line| {
        match line
            .split_once(" *")
            .filter(|_| !line.contains(['"', '\'', '[']))
        {
            Some((start, rest)) => format!("{start} '*{}'", rest.trim_end()),
            None => line.into(),
        }
    });
    match yaml::parse::<Value>(&quoted.collect::<Vec<_>>().join("\n")).unwrap_or_default()["paths"]
        .take()
    {
        Value::String(list) => list.split(", ").map(Into::into).collect(),
        list => serde_json::from_value(list).unwrap_or_default(),
    }
}
