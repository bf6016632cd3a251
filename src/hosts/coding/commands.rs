//! Our chat commands and our skills, as files that a host lists. A command of the person's own always wins.

use std::path::{Path, PathBuf};

use super::host::CodingHost;
use crate::base::diagnostic::Result;
use crate::base::files;

/// Tells our files from the person's.
const MARK: &str = "<!-- Written by `clawhooks attach`, and removed by `clawhooks detach`. -->";
const MAX_BYTES: u64 = 1 << 20;
/// Each command's name, its hook, and its description.
const COMMANDS: [(&str, &str, &str); 4] = [
    (
        "rules",
        "compact-guardian",
        "List, pin or drop the rules in force",
    ),
    (
        "notes",
        "session-memory",
        "Search or forget saved notes, or switch them off and on",
    ),
    ("audit", "command-logger", "Review what the agent has done"),
    ("undo", "undo", "Put back what a call or a turn changed"),
];

const SKILLS: [(&str, &str); 2] = [
    (
        "memory",
        include_str!("../../../bundled/session-memory/SKILL.md"),
    ),
    ("undo", include_str!("../../../bundled/undo/SKILL.md")),
];

/// What a message is, as far as commands go.
#[derive(PartialEq)]
pub enum Typed {
    /// One of ours, here in the form `/name arguments`.
    Ours(String),
    Theirs,
    Other,
}

pub fn read(host: &CodingHost, words: &str, project: &Path) -> Typed {
    let Some(line) = words
        .strip_prefix(host.commands.prefix)
        .or(words.strip_prefix('/'))
    else {
        return Typed::Other;
    };
    let name = line.split_whitespace().next().unwrap_or_default();
    if !words.starts_with("/clawhooks:") && has_own(host, name, project) {
        Typed::Theirs
    } else if COMMANDS.iter().any(|(ours, ..)| *ours == name) {
        Typed::Ours(format!("/{line}"))
    } else {
        Typed::Other
    }
}

fn has_own(host: &CodingHost, name: &str, project: &Path) -> bool {
    let roots = [host.home(), project.join(format!(".{}", host.name))];
    let mut paths = roots.iter().flat_map(|root| {
        host.commands
            .own_places
            .iter()
            .map(|place| files::user_path(place.replace("{}", name), root))
    });
    paths.any(|path| path.is_file() && !is_ours(&path))
}

fn is_ours(path: &Path) -> bool {
    files::read_text(path, MAX_BYTES).is_ok_and(|text| text.is_some_and(|text| text.contains(MARK)))
}

/// The files that we want the host to have. `program` is the shell command that starts us.
fn wanted(host: &CodingHost, program: &str) -> Vec<(PathBuf, String)> {
    let skill = |(name, text): (&str, &str)| {
        let text = format!("{}\n{MARK}\n", text.replace("{program}", program));
        vec![(format!("skills/clawhooks-{name}/SKILL.md"), text)]
    };
    let mut sets = Vec::from(SKILLS.map(skill));
    for (name, hook, description) in COMMANDS {
        let text = format!(
            "{MARK}\nIf a note from [clawhooks] came with this message and says what to run, do that. Otherwise clawhooks should have answered this command itself, and has not. Then do nothing, except to tell the user to run `clawhooks enable {hook}` and `clawhooks status`.\n"
        );
        sets.push((host.commands.files)(name, description, &text));
    }
    let sets = sets.into_iter().map(|set| {
        set.into_iter()
            .map(|(path, text)| (host.home().join(path), text))
            .collect::<Vec<_>>()
    });
    sets.filter(|set| !set[0].0.exists() || is_ours(&set[0].0))
        .flatten()
        .collect()
}

/// Writes the files that are missing or out of date, and gives one line for each.
pub fn install(host: &CodingHost, program: &str, dry_run: bool) -> Result<Vec<String>> {
    let mut changes = Vec::new();
    for (path, text) in wanted(host, program)
        .into_iter()
        .filter(|(path, text)| !files::holds(path, text))
    {
        if !dry_run {
            files::write_private(&path, text.as_bytes())?;
        }
        changes.push(format!("write {}", path.display()));
    }
    Ok(changes)
}

/// Removes our files and the folders that held only those, and gives one line for each file.
pub fn remove(host: &CodingHost, dry_run: bool) -> Result<Vec<String>> {
    let mut changes = Vec::new();
    for (path, _) in wanted(host, "")
        .into_iter()
        .filter(|(path, _)| path.exists())
    {
        if !dry_run {
            files::remove(&path)?;
            let _ = path
                .ancestors()
                .skip(1)
                .take_while(|dir| *dir != host.home())
                .try_for_each(std::fs::remove_dir);
        }
        changes.push(format!("remove {}", path.display()));
    }
    Ok(changes)
}
