//! A guard that cannot do its job blocks, until it is mended or disabled.

use std::fs;

use serde_json::json;

use crate::support::*;

const STAGE: &str = "before_tool_call";

fn outcome(server: &mut Server) -> String {
    server.dispatch(STAGE, json!({"toolName": "read", "params": {}}))["outcome"]
        .as_str()
        .unwrap()
        .into()
}

fn manifest(state: &State, dir: &str, metadata: &str) {
    state.write(
        &format!("{dir}/HOOK.md"),
        format!("---\nname: guard\nmetadata: {metadata}\n---\n"),
    );
}

#[test]
fn a_guard_blocks_however_it_breaks_also_after_a_restart() {
    let breaks: [fn(&State, &str); 7] = [
        |state, dir| {
            fs::rename(
                state.path(dir),
                tempfile::tempdir_in(state.home()).unwrap().keep(),
            )
            .unwrap()
        },
        |state, dir| fs::remove_file(state.path(dir).join("handler.js")).unwrap(),
        |state, dir| fs::remove_file(state.path(dir).join("HOOK.md")).unwrap(),
        |state, dir| {
            manifest(
                state,
                dir,
                r#"{"openclaw": {"events": ["before_tool_call"}"#,
            )
        },
        |state, dir| manifest(state, dir, r#"{"openclaw": {"events": ["tool.pre"]}}"#),
        |state, dir| {
            manifest(
                state,
                dir,
                r#"{"openclaw": {"evnets": ["before_tool_call"]}}"#,
            )
        },
        |state, dir| {
            manifest(
                state,
                dir,
                r#"{"openclaw": {"events": ["before_tool_call"], "requires": {"bins": ["no-such-program"]}}}"#,
            )
        },
    ];
    for dir in ["hooks/guard", "workspace/hooks/guard"] {
        for (index, break_it) in breaks.iter().enumerate() {
            let state = State::new();
            state.script(dir, &[STAGE], "");
            state.ok(&["enable", "guard"]);
            break_it(&state, dir);
            let mut server = state.serve();
            assert_eq!(outcome(&mut server), "block", "{dir}, case {index}");
            assert!(
                state
                    .ok(&["status"])
                    .contains("the guard `guard` blocks all of before_tool_call"),
                "{dir}, case {index}"
            );

            state.script(dir, &[STAGE], "");
            state.ok(&["enable", "guard"]);
            assert_eq!(
                outcome(&mut server),
                "continue",
                "{dir}, case {index}, mended"
            );
            break_it(&state, dir);
            state.ok(&["disable", "guard"]);
            assert_eq!(
                outcome(&mut server),
                "continue",
                "{dir}, case {index}, disabled"
            );
        }
    }
}

#[test]
fn a_running_guard_whose_folder_goes_blocks_at_once() {
    let state = State::with_hooks(json!({"guard": {}}));
    state.script("hooks/guard", &[STAGE], "");
    let mut server = state.serve();
    assert_eq!(outcome(&mut server), "continue");
    fs::rename(state.path("hooks/guard"), state.path("moved")).unwrap();
    assert_eq!(outcome(&mut server), "block");
    fs::rename(state.path("moved"), state.path("hooks/guard")).unwrap();
    assert_eq!(outcome(&mut server), "continue");
}

#[test]
fn a_lost_guard_is_not_forgotten_through_the_master_switch_or_a_damaged_record() {
    let state = State::new();
    state.script("hooks/guard", &[STAGE], "");
    state.ok(&["enable", "guard"]);
    fs::remove_dir_all(state.path("hooks/guard")).unwrap();
    for (is_on, expected) in [(false, "continue"), (true, "block")] {
        state.configure(json!({"hooks": {"internal": {"enabled": is_on, "entries": {"guard": {"enabled": true}}}}}));
        assert_eq!(outcome(&mut state.serve()), expected);
    }
    state.write("clawhooks/guards.json", "{");
    assert_eq!(
        [outcome(&mut state.serve()), outcome(&mut state.serve())],
        ["block", "block"]
    );
}

#[test]
fn a_guard_with_a_typo_blocks_though_it_never_ran_unless_it_may_fail_open() {
    for metadata in [
        r#"{"openclaw": {"events": ["before_tool_call"}"#,
        r#"{"openclaw": {"events": ["before_tool_cal"]}}"#,
    ] {
        for (entry, expected) in [
            (json!({}), "block"),
            (json!({"failOpen": true}), "continue"),
        ] {
            let state = State::with_hooks(json!({"guard": entry}));
            state.script("hooks/another-name", &[], "");
            manifest(&state, "hooks/another-name", metadata);
            assert_eq!(outcome(&mut state.serve()), expected, "{metadata}");
        }
    }
}

#[test]
fn a_reply_filter_is_a_guard_if_it_may_not_fail_open() {
    for (entry, expected) in [
        (json!({"failOpen": false}), "block"),
        (json!({}), "continue"),
    ] {
        let state = State::with_hooks(json!({"filter": entry}));
        state.script(
            "hooks/filter",
            &["post-process"],
            "throw new Error('boom');",
        );
        assert_eq!(
            state
                .serve()
                .dispatch("post-process", json!({"content": "hi"}))["outcome"],
            expected
        );
        assert_eq!(state.json(&["check"])["problems"], json!([]));
    }
}
