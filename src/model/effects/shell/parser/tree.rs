//! A parsed script, reduced to what decides which commands run.

use std::cell::OnceCell;
use std::rc::Rc;

pub struct Statement {
    pub join: Join,
    pub body: Body,
    pub redirects: Vec<Redirect>,
    /// It has a `!` before it or a `&` after it, so what follows does not see how it ended.
    pub hides_failure: bool,
    pub is_in_background: bool,
}

/// The operator before a statement.
#[derive(Clone, Copy, PartialEq)]
pub enum Join {
    Sequence,
    And,
    Or,
    Pipe,
}

pub enum Body {
    Command {
        assignments: Vec<Assignment>,
        words: Vec<Word>,
    },
    Group(Scope, Vec<Statement>),
    /// Words that are expanded and not run, as in `[[ … ]]`.
    Expansion(Vec<Word>),
}

/// What becomes of a group's `cd` and variables after it.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    /// They last.
    Block,
    /// They end with it.
    Subshell,
    /// It may not have run, so they are unknown.
    Branch,
}

/// An array and a loop's variable have several values.
pub struct Assignment {
    pub name: String,
    pub values: Vec<Word>,
}

pub enum Redirect {
    Read(Word),
    Write(Word),
    Append(Word),
    /// A here-document or here-string. The text of the first is read after its line has ended.
    Document(Rc<OnceCell<Word>>),
    /// One that moves no data of interest, such as `2>&1`.
    Other(Word),
}

pub type Word = Vec<Part>;

pub enum Part {
    Text(String),
    Variable {
        name: String,
        is_quoted: bool,
    },
    /// `$(…)` or backticks.
    Output {
        script: Vec<Statement>,
        is_quoted: bool,
    },
    /// An expansion that we do not compute. Commands inside it still run.
    Unknown(Word),
}

impl Statement {
    pub fn new(body: Body) -> Self {
        Self {
            join: Join::Sequence,
            body,
            redirects: Vec::new(),
            hides_failure: false,
            is_in_background: false,
        }
    }
}

pub fn push_char(word: &mut Word, c: char) {
    match word.last_mut() {
        Some(Part::Text(text)) => text.push(c),
        _ => word.push(Part::Text(c.into())),
    }
}
