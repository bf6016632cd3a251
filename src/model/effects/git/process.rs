//! Runs git with a deadline, and without the caller's environment.

use std::ffi::OsStr;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Instant;

const MAX_OUTPUT_BYTES: u64 = 32 << 20;

pub fn git(root: &Path) -> Command {
    let mut command = Command::new("git");
    command
        .env_clear()
        .envs(std::env::vars_os().filter(|(name, _)| name == "PATH" || name == "HOME"));
    // A partial clone would otherwise fetch, through a program that its config names.
    command
        .env("GIT_ALLOW_PROTOCOL", "")
        .env("GIT_NO_LAZY_FETCH", "1");
    command
        .arg("-C")
        .arg(root)
        .args(["--work-tree=.", "--no-optional-locks"]);
    command
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    command
}

/// `None` if it fails, or is late.
pub fn output(command: &mut Command, deadline: Instant) -> Option<Vec<u8>> {
    let mut child = command.spawn().ok()?;
    let mut stdout = child.stdout.take()?.take(MAX_OUTPUT_BYTES);
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut bytes = Vec::new();
        if stdout.read_to_end(&mut bytes).is_ok() && stdout.limit() > 0 {
            let _ = sender.send(bytes);
        }
    });
    let bytes = receiver
        .recv_timeout(deadline.saturating_duration_since(Instant::now()))
        .ok();
    if bytes.is_none() {
        let _ = child.kill();
    }
    if child.wait().ok()?.success() {
        bytes
    } else {
        None
    }
}

pub fn output_text(command: &mut Command, deadline: Instant) -> Option<String> {
    let text = String::from_utf8(output(command, deadline)?).ok()?;
    Some(text.trim().into())
}

/// The names in an output that `-z` asked for.
pub fn names_in(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output
        .split(|byte| *byte == 0)
        .filter(|name| !name.is_empty())
}

pub fn as_path(name: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(name))
}

/// A word of the call in a form that git can take for nothing but a commit.
pub fn as_commit(word: &str) -> Option<String> {
    (!word.starts_with('-')).then(|| format!("{word}^{{commit}}"))
}
