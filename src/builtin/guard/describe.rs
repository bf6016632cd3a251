//! Says in a few words which files would be lost.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use crate::base::language::{Language, Text};
use crate::model::effects::disk::Disk;
use crate::model::effects::pattern::is_like;
use crate::model::effects::shell::UNKNOWN_NAME;

const MAX_NAMED: usize = 3;

/// Names the first few, and counts the others.
pub fn listed(count: usize, name: impl Fn(usize) -> String, language: Language) -> Vec<String> {
    let mut parts: Vec<_> = (0..count.min(MAX_NAMED)).map(name).collect();
    if count > MAX_NAMED {
        parts.push(language.fill(Text::AndMore, &[&(count - MAX_NAMED)]));
    }
    parts
}

/// A path, or for a folder how many files it holds.
pub fn described(path: &Path, is_remote: bool, disk: &Disk, language: Language) -> String {
    let shown = disk.shown(path);
    if shown.starts_with('…') && !is_remote && path.iter().count() == 1 {
        return language.say(Text::UnknownPath);
    }
    // What `find` gives is `FOLDER/…` or `FOLDER/…/NAME`.
    let folder: PathBuf = path
        .iter()
        .take_while(|name| *name != UNKNOWN_NAME)
        .collect();
    let is_search = folder != path;
    if is_remote
        || !disk.can_look()
        || !path.is_absolute()
        || !folder.is_dir()
        || path.iter().count() > folder.iter().count() + 2
    {
        return shown;
    }
    let wanted = path
        .file_name()
        .filter(|name| is_search && *name != UNKNOWN_NAME)
        .map_or("*".into(), |name| name.to_string_lossy());
    let mut files = 0;
    let is_complete = disk.walk(&folder, |entry, is_folder| {
        let mut names = entry.strip_prefix(&folder).unwrap_or(entry).iter();
        files +=
            usize::from(!is_folder && names.any(|name| is_like(&wanted, &name.to_string_lossy())));
        ControlFlow::Continue(())
    });
    let form = match (is_complete, is_search) {
        (_, true) if files == 0 || !is_complete => return shown,
        (false, _) => Text::AtLeastUnder,
        (true, true) => Text::UpToUnder,
        (true, false) => Text::Under,
    };
    language.fill(
        form,
        &[&language.count(Text::Files, files), &disk.shown(&folder)],
    )
}
