//! The command line.

use serde_json::json;

use crate::bench::{Bench, median_of_command, peak_mib};
use crate::support::State;

pub fn run(bench: &mut Bench) {
    let state = State::with_hooks(json!({"session-memory": {"enabled": true}}));
    bench.show("list --json", median_of_command(200, state.command(&["list", "--json"])));
    bench.at_most("list --json, memory", peak_mib(&state.command(&["list", "--json"])), 10.0, "MiB");
}
