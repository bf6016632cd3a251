//! The files that a commit would hold.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::blobs::BlobReader;
use super::checkout::{checkout_of, own_git_folder};
use super::command::GitCommand;
use super::status::FileState;
use crate::base::files;
use crate::model::effects::disk::Disk;
use crate::model::effects::shell::arguments::{has_flag, operands_beside};

const COMMIT_OPTIONS: &str =
    "-m -F -C -c -t --message --file --author --date --fixup --squash --trailer --template";

/// Each file, with where its content comes from.
pub type Committed = BTreeMap<PathBuf, Version>;
pub type Visit<'a> = &'a mut dyn FnMut(&Path, &str, &mut dyn FnMut() -> String);

#[derive(Clone, Copy, PartialEq)]
pub enum Version {
    Staged,
    OnDisk,
}

/// `written` gives the text that the call itself first puts into a file.
pub fn read_commit(
    committed: Committed,
    max_bytes: u64,
    written: &dyn Fn(&Path) -> String,
    visit: Visit,
) {
    let checkout = committed
        .keys()
        .next()
        .and_then(|path| checkout_of(path.parent()?))
        .map(PathBuf::from);
    let mut git = checkout
        .as_ref()
        .and_then(|checkout| BlobReader::open(&own_git_folder(checkout)).ok());
    let mut from_git = |commit: &str, path: &Path| {
        let name = path
            .strip_prefix(checkout.as_ref()?)
            .ok()?
            .to_str()
            .filter(|name| !name.contains('\n'))?;
        let mut bytes = Vec::new();
        let read = git.as_mut()?.read(&format!("{commit}:{name}"), |blob| {
            blob.take(max_bytes).read_to_end(&mut bytes)
        });
        read.ok().map(|_| files::decode(&bytes))
    };
    for (path, version) in &committed {
        let content = match version {
            Version::Staged => from_git("", path).unwrap_or_default(),
            Version::OnDisk => {
                files::read_text(path, max_bytes)
                    .ok()
                    .flatten()
                    .unwrap_or_default()
                    + &written(path)
            }
        };
        if !content.contains('\0') {
            visit(path, &content, &mut || {
                from_git("HEAD", path).unwrap_or_default()
            });
        }
    }
}

/// `earlier` are the git commands before it in the call, and `new_files` what the call writes that is not there yet.
pub fn committed_files(
    commit: &GitCommand,
    earlier: &[GitCommand],
    new_files: &[PathBuf],
    disk: &Disk,
) -> Committed {
    let on_disk = |path| (path, Version::OnDisk);
    let named = operands_beside(commit.arguments(), COMMIT_OPTIONS);
    if commit.subcommand() != "commit" || commit.site.is_remote {
        return Committed::new();
    }
    if !named.is_empty() {
        return selected(commit, &named, new_files, disk)
            .into_iter()
            .map(on_disk)
            .collect();
    }
    let mut files = Committed::new();
    let since_commit = earlier
        .rsplit(|git| git.subcommand() == "commit")
        .next()
        .unwrap_or_default();
    if let Some(status) = disk.status(&disk.resolve(".", &commit.site)) {
        if since_commit.len() == earlier.len() {
            files.extend(
                status
                    .staged
                    .iter()
                    .map(|path| (path.clone(), Version::Staged)),
            );
        }
        if has_flag(commit.arguments(), 'a') || commit.has("--all") {
            let tracked = status
                .entries
                .iter()
                .filter(|(_, state)| state.is_tracked());
            files.extend(tracked.map(|(path, _)| on_disk(path.clone())));
        }
    }
    for git in since_commit {
        match git.subcommand() {
            "add" | "rm" | "mv" => files.extend(
                selected(git, &git.operands(), new_files, disk)
                    .into_iter()
                    .map(on_disk),
            ),
            "reset" | "restore" => {
                let mut named = git.operands();
                named.retain(|word| *word != "HEAD");
                for path in selected(git, &named, new_files, disk) {
                    files.remove(&path);
                }
            }
            _ => {}
        }
    }
    files
}

/// The changed files that a command's pathspecs select. With none, that is all of them.
fn selected(
    git: &GitCommand,
    pathspecs: &[&str],
    new_files: &[PathBuf],
    disk: &Disk,
) -> Vec<PathBuf> {
    let folder = disk.resolve(".", &git.site);
    let named: Vec<_> = pathspecs
        .iter()
        .map(|word| disk.resolve(word, &git.site))
        .collect();
    let words: Vec<_> = pathspecs.iter().map(ToString::to_string).collect();
    let repository = disk.repository(&folder);
    let Some(status) =
        repository.and_then(|repository| repository.status_of(&folder, &words, disk.deadline))
    else {
        return named;
    };
    let takes_untracked = !has_flag(git.arguments(), 'u') && !git.has("--update");
    let is_taken = |state: &FileState| match state {
        FileState::Ignored => git.is_forced(),
        FileState::Untracked => takes_untracked,
        _ => true,
    };
    let mut files: Vec<_> = status
        .entries
        .into_iter()
        .filter(|(_, state)| is_taken(state))
        .map(|(path, _)| path)
        .collect();
    let is_selected = |file: &&PathBuf| {
        let is_named = named.is_empty() || named.iter().any(|path| file.starts_with(path));
        takes_untracked && is_named && file.starts_with(&status.root)
    };
    files.extend(new_files.iter().filter(is_selected).cloned());
    if git.subcommand() != "add" && git.subcommand() != "commit" {
        files.extend(named);
    }
    files
}
