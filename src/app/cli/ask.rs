//! Questions for the person at the terminal.

use std::io::{IsTerminal, stderr, stdin};

use futures_util::FutureExt;

use super::global::{Global, block_on};
use crate::base::diagnostic::{Diagnostic, Result};

/// Without a terminal, nothing may wait for an answer.
pub fn is_possible(global: &Global) -> bool {
    !global.json && stdin().is_terminal() && stderr().is_terminal()
}

pub fn confirm(question: &str) -> Result<bool> {
    prompt(|| {
        Ok(dialoguer::Confirm::new()
            .with_prompt(question)
            .default(false)
            .interact()?)
    })
}

/// A prompt hides the cursor, so Ctrl-C must come back as an error and not end the program at once.
pub fn prompt<T>(ask: impl FnOnce() -> std::io::Result<T>) -> Result<T> {
    block_on(async {
        let _caught = tokio::signal::ctrl_c().now_or_never();
        ask().map_err(|error| {
            let _ = dialoguer::console::Term::stderr().show_cursor();
            Diagnostic::new(error)
        })
    })
}
