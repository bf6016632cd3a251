//! Lists, restores and deletes the undo hook's copies.

use super::journal;
use crate::builtin;
use crate::config::{Config, Settings};
use crate::diagnostic::Result;
use crate::undo::{Copies, Loss, Restored};

/// The copies in this installation.
pub fn copies(config: &Config) -> Copies {
    Copies::new(
        config.places(),
        builtin::undo::limits(&mut Settings::of_entry(config, "undo")),
    )
}

/// Puts back what a call lost, and logs that.
pub fn restore(config: &Config, loss: &Loss) -> Result<Restored> {
    let restored = copies(config).restore(loss)?;
    journal::add(config, "restore", Some(("note", loss.id.clone())))?;
    Ok(restored)
}
