//! When a script hook's worker starts and ends.

use serde_json::json;

use crate::support::*;

fn pid(server: &mut Server) -> String {
    server.dispatch("message:received", json!({}))["messages"][0]
        .as_str()
        .unwrap()
        .into()
}

#[test]
fn an_idle_worker_is_given_back_and_the_next_event_starts_another() {
    let state = State::with_hooks(json!({"who": {"idleMs": 200}}));
    state.script(
        "hooks/who",
        &["message:received"],
        "await new Promise((done) => setTimeout(done, 500)); event.messages.push(`${process.pid}`);",
    );
    let mut server = state.serve();
    let first = pid(&mut server);
    wait_until("the worker has ended", || {
        !std::path::Path::new(&format!("/proc/{first}")).exists()
    });
    assert_ne!(pid(&mut server), first);
}

#[test]
fn later_hooks_load_while_an_earlier_one_runs_and_still_run_in_turn() {
    let state = State::with_hooks(json!({"a": {}, "b": {}}));
    let wait = "const fs = await import('node:fs'); while (!fs.existsSync('loaded')) await new Promise((done) => setTimeout(done, 10));";
    state.script(
        "hooks/a",
        &["message:received"],
        &format!("{wait} event.messages.push('a');"),
    );
    state.script("hooks/b", &["message:received"], "");
    state.write(
        "hooks/b/handler.js",
        "require('node:fs').writeFileSync('loaded', ''); module.exports = (event) => { event.messages.push('b'); };",
    );
    state.write("workspace/AGENTS.md", "");
    assert_eq!(
        state.serve().dispatch("message:received", json!({}))["messages"],
        json!(["a", "b"])
    );
}
