//! Transcripts kept as JSON Lines files.

use std::path::{Path, PathBuf};

use super::message::{LineVisitor, MAX_ENTRY_BYTES};
use crate::base::diagnostic::{InFile, Result};
use crate::base::files::{self, file_name};

/// The transcript itself or, after a reset, its newest `<name>.reset.<time>`. Never another session's.
pub fn find(path: &Path) -> Result<Option<PathBuf>> {
    if path.is_file() {
        return Ok(Some(path.into()));
    }
    let Some(dir) = path.parent() else {
        return Ok(None);
    };
    let renamed = format!("{}.reset.", file_name(path));
    Ok(files::list_dir(dir)?
        .into_iter()
        .rfind(|other| file_name(other).starts_with(&renamed)))
}

pub fn read_back(path: &Path, visit: LineVisitor) -> Result<()> {
    let file = crate::base::platform::open_for_reading(path).in_file(path)?;
    files::lines_back(file, MAX_ENTRY_BYTES, |line| {
        match line.map(String::from_utf8_lossy) {
            Some(text) if text.trim().is_empty() => std::ops::ControlFlow::Continue(()),
            text => visit(
                text.as_deref()
                    .map(|text| text.trim_start_matches('\u{feff}')),
            ),
        }
    })
    .in_file(path)
}
