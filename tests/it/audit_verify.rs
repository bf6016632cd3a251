//! `clawhooks audit verify`

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::audit_log::{FOREIGN, LOG, append, log_commands, logging};
use crate::support::*;

const HEAD: &str = "clawhooks/audit-head.json";

fn five_records() -> State {
    let state = logging(json!({}));
    log_commands(&state, 5);
    state
}

fn edit(state: &State, change: impl FnOnce(&mut Vec<String>)) {
    let mut lines: Vec<_> = state
        .read(LOG)
        .split_inclusive('\n')
        .map(String::from)
        .collect();
    change(&mut lines);
    state.write(LOG, lines.concat());
}

#[track_caller]
fn assert_broken(state: &State, expected: &str) {
    let run = state.run(&["audit", "verify"]);
    assert!(
        run.code == 1 && run.stdout.lines().nth(1).unwrap().contains(expected),
        "{}",
        run.stdout
    );
}

/// Gives a line the hash that the documented rule asks for.
fn reseal(line: &str) -> String {
    let hashed = &line[..line.rfind(r#","hash""#).unwrap()];
    format!(
        "{hashed},\"hash\":\"{}\"}}\n",
        const_hex::encode(Sha256::digest(hashed))
    )
}

#[test]
fn each_kind_of_edit_is_named_with_its_file_and_line() {
    type Change = fn(&mut Vec<String>);
    let cases: [(Change, &str); 10] = [
        (
            |lines| lines[2] = lines[2].replace("new", "stop"),
            "commands.log:3: record 3 was changed",
        ),
        (
            |lines| lines[2] = format!("{}\n", &lines[2][..50]),
            "commands.log:3: record 3 was changed",
        ),
        (
            |lines| lines[2] = reseal(&lines[2].replace("new", "stop")),
            "commands.log:3: record 3 was rewritten",
        ),
        (
            |lines| lines[4] = reseal(&lines[4].replace("new", "stop")),
            "commands.log:5: record 5 was rewritten",
        ),
        (|lines| lines[4] = FOREIGN.into(), "record 5 was removed"),
        (
            |lines| drop(lines.drain(..2)),
            "commands.log:1: record 1 was removed, and 1 more",
        ),
        (|lines| lines.clear(), "record 1 was removed, and 4 more"),
        (
            |lines| lines.push(lines[4].clone()),
            "commands.log:6: record 5 is repeated",
        ),
        (
            |lines| lines.swap(1, 2),
            "commands.log:3: record 2 was moved",
        ),
        (
            |lines| lines.insert(2, lines[1].replace("new", "stop")),
            "commands.log:3: this line poses as a record",
        ),
    ];
    for (change, expected) in cases {
        let state = five_records();
        edit(&state, change);
        assert_broken(&state, expected);
        // Writing on must not heal it.
        log_commands(&state, 1);
        assert_broken(&state, expected);
    }
}

#[test]
fn a_deleted_log_or_head_file_is_caught() {
    let state = five_records();
    std::fs::remove_dir_all(state.path("logs")).unwrap();
    assert_broken(&state, "record 1 was removed");

    let state = five_records();
    std::fs::remove_file(state.path(HEAD)).unwrap();
    assert_broken(&state, "the head file is missing");
    log_commands(&state, 1);
    assert!(
        state
            .ok(&["audit", "verify"])
            .contains("the head file was gone when record 6 was written")
    );
}

#[test]
fn a_kept_head_catches_a_log_that_was_set_back_with_its_head_file() {
    let state = five_records();
    let (old_log, old_head) = (state.read(LOG), state.read(HEAD));
    log_commands(&state, 1);
    let kept = state
        .ok(&["audit", "verify"])
        .rsplit_once("head: ")
        .unwrap()
        .1
        .trim()
        .to_owned();
    log_commands(&state, 1);
    state.ok(&["audit", "verify", "--head", &kept]);

    state.write(LOG, old_log);
    state.write(HEAD, old_head);
    state.ok(&["audit", "verify"]);
    assert_eq!(state.run(&["audit", "verify", "--head", &kept]).code, 1);
    assert!(
        state
            .error(&["audit", "verify", "--head", "abc"])
            .contains("64 hex digits")
    );
}

#[test]
fn a_torn_line_is_no_tampering_even_with_a_line_of_openclaw_written_onto_it() {
    let state = five_records();
    append(&state, r#"{"timestamp":"2027-01-01T22:37:46.676Z","act"#);
    assert!(
        state
            .ok(&["audit", "verify"])
            .contains("commands.log:6: a torn line")
    );
    append(&state, FOREIGN);
    log_commands(&state, 1);
    let verdict = state.json(&["audit", "verify"]);
    assert_eq!(
        ["records", "torn", "unchained"].map(|count| &verdict[count]),
        [6, 1, 1]
    );
    assert_eq!(state.ok(&["audit", "--json", "--action", "reset"]), FOREIGN);
}

#[test]
fn a_power_cut_may_take_the_last_record_and_no_more() {
    let state = five_records();
    edit(&state, |lines| lines[4].truncate(100));
    for _ in 0..2 {
        assert!(state.ok(&["audit", "verify"]).contains("record 5 is lost"));
        log_commands(&state, 1);
    }
    edit(&state, |lines| drop(lines.remove(3)));
    assert_broken(&state, "record 4 was removed");
}

#[test]
fn a_log_as_an_editor_saves_it_reads_the_same_or_gets_the_cause_named() {
    let state = five_records();
    let (log, records) = (state.read(LOG), state.ok(&["audit", "--json"]));
    state.write(
        LOG,
        format!("\u{feff}{}", log.replace('\n', "\r\n\r\n").trim_end()),
    );
    assert_eq!(state.ok(&["audit", "--json"]), records);
    log_commands(&state, 1);
    assert_eq!(state.json(&["audit", "verify"])["records"], 6);

    state.write(
        LOG,
        format!("\u{feff}{log}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
    );
    assert!(state.error(&["audit"]).contains("UTF-16"));
}

#[test]
fn plain_audit_points_to_verify_after_an_edit() {
    let state = logging(json!({}));
    let warns = || state.run(&["audit"]).stderr.contains("audit verify");
    log_commands(&state, 3);
    assert!(!warns() && !warns());
    state.write(LOG, state.read(LOG).replacen("new", "old", 1));
    log_commands(&state, 1);
    assert!(warns() && warns());
    state.write(LOG, state.read(LOG).replacen("old", "new", 1));
    assert!(!warns());
}

#[test]
fn in_a_large_log_new_records_and_edits_are_both_checked() {
    let state = logging(json!({}));
    let warns = || state.run(&["audit"]).stderr.contains("audit verify");
    log_commands(&state, 1);
    append(&state, "\n".repeat(9 << 20));
    assert!(!warns());
    let checked_at = || {
        serde_json::from_str::<Value>(&state.read("clawhooks/audit-checked.json")).unwrap()["fullyCheckedAt"].take()
    };
    let first = checked_at();
    log_commands(&state, 1);
    assert!(!warns());
    assert_eq!(checked_at(), first, "only the addition was read");
    state.write(LOG, state.read(LOG).replacen("new", "old", 1));
    assert!(warns());
}
