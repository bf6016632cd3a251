//! The task that listens to one worker process for as long as it lives, and ends it.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::sync::{Notify, oneshot};

use super::log::Log;
use super::program::Program;
use super::protocol::{self, MAX_ANSWER_BYTES, Said};
use super::trace;
use crate::diagnostic::Diagnostic;
use crate::platform::{Output, ProcessGroup, Socket};
use crate::{redact, text};

/// How long a worker that is no longer needed may go on with work that its hook left running.
const GRACE: Duration = Duration::from_secs(2);
const MEMORY_CHECKS: Duration = Duration::from_millis(200);
/// A worker that has had no call for this many checks is looked at only rarely, so that an idle `serve` sleeps.
const CHECKS_UNTIL_IDLE: u32 = 25;
const IDLE_MEMORY_CHECKS: Duration = Duration::from_secs(30);
const MAX_WARNINGS: usize = 5;

/// What a worker's callers and its supervisor share.
#[derive(Default)]
pub struct Shared {
    calls: Mutex<Calls>,
    pub called: Notify,
}

#[derive(Default)]
pub struct Calls {
    pub waiting: HashMap<u64, oneshot::Sender<Said>>,
    /// Why the worker is gone, once it is.
    pub ended: Option<Diagnostic>,
    /// Problems that belong to no call, until a report carries them.
    pub warnings: Vec<String>,
}

impl Shared {
    pub fn lock(&self) -> MutexGuard<'_, Calls> {
        self.calls.lock().expect("not poisoned")
    }

    fn warn(&self, warning: &str) {
        let (warning, mut calls) = (text::clip(&redact::mask(warning), 1000).into_owned(), self.lock());
        if calls.warnings.len() < MAX_WARNINGS && !calls.warnings.contains(&warning) {
            calls.warnings.push(warning);
        }
    }
}

pub struct Supervisor {
    pub group: Arc<ProcessGroup>,
    pub talk: BufReader<Socket>,
    pub output: Output,
    pub log: Log,
    pub shared: Arc<Shared>,
    pub program: Arc<Program>,
    pub export: Option<String>,
    pub max_memory_mb: u64,
}

impl Supervisor {
    /// `retired` ends when nobody will call the worker again.
    pub async fn run(mut self, mut child: tokio::process::Child, retired: oneshot::Receiver<()>) {
        let grace = async {
            let _ = retired.await;
            tokio::time::sleep(GRACE).await;
        };
        let verdict = tokio::select! {
            verdict = self.listen() => verdict,
            () = grace => Some(Diagnostic::new("its worker was stopped")),
        };
        self.group.kill();
        let status = child.wait().await.map_or_else(|error| error.to_string(), |status| status.to_string());
        self.drain_output();
        let reason = verdict.unwrap_or_else(|| {
            let last_words = text::clip(self.log.last.trim(), 500);
            let last_words =
                if last_words.is_empty() { String::new() } else { format!("; it last printed: {last_words}") };
            Diagnostic::new(format!("its worker exited ({status}){last_words}"))
        });
        let mut calls = self.shared.lock();
        if calls.waiting.is_empty() && calls.ended.is_none() {
            calls.warnings.push(format!("between events, {}; the hook was loaded afresh", reason.message));
        }
        calls.ended.get_or_insert(reason);
        calls.waiting.clear();
    }

    /// Goes on until the worker hangs up, or until there is a reason to kill it.
    async fn listen(&mut self) -> Option<Diagnostic> {
        let (mut line, mut chunk, mut has_output) = (Vec::new(), vec![0; 64 << 10], true);
        let mut memory_checks = tokio::time::interval(MEMORY_CHECKS);
        memory_checks.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        let mut quiet_checks = 0;
        loop {
            let mut talk = (&mut self.talk).take((MAX_ANSWER_BYTES + 1).saturating_sub(line.len()) as u64);
            tokio::select! {
                read = talk.read_until(b'\n', &mut line) => {
                    if read.is_err() || (line.len() <= MAX_ANSWER_BYTES && !line.ends_with(b"\n")) {
                        return None;
                    }
                    match Said::parse(&String::from_utf8_lossy(&line)) {
                        Ok(said) => self.hear(said).await?,
                        Err(error) => return Some(Diagnostic::new(format!("its worker sent what cannot be read: {error}"))),
                    }
                    quiet_checks = 0;
                    line.clear();
                    line.shrink_to(chunk.len());
                }
                read = self.output.read(&mut chunk), if has_output => match read {
                    Ok(length @ 1..) => self.log.take(&chunk[..length]),
                    _ => has_output = false,
                },
                () = self.shared.called.notified(), if quiet_checks >= CHECKS_UNTIL_IDLE => {
                    quiet_checks = 0;
                    memory_checks.reset();
                }
                _ = memory_checks.tick() => {
                    quiet_checks = if self.shared.lock().waiting.is_empty() { quiet_checks + 1 } else { 0 };
                    if quiet_checks >= CHECKS_UNTIL_IDLE {
                        memory_checks.reset_after(IDLE_MEMORY_CHECKS);
                    }
                    if self.group.leader_memory().is_some_and(|bytes| bytes >> 20 > self.max_memory_mb) {
                        let problem = format!("its worker was killed for using over {} MiB of memory", self.max_memory_mb);
                        return Some(Diagnostic::new(problem).fix("if the hook needs that much, raise its `maxMemoryMb`"));
                    }
                }
            }
        }
    }

    async fn hear(&mut self, said: Said) -> Option<()> {
        if said.setup {
            return self.reply(&protocol::setup(&self.program, self.export.as_deref())).await;
        }
        if let Some(path) = said.find {
            return self.send_source(path).await;
        }
        // What a hook printed is in its log by the time its report is out.
        self.drain_output();
        if let Some(error) = said.error.as_ref().or(said.stray.as_ref()) {
            self.log.take(format!("{error}\n").as_bytes());
        }
        if let Some(error) = &said.stray {
            self.shared.warn(&format!("nothing caught this error: {}", trace::summarize(&self.program, error)));
        }
        if let Some(failure) = self.log.failure.take() {
            self.shared.warn(&failure.to_string());
        }
        if let Some(caller) = said.id.and_then(|id| self.shared.lock().waiting.remove(&id)) {
            let _ = caller.send(said);
        }
        Some(())
    }

    async fn send_source(&mut self, path: PathBuf) -> Option<()> {
        let program = self.program.clone();
        let source = tokio::task::spawn_blocking(move || protocol::source(&program, &path)).await.ok()?;
        self.reply(&source).await
    }

    async fn reply(&mut self, answer: &Value) -> Option<()> {
        self.talk.write_all(&protocol::line(answer).ok()?).await.ok()
    }

    fn drain_output(&mut self) {
        self.log.take(&crate::platform::read_waiting(&self.output));
        self.log.flush();
    }
}

impl Drop for Supervisor {
    /// The Tokio runtime may end before the worker does.
    fn drop(&mut self) {
        self.group.kill();
        let mut calls = self.shared.lock();
        calls.ended.get_or_insert_with(|| Diagnostic::new("its worker was stopped"));
        calls.waiting.clear();
    }
}
