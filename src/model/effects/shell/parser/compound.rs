//! Groups, conditions and loops.

use super::cursor::{Parsed, Parser, ends_word, is_name_char};
use super::tree::{Assignment, Body, Part, Scope, Statement, Word};

impl Parser<'_> {
    /// `None`, with nothing read, if a simple command comes next.
    pub fn compound(&mut self) -> Parsed<Option<Body>> {
        let body = if self.at_arithmetic() {
            Body::Expansion(vec![self.arithmetic()?])
        } else if self.eat("(") {
            let statements = self.list()?;
            self.expect(")")?;
            Body::Group(Scope::Subshell, statements)
        } else if self.eat_keyword("{") {
            Body::Group(Scope::Block, self.list_until("}")?)
        } else if self.eat_keyword("[[") {
            self.test()?
        } else if self.eat_keyword("if") {
            self.condition()?
        } else if self.eat_keyword("while") || self.eat_keyword("until") {
            let mut statements = self.list_until("do")?;
            statements.extend(self.list_until("done")?);
            Body::Group(Scope::Branch, statements)
        } else if self.eat_keyword("for") || self.eat_keyword("select") {
            self.for_loop()?
        } else if self.eat_keyword("case") {
            self.case()?
        } else if self.eat_keyword("function") {
            self.skip_blanks();
            self.word()?;
            self.skip_blanks();
            self.eat("()");
            self.function_body()?
        } else {
            return Ok(None);
        };
        Ok(Some(body))
    }

    fn list_until(&mut self, keyword: &str) -> Parsed<Vec<Statement>> {
        let statements = self.list()?;
        self.expect_keyword(keyword)?;
        Ok(statements)
    }

    fn test(&mut self) -> Parsed<Body> {
        let mut operands = Word::new();
        loop {
            let follows_word = !self
                .take_while(|c| ends_word(c) && c != '<' && c != '>')
                .is_empty();
            if follows_word && self.at_keyword("]]") {
                self.expect("]]")?;
                return Ok(Body::Expansion(vec![operands]));
            }
            if self.at_process_substitution() {
                operands.extend(self.word()?);
            } else {
                self.unquoted_piece(&mut operands)?;
            }
        }
    }

    fn condition(&mut self) -> Parsed<Body> {
        let mut branches = Vec::new();
        loop {
            let mut statements = self.list_until("then")?;
            statements.extend(self.list()?);
            branches.push(branch(statements));
            if !self.eat_keyword("elif") {
                break;
            }
        }
        if self.eat_keyword("else") {
            branches.push(branch(self.list()?));
        }
        self.expect_keyword("fi")?;
        Ok(Body::Group(Scope::Block, branches))
    }

    fn for_loop(&mut self) -> Parsed<Body> {
        self.skip_blanks();
        let name = self.take_while(is_name_char).to_string();
        let mut values = Vec::new();
        self.skip_lines()?;
        if self.eat_keyword("in") {
            self.skip_blanks();
            while self.at_word() {
                values.push(self.word()?);
                self.skip_blanks();
            }
        } else {
            let header = if name.is_empty() {
                self.arithmetic()?
            } else {
                Word::new()
            };
            values.push(vec![Part::Unknown(header)]);
        }
        self.skip_blanks();
        self.eat(";");
        self.skip_lines()?;
        let assignments = vec![Assignment { name, values }];
        let mut statements = vec![Statement::new(Body::Command {
            assignments,
            words: Vec::new(),
        })];
        if self.eat_keyword("{") {
            statements.extend(self.list_until("}")?);
        } else {
            self.expect_keyword("do")?;
            statements.extend(self.list_until("done")?);
        }
        Ok(Body::Group(Scope::Branch, statements))
    }

    fn case(&mut self) -> Parsed<Body> {
        self.skip_blanks();
        let mut words = vec![self.word()?];
        self.skip_lines()?;
        self.expect_keyword("in")?;
        let mut statements = Vec::new();
        loop {
            self.skip_lines()?;
            if self.eat_keyword("esac") {
                statements.insert(0, Statement::new(Body::Expansion(words)));
                return Ok(Body::Group(Scope::Block, statements));
            }
            self.eat("(");
            loop {
                self.skip_blanks();
                words.push(self.word()?);
                self.skip_blanks();
                if !self.eat("|") {
                    break;
                }
            }
            self.expect(")")?;
            statements.push(branch(self.list()?));
            self.take_while(|c| c == ';' || c == '&');
        }
    }
}

fn branch(statements: Vec<Statement>) -> Statement {
    Statement::new(Body::Group(Scope::Branch, statements))
}
