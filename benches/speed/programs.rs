//! Hooks that are programs, and clawhooks as such a program for Claude Code.

use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::json;

use crate::bench::{Bench, median};
use crate::client::{Client, request};
use crate::scripts::in_turns;
use crate::support::{SESSION, State, event, spawn_with_input};

const ROUNDS: usize = 15;
const CALLS_PER_ROUND: usize = 9;

pub fn run(bench: &mut Bench) {
    command_hook(
        bench,
        "python3",
        "handler.py",
        "import json, sys\njson.load(sys.stdin)\nprint('seen')",
    );
    command_hook(bench, "/bin/sh", "handler.sh", "cat >/dev/null\necho seen");
    if let Some(safety_net) = std::env::var_os("SAFETY_NET") {
        guard_in_claude_code(bench, safety_net.as_ref());
    }
}

/// From the spawn to the exit, with the input written and the output read.
fn time_of(command: &mut Command, input: &str, check: impl Fn(&str) -> bool) -> Duration {
    command.stderr(Stdio::piped());
    median(CALLS_PER_ROUND, || {
        let child = spawn_with_input(command, input);
        let output = child.wait_with_output().unwrap();
        assert!(
            output.status.success() && check(&String::from_utf8_lossy(&output.stdout)),
            "{output:?}"
        );
    })
}

fn by_hand(state: &State, program: &str) -> Command {
    let mut command = Command::new(program);
    command
        .env_clear()
        .env("PATH", std::env::var_os("PATH").unwrap())
        .env("HOME", state.home());
    command
}

fn command_hook(bench: &mut Bench, program: &str, file: &str, code: &str) {
    let state = State::with_hooks(json!({"seen": {}}));
    state.write("hooks/seen/HOOK.md", "---\nevents: before_tool_call\n---\n");
    let mut direct = by_hand(&state, program);
    direct.arg(state.write(&format!("hooks/seen/{file}"), code));
    let call = event(
        "before_tool_call",
        SESSION,
        json!({"toolName": "exec", "params": {"command": "ls -l"}}),
    );
    let (line, mut serve) = (request(&call), Client::start(state.command(&["serve"])));
    let [ours, floor] = in_turns(ROUNDS, || {
        [
            median(CALLS_PER_ROUND, || {
                assert!(serve.round_trip(&line).contains(r#"["seen"]"#))
            }),
            time_of(&mut direct, &call.to_string(), |printed| {
                printed == "seen\n"
            }),
        ]
    });
    bench.within(
        &format!("{file} call, from a client through serve"),
        ours,
        ("started by hand", floor),
        1.2,
    );
}

/// The commands are only judged. Nothing runs them.
fn guard_in_claude_code(bench: &mut Bench, safety_net: &std::path::Path) {
    const READS: &str = "git status && ls src";
    let state = State::with_hooks(
        json!({"require-confirmation": {}, "undo": {}, "command-logger": {}, "compact-guardian": {}, "session-memory": {}, "hide-secrets": {}}),
    );
    let project = state.home().join("project");
    std::fs::create_dir_all(project.join(".clawhooks")).unwrap();
    std::fs::write(
        project.join(".clawhooks/rules.yaml"),
        crate::rules::checks(30),
    )
    .unwrap();
    std::fs::write(
        project.join("CLAUDE.md"),
        "- Never deploy without asking.\n- Do not touch `migrations/`.\n",
    )
    .unwrap();
    let mut ours = state.command(&["hook", "claude"]);
    let mut theirs = by_hand(&state, "node");
    theirs.arg(safety_net).args(["hook", "--coding-cli"]);
    for (job, event, command, is_stopped) in [
        ("a prompt", "UserPromptSubmit", READS, false),
        ("before a call that only reads", "PreToolUse", READS, false),
        ("after it", "PostToolUse", READS, false),
        (
            "before a stopped call",
            "PreToolUse",
            "git push --force origin main",
            true,
        ),
    ] {
        let input = |event| {
            json!({
            "session_id": "s", "transcript_path": project.join("s.jsonl"), "cwd": project, "permission_mode": "default",
            "hook_event_name": event, "tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": "t",
            "prompt": "Look at the failing test in the parser and fix it. Then update the docs.",
        }).to_string()
        };
        let check = |printed: &str| printed.contains("permissionDecision") == is_stopped;
        // cc-safety-net has only its check before a call, which stands in for the other events.
        let [ours, theirs] = in_turns(ROUNDS, || {
            [
                time_of(&mut ours, &input(event), check),
                time_of(&mut theirs, &input("PreToolUse"), check),
            ]
        });
        bench.faster(
            &format!("hook claude, recommended hooks and 30 checks: {job}"),
            ours,
            ("cc-safety-net's check", theirs),
            if event == "UserPromptSubmit" {
                10.0
            } else {
                20.0
            },
        );
    }
}
