//! What a workspace hook may still read from disk after its code was checked.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::packages::{self, Digests};
use crate::diagnostic::{Diagnostic, Result};
use crate::platform;

pub struct Pin {
    /// When the operator enabled the hook.
    pub since: SystemTime,
    /// Files in its folder that have changed since. That matters only if it imports one.
    pub refused: Vec<PathBuf>,
    pub packages: Digests,
}

impl Pin {
    pub fn check_held(&self, path: &Path) -> Result<()> {
        if self.refused.iter().any(|refused| refused == path) { Err(changed(path)) } else { Ok(()) }
    }

    /// For a file that nobody could know of, such as one outside the folder with a computed name.
    pub fn check_age(&self, path: &Path) -> Result<()> {
        if platform::changed_since(&fs_err::symlink_metadata(path)?, self.since) { Err(changed(path)) } else { Ok(()) }
    }

    pub fn check_packages(&self, now: &Digests) -> Result<()> {
        packages::first_difference(&self.packages, now).map_or(Ok(()), |path| Err(changed(path)))
    }
}

/// The problem with code that the operator has not agreed to.
pub fn changed(path: &Path) -> Diagnostic {
    Diagnostic::new("has changed since this workspace hook was enabled")
        .in_file(path)
        .fix("review it, then run `clawhooks enable` for the hook again")
}
