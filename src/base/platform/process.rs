//! Child processes that cannot outlive this one.

use std::collections::BTreeMap;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rustix::process::{Pid, Signal, kill_process_group, test_kill_process_group};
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

/// Programs and all that they start. Dropping it kills them.
pub struct ProcessGroup {
    id: Pid,
    /// Until this member is reaped the group's id cannot be reused, so a kill cannot go astray.
    tether: Mutex<Option<Child>>,
}

/// Starts a program in a process group of its own.
pub fn spawn_tethered(
    command: &[PathBuf],
    dir: &Path,
    env: &BTreeMap<String, String>,
) -> io::Result<Tethered> {
    let ((input, its_input), (talk, its_talk)) = (socket_pair()?, socket_pair()?);
    let (output, its_output) = io::pipe()?;
    let group = ProcessGroup::new()?;
    let mut launcher = shell(LAUNCHER);
    launcher
        .arg("sh")
        .args(command)
        .current_dir(dir)
        .envs(env)
        .env("PWD", dir);
    let child = group.spawn(
        launcher
            .stdin(its_input)
            .stdout(its_talk)
            .stderr(its_output),
    )?;
    Ok(Tethered {
        child,
        group,
        input,
        talk,
        output: Output::from_owned_fd(output.into())?,
    })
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
    pub fn new() -> io::Result<Self> {
        let mut tether = shell(TETHER);
        tether.env_clear().current_dir("/").process_group(0);
        let tether = tether
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        let id = tether
            .id()
            .and_then(|id| Pid::from_raw(id as i32))
            .ok_or(io::ErrorKind::NotFound)?;
        Ok(Self {
            id,
            tether: Some(tether).into(),
        })
    }

    /// Starts a member.
    pub fn spawn(&self, command: &mut Command) -> io::Result<Child> {
        command.process_group(self.id.as_raw_pid()).spawn()
    }

    /// Whether it still ends with this process. A member may have killed the whole group.
    pub fn is_tethered(&self) -> bool {
        let mut tether = self.tether.lock();
        tether.take_if(|child| !matches!(child.try_wait(), Ok(None)));
        tether.is_some()
    }

    /// Kills every member.
    pub fn kill(&self) {
        if let Some(_tether) = self.tether.lock().take() {
            let _ = kill_process_group(self.id, Signal::KILL);
        }
    }

    /// Waits until the members have ended, and kills those that outlast `grace`.
    pub async fn wind_down(mut self, grace: Duration) {
        // While the tether is a member, the group never looks empty.
        let Some(mut tether) = self.tether.get_mut().take() else {
            return;
        };
        let _ = tether.kill().await;
        let started = Instant::now();
        while test_kill_process_group(self.id).is_ok() {
            if started.elapsed() > grace {
                let _ = kill_process_group(self.id, Signal::KILL);
                return;
            }
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    }
}

/// The bytes of memory that a process holds. Only Linux tells.
pub fn memory_of(pid: u32) -> Option<u64> {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    let kib = status
        .lines()
        .find_map(|line| line.strip_prefix("VmRSS:")?.split_whitespace().next())?;
    Some(kib.parse::<u64>().ok()? << 10)
}

/// Another process that has this file open, if we are allowed to see one.
pub fn user_of(file: &std::path::Path) -> Option<u32> {
    let Ok(processes) = std::fs::read_dir("/proc") else {
        let listed = std::process::Command::new("lsof")
            .arg("-t")
            .arg(file)
            .output();
        let ids = String::from_utf8(listed.ok()?.stdout).ok()?;
        return ids.lines().next()?.parse().ok();
    };
    processes.flatten().find_map(|process| {
        let pid = process.file_name().to_str()?.parse().ok()?;
        let mut open = process.path().join("fd").read_dir().ok()?.flatten();
        open.any(|link| link.path().read_link().is_ok_and(|path| path == file))
            .then_some(pid)
    })
}

/// A process's program and arguments, in one line.
pub fn command_line(pid: u32) -> Option<String> {
    let bytes = std::fs::read(format!("/proc/{pid}/cmdline")).or_else(|_| {
        let listed = std::process::Command::new("ps")
            .args(["-ww", "-o", "args=", "-p", &pid.to_string()])
            .output();
        listed.map(|listed| listed.stdout)
    });
    Some(String::from_utf8_lossy(&bytes.ok()?).replace('\0', " "))
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        self.kill();
    }
}

/// What is in a pipe now, whether or not Tokio has heard of it yet.
pub fn read_waiting(output: &Output) -> Vec<u8> {
    let mut bytes = vec![0; rustix::io::ioctl_fionread(output).unwrap_or(0) as usize];
    let length = if bytes.is_empty() {
        0
    } else {
        rustix::io::read(output, &mut bytes).unwrap_or(0)
    };
    bytes.truncate(length);
    bytes
}
