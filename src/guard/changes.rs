//! The files that a shell command writes or deletes, as far as its text shows.

use super::outputs;
use super::shell::arguments::{has_flag, operands};
use super::shell::{self, Run, Site, Step, UNKNOWN, programs};
use crate::conversation::Action;

/// The `Write` and `Delete` actions of a shell command on this machine. Unknown parts of a path are `…`.
pub fn file_changes(command: &str) -> Vec<Action> {
    let mut changes = Vec::new();
    let mut add = |action: fn(std::path::PathBuf) -> Action, path: &str, site: &Site| {
        if !site.is_remote && !path.starts_with("/dev/") {
            changes.push(action(site.join(path).replace(UNKNOWN, "…").into()));
        }
    };
    for step in shell::steps(command, &Site::default()) {
        match step {
            Step::Overwrite { path, site, .. } | Step::Append { path, site } => {
                add(Action::Write, &path, &site)
            }
            Step::Run(run) => {
                for path in deleted_by(&run) {
                    add(Action::Delete, &path, &run.site);
                }
                for path in written_by(&run) {
                    add(Action::Write, &path, &run.site);
                }
            }
            Step::Hidden | Step::Unparsable => {}
        }
    }
    changes
}

fn deleted_by(run: &Run) -> Vec<String> {
    let files = programs::file_operands(run);
    let has = |option: &str| run.arguments.iter().any(|word| word == option);
    let deleted = match (run.program.as_str(), files.as_slice()) {
        ("rm" | "rmdir" | "unlink" | "shred" | "rimraf" | "trash", all) => all,
        ("git", ["rm", rest @ ..]) if !has("--cached") => rest,
        ("mv", [sources @ .., _]) => sources,
        ("find", _) if has("-delete") => return shell::found_paths(run),
        _ => &[],
    };
    deleted.iter().map(|path| path.to_string()).collect()
}

fn written_by(run: &Run) -> Vec<String> {
    let edits_in_place =
        || has_flag(&run.arguments, 'i') || run.arguments.iter().any(|word| word == "--in-place");
    let written = match (run.program.as_str(), operands(&run.arguments).as_slice()) {
        ("touch" | "truncate", _) => programs::file_operands(run),
        ("cp" | "mv" | "install", [_, .., destination]) => vec![*destination],
        // The first operand is the script. On macOS an empty one comes before it.
        ("sed" | "perl", ["", _, files @ ..] | [_, files @ ..]) if edits_in_place() => files.into(),
        ("dd", words) => words
            .iter()
            .filter_map(|word| word.strip_prefix("of="))
            .collect(),
        _ => outputs::replaced(run),
    };
    written
        .into_iter()
        .filter(|path| *path != "-")
        .map(String::from)
        .collect()
}
