//! Child processes that cannot outlive this one.

use std::collections::BTreeMap;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Mutex;

use rustix::process::{Pid, Signal, kill_process_group};
use tokio::process::{Child, Command};

pub type Socket = tokio::net::UnixStream;
pub type Output = tokio::net::unix::pipe::Receiver;

/// Safe Rust can hand a child only its three standard streams, so a shell moves two of them aside.
const LAUNCHER: &str = r#"exec "$@" 3<&0 4<&1 </dev/null >&2"#;
/// Waits on a pipe that closes when this process ends, however it ends, and then kills its own group.
const TETHER: &str = "trap '' HUP INT TERM; read _; kill -s KILL 0";

/// A running program, and the ends of its streams.
pub struct Tethered {
    pub child: Child,
    pub group: ProcessGroup,
    /// Its descriptor 3.
    pub input: Socket,
    /// Its descriptor 4.
    pub talk: Socket,
    /// Its standard output and error.
    pub output: Output,
}

/// A program and all that it starts. Dropping it kills them.
pub struct ProcessGroup {
    leader: Pid,
    /// Until this member is reaped the group's id cannot be reused, so a kill cannot go astray.
    tether: Mutex<Option<Child>>,
}

/// Starts a program in a process group of its own.
pub fn spawn_tethered(command: &[PathBuf], dir: &Path, env: &BTreeMap<String, String>) -> io::Result<Tethered> {
    let ((input, its_input), (talk, its_talk)) = (socket_pair()?, socket_pair()?);
    let (output, its_output) = io::pipe()?;
    let mut launcher = shell(LAUNCHER);
    launcher.arg("sh").args(command).current_dir(dir).envs(env).env("PWD", dir).process_group(0);
    let child = launcher.stdin(its_input).stdout(its_talk).stderr(its_output).spawn()?;
    let leader = child.id().and_then(|id| Pid::from_raw(id as i32)).ok_or(io::ErrorKind::NotFound)?;
    let mut tether = shell(TETHER);
    tether.env_clear().current_dir("/").process_group(leader.as_raw_pid());
    let tether = tether.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    let group = ProcessGroup { leader, tether: Some(tether).into() };
    Ok(Tethered { child, group, input, talk, output: Output::from_owned_fd(output.into())? })
}

fn shell(script: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", script]);
    command
}

fn socket_pair() -> io::Result<(Socket, OwnedFd)> {
    let (ours, theirs) = UnixStream::pair()?;
    ours.set_nonblocking(true)?;
    Ok((Socket::from_std(ours)?, theirs.into()))
}

impl ProcessGroup {
    /// Kills every member.
    pub fn kill(&self) {
        if let Some(_tether) = self.tether.lock().expect("not poisoned").take() {
            let _ = kill_process_group(self.leader, Signal::KILL);
        }
    }

    /// The bytes of memory that the first program holds. Only Linux tells.
    pub fn leader_memory(&self) -> Option<u64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.leader.as_raw_pid())).ok()?;
        let kib = status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.split_whitespace().next())?;
        Some(kib.parse::<u64>().ok()? << 10)
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        self.kill();
    }
}

/// What is in a pipe now, whether or not Tokio has heard of it yet.
pub fn read_waiting(output: &Output) -> Vec<u8> {
    let mut bytes = vec![0; rustix::io::ioctl_fionread(output).unwrap_or(0) as usize];
    let length = if bytes.is_empty() { 0 } else { rustix::io::read(output, &mut bytes).unwrap_or(0) };
    bytes.truncate(length);
    bytes
}
