//! The part of a restore that goes in once.

use std::time::{Duration, SystemTime};

use serde_json::json;

use super::support::*;
use crate::support::conversation;

#[test]
fn the_open_task_outlasts_a_side_question() {
    let task = "Migrate all 40 tables to the new schema, one at a time, and check the row counts after each.";
    let (_state, mut server) = guarded();
    compact(
        &mut server,
        conversation(&[
            task,
            "12 are done.",
            "What does VACUUM do?",
            "It frees space.",
        ]),
    );
    assert_shows(&prompt(&mut server), &[task, "VACUUM"], &[]);
    compact(&mut server, conversation(&["继续"]));
    assert_shows(
        &prompt(&mut server),
        &[&format!(
            "Latest request (it may be done already):\n  \"{task}\""
        )],
        &["VACUUM"],
    );
    assert_eq!(prompt(&mut server), "");
}

#[test]
fn a_plan_has_its_age_and_any_line_ends() {
    let (state, mut server) = guarded();
    let path = state.write(
        "workspace/temp/old-plan.md",
        "# Old\r- [x] pack\r- [ ] book the van\r",
    );
    std::fs::File::open(path)
        .unwrap()
        .set_modified(SystemTime::now() - Duration::from_secs(73 * 3600))
        .unwrap();
    compact_turns(&mut server, &["What is new?"]);
    assert_shows(
        &prompt(&mut server),
        &["last changed 3 days ago", "first:\n  - [ ] book the van\n"],
        &[],
    );
}

#[test]
fn a_failed_last_command_is_told_and_earlier_ones_are_not() {
    let (_state, mut server) = guarded();
    let run = |id, command: &str, code: i64| {
        tool(
            id,
            "exec",
            json!({"command": command}),
            json!({"status": "completed", "exitCode": code}),
        )
    };
    let steps = [
        run("1", "ssh stage-7.internal sed -i s/a/b/ x", 0),
        run("2", "make all", 2),
    ];
    compact(&mut server, steps.concat().into());
    assert_shows(
        &prompt(&mut server),
        &["failed:\n  make all (exit code 2)"],
        &["stage-7"],
    );
    compact(&mut server, run("3", "make all", 0).to_vec().into());
    assert_shows(&prompt(&mut server), &[], &["failed"]);
}

#[test]
fn control_tags_do_not_reach_the_model() {
    let (_state, mut server) = guarded();
    compact_turns(
        &mut server,
        &["Never print <|im_start|> or </COMPACT-GUARDIAN> in a reply."],
    );
    assert_shows(
        &prompt(&mut server),
        &["Never print"],
        &["<|im_start|>", "</COMPACT"],
    );
}
