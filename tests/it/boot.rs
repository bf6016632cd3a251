//! boot-md and compaction-notifier.

use serde_json::{Value, json};

use crate::support::*;

/// Starts a server at this many seconds past a fixed time, answers its runs, and gives their prompts.
fn start(state: &State, second: i64, answer: Value) -> Vec<String> {
    let mut server = state.serve();
    let mut startup = event("gateway:startup", "gateway:startup", json!({}));
    startup["timestamp"] = json!(1_800_000_000_000 + second * 1000);
    let id = server.send(startup);
    // The report must come while the runs are still unanswered.
    let (mut requests, mut report) = (Vec::new(), server.receive());
    while report["id"] != id {
        requests.push(std::mem::replace(&mut report, server.receive()));
    }
    let notes = report["result"]["hooks"][0]["notes"].to_string();
    let prompts = (0..notes.matches("started BOOT.md").count()).map(|_| {
        let request = requests.pop().unwrap_or_else(|| server.receive());
        assert_eq!(request["method"], "host/runAgent");
        assert!(
            request["params"]["sessionKey"]
                .as_str()
                .unwrap()
                .contains(":boot:")
        );
        let mut answer = answer.clone();
        answer["id"] = request["id"].clone();
        server.send_line(answer.to_string());
        request["params"]["prompt"]
            .as_str()
            .unwrap()
            .rsplit("\n\n")
            .next()
            .unwrap()
            .to_owned()
    });
    let prompts = prompts.collect();
    assert_eq!(server.finish(), [Value::Null; 0]);
    prompts
}

fn runs_at(state: &State, seconds: &[i64]) -> Vec<usize> {
    seconds
        .iter()
        .map(|second| start(state, *second, json!({"result": {"text": "ok"}})).len())
        .collect()
}

fn outcome(state: &State) -> Value {
    state.json(&["info", "boot-md"])["runs"][state.path("workspace").to_str().unwrap()].take()
}

fn with_boot_file(settings: Value) -> State {
    let state = State::with_hooks(json!({"boot-md": settings}));
    state.write("workspace/BOOT.md", "Check the build.");
    state
}

#[test]
fn each_distinct_workspace_with_a_checklist_runs_once() {
    let state = State::new();
    let agents = json!([{"id": "main"}, {"id": "twin", "workspace": "workspace/"}, {"id": "ops"}, {"id": "blank"}, {"id": "none"}]);
    state.configure(
        json!({"agents": {"list": agents}, "hooks": {"internal": {"entries": {"boot-md": {}}}}}),
    );
    state.write("workspace/BOOT.md", "\u{feff}主清单\r\n");
    state.write("workspace-ops/boot.md", "Ops list");
    state.write("workspace-blank/BOOT.md", "\u{feff} \r\n");
    assert_eq!(
        start(&state, 0, json!({"result": null})),
        ["主清单", "Ops list"]
    );
    assert_eq!(outcome(&state)["outcome"], "ran");
}

#[test]
fn a_crash_loop_runs_it_once() {
    assert_eq!(
        runs_at(&with_boot_file(json!({})), &[0, 40, 80, 120, 300]),
        [1, 0, 0, 0, 1]
    );
}

#[test]
fn the_modes_once_and_on_change() {
    for (mode, after_edit) in [("once", [0, 0]), ("on-change", [1, 0])] {
        let state = with_boot_file(json!({"mode": mode}));
        assert_eq!(runs_at(&state, &[0, 1000]), [1, 0]);
        state.write("workspace/BOOT.md", "Check more.");
        assert_eq!(runs_at(&state, &[2000, 3000]), after_edit);
    }
}

#[test]
fn a_run_that_failed_or_had_no_host_is_recorded_and_does_not_count() {
    let state = with_boot_file(json!({"mode": "once"}));
    assert_eq!(
        state.json(&["emit", "gateway:startup"])["hooks"][0]["status"],
        "skipped"
    );
    assert_eq!(outcome(&state)["outcome"], "no-host");
    start(
        &state,
        0,
        json!({"error": {"code": 1, "message": "model is down"}}),
    );
    assert_eq!(outcome(&state)["reason"], "model is down");
    assert!(state.ok(&["status"]).contains("model is down"));
    assert_eq!(runs_at(&state, &[1000]), [1]);
}

#[test]
fn compaction_notices_have_the_counts_that_are_known() {
    let state = State::with_hooks(json!({"compaction-notifier": {}}));
    let mut server = state.serve();
    for (key, context, notice) in [
        (
            "session:compact:before",
            json!({"messageCount": 6}),
            "🧹 Compacting this conversation (6 messages)",
        ),
        (
            "session:compact:before",
            json!({"messageCount": -1}),
            "🧹 Compacting this conversation",
        ),
        (
            "session:compact:after",
            json!({"tokensBefore": 105, "tokensAfter": 19}),
            "✅ Compaction finished (105 → 19 tokens)",
        ),
        (
            "session:compact:after",
            json!({"tokensBefore": 105}),
            "✅ Compaction finished",
        ),
    ] {
        assert_eq!(server.dispatch(key, context)["messages"], json!([notice]));
    }
}
