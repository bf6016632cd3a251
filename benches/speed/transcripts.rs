//! Long Claude Code transcripts: a late compaction, `memory import` and `rules replay`.
//!
//! `CLAUDE_SESSIONS` may name a folder of real `.jsonl` transcripts, whose messages are then used in a loop.

use std::hint::black_box;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use chrono::DateTime;
use serde_json::{Value, json};

use crate::bench::{Bench, median, peak_mib};
use crate::support::{State, files_under, spawn_with_input};
use crate::{rules, samples};

/// What a session adds between two compactions.
const STEP_BYTES: usize = 500_000;
const IMPORTED_FILES: usize = 400;

pub fn run(bench: &mut Bench) {
    let (messages, kind) = match std::env::var_os("CLAUDE_SESSIONS") {
        Some(folder) => (real_messages(folder.as_ref()), "given"),
        None => ((0..1000).flat_map(made_up_turn).collect(), "made-up"),
    };
    bench.within(
        &format!("a compaction late in 50 MB of {kind} turns"),
        late_compaction(&messages, 50_000_000),
        ("in 5 MB", late_compaction(&messages, 5_000_000)),
        1.5,
    );

    let state = State::with_hooks(json!({"session-memory": {}}));
    let mut writer = Writer::new(&messages, Path::new("/project"));
    let files: Vec<_> = (0..IMPORTED_FILES)
        .map(|number| {
            state
                .home()
                .join(format!(".claude/projects/p/{number}.jsonl"))
        })
        .collect();
    files
        .iter()
        .for_each(|file| writer.append(file, STEP_BYTES));
    let parsing = median(3, || {
        for file in &files {
            for line in std::fs::read_to_string(file).unwrap().lines() {
                black_box(serde_json::from_str::<Value>(line).unwrap());
            }
        }
    });
    let started = Instant::now();
    let report = state.json(&["memory", "import", "--yes"]);
    let import = started.elapsed();
    assert!(
        report["saved"].as_u64().unwrap() as usize > IMPORTED_FILES / 2,
        "{report}"
    );
    bench.within(
        &format!("memory import, 200 MB of {kind} turns"),
        import,
        ("parsing it on one core", parsing),
        3.0,
    );
    replay(bench, &messages, kind);
}

fn replay(bench: &mut Bench, messages: &[Value], kind: &str) {
    let state = State::with_hooks(json!({"require-confirmation": {}}));
    state.write("project/.clawhooks/rules.yaml", rules::checks(30));
    let mut writer = Writer::new(messages, &state.path("project"));
    for number in 0..250 {
        writer.append(
            &state
                .home()
                .join(format!(".claude/projects/p/{number}.jsonl")),
            2_000_000,
        );
    }
    let arguments = ["rules", "replay", "--all"];
    let started = Instant::now();
    let report = state.json(&arguments);
    let job = format!(
        "rules replay, 30 checks, {} calls in 500 MB of {kind} turns",
        report["calls"]
    );
    bench.at_most(&job, started.elapsed().as_secs_f64(), 5.0, "s");
    bench.at_most(&job, peak_mib(&state.command(&arguments)), 100.0, "MiB");
}

/// The median time of `PreCompact` after another step. Both sizes get the same steps.
fn late_compaction(messages: &[Value], bytes: usize) -> Duration {
    let state = State::with_hooks(json!({"session-memory": {}, "compact-guardian": {}}));
    let file = state.home().join("s.jsonl");
    let input = json!({"session_id": "s", "transcript_path": file, "cwd": state.home(), "hook_event_name": "PreCompact", "trigger": "auto"});
    let compact = || {
        let started = Instant::now();
        let output = spawn_with_input(&mut state.command(&["hook", "claude"]), &input.to_string())
            .wait_with_output()
            .unwrap();
        assert!(
            output.status.success()
                && !String::from_utf8_lossy(&output.stdout).contains("clawhooks: "),
            "{output:?}"
        );
        started.elapsed()
    };
    let mut writer = Writer::new(messages, Path::new("/project"));
    writer.append(&file, bytes);
    compact();
    writer.next = 0;
    let mut times = [(); 5].map(|()| {
        writer.append(&file, STEP_BYTES);
        compact()
    });
    times.sort();
    times[2]
}

/// Gives each message a new id and time, as one long conversation.
struct Writer<'a> {
    messages: &'a [Value],
    folder: PathBuf,
    lines: i64,
    next: usize,
}

impl<'a> Writer<'a> {
    fn new(messages: &'a [Value], folder: &Path) -> Self {
        Self {
            messages,
            folder: folder.into(),
            lines: 0,
            next: 0,
        }
    }

    fn append(&mut self, path: &Path, bytes: usize) {
        let mut text = String::new();
        while text.len() < bytes {
            let mut line = self.messages[self.next % self.messages.len()].clone();
            line["uuid"] = format!("line{}", self.lines).into();
            line["parentUuid"] = format!("line{}", self.lines - 1).into();
            line["timestamp"] = json!(DateTime::from_timestamp(1_767_225_600 + self.lines, 0));
            let recorded = std::mem::replace(&mut line["cwd"], json!(self.folder));
            // A call whose id has been seen counts as one that a resumed session repeats.
            let round = self.next / self.messages.len();
            let line = format!("{line}\n").replace("toolu_", &format!("toolu{round}_"));
            text += &match recorded.as_str() {
                Some(recorded) => line.replace(recorded, self.folder.to_str().unwrap()),
                None => line,
            };
            self.lines += 1;
            self.next += 1;
        }
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        let mut file = std::fs::File::options()
            .create(true)
            .append(true)
            .open(path)
            .unwrap();
        file.write_all(text.as_bytes())
            .and_then(|()| file.sync_all())
            .unwrap();
    }
}

fn real_messages(folder: &Path) -> Vec<Value> {
    let mut files = files_under(folder);
    files.sort();
    let mut messages = Vec::new();
    for file in files {
        let text = std::fs::read_to_string(file).unwrap();
        let lines = text.lines().flat_map(serde_json::from_str::<Value>);
        messages.extend(lines.filter(|line| {
            (line["type"] == "user" || line["type"] == "assistant") && line["isSidechain"] != true
        }));
    }
    messages
}

fn made_up_turn(number: usize) -> [Value; 4] {
    let [request, call, output, reply] = samples::turn(number);
    let (call, id) = (&call["content"][0]["arguments"], format!("toolu_{number}"));
    [
        ("user", request["content"].clone()),
        (
            "assistant",
            json!([{"type": "tool_use", "id": id, "name": "Bash", "input": call}]),
        ),
        (
            "user",
            json!([{"type": "tool_result", "tool_use_id": id, "content": output["content"]}]),
        ),
        ("assistant", reply["content"].clone()),
    ]
    .map(|(role, content)| json!({"type": role, "message": {"role": role, "content": content}}))
}
