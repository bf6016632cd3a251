//! A throwaway state folder, and ways to run the binary in it.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

pub const SESSION: &str = "agent:main:main";
/// Only a hung test waits this long.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct State {
    home: tempfile::TempDir,
}

pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl State {
    pub fn new() -> Self {
        Self {
            home: tempfile::tempdir().unwrap(),
        }
    }

    /// A state whose `hooks.internal.entries` are these. An entry is enabled unless it says otherwise.
    pub fn with_hooks(entries: Value) -> Self {
        let state = Self::new();
        state.configure(json!({"hooks": {"internal": {"enabled": true, "entries": entries}}}));
        state
    }

    pub fn home(&self) -> &Path {
        self.home.path()
    }

    /// A path under the state folder.
    pub fn path(&self, relative: &str) -> PathBuf {
        self.home().join(".openclaw").join(relative)
    }

    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(relative);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }

    pub fn read(&self, relative: &str) -> String {
        std::fs::read_to_string(self.path(relative))
            .unwrap_or_else(|error| panic!("{relative}: {error}"))
    }

    /// The names in a folder, sorted. None if it does not exist.
    pub fn names(&self, relative: &str) -> Vec<String> {
        let entries = std::fs::read_dir(self.path(relative)).into_iter().flatten();
        let mut names: Vec<_> = entries
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }

    pub fn mode(&self, relative: &str) -> u32 {
        self.path(relative).metadata().unwrap().permissions().mode() & 0o777
    }

    pub fn configure(&self, config: Value) {
        self.write("openclaw.json", format!("{config:#}"));
    }

    /// Writes `<dir>/HOOK.md` and `<dir>/handler.js`, whose function has this body and an `event`.
    pub fn script(&self, dir: &str, events: &[&str], body: &str) {
        let name = dir.rsplit('/').next().unwrap();
        self.write(
            &format!("{dir}/HOOK.md"),
            format!(
                "---\nname: {name}\nmetadata: {}\n---\n",
                json!({"openclaw": {"events": events}})
            ),
        );
        self.write(
            &format!("{dir}/handler.js"),
            format!("export default async function (event) {{\n{body}\n}}\n"),
        );
    }

    /// The audit log's records.
    pub fn audit(&self) -> Vec<Value> {
        self.read("logs/commands.log")
            .lines()
            .filter_map(|line| serde_json::from_str(line).ok())
            .collect()
    }

    pub fn command(&self, args: &[&str]) -> Command {
        // The variable is for timing another build, such as the one in the npm package.
        let other = std::env::var_os("CLAWHOOKS");
        let mut command = Command::new(other.unwrap_or(env!("CARGO_BIN_EXE_clawhooks").into()));
        command
            .args(args)
            .current_dir(self.home())
            .env_clear()
            .stdin(Stdio::null());
        command
            .env("HOME", self.home())
            .env("TZ", "UTC")
            .env("PATH", std::env::var_os("PATH").unwrap());
        command
    }

    pub fn run(&self, args: &[&str]) -> Run {
        let output = self.command(args).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run {
            code: output.status.code().unwrap(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    /// Runs a command that must succeed, and gives what it printed.
    pub fn ok(&self, args: &[&str]) -> String {
        let run = self.run(args);
        assert_eq!(run.code, 0, "{args:?}: {}{}", run.stdout, run.stderr);
        run.stdout
    }

    /// Runs a command that must fail, and gives its error.
    pub fn error(&self, args: &[&str]) -> String {
        let run = self.run(args);
        assert_ne!(run.code, 0, "{args:?}: {}", run.stdout);
        run.stderr
    }

    pub fn json(&self, args: &[&str]) -> Value {
        serde_json::from_str(&self.ok(&[args, &["--json"]].concat())).unwrap()
    }

    pub fn serve(&self) -> Server {
        Server::start(self.command(&["serve"]))
    }
}

/// A running `clawhooks serve`.
pub struct Server {
    pub child: Child,
    stdin: Option<ChildStdin>,
    lines: Receiver<String>,
    last_id: u64,
}

impl Server {
    pub fn start(mut command: Command) -> Self {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let (stdout, (sender, lines)) = (child.stdout.take().unwrap(), channel());
        std::thread::spawn(move || {
            BufReader::new(stdout)
                .lines()
                .map_while(Result::ok)
                .try_for_each(|line| sender.send(line))
        });
        Self {
            stdin: child.stdin.take(),
            child,
            lines,
            last_id: 0,
        }
    }

    pub fn send_line(&mut self, line: impl AsRef<[u8]>) {
        self.stdin
            .as_mut()
            .unwrap()
            .write_all(&[line.as_ref(), b"\n"].concat())
            .unwrap();
    }

    /// Sends an event without waiting, and gives the request's id.
    pub fn send(&mut self, event: Value) -> u64 {
        self.last_id += 1;
        self.send_line(
            json!({"jsonrpc": "2.0", "id": self.last_id, "method": "dispatch", "params": event})
                .to_string(),
        );
        self.last_id
    }

    /// The next line that the server writes.
    pub fn receive(&mut self) -> Value {
        serde_json::from_str(
            &self
                .lines
                .recv_timeout(PATIENCE)
                .expect("serve should answer"),
        )
        .unwrap()
    }

    /// Sends an event and gives its report.
    pub fn call(&mut self, event: Value) -> Value {
        let id = self.send(event);
        let mut answer = self.receive();
        assert!(answer["id"] == id && answer["error"].is_null(), "{answer}");
        answer["result"].take()
    }

    /// Like `call`, for an event in the main session.
    pub fn dispatch(&mut self, key: &str, context: Value) -> Value {
        self.call(event(key, SESSION, context))
    }

    /// Closes the input and waits for a clean exit. Gives the lines that were not received yet.
    pub fn finish(mut self) -> Vec<Value> {
        self.stdin = None;
        assert!(self.child.wait().unwrap().success());
        self.lines
            .iter()
            .map(|line| serde_json::from_str(&line).unwrap())
            .collect()
    }

    /// `kill -9`. Gives the answers that were written before it and not received yet.
    pub fn kill(mut self) -> Vec<Value> {
        self.child.kill().unwrap();
        self.lines
            .iter()
            .filter_map(|line| serde_json::from_str(&line).ok())
            .collect()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub fn event(key: &str, session: &str, context: Value) -> Value {
    let (kind, action) = key.split_once(':').unwrap_or((key, ""));
    json!({"type": kind, "action": action, "sessionKey": session, "context": context})
}

/// Messages that alternate between the user and the assistant.
pub fn conversation(texts: &[&str]) -> Value {
    texts
        .iter()
        .zip(["user", "assistant"].iter().cycle())
        .map(|(text, role)| json!({"role": role, "content": text}))
        .collect()
}

/// All that a report injects, as one text.
pub fn injected(report: &Value) -> String {
    report["inject"]
        .as_array()
        .unwrap()
        .iter()
        .map(|injection| injection["text"].as_str().unwrap())
        .collect::<Vec<_>>()
        .join("\n")
}

/// One field of each item of a JSON array.
pub fn each<'a>(items: &'a Value, field: &str) -> Vec<&'a str> {
    items
        .as_array()
        .unwrap_or_else(|| panic!("not a list: {items}"))
        .iter()
        .map(|item| item[field].as_str().unwrap())
        .collect()
}

pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < PATIENCE, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// The message lines of all the notes in a folder.
pub fn note_lines(state: &State, dir: &str) -> Vec<String> {
    let notes: Vec<_> = state
        .names(dir)
        .iter()
        .map(|name| state.read(&format!("{dir}/{name}")))
        .collect();
    notes
        .iter()
        .flat_map(|note| note.split_once("Summary\n\n").unwrap().1.lines())
        .map(Into::into)
        .collect()
}

/// Everything in the files under these folders of the state, as one text.
pub fn stored_text(state: &State, dirs: &[&str]) -> String {
    let dirs = dirs
        .iter()
        .map(|dir| state.path(dir))
        .filter(|dir| dir.exists());
    let files = dirs.flat_map(|dir| files_under(&dir));
    files
        .map(|file| String::from_utf8_lossy(&std::fs::read(file).unwrap()).into_owned())
        .collect()
}

/// Makes a file look as if it was written this long ago.
pub fn backdate(path: &Path, age: Duration) {
    std::fs::File::open(path)
        .unwrap()
        .set_modified(std::time::SystemTime::now() - age)
        .unwrap();
}

/// Every file in a folder, at any depth.
pub fn files_under(dir: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(dir)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    entries
        .flat_map(|path| {
            if path.is_dir() {
                files_under(&path)
            } else {
                vec![path]
            }
        })
        .collect()
}

/// Starts a command with this as its whole input, and a pipe for its output.
pub fn spawn_with_input(command: &mut Command, input: &str) -> Child {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    child
        .stdin
        .take()
        .unwrap()
        .write_all(input.as_bytes())
        .unwrap();
    child
}
