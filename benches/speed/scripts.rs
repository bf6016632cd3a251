//! Script hooks against the least that Node could cost.

use std::process::Command;
use std::time::{Duration, Instant};

use clawhooks::{Event, Places, Runtime};
use serde_json::json;

use crate::bench::{Bench, median, median_of_command};
use crate::client::{Client, request};
use crate::support::{SESSION, State, event};

const HANDLER: &str = "enum Kind { Seen = 'seen' }
export default async function (event: { messages: string[] }): Promise<void> { event.messages.push(Kind.Seen); }";
/// Answers each line with itself. Like our worker, it loads none of Node's streams.
const ECHO: &str =
    "const { readSync, writeSync } = require('node:fs'), buffer = Buffer.alloc(65536);
for (let length; (length = readSync(0, buffer)); ) writeSync(1, buffer, 0, length);";
/// What a host with no warm worker would run for each event.
const ONE_SHOT: &str = "const event = JSON.parse(process.argv[2]); event.messages = ['seen']; console.log(JSON.stringify(event));";
const ROUNDS: usize = 21;
const CALLS_PER_ROUND: usize = 1000;
const STARTS: usize = 61;

pub fn run(bench: &mut Bench) {
    let state = State::with_hooks(json!({"seen": {"enabled": true}}));
    state.script("hooks/seen", &["message:received"], "");
    state.write("hooks/seen/handler.ts", HANDLER);
    let message = event(
        "message:received",
        SESSION,
        json!({"from": "telegram:1", "content": "word ".repeat(180)}),
    );
    let line = request(&message);
    let node = |name: &str, script: &str| {
        let mut command = Command::new("node");
        command
            .arg(state.write(name, script))
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap());
        command
    };

    let (mut serve, mut echo) = (
        Client::start(state.command(&["serve"])),
        Client::start(node("echo.cjs", ECHO)),
    );
    let tokio = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .unwrap();
    let runtime = Runtime::builder(Places::new(state.path("")))
        .build()
        .unwrap();
    let typed: Event = serde_json::from_value(message.clone()).unwrap();
    let [through_serve, through_library, pipe] = in_turns(ROUNDS, || {
        [
            median(CALLS_PER_ROUND, || serve.dispatch(&line)),
            median(CALLS_PER_ROUND, || {
                assert_eq!(
                    tokio.block_on(runtime.dispatch(typed.clone())).messages,
                    ["seen"]
                )
            }),
            median(CALLS_PER_ROUND, || _ = echo.round_trip(&line)),
        ]
    });
    tokio.block_on(runtime.shutdown());
    let mut per_event = node("once.cjs", ONE_SHOT);
    per_event.arg(message.to_string());
    let per_event = median_of_command(STARTS, per_event);
    for (job, time) in [
        (
            "warm script call, 1 KB, through the library",
            through_library,
        ),
        ("the same, from a client through serve", through_serve),
    ] {
        bench.within(job, time, ("a pipe to Node", pipe), 3.0);
        bench.faster(job, time, ("Node per event", per_event), 200.0);
    }

    // From the spawn to the first answer. Ours includes the start of `serve` and the compiling.
    let first_answer = |command: Command, expected: &str| {
        let (started, mut client) = (Instant::now(), Client::start(command));
        assert!(client.round_trip(&line).contains(expected));
        started.elapsed()
    };
    let [ours, bare] = in_turns(STARTS, || {
        [
            first_answer(state.command(&["serve"]), r#"["seen"]"#),
            first_answer(node("echo.cjs", ECHO), "word"),
        ]
    });
    bench.within(
        "start a TypeScript hook and call it once",
        ours,
        ("bare Node", bare),
        1.3,
    );
    many_cold_hooks(bench);
}

/// The first event starts every hook's worker, and compiles its TypeScript.
fn many_cold_hooks(bench: &mut Bench) {
    let first_event = |count: usize| {
        let state = State::with_hooks(
            (0..count)
                .map(|n| (format!("hook-{n}"), json!({})))
                .collect(),
        );
        for n in 0..count {
            state.script(&format!("hooks/hook-{n}"), &["message:received"], "");
            state.write(&format!("hooks/hook-{n}/handler.ts"), HANDLER);
        }
        let (started, mut client) = (Instant::now(), Client::start(state.command(&["serve"])));
        let answer = client.round_trip(&request(&event("message:received", SESSION, json!({}))));
        assert_eq!(answer.matches(r#""seen""#).count(), count);
        started.elapsed()
    };
    let [many, one] = in_turns(11, || [first_event(30), first_event(1)]);
    bench.within(
        "the first event for 30 TypeScript hooks",
        many,
        ("for one", one),
        6.0,
    );
}

/// The median of each figure over several rounds. Taking turns spreads the machine's noise evenly.
pub fn in_turns<const N: usize>(
    rounds: usize,
    mut round: impl FnMut() -> [Duration; N],
) -> [Duration; N] {
    let rounds: Vec<_> = (0..rounds).map(|_| round()).collect();
    std::array::from_fn(|figure| middle(rounds.iter().map(|round| round[figure]).collect()))
}

fn middle(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}
