//! Parses bash in one pass that never goes back, so time and memory are linear and the stack is bounded.
//!
//! An agent's command is untrusted, and the general parsers do not promise that: brush-parser 0.4 takes
//! exponential time on `(` repeated, rable 0.2 and shuck-parser 0.2 stall on `{` repeated, and each of them
//! can overflow the stack.

mod compound;
mod cursor;
mod redirects;
mod statements;
pub mod tree;
mod words;

use cursor::Parser;
pub use cursor::{MAX_DEPTH, Parsed, Unparsable};
pub use statements::is_declaration;
use tree::Statement;

const MAX_BYTES: usize = 1 << 20;

/// Adds the script's statements. After an error it has added those before it, which a shell may still run.
pub fn parse(script: &str, statements: &mut Vec<Statement>) -> Parsed<()> {
    if script.len() > MAX_BYTES {
        return Err(Unparsable);
    }
    let mut parser = Parser::new(script);
    parser.list_into(statements)?;
    if parser.rest.is_empty() {
        Ok(())
    } else {
        Err(Unparsable)
    }
}
