//! What 500 installed script hooks cost the commands, and an event that none of them listens to.

use std::time::Duration;

use serde_json::{Value, json};

use crate::bench::{Bench, median, median_of_command};
use crate::client::{Client, request};
use crate::support::{SESSION, State, event};

pub fn run(bench: &mut Bench) {
    for args in [&["list", "--json"][..], &["check"]] {
        let [large, tenth] = [500, 50].map(|count| {
            let state = with_enabled_hooks(count);
            median_of_command(21, state.command(args))
        });
        bench.within(
            &format!("{}, 500 enabled hooks", args[0]),
            large,
            ("a tenth", tenth),
            10.0,
        );
    }
    bench.within(
        "enable one more beside 500",
        enable_one_more(500),
        ("a tenth", enable_one_more(50)),
        10.0,
    );
    let [beside_many, alone] = [500, 0].map(log_a_command);
    bench.within(
        "log a command beside 500 enabled hooks",
        beside_many,
        ("beside none", alone),
        2.0,
    );
}

fn with_enabled_hooks(count: usize) -> State {
    let mut entries: Value = (0..count)
        .map(|n| (format!("hook-{n}"), json!({})))
        .collect();
    entries["command-logger"] = json!({});
    let state = State::with_hooks(entries);
    for n in 0..count {
        state.script(
            &format!("hooks/hook-{n}"),
            &["message:received"],
            "event.messages.push('hi');",
        );
    }
    state
}

/// Each run must really change the config, so it is put back first.
fn enable_one_more(count: usize) -> Duration {
    let state = with_enabled_hooks(count);
    let config = state.read("openclaw.json");
    median(21, || {
        state.write("openclaw.json", &config);
        assert!(state.ok(&["enable", "boot-md"]).contains("Enabled"));
    })
}

fn log_a_command(count: usize) -> Duration {
    let state = with_enabled_hooks(count);
    let mut client = Client::start(state.command(&["serve"]));
    let line = request(&event("command:stop", SESSION, json!({})));
    median(5000, || client.dispatch(&line))
}
