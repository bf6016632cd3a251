//! No script can hurt another hook or the host.

use std::process::Command;

use serde_json::{Value, json};

use crate::script_events::{said, with_script};
use crate::support::{SESSION, Server, State, each, event, wait_until};

/// Runs the code in the event's `do`, then tells its process id.
const OBEY: &str = "const fs = await import('node:fs'), child = await import('node:child_process');
    const result = await eval(`(async () => { ${event.context.do ?? ''} })()`);
    event.messages.push(`${process.pid}`);
    return result;";
/// Starts a child and a detached one, and writes all three process ids to `pids`.
const START_CHILD: &str = "fs.writeFileSync('ids', `${process.pid} ${child.spawn('sleep', ['600']).pid} ${child.spawn('sleep', ['600'], {detached: true}).pid}`); fs.renameSync('ids', 'pids');";

fn obedient(settings: Value) -> (State, Server) {
    let state = with_script(&["message:sent", "post-process"], settings, OBEY);
    let server = state.serve();
    (state, server)
}

fn order(server: &mut Server, code: &str) -> Value {
    server.dispatch("post-process", json!({"content": "text", "do": code}))
}

fn wait_until_gone(state: &State) {
    for pid in state.read("workspace/pids").split(' ') {
        wait_until("the process is gone", || {
            let shown = Command::new("ps")
                .args(["-o", "stat=", "-p", pid])
                .output()
                .unwrap()
                .stdout;
            matches!(shown.trim_ascii().first(), None | Some(b'Z'))
        });
    }
}

#[test]
fn at_the_deadline_the_whole_group_dies_and_nothing_is_replayed() {
    let (state, mut server) = obedient(json!({"timeoutMs": 2500}));
    for hang in [
        "for (;;);",
        "child.execSync('sleep 600');",
        "await new Promise(() => {});",
    ] {
        let report = order(
            &mut server,
            &format!("fs.appendFileSync('calls', 'x'); {START_CHILD} {hang}"),
        );
        assert_eq!(said(&report, "status"), "timeout");
        wait_until_gone(&state);
        assert_eq!(said(&order(&mut server, ""), "status"), "ok");
    }
    assert_eq!(state.read("workspace/calls"), "xxx");
}

#[test]
fn a_promise_that_never_settles_keeps_its_worker() {
    let (_state, mut server) = obedient(json!({"timeoutMs": 2500}));
    let pid = order(&mut server, "")["messages"].clone();
    assert_eq!(
        said(
            &order(&mut server, "await new Promise(() => {});"),
            "status"
        ),
        "timeout"
    );
    assert_eq!(order(&mut server, "")["messages"], pid);
}

#[test]
fn the_bystanders_of_a_bad_call_get_their_answer() {
    let pause = "await new Promise((done) => setTimeout(done, 150));";
    for (fault, status) in [
        ("for (;;);".to_owned(), "timeout"),
        (format!("{pause} for (;;) await null;"), "timeout"),
        (
            format!("{START_CHILD} await new Promise(() => {{}});"),
            "timeout",
        ),
        (format!("{pause} process.exit(1);"), "failed"),
    ] {
        let state = with_script(&["pre-process"], json!({"timeoutMs": 4000}), OBEY);
        let mut server = state.serve();
        server.dispatch("pre-process", json!({"content": "warm up"}));
        let mut bad_id = 0;
        for number in 0..40 {
            let code = match number {
                20 => format!("fs.appendFileSync('calls', 'x'); {fault}"),
                _ => format!("{pause} {pause}"),
            };
            let id = server.send(event(
                "pre-process",
                &format!("s{number}"),
                json!({"content": "hi", "do": code}),
            ));
            if number == 20 {
                bad_id = id;
            }
        }
        for _ in 0..40 {
            let answer = server.receive();
            let expected = if answer["id"] == bad_id { status } else { "ok" };
            assert_eq!(
                said(&answer["result"], "status"),
                expected,
                "{fault}: {answer}"
            );
        }
        assert_eq!(state.read("workspace/calls"), "x", "{fault}");
    }
}

#[test]
fn a_slow_synchronous_guard_finishes_while_others_go_round_it() {
    let (state, mut server) = obedient(json!({}));
    let slow =
        "fs.writeFileSync('started', ''); child.execSync('until [ -e go ]; do sleep 0.05; done');";
    server.send(event(
        "post-process",
        "slow",
        json!({"content": "text", "do": slow}),
    ));
    wait_until("the slow call runs", || {
        state.path("workspace/started").exists()
    });
    assert_eq!(said(&order(&mut server, ""), "status"), "ok");
    state.write("workspace/go", "");
    assert_eq!(said(&server.receive()["result"], "status"), "ok");
}

#[test]
fn a_named_pipe_in_place_of_the_log_is_a_warning() {
    let (state, mut server) = obedient(json!({}));
    state.write("clawhooks/logs/other.log", "");
    assert!(
        Command::new("mkfifo")
            .arg(state.path("clawhooks/logs/it.log"))
            .status()
            .unwrap()
            .success()
    );
    let report = order(&mut server, "console.log('hello');");
    assert!(
        said(&report, "status") == "ok" && said(&report, "warnings").contains("not a regular file"),
        "{report}"
    );
}

#[test]
fn a_worker_follows_a_workspace_that_is_made_again() {
    let (state, mut server) = obedient(json!({}));
    order(&mut server, "");
    for is_made_again in [true, false] {
        std::fs::remove_dir_all(state.path("workspace")).unwrap();
        if is_made_again {
            state.write("workspace/other", "");
        }
        assert_eq!(
            said(
                &order(&mut server, "fs.writeFileSync('mark', 'here');"),
                "status"
            ),
            "ok"
        );
        assert_eq!(state.read("workspace/mark"), "here");
    }
}

#[test]
fn no_process_outlives_us() {
    for is_killed in [true, false] {
        let (state, mut server) = obedient(json!({}));
        let rest = if is_killed {
            "for (;;);"
        } else {
            "setTimeout(() => { for (;;); }, 50);"
        };
        server.send(event(
            "message:sent",
            SESSION,
            json!({"do": format!("{START_CHILD} {rest}")}),
        ));
        wait_until("the hook runs", || state.path("workspace/pids").exists());
        if is_killed {
            server.child.kill().unwrap()
        } else {
            drop(server.finish())
        }
        wait_until_gone(&state);
    }
}

#[test]
fn a_worker_that_dies_costs_one_event_of_one_hook() {
    let state = State::with_hooks(json!({"a": {"maxMemoryMb": 150}, "b": {}}));
    state.script("hooks/a", &["post-process"], OBEY);
    state.script(
        "hooks/b",
        &["post-process"],
        "event.context.content += '!';",
    );
    let mut server = state.serve();
    for (code, reason) in [
        (
            "child.spawn('sleep', ['600']); console.error('bye'); process.exit(3);",
            "exit status: 3); it last printed: bye",
        ),
        ("process.kill(process.pid, 'SIGKILL'); for (;;);", "SIGKILL"),
        (
            "const all = []; for (let i = 0; i < 60; i++) all.push(Buffer.alloc(5e6, 1)); for (;;) all.length;",
            "over 150 MiB",
        ),
    ] {
        let report = order(&mut server, code);
        assert!(
            said(&report, "reason").contains(reason) && report["context"]["content"] == "text!",
            "{report}"
        );
        assert_eq!(
            each(&order(&mut server, "")["hooks"], "status"),
            ["ok", "ok"]
        );
    }
}

#[test]
fn a_bad_result_fails_the_call_and_keeps_the_worker() {
    let (_state, mut server) = obedient(json!({}));
    let pid = order(&mut server, "")["messages"].clone();
    for (code, reason) in [
        ("event.context.me = event.context;", "circular"),
        (
            "const loop = {}; loop.reply = loop; return loop;",
            "circular",
        ),
        ("event.context.n = 1n;", "BigInt"),
        (
            "event.context.content = 'x'.repeat(20e6);",
            "over the limit of 16 MiB",
        ),
        (
            "let deep = []; for (let i = 0; i < 500; i++) deep = [deep]; event.context.deep = deep;",
            "recursion limit",
        ),
        ("event.messages = { push() {} };", "must be an array"),
        ("throw 'plain text';", "plain text"),
        ("throw '';", "handler.js"),
        ("throw undefined;", "undefined"),
    ] {
        let report = order(&mut server, code);
        assert!(
            said(&report, "status") == "failed" && said(&report, "reason").contains(reason),
            "{code}: {report}"
        );
        assert_eq!(order(&mut server, "")["messages"], pid, "{code}");
    }
}

#[test]
fn a_stray_error_is_reported_and_the_worker_goes_on() {
    let (_state, mut server) = obedient(json!({}));
    let code = "Promise.reject(new Error('lost')); setTimeout(() => { throw new Error('late'); }); await new Promise((r) => setTimeout(r, 20));";
    let report = order(&mut server, code);
    let warnings = said(&report, "warnings");
    assert!(
        said(&report, "status") == "ok" && warnings.contains("lost") && warnings.contains("late"),
        "{report}"
    );
    assert_eq!(order(&mut server, "")["messages"], report["messages"]);
}

#[test]
fn output_goes_to_a_private_masked_bounded_log() {
    let (state, mut server) = obedient(json!({}));
    let code = r#"console.log('{"id":1}', 'password=hunter2hunter2', '\x1b[2J'); child.execSync('cat; echo from a child', {stdio: 'inherit'});"#;
    assert_eq!(said(&order(&mut server, code), "status"), "ok");
    let log = state.read("clawhooks/logs/it.log");
    assert!(
        log.contains(r#"{"id":1}"#) && log.contains("from a child"),
        "{log}"
    );
    assert!(!log.contains("hunter2") && !log.contains('\x1b'), "{log}");
    assert_eq!(state.mode("clawhooks/logs/it.log"), 0o600);

    let flood = "for (let i = 0; i < 2000; i++) console.log('x'.repeat(10_000)); process.stdout.write('y'.repeat(9e6));";
    assert_eq!(said(&order(&mut server, flood), "status"), "ok");
    server.finish();
    let log = state.read("clawhooks/logs/it.log");
    assert!(
        log.len() < 2 << 20 && log.contains("bytes of output were dropped"),
        "{}",
        log.len()
    );
}

#[test]
fn without_node_scripts_say_so_and_native_hooks_run() {
    let state = State::with_hooks(json!({"it": {}, "command-logger": {}}));
    state.script("hooks/it", &["command:new"], "");
    let mut command = state.command(&["serve"]);
    command.env("PATH", "/nowhere");
    let report = Server::start(command).dispatch("command:new", json!({}));
    assert_eq!(each(&report["hooks"], "status"), ["ok", "failed"]);
    assert!(
        report["hooks"][1]["reason"]
            .as_str()
            .unwrap()
            .contains("install Node 20 or later")
    );
}

#[test]
fn a_timeout_names_the_error_in_a_callback_and_ends_a_detached_child() {
    let (state, mut server) = obedient(json!({"timeoutMs": 2500}));
    let report = order(
        &mut server,
        "await new Promise(() => setTimeout(() => { throw new Error('late'); }));",
    );
    assert!(
        said(&report, "status") == "timeout"
            && report["hooks"][0]["warnings"].to_string().contains("late"),
        "{report}"
    );
    order(
        &mut server,
        "child.spawnSync('sh', ['-c', 'printf $$ > pids; exec sleep 600'], {detached: true});",
    );
    wait_until_gone(&state);
}

#[test]
fn the_breaker_counts_one_death_once_and_never_pauses_a_filter() {
    let (_state, mut server) = obedient(json!({}));
    order(&mut server, "");
    let last_exits = "if ((globalThis.calls = (globalThis.calls ?? 0) + 1) === 8) process.exit(); await new Promise(() => {});";
    for number in 0..8 {
        server.send(event(
            "message:sent",
            &format!("s{number}"),
            json!({"do": last_exits}),
        ));
    }
    (0..8).for_each(|_| assert_eq!(said(&server.receive()["result"], "status"), "failed"));
    assert_eq!(
        said(&server.dispatch("message:sent", json!({})), "status"),
        "ok"
    );

    (0..8).for_each(|_| assert_eq!(said(&order(&mut server, "throw 1"), "status"), "failed"));
    assert_eq!(
        said(&server.dispatch("message:sent", json!({})), "status"),
        "skipped"
    );
}
