//! JSON-RPC 2.0 on standard input and output, one object a line.
//!
//! One thread reads the requests and gives each event its place in its session's line. All else
//! happens on other threads, so that no hook and no file can hold up the reading.

mod host;
mod output;
mod protocol;

use std::io::{self, BufRead, Read};
use std::sync::Arc;

use host::RemoteHost;
use output::Output;
#[cfg(fuzzing)]
pub use protocol::parse as parse_line;
use protocol::{Call, Incoming, RpcError};
use serde_json::Value;
use serde_json::value::RawValue;
use tokio::sync::Semaphore;

use crate::base::diagnostic::Result;
use crate::base::platform;
use crate::runtime::dispatch::QueueTicket;
use crate::runtime::{Builder, Runtime};

/// Enough that one large event does not hold up the others.
const WORKER_THREADS: usize = 3;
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

/// Each keeps its stack and its share of the heap, and more would only wait for the disk.
const BLOCKING_THREADS: usize = 32;

/// Serves until standard input ends and every event is answered.
pub fn run(builder: Builder) -> Result<()> {
    let tokio = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(WORKER_THREADS)
        .max_blocking_threads(BLOCKING_THREADS)
        .enable_all()
        .build()?;
    let (output, writer) = Output::start()?;
    let host = RemoteHost::new(output.clone());
    let runtime = Arc::new(tokio.block_on(async { builder.host(host.clone()).build() })?);
    let room = Arc::new(Semaphore::new(MAX_WAITING_BYTES as usize));
    let server = Server {
        runtime,
        output,
        host,
        room,
        tokio: tokio.handle().clone(),
    };

    platform::widen_pipe(io::stdin());
    let read = server.read_requests(io::BufReader::with_capacity(64 << 10, io::stdin().lock()));
    server.host.hang_up();
    tokio.block_on(async {
        let _all_answered = server.room.acquire_many(MAX_WAITING_BYTES).await;
        server.runtime.finish().await;
    });
    server.output.close();
    drop(server);
    // A hook that is stuck in blocking work must not keep the process alive.
    tokio.shutdown_background();
    writer.join().expect("the writer does not panic");
    Ok(read?)
}

impl Server {
    fn read_requests(&self, mut input: impl BufRead) -> io::Result<()> {
        let mut line = Vec::new();
        while self.output.wait_for_room() {
            line.clear();
            line.shrink_to(MIN_WEIGHT);
            if input
                .by_ref()
                .take(MAX_LINE_BYTES as u64 + 1)
                .read_until(b'\n', &mut line)?
                == 0
            {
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
        let (id, call) = match protocol::parse(line) {
            Incoming::Call { id, call } => (id, call),
            Incoming::Answer { id, result } => return self.host.answer(id, result),
            Incoming::Bad { id, error } => {
                return self.output.send(protocol::failure(id.as_deref(), &error));
            }
        };
        let weight = line.len().max(MIN_WEIGHT) as u32;
        let share = self
            .tokio
            .block_on(self.room.clone().acquire_many_owned(weight));
        let place = match &call {
            Call::Dispatch(event) => Some(self.runtime.queue_up(event)),
            _ => None,
        };
        let (runtime, output) = (self.runtime.clone(), self.output.clone());
        self.tokio.spawn(async move {
            let answer = answer(
                &runtime,
                call,
                place,
                id.as_deref().unwrap_or(RawValue::NULL),
            )
            .await;
            // Without an id it was a notification.
            if id.is_some() {
                output.send(answer);
            }
            drop(share);
        });
    }
}

async fn answer(
    runtime: &Arc<Runtime>,
    call: Call,
    place: Option<QueueTicket>,
    id: &RawValue,
) -> Vec<u8> {
    if !runtime.is_current() {
        let reloading = runtime.clone();
        if let Err(panic) = tokio::task::spawn_blocking(move || reloading.reload_if_changed()).await
        {
            return protocol::failure(Some(id), &RpcError::internal(panic));
        }
    }
    match call {
        Call::Dispatch(event) => {
            let place = place.unwrap_or_else(|| runtime.queue_up(&event));
            protocol::success(id, &runtime.dispatch_from(place, *event).await)
        }
        Call::Listeners => protocol::success(id, &runtime.listeners()),
        Call::Approval(event) => match runtime
            .record_approval(&event, protocol::decision(&event))
            .await
        {
            Ok(()) => protocol::success(id, &Value::Null),
            Err(problem) => protocol::failure(Some(id), &RpcError::internal(problem)),
        },
    }
}
