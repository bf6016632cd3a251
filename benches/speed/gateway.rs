//! A whole turn of the real gateway, from the chat message to the reply.

use serde_json::json;

use crate::bench::Bench;
use crate::openclaw::{OpenClaw, millis};
use crate::support::State;

pub fn run(bench: &mut Bench) {
    let Some(openclaw) = OpenClaw::current() else {
        return;
    };
    let medians = openclaw.script(&State::new(), "gateway.mjs", json!({"turns": 25}));
    let (turn, ours) = (millis(&medians["turn"]), millis(&medians["ours"]));
    bench.show("a turn with ten tool calls, every hook on", turn);
    bench.show("  of which the gateway waits for clawhooks", ours);
    bench.at_most(
        "  that share",
        ours.div_duration_f64(turn) * 100.0,
        1.0,
        "%",
    );
    bench.show(
        "  of that wait, the gateway is idle",
        millis(&medians["idle"]),
    );
}
