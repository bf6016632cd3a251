//! Asks a program that only reads, with a deadline and without the caller's environment.

use std::io::Read;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Instant;

const MAX_OUTPUT_BYTES: u64 = 32 << 20;

pub fn command(program: &str) -> Command {
    let mut command = Command::new(program);
    command
        .env_clear()
        .envs(std::env::vars_os().filter(|(name, _)| name == "PATH" || name == "HOME"));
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
