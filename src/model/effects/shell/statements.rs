//! Follows a script's statements, and expands their words as far as the script itself shows.

use super::chain::Chain;
use super::parser::tree::{Assignment, Body, Join, Part, Redirect, Scope, Statement, Word};
use super::parser::{self, Parsed};
use super::step::{Step, UNKNOWN};
use super::walker::Walker;

/// A word with more possible values than this is unknown.
const MAX_VALUES: usize = 256;

impl Walker {
    /// Walks a script that a shell of its own runs.
    pub fn script(&mut self, script: &str) -> Parsed<()> {
        self.script_reading(script, None)
    }

    pub fn script_reading(&mut self, script: &str, input: Option<&str>) -> Parsed<()> {
        self.charge(script)?;
        let mut statements = Vec::new();
        let parsed = parser::parse(script, &mut statements);
        self.scoped(Scope::Subshell, |walker| {
            walker.statements(&statements, input)
        })?;
        if parsed.is_err() && !self.is_guessing {
            self.steps.push(Step::Unparsable);
        }
        Ok(())
    }

    /// Gives what the statements print.
    fn statements(&mut self, statements: &[Statement], input: Option<&str>) -> Parsed<String> {
        let mut earlier_output = String::new();
        let mut output = String::new();
        let mut chain = Chain::default();
        for statement in statements {
            chain.before(statement, self);
            let piped = std::mem::take(&mut output);
            let input = if statement.join == Join::Pipe {
                Some(piped.as_str())
            } else {
                earlier_output.push_str(&piped);
                input
            };
            output = match statement.join {
                Join::Or => {
                    // As in `cd build || exit`.
                    if stops_script(statement) {
                        self.folder_before_cd = None;
                    }
                    self.scoped(Scope::Branch, |walker| walker.statement(statement, input))?
                }
                Join::Sequence => {
                    if let Some(folder) = self.folder_before_cd.take() {
                        self.site.fallback_folder = Some(folder);
                    }
                    self.statement(statement, input)?
                }
                Join::And | Join::Pipe => self.statement(statement, input)?,
            };
            self.charge(&output)?;
            chain.after(statement, self);
        }
        Ok(earlier_output + &output)
    }

    fn statement(&mut self, statement: &Statement, piped: Option<&str>) -> Parsed<String> {
        let mut redirected = None;
        for redirect in &statement.redirects {
            match redirect {
                Redirect::Document(text) => {
                    redirected = Some(self.expand(text.get().unwrap_or(&Word::new()))?.join(" "));
                }
                Redirect::Read(path) => {
                    let path = self.expand(path)?.join(" ");
                    let site = self.charged_site()?;
                    self.steps.push(Step::Input {
                        path: path.clone(),
                        site,
                    });
                    redirected = if path.contains(UNKNOWN) {
                        Some(UNKNOWN.into())
                    } else {
                        self.written_file(&path)?
                    };
                }
                Redirect::Other(target) => drop(self.expand(target)?),
                Redirect::Write(_) | Redirect::Append(_) => {}
            }
        }
        let input = redirected.as_deref().or(piped);
        let mut output = match &statement.body {
            Body::Command { assignments, words } => {
                self.simple_command(assignments, words, input)?
            }
            Body::Group(scope, statements) => {
                self.scoped(*scope, |walker| walker.statements(statements, input))?
            }
            Body::Expansion(words) => {
                self.expand_all(words)?;
                String::new()
            }
        };
        for redirect in &statement.redirects {
            if let Redirect::Write(target) | Redirect::Append(target) = redirect {
                for path in self.expand(target)? {
                    self.write_file(&path, &output, matches!(redirect, Redirect::Append(_)))?;
                }
                output.clear();
            }
        }
        Ok(output)
    }

    fn simple_command(
        &mut self,
        assignments: &[Assignment],
        words: &[Word],
        input: Option<&str>,
    ) -> Parsed<String> {
        let mut expanded = self.expand_all(words)?;
        let is_one_of_several = |part: &Part| match part {
            Part::Variable { name, .. } => self.has_several_values(name),
            _ => false,
        };
        if words
            .first()
            .is_some_and(|name| name.iter().any(is_one_of_several))
        {
            expanded.insert(0, UNKNOWN.into());
        }
        // Before a program's name, an assignment lasts only as long as that program.
        let lasts = expanded
            .first()
            .is_none_or(|name| parser::is_declaration(name));
        let walk = |walker: &mut Self| {
            for assignment in assignments {
                let values = walker.expand_all(&assignment.values)?;
                walker.assign(&assignment.name, values);
                if !lasts || expanded.first().is_some_and(|name| name == "export") {
                    walker.export(&assignment.name);
                }
            }
            walker.command(&expanded, input)
        };
        if lasts || assignments.is_empty() {
            walk(self)
        } else {
            self.scoped(Scope::Branch, walk)
        }
    }

    fn expand_all(&mut self, words: &[Word]) -> Parsed<Vec<String>> {
        let mut expanded = Vec::new();
        for word in words {
            expanded.extend(self.expand(word)?);
        }
        Ok(expanded)
    }

    /// Every text that the word may stand for.
    fn expand(&mut self, word: &Word) -> Parsed<Vec<String>> {
        let mut texts = vec![String::new()];
        for part in word {
            let mut endings = self.part_values(part)?;
            for ending in &endings {
                self.charge(ending)?;
            }
            if endings.is_empty() && word.len() == 1 {
                return Ok(Vec::new());
            }
            if texts.len() * endings.len() > MAX_VALUES {
                endings = vec![UNKNOWN.into()];
            }
            texts = self.with_each_ending(texts, &endings)?;
        }
        Ok(texts)
    }

    fn with_each_ending(&mut self, texts: Vec<String>, endings: &[String]) -> Parsed<Vec<String>> {
        let Some((last, others)) = endings.split_last() else {
            return Ok(texts);
        };
        let mut longer = Vec::new();
        for text in texts {
            for ending in others {
                let copy = format!("{text}{ending}");
                self.charge(&copy)?;
                longer.push(copy);
            }
            self.charge(last)?;
            longer.push(text + last);
        }
        Ok(longer)
    }

    fn part_values(&mut self, part: &Part) -> Parsed<Vec<String>> {
        let (values, is_quoted) = match part {
            Part::Text(text) => return Ok(vec![text.clone()]),
            Part::Unknown(inner) => {
                self.nested(|walker| walker.expand(inner))?;
                return Ok(vec![UNKNOWN.into()]);
            }
            Part::Variable { name, is_quoted } => (self.variable(name), *is_quoted),
            Part::Output { script, is_quoted } => {
                let start = self.steps.len();
                let output =
                    self.scoped(Scope::Subshell, |walker| walker.statements(script, None))?;
                self.doubt_since(start);
                (vec![output.trim_end_matches('\n').into()], *is_quoted)
            }
        };
        if is_quoted {
            return Ok(values);
        }
        let mut fields = Vec::new();
        for value in &values {
            self.charge(value)?;
            fields.extend(
                value
                    .split_whitespace()
                    .take(MAX_VALUES + 1)
                    .map(String::from),
            );
        }
        Ok(fields)
    }
}

fn stops_script(statement: &Statement) -> bool {
    match &statement.body {
        Body::Command { words, .. } => match words.first().map(Vec::as_slice) {
            Some([Part::Text(name)]) => matches!(name.as_str(), "exit" | "return" | "continue"),
            _ => false,
        },
        Body::Group(_, statements) => statements.last().is_some_and(stops_script),
        Body::Expansion(_) => false,
    }
}
