//! OpenClaw, as `benches/run` installs it, working on the same state folder as we do.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use serde_json::Value;

use crate::bench::Bench;
use crate::support::State;

pub struct OpenClaw {
    node: String,
    dir: String,
}

impl OpenClaw {
    pub fn current() -> Option<Self> {
        Self::named_by("OPENCLAW_DIR")
    }

    /// The release that keeps transcripts as JSONL.
    pub fn with_jsonl() -> Option<Self> {
        Self::named_by("OPENCLAW_JSONL_DIR")
    }

    fn named_by(variable: &str) -> Option<Self> {
        Some(Self {
            node: std::env::var("OPENCLAW_NODE").ok()?,
            dir: std::env::var(variable).ok()?,
        })
    }

    fn node(&self, state: &State) -> Command {
        let mut command = Command::new(&self.node);
        let path = format!(
            "{}:/usr/bin:/bin",
            Path::new(&self.node).parent().unwrap().display()
        );
        command
            .env_clear()
            .env("HOME", state.home())
            .env("TMPDIR", state.home())
            .env("PATH", path)
            .current_dir(state.home());
        command
    }

    pub fn command(&self, state: &State, args: &[&str]) -> Command {
        let mut command = self.node(state);
        command
            .arg(Path::new(&self.dir).join("openclaw.mjs"))
            .args(args);
        command
    }

    /// Runs a script of ours that prints its result on the last line.
    pub fn script(&self, state: &State, name: &str, mut job: Value) -> Value {
        job["install"] = self.dir.clone().into();
        let mut command = self.node(state);
        command
            .env("OPENCLAW_DIR", &self.dir)
            .env("CLAWHOOKS", env!("CARGO_BIN_EXE_clawhooks"));
        let output = command
            .arg(
                Path::new(env!("CARGO_MANIFEST_DIR"))
                    .join("benches/speed")
                    .join(name),
            )
            .arg(job.to_string())
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        serde_json::from_str(
            String::from_utf8_lossy(&output.stdout)
                .lines()
                .last()
                .unwrap(),
        )
        .unwrap()
    }

    /// The median time of a bundled handler. See `openclaw.mjs` for the job's fields.
    pub fn handler(&self, state: &State, job: Value) -> Duration {
        millis(&self.script(state, "openclaw.mjs", job))
    }
}

pub fn millis(value: &Value) -> Duration {
    Duration::from_secs_f64(value.as_f64().unwrap() / 1000.0)
}

impl Bench {
    /// Compares with OpenClaw if it was there to be timed.
    pub fn against_openclaw(
        &mut self,
        job: &str,
        ours: Duration,
        theirs: Option<Duration>,
        target: f64,
    ) {
        match theirs {
            Some(theirs) => self.faster(job, ours, ("OpenClaw", theirs), target),
            None => self.show(job, ours),
        }
    }
}
