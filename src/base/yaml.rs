//! Reads YAML that people wrote.

use serde::de::DeserializeOwned;

use super::diagnostic::{Diagnostic, Result};

/// An error has the cause and the place. `no` and `on` stay text.
pub fn parse<T: DeserializeOwned>(text: &str) -> Result<T> {
    let options = serde_saphyr::options! { strict_booleans: true, with_snippet: false };
    serde_saphyr::from_str_with_options(text, options).map_err(|error| {
        let (line, column) = error.location().map_or((1, 1), |place| {
            (place.line() as usize, place.column() as usize)
        });
        let message = error.to_string();
        Diagnostic::new(message.split(" at line ").next().unwrap_or_default()).at(line, column)
    })
}
