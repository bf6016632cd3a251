//! The message that a program such as `git commit` or `gh pr create` is given.

use super::disk::Disk;
use super::git::GitCommand;
use super::operation::Operation;
use super::shell::arguments::{before_dashes, is_in, values_of};
use super::shell::{Run, UNKNOWN, UNKNOWN_NAME};
use crate::base::files;

const MAX_FILE_BYTES: u64 = 1 << 20;

/// What cannot be seen of it is [`UNKNOWN`]. `earlier` may have written the file that it is read from.
pub fn message_of(run: &Run, earlier: &[Operation], disk: &Disk) -> Option<String> {
    let git = GitCommand::of(run);
    let (arguments, text_options, file_options) = match &git {
        Some(git) if is_in("commit tag merge", git.subcommand()) => {
            (git.arguments(), "-m --message", "-F --file")
        }
        None if is_in("gh glab", &run.program) => (
            &run.arguments[..],
            "-t -b --title --body --description",
            "-F --body-file --notes-file",
        ),
        _ => return None,
    };
    let arguments = before_dashes(arguments);
    let site = git.as_ref().map_or(&run.site, |git| &git.site);
    let content_of = |file: &str| {
        if file == "-" {
            return run.input.clone();
        }
        let path = disk.resolve(file, site);
        let mut effects = earlier.iter().flat_map(|operation| &operation.effects);
        match effects.rfind(|effect| effect.act.changes_files() && effect.file() == Some(&path)) {
            Some(write) => write.content_after(""),
            None if disk.can_look() && path.is_file() => {
                files::read_text(&path, MAX_FILE_BYTES).ok()?
            }
            None => None,
        }
    };
    let mut parts: Vec<String> = values_of(arguments, text_options).map(Into::into).collect();
    parts.extend(
        values_of(arguments, file_options)
            .map(|file| content_of(file).unwrap_or(UNKNOWN_NAME.into())),
    );
    // An editor, an earlier commit or the branch's commits supply it.
    if (git.is_some() && parts.is_empty())
        || arguments.iter().any(|word| word.starts_with("--fill"))
    {
        parts.push(UNKNOWN.into());
    }
    parts.extend(values_of(arguments, "--trailer").map(Into::into));
    Some(parts.join("\n\n"))
}
