//! Lists, restores and deletes the undo hook's copies.

use super::journal;
use crate::base::diagnostic::Result;
use crate::builtin;
use crate::builtin::undo::{Copies, LostWork, Restored};
use crate::model::config::{Config, Settings};

/// The copies in this installation.
pub fn copies(config: &Config) -> Copies {
    Copies::new(
        config.places(),
        builtin::undo::hook::limits(&mut Settings::of_entry(config, "undo")),
    )
}

/// Puts back what a call lost, and logs that.
pub fn restore(config: &Config, loss: &LostWork) -> Result<Restored> {
    let restored = copies(config).restore(loss)?;
    journal::add(config, "restore", Some(("note", loss.id.clone())))?;
    Ok(restored)
}
