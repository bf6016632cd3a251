//! All benchmarks. `benches/run [GROUP…]` runs them with OpenClaw beside us; `cargo bench` alone leaves OpenClaw out.

#[allow(dead_code)]
#[path = "../../tests/it/support.rs"]
mod support;

mod audit;
mod bench;
mod client;
mod commands;
mod gateway;
mod guard;
mod guardian;
mod hooks;
mod many_hooks;
mod memory;
mod openclaw;
mod programs;
mod rules;
mod samples;
mod scale;
mod scripts;
mod transcripts;
mod undo;

use bench::Bench;

type Group = (&'static str, fn(&mut Bench));

const GROUPS: &[Group] = &[
    ("commands", commands::run),
    ("hooks", hooks::run),
    ("scripts", scripts::run),
    ("programs", programs::run),
    ("many-hooks", many_hooks::run),
    ("scale", scale::run),
    ("gateway", gateway::run),
    ("audit", audit::run),
    ("guard", guard::run),
    ("rules", rules::run),
    ("guardian", guardian::run),
    ("memory", memory::run),
    ("transcripts", transcripts::run),
    ("undo", undo::run),
];

fn main() {
    let wanted: Vec<_> = std::env::args()
        .skip(1)
        .filter(|argument| !argument.starts_with('-'))
        .collect();
    let mut bench = Bench::default();
    for (name, run) in GROUPS
        .iter()
        .filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|group| group == name))
    {
        println!("\n## {name}");
        run(&mut bench);
    }
    bench.summarize();
}
