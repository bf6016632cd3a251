//! JSON-RPC 2.0 on standard input and output, one object a line.
//!
//! The reading thread takes each event as far as it goes without waiting. Most finish there, with
//! no hand-over between threads; the rest go on in the Tokio runtime, already in their session's line.

mod host;
mod output;
mod protocol;

use std::io::{self, BufRead, Read};
use std::sync::Arc;
use std::task::{Context, Waker};

use serde_json::Value;
use tokio::sync::Semaphore;

use host::RemoteHost;
use output::Output;
use protocol::{Call, Incoming, RpcError};

use crate::diagnostic::Result;
use crate::platform;
use crate::runtime::{Builder, Runtime};

const MAX_LINE_BYTES: usize = 64 << 20;
/// Reading pauses while this much waits for hooks. A small event counts as `MIN_WEIGHT`.
const MAX_WAITING_BYTES: u32 = 256 << 20;
const MIN_WEIGHT: usize = 64 << 10;

struct Server {
    runtime: Arc<Runtime>,
    output: Output,
    host: RemoteHost,
    room: Arc<Semaphore>,
    tokio: tokio::runtime::Handle,
}

/// Serves until standard input ends and every event is answered.
pub fn run(builder: Builder) -> Result<()> {
    let tokio = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let (output, writer) = Output::start()?;
    let host = RemoteHost::new(output.clone());
    let runtime = Arc::new(tokio.block_on(async { builder.host(host.clone()).build() })?);
    let room = Arc::new(Semaphore::new(MAX_WAITING_BYTES as usize));
    let server = Server { runtime, output, host, room, tokio: tokio.handle().clone() };

    let (input_ended, wait_for_end) = tokio::sync::oneshot::channel::<()>();
    let (runtime, host, room) = (server.runtime.clone(), server.host.clone(), server.room.clone());
    let driver = std::thread::spawn(move || {
        tokio.block_on(async move {
            let _ = wait_for_end.await;
            host.hang_up();
            drop(room.acquire_many(MAX_WAITING_BYTES).await);
            runtime.finish().await;
        });
        // A hook that is stuck in blocking work must not keep the process alive.
        tokio.shutdown_background();
    });
    platform::widen_pipe(io::stdin());
    let read = server.read_requests(io::BufReader::with_capacity(64 << 10, io::stdin().lock()));
    let output = server.output.clone();
    drop(server);
    drop(input_ended);
    driver.join().expect("the driver does not panic");
    output.close();
    writer.join().expect("the writer does not panic");
    Ok(read?)
}

impl Server {
    fn read_requests(&self, mut input: impl BufRead) -> io::Result<()> {
        let mut line = Vec::new();
        while self.output.wait_for_room() {
            line.clear();
            line.shrink_to(MIN_WEIGHT);
            if input.by_ref().take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', &mut line)? == 0 {
                break;
            }
            if line.len() > MAX_LINE_BYTES && !line.ends_with(b"\n") {
                input.skip_until(b'\n')?;
                let error = RpcError::invalid(format!(
                    "the line is over the limit of {} MiB; send a sessionFile in place of a long conversation",
                    MAX_LINE_BYTES >> 20
                ));
                self.output.send(protocol::failure(None, &error));
            } else if !line.trim_ascii().is_empty() {
                self.take(&line);
            }
        }
        Ok(())
    }

    fn take(&self, line: &[u8]) {
        let _inside = self.tokio.enter();
        let (id, call) = match protocol::parse(line) {
            Incoming::Call { id, call } => (id, call),
            Incoming::Answer { id, result } => return self.host.answer(id, result),
            Incoming::Bad { id, error } => return self.output.send(protocol::failure(id.as_deref(), &error)),
        };
        self.runtime.reload_if_changed();
        let answer = match call {
            Call::Dispatch(event) => {
                let weight = line.len().max(MIN_WEIGHT) as u32;
                let wait = || self.tokio.block_on(self.room.clone().acquire_many_owned(weight)).ok();
                let share = self.room.clone().try_acquire_many_owned(weight).ok().or_else(wait);
                let (runtime, output) = (self.runtime.clone(), self.output.clone());
                let mut work = Box::pin(async move {
                    let report = runtime.dispatch(event).await;
                    id.inspect(|id| output.send(protocol::success(id, &report)));
                    drop((runtime, share));
                });
                if work.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending() {
                    self.tokio.spawn(work);
                }
                return;
            }
            Call::Listeners => id.map(|id| protocol::success(&id, &self.runtime.listeners())),
            Call::Approval(event) => match self.runtime.record_approval(&event) {
                Ok(()) => id.map(|id| protocol::success(&id, &Value::Null)),
                Err(problem) => Some(protocol::failure(id.as_deref(), &RpcError::internal(problem))),
            },
        };
        answer.into_iter().for_each(|line| self.output.send(line));
    }
}
