//! A client of `serve` that adds as little as it can to a round trip.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

/// Any child that answers a line with a line.
pub struct Client {
    pub child: Child,
    stdout: BufReader<ChildStdout>,
    answer: String,
}

/// The line that dispatches an event.
pub fn request(event: &Value) -> String {
    format!(
        "{}\n",
        json!({"jsonrpc": "2.0", "id": 1, "method": "dispatch", "params": event})
    )
}

impl Client {
    pub fn start(mut command: Command) -> Self {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        Self {
            stdout: BufReader::new(child.stdout.take().unwrap()),
            child,
            answer: String::new(),
        }
    }

    pub fn send(&mut self, lines: &str) {
        self.child
            .stdin
            .as_mut()
            .unwrap()
            .write_all(lines.as_bytes())
            .unwrap();
    }

    pub fn receive(&mut self) -> &str {
        self.answer.clear();
        assert_ne!(
            self.stdout.read_line(&mut self.answer).unwrap(),
            0,
            "the child has gone"
        );
        &self.answer
    }

    pub fn round_trip(&mut self, line: &str) -> &str {
        self.send(line);
        self.receive()
    }

    /// A memory figure of the child's, such as `VmRSS`, in MiB.
    pub fn mib(&self, field: &str) -> f64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.child.id())).unwrap();
        status
            .split_once(field)
            .unwrap()
            .1
            .split_whitespace()
            .nth(1)
            .unwrap()
            .parse::<f64>()
            .unwrap()
            / 1024.0
    }

    /// The processor time of the threads that the child has now.
    pub fn cpu_time(&self) -> std::time::Duration {
        let threads = std::fs::read_dir(format!("/proc/{}/task", self.child.id())).unwrap();
        let stats = threads.map(|thread| {
            std::fs::read_to_string(thread.unwrap().path().join("schedstat")).unwrap()
        });
        std::time::Duration::from_nanos(
            stats
                .map(|line| line.split(' ').next().unwrap().parse::<u64>().unwrap())
                .sum(),
        )
    }

    /// A round trip in which a hook must have done its work, and none may have failed.
    pub fn dispatch(&mut self, line: &str) {
        let answer = self.round_trip(line);
        let has = |status: &str| answer.contains(&format!(r#""status":"{status}""#));
        assert!(
            has("ok") && !has("failed") && !has("timeout") && !answer.contains(r#""warnings""#),
            "{answer}"
        );
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.child.stdin = None;
        self.child.wait().unwrap();
    }
}
