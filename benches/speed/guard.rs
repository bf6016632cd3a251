//! The guard beside cc-safety-net, each called in its own process on the same commands. Nothing runs them.
//!
//! `GUARD_COMMANDS` may name a JSON Lines file whose objects have a `command`.

use std::hint::black_box;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use clawhooks::guard::{Guard, Surroundings};
use serde_json::{Value, json};

use crate::bench::{Bench, median};
use crate::openclaw::millis;
use crate::support::State;

const PASSES: usize = 5;
/// A short list is repeated up to this, so that Node's compiler warms up.
const MIN_COMMANDS_PER_PASS: usize = 1000;
const SAMPLES: &[&str] = &[
    "git status --short",
    "git diff main -- src | head -80",
    "git add -A && git commit -m \"$(cat <<'EOF'\nFix the login form\n\nIt lost its state.\nEOF\n)\"",
    "cd web && npm test 2>&1 | tail -20",
    "gh pr view 12 --json state,title --jq '.title'",
    "grep -rn 'TODO' src --include='*.ts' | wc -l",
    "curl -s localhost:3000/health | python3 -c 'import json, sys; print(json.load(sys.stdin))'",
    "for file in docs/*.md; do wc -l \"$file\"; done",
    "rm -rf node_modules dist && npm install",
    "git push --force origin main",
];

pub fn run(bench: &mut Bench) {
    let (mut commands, kind) = match std::env::var_os("GUARD_COMMANDS") {
        Some(path) => (read_commands(path.as_ref()), "given"),
        None => (SAMPLES.iter().map(ToString::to_string).collect(), "made-up"),
    };
    let job = format!("checking a command, mean of {} {kind} ones", commands.len());
    assert!(!commands.is_empty(), "GUARD_COMMANDS names an empty file");
    while commands.len() < MIN_COMMANDS_PER_PASS {
        commands.extend_from_within(..);
    }
    let count = u32::try_from(commands.len()).unwrap();

    let state = State::new();
    let project = state.home().join("project");
    std::fs::create_dir(&project).unwrap();
    let around = Surroundings {
        folder: Some(project.clone()),
        home: Some(state.home().into()),
        workspace: Some(project.clone()),
        may_look: true,
        ..Surroundings::default()
    };
    let guard = Guard::default();
    let ours = median(PASSES, || {
        for command in &commands {
            black_box(guard.check_command(command, &around));
        }
    });
    match safety_net(&state, &project, &commands) {
        Some(theirs) => bench.faster(
            &job,
            ours / count,
            ("cc-safety-net's checkCommand", theirs / count),
            30.0,
        ),
        None => bench.show(&job, ours / count),
    }
}

fn read_commands(path: &Path) -> Vec<String> {
    let mut commands = Vec::new();
    for line in std::fs::read_to_string(path)
        .expect("GUARD_COMMANDS names a file")
        .lines()
    {
        let record: Value = serde_json::from_str(line).expect("each line is JSON");
        commands.push(
            record["command"]
                .as_str()
                .expect("each line has a command")
                .into(),
        );
    }
    commands
}

/// The median time of one pass, if `benches/run` has installed it.
fn safety_net(state: &State, project: &Path, commands: &[String]) -> Option<Duration> {
    let program = std::env::var_os("SAFETY_NET")?;
    let library = Path::new(&program).with_file_name("../api.js");
    let job = json!({"library": library, "cwd": project, "commands": commands, "passes": PASSES});
    let mut node = Command::new("node");
    node.env_clear()
        .env("PATH", std::env::var_os("PATH")?)
        .env("HOME", state.home());
    node.arg(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/benches/speed/guard.mjs"
    ));
    let output = node
        .arg(state.write("job.json", job.to_string()))
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    Some(millis(&serde_json::from_slice(&output.stdout).unwrap()))
}
