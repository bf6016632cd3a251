//! Questions for the person at the terminal.

use std::io::{IsTerminal, stderr, stdin};

use futures_util::FutureExt;

use super::global::{Global, block_on};
use crate::diagnostic::{Diagnostic, Result};

/// Without a terminal, nothing may wait for an answer.
pub fn is_possible(global: &Global) -> bool {
    !global.json && stdin().is_terminal() && stderr().is_terminal()
}

pub fn confirm(question: &str) -> Result<bool> {
    prompt(|| dialoguer::Confirm::new().with_prompt(question).default(false).interact())
}

/// Lets the person tick items. Gives the ticked ones, and none if they press Escape.
pub fn tick(question: &str, items: &[(String, bool)]) -> Result<Vec<usize>> {
    let list = dialoguer::MultiSelect::new().with_prompt(question).report(false).items_checked(items.iter().cloned());
    Ok(prompt(|| list.interact_opt())?.unwrap_or_default())
}

/// A prompt hides the cursor, so Ctrl-C must come back as an error and not end the program at once.
fn prompt<T>(ask: impl FnOnce() -> dialoguer::Result<T>) -> Result<T> {
    block_on(async {
        let _caught = tokio::signal::ctrl_c().now_or_never();
        ask().map_err(|error| {
            let _ = dialoguer::console::Term::stderr().show_cursor();
            Diagnostic::new(std::io::Error::from(error))
        })
    })
}
