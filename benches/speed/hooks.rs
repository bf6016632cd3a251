//! The native hooks through `serve`, pipe included, against OpenClaw's handlers called in its own process.

use std::time::Duration;

use clawhooks::{Event, Places, Runtime, Status};
use serde_json::{Value, json};

use crate::bench::{Bench, median};
use crate::client::{Client, request};
use crate::openclaw::OpenClaw;
use crate::samples;
use crate::support::{SESSION, State, event};

pub fn run(bench: &mut Bench) {
    log_a_command(bench);
    bootstrap_files(bench);
    note_from_jsonl(bench);
    note_from_the_store(bench);
}

/// The median round trip, and the peak of the server's own memory in MiB.
fn through_serve(state: &State, event: &Value, runs: usize) -> (Duration, f64) {
    let (mut client, line) = (Client::start(state.command(&["serve"])), request(event));
    (median(runs, || client.dispatch(&line)), client.mib("VmHWM"))
}

fn log_a_command(bench: &mut Bench) {
    let states = [(); 2].map(|()| State::with_hooks(json!({"command-logger": {}})));
    let command = event(
        "command:new",
        SESSION,
        json!({"senderId": "1001", "commandSource": "telegram"}),
    );
    let theirs = OpenClaw::current().map(|openclaw| {
        openclaw.handler(
            &states[1],
            json!({"hook": "command-logger", "event": command, "runs": 5000}),
        )
    });
    bench.against_openclaw(
        "log one command",
        through_serve(&states[0], &command, 20_000).0,
        theirs,
        3.0,
    );

    let tokio = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .unwrap();
    let runtime = Runtime::builder(Places::new(states[0].path("")))
        .build()
        .unwrap();
    let ours = median(20_000, || {
        let event = Event::new("command:new", SESSION)
            .with("senderId", "1001")
            .with("commandSource", "telegram");
        assert_eq!(
            tokio.block_on(runtime.dispatch(event)).hooks[0].status,
            Status::Ok
        );
    });
    bench.against_openclaw("log one command, through the library", ours, theirs, 15.0);
}

fn bootstrap_files(bench: &mut Bench) {
    for (job, pattern, npm_packages, runs, target) in [
        (
            "packages/*/AGENTS.md, 20 files",
            "packages/*/AGENTS.md",
            0,
            500,
            4.0,
        ),
        (
            "**/AGENTS.md beside 5,000 npm packages",
            "**/AGENTS.md",
            5000,
            11,
            200.0,
        ),
    ] {
        let state = State::with_hooks(json!({"bootstrap-extra-files": {"paths": [pattern]}}));
        for package in 0..20 {
            state.write(
                &format!("workspace/packages/p{package}/AGENTS.md"),
                samples::prose(2000),
            );
            state.write(&format!("workspace/packages/p{package}/src/index.js"), "");
        }
        for package in 0..npm_packages {
            state.write(
                &format!("workspace/node_modules/m{package}/package.json"),
                "",
            );
            state.write(
                &format!("workspace/node_modules/m{package}/lib/index.js"),
                "",
            );
        }
        let bootstrap = event(
            "agent:bootstrap",
            SESSION,
            json!({"workspaceDir": state.path("workspace"), "bootstrapFiles": []}),
        );
        let job_of_theirs = json!({"hook": "bootstrap-extra-files", "event": bootstrap, "runs": runs, "expect": 20});
        let theirs = OpenClaw::current().map(|openclaw| openclaw.handler(&state, job_of_theirs));
        bench.against_openclaw(
            job,
            through_serve(&state, &bootstrap, 500).0,
            theirs,
            target,
        );
    }
}

fn reset(state: &State, entry: Value) -> Value {
    event(
        "command:new",
        SESSION,
        json!({"agentId": "main", "workspaceDir": state.path("workspace"), "sessionEntry": entry}),
    )
}

/// OpenClaw's notes are not checked as they are timed, so one is read afterwards.
fn assert_saved_text(state: &State) {
    let note = state.read(&format!(
        "workspace/memory/{}",
        state.names("workspace/memory")[0]
    ));
    assert!(note.contains("found the cause"), "{note}");
}

fn note_from_jsonl(bench: &mut Bench) {
    let with_transcript = |bytes| {
        let state =
            State::with_hooks(json!({"session-memory": {"llmSlug": false, "messages": 15}}));
        let file = state.write("agents/main/sessions/s1.jsonl", samples::transcript(bytes));
        std::fs::File::open(&file).unwrap().sync_all().unwrap();
        (
            reset(&state, json!({"sessionId": "s1", "sessionFile": file})),
            state,
        )
    };
    let ((small_reset, small), (large_reset, large)) =
        (with_transcript(1 << 20), with_transcript(100 << 20));
    let theirs = OpenClaw::with_jsonl().map(|openclaw| {
        openclaw.handler(
            &large,
            json!({"hook": "session-memory", "event": large_reset, "runs": 5}),
        )
    });
    theirs.inspect(|_| assert_saved_text(&large));
    let ((_, small_mib), (ours, large_mib)) = (
        through_serve(&small, &small_reset, 100),
        through_serve(&large, &large_reset, 100),
    );
    bench.against_openclaw(
        "session-memory, last 15 messages of 100 MB JSONL",
        ours,
        theirs,
        50.0,
    );
    bench.at_most(
        "  peak memory, against a 1 MB transcript",
        large_mib / small_mib,
        1.2,
        "times",
    );
}

fn note_from_the_store(bench: &mut Bench) {
    // Only OpenClaw can make a real store.
    let Some(openclaw) = OpenClaw::current() else {
        return;
    };
    let state = State::with_hooks(json!({"session-memory": {"messages": 15}}));
    let (messages, reset) = (
        state.write(
            "messages.json",
            json!(samples::conversation(1 << 20)).to_string(),
        ),
        reset(&state, json!({"sessionId": "s1"})),
    );
    let theirs = openclaw.handler(
        &state,
        json!({"hook": "session-memory", "event": reset, "runs": 51, "fillStore": messages}),
    );
    assert_saved_text(&state);
    bench.faster(
        "session-memory, last 15 messages of the SQLite store",
        through_serve(&state, &reset, 51).0,
        ("OpenClaw", theirs),
        2.0,
    );
}
