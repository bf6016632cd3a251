//! The path by which a host is told to start us.

use std::path::PathBuf;

use crate::base::diagnostic::Result;
use crate::base::files::real_path;

/// This program by the path that it was started with. A link outlasts the upgrade that removes its target.
pub fn this_program() -> Result<PathBuf> {
    let real = std::env::current_exe()?;
    let started_as = std::env::args_os()
        .next()
        .and_then(|name| which::which(name).ok());
    let started_as = started_as.and_then(|path| std::path::absolute(path).ok());
    Ok(started_as
        .filter(|path| real_path(path) == real_path(&real))
        .unwrap_or(real))
}
