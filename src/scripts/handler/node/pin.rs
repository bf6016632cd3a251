//! What a workspace hook may still read from disk after its code was checked.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::base::diagnostic::Result;
use crate::base::platform;
use crate::scripts::handler::consent::changed;
use crate::scripts::handler::digests::{Digests, first_difference};

pub struct Pin {
    /// When the operator enabled the hook.
    pub since: SystemTime,
    /// Files in its folder that have changed since. That matters only if it imports one.
    pub refused: Vec<PathBuf>,
    pub packages: Digests,
}

impl Pin {
    pub fn check_held(&self, path: &Path) -> Result<()> {
        if self.refused.iter().any(|refused| refused == path) {
            Err(changed(path))
        } else {
            Ok(())
        }
    }

    /// For a file that nobody could know of, such as one outside the folder with a computed name.
    pub fn check_age(&self, path: &Path) -> Result<()> {
        if platform::changed_since(&fs_err::symlink_metadata(path)?, self.since) {
            Err(changed(path))
        } else {
            Ok(())
        }
    }

    pub fn check_packages(&self, now: &Digests) -> Result<()> {
        first_difference(&self.packages, now).map_or(Ok(()), |path| Err(changed(path)))
    }
}
