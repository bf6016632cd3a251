//! Loads a workspace hook's modules. Their digests are those of the text that is held in memory, and
//! workers get that same text, so no edit fits between check and load.

use std::path::Path;
use std::sync::Arc;

use super::file::File;
use super::pin::Pin;
use super::program::Program;
use crate::base::diagnostic::Result;
use crate::base::text;
use crate::scripts::handler::consent::{Code, Consent};
use crate::scripts::handler::digests::Digests;

pub fn read_code(_dir: &Path, module: &Path) -> Code {
    let program = Program::read(module);
    Code {
        files: digests(&program.loaded()),
        folder: digests(&program.hold_folder()),
        packages: program.package_digests(),
    }
}

/// Reads the code, if it is what the operator enabled.
pub fn load(consent: &Consent) -> Result<Program> {
    let mut program = Program::read(&consent.handler);
    let (approved, time) = consent.approved(digests(&program.loaded()))?;
    let mut changed = digests(&program.hold_folder());
    changed.retain(|path, digest| approved.folder.get(path) != Some(digest));
    program.pin(Pin {
        since: time.into(),
        refused: changed.into_keys().collect(),
        packages: approved.packages,
    });
    Ok(program)
}

fn digests(files: &[Arc<File>]) -> Digests {
    files
        .iter()
        .map(|file| (file.path.clone(), text::digest(&file.text)))
        .collect()
}
