//! A whole turn of the real gateway, from the chat message to the reply.

use serde_json::json;

use crate::bench::Bench;
use crate::openclaw::{OpenClaw, millis};
use crate::support::State;

pub fn run(bench: &mut Bench) {
    let Some(openclaw) = OpenClaw::current() else { return };
    let medians = openclaw.script(&State::new(), "gateway.mjs", json!({"turns": 90}));
    bench.within(
        "one turn, all bundled hooks attached",
        millis(&medians["ours"]),
        ("OpenClaw's own", millis(&medians["theirs"])),
        1.0,
    );
}
