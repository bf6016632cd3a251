//! Lists and corrects the rules in force.

use std::path::Path;

use serde::Serialize;

use super::installation::Installation;
use super::journal;
use super::place::Place;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::language::Language;
use crate::base::redact;
pub use crate::builtin::rules::{Listed, ListedSource};

/// The result of [`list`].
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Rules {
    /// The session whose own rules are among them.
    pub session_key: String,
    /// What was said comes first, and then each file's.
    pub rules: Vec<Listed>,
    /// The checks and files that are faulty. The other rules hold.
    pub problems: Vec<Diagnostic>,
}

/// The rules that hold in this folder. Without a key, the session is the project's open one or the agent's main one.
pub fn list(installation: &Installation, session_key: Option<&str>, folder: &Path) -> Rules {
    let place = Place::of(installation, session_key, folder);
    let all = place.rules(&[]);
    Rules {
        rules: all.listed(&installation.config, Language::En),
        problems: all.all_problems().cloned().collect(),
        session_key: place.session_key,
    }
}

/// Ends the rule with this number or this part of its words, for this person. No file is edited. Gives its words.
pub fn drop(
    installation: &Installation,
    session_key: Option<&str>,
    folder: &Path,
    rule: &str,
) -> Result<String> {
    let all = Place::of(installation, session_key, folder).rules(&[]);
    let rule = all.find(rule.trim())?;
    all.end(rule)?;
    journal::add(&installation.config, "unpin", None)?;
    Ok(redact::mask(&rule.words).into())
}

/// Takes back the drop of a rule in a file, and all that a rule was told to always allow. Gives its words.
pub fn restore(
    installation: &Installation,
    session_key: Option<&str>,
    folder: &Path,
    rule: &str,
) -> Result<String> {
    let all = Place::of(installation, session_key, folder).rules(&[]);
    let rule = all.find(rule.trim())?;
    all.restore(rule)?;
    journal::add(&installation.config, "pin", None)?;
    Ok(redact::mask(&rule.words).into())
}
