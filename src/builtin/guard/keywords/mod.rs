//! The operator's own keywords, from `security.requireConfirmation`.

mod commands;
mod finder;
#[cfg(test)]
mod tests;

pub use finder::Keywords;
