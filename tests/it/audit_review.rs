//! `clawhooks audit` and `clawhooks audit stats`

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use chrono::{DateTime, TimeDelta, Utc};
use serde_json::{Value, json};

use crate::audit_log::{FOREIGN, LOG, append, log_commands, logging};
use crate::support::*;

/// A tool call this many minutes into March 2026, with some fields replaced.
pub fn call(minute: i64, fields: Value) -> Value {
    let time =
        "2026-03-01T00:00:00Z".parse::<DateTime<Utc>>().unwrap() + TimeDelta::minutes(minute);
    let mut record = json!({"timestamp": time.to_rfc3339_opts(chrono::SecondsFormat::Millis, true), "action": "tool_call",
        "sessionKey": SESSION, "senderId": "1001", "source": "telegram", "tool": "read", "outcome": "ok"});
    record
        .as_object_mut()
        .unwrap()
        .extend(fields.as_object().unwrap().clone());
    record
}

pub fn state_with(records: &[Value]) -> State {
    let state = State::new();
    state.write(
        LOG,
        records
            .iter()
            .map(|record| format!("{record}\n"))
            .collect::<String>(),
    );
    state
}

const DAY: i64 = 24 * 60;

/// Three weeks of office hours at random, with a few failures and a job that runs every night.
fn steady(seed: u64) -> Vec<Value> {
    let mut state = seed;
    let mut random = |below: u64| {
        state = state
            .wrapping_mul(6364136223846793005)
            .wrapping_add(1442695040888963407);
        (state >> 33) % below
    };
    let mut records = Vec::new();
    for day in 0..21 {
        records.extend((0..25).map(|_| call(day * DAY + 23 * 60, json!({"senderId": "cron"}))));
        for _ in 0..150 + random(50) {
            let (tool, outcome) = (
                ["read", "exec", "write"][random(3) as usize],
                ["error", "ok"][random(25).min(1) as usize],
            );
            let fields =
                json!({"senderId": format!("100{}", random(4)), "tool": tool, "outcome": outcome});
            records.push(call(day * DAY + 9 * 60 + random(9 * 60) as i64, fields));
        }
    }
    records
}

/// A steady log with one of each kind of finding, in the order of their kinds.
pub fn eventful() -> Vec<Value> {
    let mut records = steady(1);
    let mut add = |day, hour: i64, count, fields: Value| {
        records.extend(
            (0..count).map(|index| call(day * DAY + hour * 60 + index % 9, fields.clone())),
        );
    };
    add(15, 10, 2, json!({"senderId": "陌生人"}));
    add(
        16,
        10,
        1,
        json!({"tool": "browser", "args": {"url": "https://example.com/"}}),
    );
    add(17, 10, 200, json!({"senderId": "1002"}));
    add(
        18,
        10,
        12,
        json!({"tool": "exec", "outcome": "error", "error": "exit 1"}),
    );
    add(
        19,
        10,
        6,
        json!({"action": "block", "outcome": null, "hook": "guard"}),
    );
    add(20, 3, 1, json!({}));
    records.sort_by_key(|record| record["timestamp"].to_string());
    records
}

#[test]
fn each_filter_picks_its_records() {
    let records = [
        call(0, json!({})),
        call(DAY, json!({"action": "new", "tool": null, "senderId": 77})),
        call(
            DAY + 60,
            json!({"sessionKey": "agent:ops:main", "args": {"command": "ls \"北京\" -RF"}}),
        ),
        call(
            2 * DAY,
            json!({"agentId": "ops", "source": "discord", "outcome": "error", "senderId": "-100"}),
        ),
        call(
            0,
            json!({"timestamp": Utc::now().to_rfc3339(), "tool": "exec", "args": {"senderId": "77"}}),
        ),
    ];
    let state = state_with(&records);
    let cases: [(&[&str], &[usize]); 15] = [
        (&["--since", "2026-03-02", "--until", "2026-03-02"], &[1, 2]),
        (&["--until", "2026-03-02 00:30"], &[0, 1]),
        (
            &[
                "--since",
                "2026-03-02T09:00:00+08:00",
                "--until",
                "yesterday",
            ],
            &[2, 3],
        ),
        (&["--since", "2h"], &[4]),
        (&["--action", "new,block"], &[1]),
        (&["--session", "agent:ops:main"], &[2]),
        (&["--agent", "ops"], &[2, 3]),
        (&["--sender", "77", "--sender", "-100"], &[1, 3]),
        (&["--sender", "100"], &[]),
        (&["--source", "discord"], &[3]),
        (&["--tool", "exec"], &[4]),
        (&["--failed"], &[3]),
        (&["--grep", "\"北京\" -rf"], &[2]),
        (&["--grep", "sessionKey"], &[]),
        (&["--tool", "read", "--limit", "2"], &[2, 3]),
    ];
    for (filter, wanted) in cases {
        let expected: String = wanted
            .iter()
            .map(|index| format!("{}\n", records[*index]))
            .collect();
        assert_eq!(
            state.ok(&[&["audit", "--json"], filter].concat()),
            expected,
            "{filter:?}"
        );
    }
    assert!(
        state
            .error(&["audit", "--since", "last tuesday"])
            .contains("2027-01-31")
    );
    assert!(
        state
            .error(&["audit", "--since", "1h", "--until", "2h"])
            .contains("swap")
    );
}

#[test]
fn a_filter_reads_the_spellings_of_other_json_writers() {
    let state = State::new();
    state.write(
        LOG,
        r#"{"action": "new", "senderId": "\u5f20\/x", "timestamp": "2026-03-01T08:00:00+08:00"}"#,
    );
    let found = state.json(&[
        "audit",
        "--sender",
        "张/x",
        "--action",
        "new",
        "--until",
        "2026-03-01 00:00",
    ]);
    assert_eq!(found["senderId"], "张/x");
}

#[test]
fn the_table_has_the_newest_records_in_local_time() {
    let state = state_with(
        &(0..30)
            .map(|minute| call(minute, json!({})))
            .collect::<Vec<_>>(),
    );
    let output = state
        .command(&["audit"])
        .env("TZ", "CST-8")
        .output()
        .unwrap();
    let table = String::from_utf8(output.stdout).unwrap();
    assert_eq!(
        (table.lines().count(), table.lines().next()),
        (22, Some("All by 1001 on telegram."))
    );
    let last: Vec<_> = table.lines().last().unwrap().split_whitespace().collect();
    assert_eq!(last.join(" "), "2026-03-01 08:29:00 Ran read");
    assert!(
        State::new()
            .ok(&["audit"])
            .contains("clawhooks enable command-logger")
    );
}

#[test]
fn bad_lines_are_counted_and_shown_and_stop_nothing() {
    let state = state_with(&[call(0, json!({}))]);
    append(
        &state,
        [
            b"nonsense\n\xff\xfe\n[1]\n",
            &vec![b'x'; 3 << 20][..],
            b"\n",
            FOREIGN.as_bytes(),
        ]
        .concat(),
    );
    let run = state.run(&["audit", "--json", "--action", "reset"]);
    assert_eq!((run.code, &*run.stdout), (0, FOREIGN));
    for part in [
        "4 bad lines",
        "commands.log:2: not a JSON record",
        "commands.log:3: not UTF-8",
        ":5: over the limit",
    ] {
        assert!(run.stderr.contains(part), "{}", run.stderr);
    }
}

#[test]
fn logged_text_stays_text_in_a_terminal_and_a_spreadsheet() {
    let hostile = "\u{1b}[2J\u{9b}\u{202e}\nforged";
    let state = state_with(&[call(
        0,
        json!({"senderId": "=1+1", "source": " @x", "tool": hostile, "error": hostile}),
    )]);
    for args in [
        &["audit"][..],
        &["audit", "--json"],
        &["audit", "--format", "csv"],
        &["audit", "stats"],
    ] {
        let printed = state.ok(args);
        assert!(
            !printed.contains(['\u{1b}', '\u{9b}', '\u{202e}']) && !printed.contains("\nforged"),
            "{printed}"
        );
    }
    assert_eq!(state.json(&["audit"])["tool"], hostile);
    assert!(
        state
            .ok(&["audit", "--format", "csv"])
            .contains(r#","'=1+1","' @x","#)
    );
}

#[test]
fn follow_prints_each_new_match_once_across_rotation() {
    let state = logging(json!({"maxBytes": 1000}));
    log_commands(&state, 1);
    let mut follower = state
        .command(&["audit", "--json", "--follow"])
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let lines = BufReader::new(follower.stdout.take().unwrap()).lines();
    let mut numbers =
        lines.map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap()["seq"].as_u64());
    let mut seen = vec![numbers.next().unwrap()];
    log_commands(&state, 20);
    seen.extend(numbers.take(20));
    follower.kill().and_then(|()| follower.wait()).unwrap();
    assert_eq!(seen, (1..=21).map(Some).collect::<Vec<_>>());
}

#[test]
fn a_steady_log_has_counts_and_no_findings() {
    for seed in 1..=8 {
        let records = steady(seed);
        let stats = state_with(&records).json(&["audit", "stats"]);
        assert_eq!(stats["findings"], json!([]), "seed {seed}");
        assert_eq!(
            (&stats["records"], each(&stats["days"], "name").len()),
            (&json!(records.len()), 21)
        );
        let cron = stats["senders"]
            .as_array()
            .unwrap()
            .iter()
            .find(|sender| sender["name"] == "cron");
        assert_eq!(cron.unwrap()["records"], 21 * 25);
    }
}

#[test]
fn each_unusual_thing_is_found_with_its_evidence() {
    let state = state_with(&eventful());
    let findings = state.json(&["audit", "stats"])["findings"].take();
    let kinds = [
        "new-sender",
        "new-tool",
        "burst",
        "repeated-failures",
        "repeated-denials",
        "quiet-hour",
    ];
    assert_eq!(each(&findings, "kind"), kinds);
    assert_eq!(
        each(&findings[0]["evidence"]["examples"], "senderId"),
        ["陌生人", "陌生人"]
    );
    assert_eq!(findings[2]["evidence"]["senders"][0]["name"], "1002");
    assert_eq!(findings[4]["evidence"]["records"], 6);
    assert!(
        state
            .ok(&["audit", "stats"])
            .contains("2026-03-21 03:00:00  1001 on telegram  Ran read")
    );

    let filtered = state.json(&["audit", "stats", "--sender", "陌生人"]);
    assert_eq!(
        (each(&filtered["findings"], "kind"), &filtered["records"]),
        (vec!["new-sender"], &json!(2))
    );

    let of_one_sender = state.json(&["audit", "stats", "--sender", "1002"])["findings"].take();
    assert!(
        of_one_sender.as_array().unwrap().contains(&findings[2]),
        "the evidence is the whole burst's"
    );

    // What came before the period is not counted, and is not new either.
    let recent = state.json(&["audit", "stats", "--since", "2026-03-20"]);
    assert_eq!(each(&recent["findings"], "kind"), kinds[4..]);
    assert_eq!(each(&recent["days"], "name"), ["2026-03-20", "2026-03-21"]);
}

fn shell(minute: i64, command: &str) -> Value {
    call(
        minute,
        json!({"tool": "exec", "args": {"command": command}, "seq": minute}),
    )
}

#[test]
fn released_records_show_their_risks_and_files() {
    let patch =
        "*** Begin Patch\n*** Update File: AGENTS.md\n*** Delete File: old.md\n*** End Patch";
    let mut records = eventful();
    records.extend([
        shell(21 * DAY + 600, "rm -rf node_modules"),
        shell(
            21 * DAY + 601,
            "cd shop && git push --force; date >> notes.md",
        ),
        call(
            21 * DAY + 602,
            json!({"tool": "apply_patch", "args": {"input": patch}, "senderId": "1002"}),
        ),
        call(
            21 * DAY + 603,
            json!({"tool": "write", "args": {"path": "SOUL.md"}, "outcome": "error"}),
        ),
    ]);
    let state = state_with(&records);
    let findings = state.json(&["audit", "stats", "--since", "2026-03-22"])["findings"].take();
    assert_eq!(
        each(&findings, "name"),
        ["git-force-push", "file-delete", "AGENTS.md", "apply_patch"]
    );
    let text = state.ok(&["audit", "stats"]);
    assert!(text.find("Risky call").unwrap() < text.find("First-seen").unwrap());
    assert!(
        text.rsplit("\n\n").next().unwrap().contains("quiet hour"),
        "{text}"
    );

    let files = |filter: &[&str]| -> Vec<String> {
        let lines = state.ok(&[&["audit", "files", "--json"], filter].concat());
        let changes = lines
            .lines()
            .map(|line| serde_json::from_str::<Value>(line).unwrap());
        changes
            .map(|it| format!("{} {}", it["change"], it["path"]).replace('"', ""))
            .collect()
    };
    assert_eq!(
        files(&[]),
        [
            "deleted node_modules",
            "written shop/notes.md",
            "written AGENTS.md",
            "deleted old.md"
        ]
    );
    assert_eq!(files(&["--sender", "1002", "-n", "1"]), ["deleted old.md"]);
}

#[test]
fn without_turn_ids_a_story_ends_at_a_pause() {
    let other_session = call(31, json!({"sessionKey": "agent:ops:main"}));
    let state = state_with(&[
        shell(1, "a"),
        shell(30, "b"),
        other_session,
        shell(32, "c"),
        shell(33, "d"),
        shell(60, "e"),
    ]);
    let turn = state.json(&["audit", "show", "32"])["turn"].take();
    assert_eq!(
        turn,
        json!([shell(30, "b"), shell(32, "c"), shell(33, "d")])
    );
    assert!(
        state
            .error(&["audit", "show", "3"])
            .contains("no record has the number 3")
    );
}
