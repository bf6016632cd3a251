//! The parser's position in the text, and its limits.

use std::cell::OnceCell;
use std::rc::Rc;

use super::tree::Word;

pub const MAX_DEPTH: usize = 32;
/// Bounds the tree's memory. A script of 100 KB has about 20,000.
const MAX_NODES: usize = 200_000;

/// The text is not valid shell, or is past a limit.
#[derive(Debug)]
pub struct Unparsable;

pub type Parsed<T> = Result<T, Unparsable>;

/// A here-document whose text starts on the next line.
pub struct OpenDocument {
    pub delimiter: String,
    pub is_literal: bool,
    pub strips_tabs: bool,
    pub text: Rc<OnceCell<Word>>,
}

pub struct Parser<'a> {
    pub rest: &'a str,
    pub open_documents: Vec<OpenDocument>,
    depth: usize,
    nodes: usize,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            rest: text,
            open_documents: Vec::new(),
            depth: 0,
            nodes: 0,
        }
    }

    pub fn peek(&self) -> Option<char> {
        self.rest.chars().next()
    }

    pub fn next_char(&mut self) -> Parsed<char> {
        let c = self.peek().ok_or(Unparsable)?;
        self.take(c.len_utf8());
        Ok(c)
    }

    pub fn take(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(bytes);
        self.rest = rest;
        taken
    }

    pub fn take_while(&mut self, test: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest.find(|c| !test(c)).unwrap_or(self.rest.len()))
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let is_next = self.rest.starts_with(text);
        if is_next {
            self.take(text.len());
        }
        is_next
    }

    pub fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) {
            Ok(())
        } else {
            Err(Unparsable)
        }
    }

    pub fn at_keyword(&self, keyword: &str) -> bool {
        self.rest
            .strip_prefix(keyword)
            .is_some_and(|after| after.chars().next().is_none_or(ends_word))
    }

    pub fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.skip_blanks();
        self.at_keyword(keyword) && self.eat(keyword)
    }

    pub fn expect_keyword(&mut self, keyword: &str) -> Parsed<()> {
        if self.eat_keyword(keyword) {
            Ok(())
        } else {
            Err(Unparsable)
        }
    }

    /// Also skips a comment, which ends with its line even after a backslash.
    pub fn skip_blanks(&mut self) {
        while self.eat(" ") || self.eat("\t") || self.eat("\\\n") {}
        if self.rest.starts_with('#') {
            self.take_while(|c| c != '\n');
        }
    }

    pub fn count_node(&mut self) -> Parsed<()> {
        self.nodes += 1;
        if self.nodes > MAX_NODES {
            Err(Unparsable)
        } else {
            Ok(())
        }
    }

    /// Every recursion passes through here, which is what bounds the stack.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.count_node()?;
        if self.depth == MAX_DEPTH {
            return Err(Unparsable);
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// Parses another text within this one's limits.
    pub fn inside<T>(
        &mut self,
        text: &str,
        parse: impl FnOnce(&mut Parser) -> Parsed<T>,
    ) -> Parsed<T> {
        let mut inner = Parser {
            depth: self.depth,
            nodes: self.nodes,
            ..Parser::new(text)
        };
        let parsed = inner.nested(parse);
        self.nodes = inner.nodes;
        parsed
    }
}

pub fn ends_word(c: char) -> bool {
    matches!(
        c,
        ' ' | '\t' | '\n' | ';' | '&' | '|' | '(' | ')' | '<' | '>'
    )
}

pub fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}
