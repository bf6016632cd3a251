//! Lists what an archive holds, to tell which files unpacking it would replace.

use std::path::{Component, Path, PathBuf};
use std::time::Instant;

use super::query;

/// Its files, or `None` if that cannot be told. `archive` is an absolute path.
pub fn members(archive: &Path, is_zip: bool, deadline: Instant) -> Option<Vec<PathBuf>> {
    if !archive.is_file() {
        return None;
    }
    let (program, option) = if is_zip {
        ("unzip", "-Z1")
    } else {
        ("tar", "-tf")
    };
    let mut command = query::command(program);
    let names = query::output_text(
        command.env("LC_ALL", "C.UTF-8").arg(option).arg(archive),
        deadline,
    )?;
    let files = names.lines().filter(|name| !name.ends_with('/'));
    // Both programs keep what they unpack inside the folder.
    let inside = |name| {
        Path::new(name)
            .components()
            .filter(|part| matches!(part, Component::Normal(_)))
            .collect()
    };
    Some(files.map(inside).collect())
}
