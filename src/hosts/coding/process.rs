//! One process for one event: it always answers in the host's form, and before the host's deadline.

use std::io::Read;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use serde::Deserialize;

use super::exchange::Exchange;
use super::host::{CodingHost, HOST_TIMEOUT};
use super::session::HostSession;
use super::{fail_closed, other_programs};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::json;
use crate::hosts::openclaw;
use crate::model::claude_protocol::{HookEvent, Input, Output};
use crate::model::config::Places;

const DEADLINE: Duration = HOST_TIMEOUT.saturating_sub(Duration::from_secs(5));
const MAX_INPUT_BYTES: u64 = 64 << 20;

/// Reads one event and gives the text to print, which may be empty.
pub fn answer_one_event(
    host: &'static CodingHost,
    places: &Places,
    mut input: impl Read,
) -> String {
    // OpenClaw has started this host as its backend. Its plugin runs the hooks, and knows whose chat it is.
    if std::env::var_os("OPENCLAW_MCP_TOKEN").is_some() {
        let _ = std::io::copy(&mut input, &mut std::io::sink());
        return String::new();
    }
    let started = Instant::now();
    let text = read(input);
    if let Some(program) = text.as_deref().ok().and_then(other_programs::sender_of) {
        other_programs::note(program, places).unwrap_or_else(|problem| tracing::warn!("{problem}"));
        return String::new();
    }
    let Some(event) = text
        .as_deref()
        .map_or(Some(HookEvent::PreToolUse), event_in)
    else {
        return String::new();
    };

    // The hooks get a thread of their own, so that neither a panic nor a hang there keeps us from answering.
    let (sender, answers) = mpsc::channel();
    let its_places = places.clone();
    let worker = std::thread::Builder::new()
        .stack_size(8 << 20)
        .spawn(move || {
            if let Err(problem) = text.and_then(|text| work(host, its_places, &text, &sender)) {
                let _ = sender.send(Err(problem));
            }
        });
    let answer =
        worker
            .map_err(Diagnostic::from)
            .and_then(|_| match answers.recv_timeout(DEADLINE) {
                Ok(answer) => answer,
                Err(RecvTimeoutError::Timeout) => Err(Diagnostic::new(format!(
                    "the hooks took over {} s",
                    DEADLINE.as_secs()
                ))),
                Err(RecvTimeoutError::Disconnected) => Err(Diagnostic::new("it crashed")),
            });
    let output = answer.unwrap_or_else(|problem| {
        tracing::warn!("{problem}");
        fail_closed::after_failure(&problem, event, places)
    });
    // The thread hangs up once the hooks have finished what they left running.
    let _ = answers.recv_timeout(DEADLINE.saturating_sub(started.elapsed()));
    output.print(event, host.rewrite_needs_allow)
}

fn read(input: impl Read) -> Result<String> {
    let mut bytes = Vec::new();
    input.take(MAX_INPUT_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_INPUT_BYTES {
        return Err(Diagnostic::new(format!(
            "the event is over {} MiB",
            MAX_INPUT_BYTES >> 20
        )));
    }
    Ok(crate::base::files::decode(&bytes))
}

/// `None` is an event that we have no use for. Input that names none may be a tool call.
fn event_in(text: &str) -> Option<HookEvent> {
    #[derive(Deserialize)]
    struct Named {
        hook_event_name: String,
    }
    json::parse(text).map_or(Some(HookEvent::PreToolUse), |named: Named| {
        serde_json::from_value(named.hook_event_name.into()).ok()
    })
}

fn work(
    host: &CodingHost,
    places: Places,
    text: &str,
    answers: &Sender<Result<Output>>,
) -> Result<()> {
    let input: Input = json::parse(text)
        .map_err(|error| Diagnostic::new(format!("the event cannot be read: {error}")))?;
    let tokio = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let result = tokio.block_on(async {
        let session = HostSession::of(&input, host, &places);
        let runtime = openclaw::runtime_builder(places).adapter(*host).build()?;
        fail_closed::note_guards(&runtime)?;
        let config = runtime.config();
        let output = Output::default();
        let mut exchange = Exchange {
            host,
            input: &input,
            runtime: &runtime,
            config: &config,
            session,
            output,
        };
        // The guards have had their say by the time that any of our own files can fail.
        let result = exchange.run().await;
        exchange.tell_if_failed(result);
        runtime.count_given(exchange.output.context.as_deref().unwrap_or_default());
        let _ = answers.send(Ok(exchange.output));
        runtime.shutdown().await;
        Ok(())
    });
    tokio.shutdown_background();
    result
}
