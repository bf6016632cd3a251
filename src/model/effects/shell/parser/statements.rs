//! Lists, pipelines and simple commands.

use super::cursor::{Parsed, Parser, Unparsable, is_name_char};
use super::tree::{Assignment, Body, Join, Part, Scope, Statement, Word};

const CLOSING_KEYWORDS: [&str; 8] = ["then", "elif", "else", "fi", "do", "done", "esac", "}"];

impl Parser<'_> {
    /// The statements up to whatever closes the construct around them.
    pub fn list(&mut self) -> Parsed<Vec<Statement>> {
        let mut statements = Vec::new();
        self.nested(|parser| parser.list_into(&mut statements))?;
        Ok(statements)
    }

    pub fn list_into(&mut self, statements: &mut Vec<Statement>) -> Parsed<()> {
        let mut join = Join::Sequence;
        loop {
            self.skip_lines()?;
            if self.at_list_end() {
                return if join == Join::Sequence {
                    Ok(())
                } else {
                    Err(Unparsable)
                };
            }
            let is_negated = self.at_keyword("!");
            let statement = self.statement()?;
            self.skip_blanks();
            let is_in_background = self.rest.starts_with('&') && !self.rest.starts_with("&&");
            statements.push(Statement {
                join,
                hides_failure: is_negated || is_in_background,
                is_in_background,
                ..statement
            });
            join = if self.eat("&&") {
                Join::And
            } else if self.eat("||") {
                Join::Or
            } else if self.eat("|&") || self.eat("|") {
                Join::Pipe
            } else if self.at_list_end()
                || self.rest.starts_with('\n')
                || self.eat(";")
                || self.eat("&")
            {
                Join::Sequence
            } else {
                return Err(Unparsable);
            };
        }
    }

    fn at_list_end(&self) -> bool {
        self.rest.is_empty()
            || [")", ";;", ";&"]
                .iter()
                .any(|closer| self.rest.starts_with(closer))
            || CLOSING_KEYWORDS
                .iter()
                .any(|keyword| self.at_keyword(keyword))
    }

    pub fn statement(&mut self) -> Parsed<Statement> {
        self.count_node()?;
        while self.eat_keyword("!") || self.eat_keyword("coproc") {}
        // Before a simple command, `time` is read as the program, whose options it may have.
        let start = self.rest;
        if self.eat_keyword("time") {
            self.eat_keyword("-p");
            self.skip_blanks();
        }
        let Some(body) = self.compound()? else {
            self.rest = start;
            return self.command();
        };
        let mut statement = Statement::new(body);
        while let Some(redirect) = self.redirect()? {
            statement.redirects.push(redirect);
        }
        Ok(statement)
    }

    fn command(&mut self) -> Parsed<Statement> {
        let mut assignments = Vec::new();
        let mut words = Vec::new();
        let mut redirects = Vec::new();
        let mut takes_assignments = true;
        loop {
            if let Some(redirect) = self.redirect()? {
                redirects.push(redirect);
            } else if takes_assignments && let Some(assignment) = self.assignment()? {
                assignments.push(assignment);
            } else if self.at_word() {
                let word = self.word()?;
                if words.is_empty() {
                    takes_assignments = declares_variables(&word);
                }
                words.push(word);
            } else if words.len() == 1 && assignments.is_empty() && self.eat("(") {
                self.skip_blanks();
                self.expect(")")?;
                return Ok(Statement::new(self.function_body()?));
            } else if words.is_empty() && assignments.is_empty() && redirects.is_empty() {
                return Err(Unparsable);
            } else {
                return Ok(Statement {
                    redirects,
                    ..Statement::new(Body::Command { assignments, words })
                });
            }
        }
    }

    pub fn function_body(&mut self) -> Parsed<Body> {
        self.skip_lines()?;
        Ok(Body::Group(
            Scope::Branch,
            vec![self.nested(Self::statement)?],
        ))
    }

    fn assignment(&mut self) -> Parsed<Option<Assignment>> {
        let after_name = self.rest.trim_start_matches(is_name_char);
        if after_name.len() == self.rest.len()
            || !["=", "+=", "["]
                .iter()
                .any(|next| after_name.starts_with(next))
        {
            return Ok(None);
        }
        let name = self.take_while(is_name_char).to_string();
        let is_whole_value = self.eat("=");
        let mut values = Vec::new();
        if !is_whole_value {
            values.push(vec![Part::Unknown(Word::new())]);
            self.eat("+=");
        }
        if self.eat("(") {
            self.skip_lines()?;
            while !self.eat(")") {
                values.push(self.word()?);
                self.skip_lines()?;
            }
        } else {
            self.count_node()?;
            values.push(if self.at_word() {
                self.word()?
            } else {
                Word::new()
            });
        }
        Ok(Some(Assignment { name, values }))
    }
}

fn declares_variables(word: &Word) -> bool {
    matches!(word.as_slice(), [Part::Text(name)] if is_declaration(name))
}

pub fn is_declaration(program: &str) -> bool {
    matches!(
        program,
        "export" | "local" | "declare" | "typeset" | "readonly"
    )
}
