//! compact-guardian, through `serve`.

use std::hint::black_box;

use serde_json::{Value, json};

use crate::bench::{Bench, median};
use crate::client::{Client, request};
use crate::support::{SESSION, State, event};

const ENGLISH: &str = "The import job failed again last night, and the log shows a timeout near the end. \
    Can you find out why? I don't think the data has changed. ";
const CHINESE: &str =
    "昨晚的导入任务又失败了，日志里快结束时有一次超时。能查一下原因吗？数据应该没有变化。";

/// About `bytes` of turns in which the user types `typed` bytes and a tool gives `output` bytes.
fn conversation(bytes: usize, sentence: &str, typed: usize, output: usize) -> Value {
    let text = |bytes: usize| sentence.repeat(bytes.div_ceil(sentence.len()));
    let turn = |number: usize| {
        let id = format!("call{number}");
        let call = json!({"type": "toolCall", "id": id, "name": "exec", "arguments": {"command": format!("cat {number}.log")}});
        let lines = "12:00:01 INFO \"worker\" finished a batch\n".repeat(output / 40);
        [
            json!({"role": "user", "content": format!("{number}. {}", text(typed))}),
            json!({"role": "assistant", "content": [call]}),
            json!({"role": "toolResult", "toolCallId": id, "content": [{"type": "text", "text": lines}]}),
            json!({"role": "assistant", "content": [{"type": "text", "text": text(600)}]}),
        ]
    };
    let turns = (bytes / json!(turn(0)).to_string().len()).max(1);
    let rule = json!({"role": "user", "content": "Never delete a backup without asking me."});
    [rule]
        .into_iter()
        .chain((0..turns).flat_map(turn))
        .collect()
}

pub fn run(bench: &mut Bench) {
    let state = State::with_hooks(json!({"compact-guardian": {"enabled": true}}));
    let mut client = Client::start(state.command(&["serve"]));
    let prompt = request(&event("before_prompt_build", SESSION, json!({})));
    bench.show(
        "prompt, no snapshot",
        median(2000, || client.dispatch(&prompt)),
    );
    let transcript = crate::samples::transcript(10_000_000);
    let context = json!({"sessionFile": state.write("session.jsonl", &transcript)});
    let line = request(&event("session:compact:before", SESSION, context));
    let parse_lines = || {
        transcript
            .lines()
            .map(serde_json::from_str::<Value>)
            .collect::<Vec<_>>()
    };
    let (parsing, snapshot) = (
        median(9, || drop(black_box(parse_lines()))),
        median(9, || client.dispatch(&line)),
    );
    bench.within(
        "snapshot, 10 MB of agent turns in a file",
        snapshot,
        ("parsing its JSON", parsing),
        2.0,
    );
    for (shape, messages) in [
        (
            "10 MB of agent turns",
            crate::samples::conversation(10_000_000).into(),
        ),
        (
            "10 MB, mostly tool output",
            conversation(10_000_000, ENGLISH, 150, 8000),
        ),
        (
            "10 MB, mostly tool output, Chinese",
            conversation(10_000_000, CHINESE, 150, 8000),
        ),
        (
            "10 MB of short messages",
            conversation(10_000_000, ENGLISH, 150, 200),
        ),
        (
            "10 MB of 1 MB user messages",
            conversation(10_100_000, ENGLISH, 1_000_000, 200),
        ),
        (
            "10 MB of 1 MB user messages, Chinese",
            conversation(10_100_000, CHINESE, 1_000_000, 200),
        ),
    ] {
        let line = request(&event(
            "session:compact:before",
            SESSION,
            json!({"conversation": messages}),
        ));
        let parsing = median(9, || drop(black_box(serde_json::from_str::<Value>(&line))));
        let snapshot = median(9, || client.dispatch(&line));
        bench.within(
            &format!("snapshot, {shape}"),
            snapshot,
            ("parsing its JSON", parsing),
            2.0,
        );
        let unheard = line.replacen("compact:before", "patch", 1);
        bench.show(
            "  of which the pipe and serve, with no hook",
            median(9, || _ = client.round_trip(&unheard)),
        );
    }
    bench.show(
        "prompt, with rules to restore",
        median(2000, || client.dispatch(&prompt)),
    );
    bench.within(
        "reset beside 2,000 snapshots",
        reset_beside(2000),
        ("one beside 20", reset_beside(20)),
        2.0,
    );
}

/// The time of a `/new` that carries a rule over, with this many other sessions' snapshots in the folder.
fn reset_beside(snapshots: usize) -> std::time::Duration {
    let state = State::with_hooks(json!({"compact-guardian": {"enabled": true}}));
    let mut client = Client::start(state.command(&["serve"]));
    let context = json!({"conversation": [{"role": "user", "content": "Never delete a backup without asking me."}]});
    for number in 0..snapshots {
        client.dispatch(&request(&event(
            "command:new",
            &format!("agent:main:other-{number}"),
            context.clone(),
        )));
    }
    let reset = request(&event("command:new", SESSION, context));
    median(200, || client.dispatch(&reset))
}
