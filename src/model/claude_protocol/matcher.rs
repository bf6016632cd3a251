//! Selects tools, or an event's source, by name.

use regex::{Regex, RegexBuilder};

use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::text;

/// Whole names with `|` or `,` between them, or else a regular expression that may match anywhere.
pub struct Matcher(Option<Regex>);

impl Matcher {
    pub fn new(written: &str) -> Result<Self> {
        Self::build(written, false)
    }

    pub fn in_any_case(written: &str) -> Result<Self> {
        Self::build(written, true)
    }

    fn build(written: &str, ignores_case: bool) -> Result<Self> {
        let written = written.trim();
        if written.is_empty() || written == "*" {
            return Ok(Self(None));
        }
        let is_list = written
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "_-|, ".contains(c));
        let pattern = if is_list {
            let names: Vec<_> = written.split(['|', ',']).map(str::trim).collect();
            format!("^(?:{})$", names.join("|"))
        } else {
            written.into()
        };
        match RegexBuilder::new(&pattern)
            .case_insensitive(ignores_case)
            .build()
        {
            Ok(regex) => Ok(Self(Some(regex))),
            Err(_) => Err(Diagnostic::new(format!(
                "the matcher {} cannot be used",
                text::quoted(written)
            ))
            .fix(
                "write names such as \"Edit|Write\", or a regular expression without look-around",
            )),
        }
    }

    pub fn matches(&self, name: &str) -> bool {
        self.0.as_ref().is_none_or(|regex| regex.is_match(name))
    }
}
