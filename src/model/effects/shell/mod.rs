//! Lists what a shell script would run and overwrite, through wrappers and inner shells. It runs nothing.

pub mod arguments;
mod carriers;
mod chain;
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

pub use find::found_paths;
pub use output::NEW_TEMPORARY_NAME;
pub use step::{Run, Site, Step, TO_THE_END, UNKNOWN, UNKNOWN_NAME, program_name};

pub fn steps(script: &str, site: &Site) -> Vec<Step> {
    let mut walker = walker::Walker::default();
    walker.site = site.clone();
    if walker.script(script).is_err() {
        walker.steps.push(Step::Unparsable);
    }
    walker.steps
}
