//! Questions for the person at the terminal.

use std::io::{IsTerminal, stderr, stdin};

use super::Global;
use crate::diagnostic::{Diagnostic, Result};

/// Without a terminal, nothing may wait for an answer.
pub fn is_possible(global: &Global) -> bool {
    !global.json && stdin().is_terminal() && stderr().is_terminal()
}

pub fn confirm(question: &str) -> Result<bool> {
    dialoguer::Confirm::new().with_prompt(question).default(false).interact().map_err(Diagnostic::new)
}

/// Lets the person tick items. Gives the ticked ones, and none if they press Escape.
pub fn tick(question: &str, items: &[(String, bool)]) -> Result<Vec<usize>> {
    let list = dialoguer::MultiSelect::new().with_prompt(question).report(false).items_checked(items.iter().cloned());
    Ok(list.interact_opt().map_err(Diagnostic::new)?.unwrap_or_default())
}
