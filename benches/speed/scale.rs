//! Ten times the input may cost at most ten times the time, and doing nothing must cost nothing.

use std::time::Duration;

use serde_json::{Value, json};

use crate::bench::{Bench, median, median_of_command};
use crate::client::{Client, request};
use crate::samples;
use crate::support::{SESSION, State, event};

pub fn run(bench: &mut Bench) {
    let mut tenfold = |job: &str, large: usize, time: &dyn Fn(usize) -> Duration| {
        bench.within(job, time(large), ("a tenth", time(large / 10)), 10.0)
    };
    for args in [
        &["memory", "list", "--json"][..],
        &["memory", "search", "物流", "timeout"],
    ] {
        tenfold(
            &format!("memory {}, 10,000 notes", args[1]),
            10_000,
            &|count| {
                let state = with_notes(count);
                median_of_command(11, state.command(args))
            },
        );
    }
    let talk = |text: String| json!({"conversation": [{"role": "user", "content": text}]});
    tenfold("save a note beside 10,000", 10_000, &|count| {
        round_trip(
            &with_notes(count),
            "command:new",
            talk(samples::prose(500)),
            51,
        )
    });
    tenfold("1,000 sessions reset at once", 1000, &resets_at_once);
    tenfold("save a note of a 1 MB message", 1 << 20, &|bytes| {
        round_trip(&native(), "command:new", talk(samples::prose(bytes)), 21)
    });
    tenfold("snapshot of a 1 MB message", 1 << 20, &|bytes| {
        round_trip(
            &native(),
            "session:compact:before",
            talk(samples::prose(bytes)),
            21,
        )
    });
    tenfold("a whole note of 10 MB of agent turns", 10 << 20, &|bytes| {
        let context = json!({"conversation": samples::conversation(bytes)});
        round_trip(
            &State::with_hooks(json!({"session-memory": {}})),
            "command:new",
            context,
            5,
        )
    });
    tenfold("keywords in a 1 MB message", 1 << 20, &|bytes| {
        round_trip(
            &native(),
            "pre-process",
            json!({"content": samples::prose(bytes)}),
            21,
        )
    });
    let script = |bytes: usize| json!({"toolName": "exec", "params": {"command": "grep -rn 'a b' src | sort > \"$OUT\"\n".repeat(bytes / 35)}});
    tenfold("keywords in a 100 KB shell script", 100_000, &|bytes| {
        round_trip(&native(), "before_tool_call", script(bytes), 21)
    });
    let guarded = State::with_hooks(json!({"require-confirmation": {}}));
    tenfold(
        "the guard's rules on a 100 KB shell script",
        100_000,
        &|bytes| round_trip(&guarded, "before_tool_call", script(bytes), 21),
    );
    bench.show(
        "the guard's rules on one shell command",
        round_trip(&guarded, "before_tool_call", script(35), 2000),
    );
    bench.show(
        "keywords in one shell command",
        round_trip(&native(), "before_tool_call", script(35), 2000),
    );
    bench.show(
        "before_prompt_build with nothing to add",
        round_trip(&native(), "before_prompt_build", json!({}), 2000),
    );
    idle(bench);
}

fn native() -> State {
    let state = State::new();
    state.configure(json!({"hooks": {"internal": {"enabled": true}}, "security": {"requireConfirmation": ["rm", "shutdown", "删库"]}}));
    state
}

fn round_trip(state: &State, key: &str, context: Value, runs: usize) -> Duration {
    let (mut client, line) = (
        Client::start(state.command(&["serve"])),
        request(&event(key, SESSION, context)),
    );
    median(runs, || client.dispatch(&line))
}

fn with_notes(count: usize) -> State {
    let state = State::with_hooks(json!({"session-memory": {}}));
    (0..count).for_each(|n| {
        drop(state.write(
            &format!("workspace/memory/2026-{:02}-01-note-{n}.md", n % 12 + 1),
            samples::prose(2000),
        ))
    });
    assert!(
        std::process::Command::new("sync")
            .status()
            .unwrap()
            .success()
    );
    state
}

fn resets_at_once(sessions: usize) -> Duration {
    let state = native();
    let reset = |n| {
        request(&event(
            "command:new",
            &format!("agent:main:s{n}"),
            json!({"conversation": samples::turn(n)}),
        ))
    };
    let (mut client, lines) = (
        Client::start(state.command(&["serve"])),
        (0..sessions).map(reset).collect::<String>(),
    );
    median(3, || {
        client.send(&lines);
        (0..sessions).for_each(|_| assert!(client.receive().contains("saved 2 messages")));
    })
}

fn idle(bench: &mut Bench) {
    let state = native();
    let mut client = Client::start(state.command(&["serve"]));
    for key in ["session:compact:before", "command:new"] {
        client.dispatch(&request(&event(
            key,
            SESSION,
            json!({"conversation": samples::conversation(100_000)}),
        )));
    }
    // Until the last flush is done and spare threads have gone.
    std::thread::sleep(Duration::from_secs(12));
    let before = client.cpu_time();
    std::thread::sleep(Duration::from_secs(5));
    bench.at_most(
        "idle serve, processor time in 5 s",
        (client.cpu_time() - before).as_secs_f64() * 1000.0,
        0.0,
        "ms",
    );
    bench.at_most(
        "idle serve after work, memory",
        client.mib("VmRSS"),
        15.0,
        "MiB",
    );
}
