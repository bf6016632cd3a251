//! Lists what a shell script would run and overwrite, through wrappers and inner shells. It runs nothing.

pub mod arguments;
mod carriers;
mod commands;
mod find;
mod output;
mod parser;
pub mod programs;
mod statements;
mod step;
#[cfg(test)]
mod tests;
mod walker;

pub use step::{Run, Step};

pub fn steps(script: &str) -> Vec<Step> {
    let mut walker = walker::Walker::default();
    if walker.script(script).is_err() {
        walker.steps.push(Step::Unparsable);
    }
    walker.steps
}
