//! Reviewing the audit log, beside jq, ripgrep and plain hashing.

use std::fmt::Write as _;
use std::io::Read;
use std::process::Command;

use chrono::{DateTime, SecondsFormat};
use sha2::{Digest, Sha256};

use crate::bench::{Bench, median, median_of_command, peak_mib};
use crate::support::State;

const FILE_BYTES: usize = 64 << 20;
const MAX_MIB: f64 = 50.0;

pub fn run(bench: &mut Bench) {
    let state = state_with_log(1_000_000);
    let files: Vec<_> = state
        .names("logs")
        .iter()
        .map(|name| state.path(&format!("logs/{name}")))
        .collect();
    let over_files = |runs, program, args: &[&str]| {
        let mut command = Command::new(program);
        command.args(args).args(&files);
        median_of_command(runs, command)
    };
    let audit =
        |runs, args: &[&str]| median_of_command(runs, state.command(&[&["audit"], args].concat()));

    for (job, option, field, value) in [
        ("1 in 200", "--sender", "senderId", "user-77"),
        ("1 in 10", "--action", "action", "reset"),
        ("1 in 4", "--tool", "tool", "edit"),
    ] {
        let (job, ours) = (
            format!("audit {option}, {job} of 1M records"),
            audit(15, &["--json", option, value]),
        );
        let jq = over_files(
            1,
            "jq",
            &["-c", &format!(r#"select(.{field} == "{value}")"#)],
        );
        bench.faster(&job, ours, ("jq", jq), 30.0);
        bench.within(
            &job,
            ours,
            (
                "rg",
                over_files(15, "rg", &["-F", &format!(r#""{field}":"{value}""#)]),
            ),
            3.0,
        );
    }
    bench.show(
        "audit --grep, 1M records",
        audit(9, &["--json", "--grep", "NOTES/4242."]),
    );
    bench.show(
        "audit --since, last day of 1M records",
        audit(9, &["--json", "--since", "2026-04-26"]),
    );

    let hashing = median(5, || {
        let (mut hasher, mut buffer) = (Sha256::new(), vec![0; 256 << 10]);
        for mut file in files.iter().map(|path| std::fs::File::open(path).unwrap()) {
            while let length @ 1.. = file.read(&mut buffer).unwrap() {
                hasher.update(&buffer[..length]);
            }
        }
        std::hint::black_box(hasher.finalize());
    });
    bench.within(
        "audit verify, 1M records",
        audit(5, &["verify"]),
        ("SHA-256", hashing),
        2.0,
    );
    bench.show("audit stats, 1M records", audit(3, &["stats"]));
    bench.show(
        "audit --format html, 1M records",
        audit(3, &["--format", "html"]),
    );

    let tenth = state_with_log(100_000);
    let on_tenth = median_of_command(3, tenth.command(&["audit", "files", "--json"]));
    bench.within(
        "audit files --json, 1M records",
        audit(3, &["files", "--json"]),
        ("a tenth", on_tenth),
        10.0,
    );

    // A tenth is allowed for the noise in starting a process.
    let small = state_with_log(200);
    let on_small = median_of_command(300, small.command(&["audit"]));
    bench.within(
        "audit, 1M records",
        audit(300, &[]),
        ("200 records", on_small),
        1.1,
    );
    drop(state);

    let state = state_with_log(10_000_000);
    for args in [
        "--json",
        "--format csv",
        "--sender user-77 --limit 100000",
        "verify",
        "stats",
        "--format html",
    ] {
        let command = state.command(
            &["audit"]
                .into_iter()
                .chain(args.split(' '))
                .collect::<Vec<_>>(),
        );
        bench.at_most(
            &format!("audit {args}, 10M records"),
            peak_mib(&command),
            MAX_MIB,
            "MiB",
        );
    }
}

/// Writes the documented format directly, which is far quicker than dispatching this many events.
fn state_with_log(records: u64) -> State {
    let (state, mut text, mut hash, mut rotated) = (State::new(), String::new(), "0".repeat(64), 0);
    for seq in 1..=records {
        let start = text.len();
        write_fields(&mut text, seq);
        write!(text, r#","v":1,"seq":{seq},"prev":"{hash}""#).unwrap();
        hash = const_hex::encode(Sha256::digest(&text[start..]));
        writeln!(text, r#","hash":"{hash}"}}"#).unwrap();
        if text.len() >= FILE_BYTES {
            rotated += 1;
            state.write(&format!("logs/commands.log.{rotated:06}"), &text);
            text.clear();
        }
    }
    state.write("logs/commands.log", text);
    state.write(
        "clawhooks/audit-head.json",
        format!(r#"{{"version":1,"seq":{records},"hash":"{hash}"}}"#),
    );
    state
}

/// One record every ten seconds from the start of 2026: 200 senders, and tool calls four times in five.
fn write_fields(text: &mut String, seq: u64) {
    let time = DateTime::from_timestamp(1_767_225_600 + 10 * seq as i64, 0).unwrap();
    let (time, sender) = (
        time.to_rfc3339_opts(SecondsFormat::Millis, true),
        seq * 7 % 200,
    );
    let action = ["new", "reset"]
        .get(seq as usize % 10)
        .unwrap_or(&"tool_call");
    write!(
        text,
        r#"{{"timestamp":"{time}","action":"{action}","sessionKey":"agent:main:direct:{sender}""#
    )
    .unwrap();
    write!(text, r#","senderId":"user-{sender}","source":"telegram""#).unwrap();
    if *action == "tool_call" {
        let (tool, outcome) = (
            ["read", "write", "edit"][seq as usize % 3],
            if seq.is_multiple_of(53) {
                "error"
            } else {
                "ok"
            },
        );
        write!(text, r#","tool":"{tool}","args":{{"path":"notes/{seq}.md"}},"outcome":"{outcome}","durationMs":12"#)
            .unwrap();
    }
}
