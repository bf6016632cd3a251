//! The task that talks to one worker process for as long as it lives, and ends it.

use std::sync::Arc;
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::Child;
use tokio::sync::mpsc::{UnboundedReceiver, WeakUnboundedSender};
use tokio::sync::oneshot;
use tokio::task::spawn_blocking;
use tokio::time::{sleep, timeout};

use super::program::Program;
use super::protocol::{self, Message};
use super::shared::Shared;
use super::trace;
use crate::base::diagnostic::Diagnostic;
use crate::base::platform::{self, Output, Socket};
use crate::base::text;
use crate::scripts::handler::exchange::MAX_ANSWER_BYTES;
use crate::scripts::handler::launch::{GRACE, Launch, MEMORY_CHECK_INTERVAL};
use crate::scripts::handler::log::Log;

/// A worker that has had no call for this many checks is looked at only rarely, so that an idle `serve` sleeps.
const CHECKS_UNTIL_IDLE: u32 = 25;
const IDLE_CHECK_INTERVAL: Duration = Duration::from_secs(30);
const CHUNK_BYTES: usize = 64 << 10;

pub struct Supervisor {
    pub shared: Arc<Shared>,
    pub program: Arc<Program>,
    pub launch: Launch,
    pub pid: Option<u32>,
}

pub struct Streams {
    /// Calls and pings go here.
    pub input: Socket,
    /// The worker speaks here, and its questions are answered here.
    pub talk: Socket,
    /// What the hook prints.
    pub output: Output,
    /// Lines for `input`.
    pub queued: UnboundedReceiver<Vec<u8>>,
    pub pings: WeakUnboundedSender<Vec<u8>>,
    /// Ends when nobody will call the worker again.
    pub retired: oneshot::Receiver<()>,
}

impl Supervisor {
    pub async fn run(self, mut child: Child, streams: Streams, mut log: Log) {
        let Streams {
            input,
            talk,
            mut output,
            queued,
            pings,
            retired,
        } = streams;
        let grace = async {
            let _ = retired.await;
            sleep(GRACE).await;
        };
        tokio::select! {
            () = self.listen(BufReader::new(talk), &mut output, &mut log) => {}
            _ = async { tokio::join!(feed(input, queued), self.watch(pings)) } => {}
            () = grace => self.kill(Diagnostic::new("its worker was stopped")),
        }
        self.shared.group.kill();
        let status = child
            .wait()
            .await
            .map_or_else(|error| error.to_string(), |status| status.to_string());
        log.take(&platform::read_waiting(&output));
        log.close();
        self.write_log(&mut log).await;

        let mut message = format!("its worker exited ({status})");
        if !log.last_written().is_empty() {
            message += &format!("; it last printed: {}", text::clip(log.last_written(), 500));
        }
        self.kill(Diagnostic::new(message));
    }

    /// If no call waits to hear the reason, the next report carries it.
    fn kill(&self, reason: Diagnostic) {
        let warning = format!(
            "between events, {}; the hook was loaded afresh",
            reason.message
        );
        if self.shared.kill(reason) && self.shared.calls().is_idle() {
            self.shared.warn(&warning);
        }
    }

    /// Looks for a blocked thread and for too much memory. It never ends.
    async fn watch(&self, pings: WeakUnboundedSender<Vec<u8>>) {
        let patience = self.launch.patience;
        let mut idle_checks = 0;
        loop {
            if idle_checks >= CHECKS_UNTIL_IDLE
                && timeout(IDLE_CHECK_INTERVAL, self.shared.activity.notified())
                    .await
                    .is_ok()
            {
                idle_checks = 0;
            }
            sleep(MEMORY_CHECK_INTERVAL.min(patience / 4)).await;
            idle_checks = if self.shared.calls().is_idle() {
                idle_checks + 1
            } else {
                0
            };

            self.shared.calls().release_bystanders();
            self.shared.kill_if_needed(patience);
            if self.shared.calls().start_ping()
                && let Some(pings) = pings.upgrade()
            {
                let _ = pings.send(protocol::PING.into());
            }
            if let Err(problem) = self.launch.check_memory("its worker", self.pid) {
                self.kill(problem);
            }
        }
    }

    /// Goes on until the worker hangs up or talks nonsense.
    async fn listen(&self, mut talk: BufReader<Socket>, output: &mut Output, log: &mut Log) {
        let mut line = Vec::new();
        let mut chunk = vec![0; CHUNK_BYTES];
        let mut has_output = true;
        loop {
            let mut limited =
                (&mut talk).take((MAX_ANSWER_BYTES + 1).saturating_sub(line.len()) as u64);
            tokio::select! {
                read = limited.read_until(b'\n', &mut line) => {
                    if read.is_err() || (line.len() <= MAX_ANSWER_BYTES && !line.ends_with(b"\n")) {
                        return;
                    }
                    match Message::parse(&String::from_utf8_lossy(&line)) {
                        Ok(message) => self.hear(message, &mut talk, output, log).await,
                        Err(error) => {
                            let problem = format!("its worker sent what cannot be read: {error}");
                            return self.kill(Diagnostic::new(problem));
                        }
                    }
                    line.clear();
                    line.shrink_to(CHUNK_BYTES);
                }
                read = output.read(&mut chunk), if has_output => match read {
                    Ok(length @ 1..) => {
                        log.take(&chunk[..length]);
                        self.write_log(log).await;
                    }
                    _ => has_output = false,
                },
            }
        }
    }

    async fn hear(
        &self,
        message: Message,
        talk: &mut BufReader<Socket>,
        output: &Output,
        log: &mut Log,
    ) {
        // A write fails only if the worker is gone, which the next read shows.
        match message {
            Message::Setup => {
                let _ = talk
                    .write_all(&protocol::setup(
                        &self.program,
                        self.launch.export.as_deref(),
                    ))
                    .await;
            }
            Message::Import { specifier, from } => {
                let program = self.program.clone();
                if let Ok(line) =
                    spawn_blocking(move || protocol::source(&program, &specifier, &from)).await
                {
                    let _ = talk.write_all(&line).await;
                }
            }
            Message::Running(id) => self.shared.calls().heard_running(id),
            Message::StartedProgram => self.shared.calls().heard_program_start(),
            Message::Pong => self.shared.calls().heard_pong(),
            Message::Uncaught(error) => {
                self.shared.warn(&format!(
                    "nothing caught this error: {}",
                    trace::summarize(&self.program, &error)
                ));
                self.catch_up_log(Some(&error), output, log).await;
            }
            Message::Answer(answer) => {
                // What a hook printed is in its log by the time its report is out.
                self.catch_up_log(answer.error.as_deref(), output, log)
                    .await;
                self.shared.calls().heard_answer(*answer);
            }
        }
    }

    async fn catch_up_log(&self, error: Option<&str>, output: &Output, log: &mut Log) {
        log.take(&platform::read_waiting(output));
        log.end_line();
        if let Some(error) = error {
            log.take(error.as_bytes());
            log.end_line();
        }
        self.write_log(log).await;
    }

    async fn write_log(&self, log: &mut Log) {
        if let Err(problem) = log.write().await {
            self.shared.warn(&problem.to_string());
        }
    }
}

/// Callers do not write for themselves, since a deadline could cut a line in two.
async fn feed(mut input: Socket, mut queued: UnboundedReceiver<Vec<u8>>) {
    while let Some(line) = queued.recv().await {
        if input.write_all(&line).await.is_err() {
            return;
        }
    }
}

impl Drop for Supervisor {
    /// This also runs if the Tokio runtime ends before the worker does.
    fn drop(&mut self) {
        self.shared.group.kill();
        self.shared.calls().fail_all();
    }
}
