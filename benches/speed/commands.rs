//! The command line.

use serde_json::json;

use crate::bench::{Bench, median, median_of_command, peak_mib};
use crate::openclaw::OpenClaw;
use crate::support::State;

pub fn run(bench: &mut Bench) {
    let openclaw = OpenClaw::current();
    let state = State::with_hooks(json!({"session-memory": {"enabled": true}}));
    let ours = median_of_command(200, state.command(&["list", "--json"]));
    let theirs = openclaw
        .as_ref()
        .map(|openclaw| openclaw.command(&state, &["hooks", "list", "--json"]));
    bench.at_most(
        "list --json, memory",
        peak_mib(&state.command(&["list", "--json"])),
        10.0,
        "MiB",
    );
    theirs
        .iter()
        .for_each(|theirs| println!("{:<58}{:>10.1} MiB", "  OpenClaw's", peak_mib(theirs)));
    bench.against_openclaw(
        "list --json",
        ours,
        theirs.map(|theirs| median_of_command(3, theirs)),
        1000.0,
    );

    // Each run must really change the file, so it is put back first.
    let config = state.read("openclaw.json");
    let enable = |runs, mut command: std::process::Command| {
        median(runs, || {
            state.write("openclaw.json", &config);
            assert!(
                command.output().unwrap().status.success()
                    && state.read("openclaw.json").contains("boot-md")
            );
        })
    };
    let ours = enable(100, state.command(&["enable", "boot-md"]));
    let theirs = openclaw
        .map(|openclaw| enable(3, openclaw.command(&state, &["hooks", "enable", "boot-md"])));
    bench.against_openclaw("enable", ours, theirs, 500.0);

    let state = State::with_hooks(json!({"command-logger": {}, "session-memory": {}}));
    bench.show(
        "emit, which logs one command",
        median_of_command(30, state.command(&["emit", "command:stop"])),
    );
    assert_eq!(state.audit().len(), 31);
    for args in [
        &["status"][..],
        &["check"],
        &["info", "session-memory"],
        &["demo"],
    ] {
        bench.show(&args.join(" "), median_of_command(30, state.command(args)));
    }
}
