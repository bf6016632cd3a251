//! Kills, full disks and slow clients: nothing answered is lost, and nothing is left half-written.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::{Value, json};

use crate::support::*;

fn all_writers() -> State {
    State::with_hooks(json!({"command-logger": {}, "session-memory": {}, "compact-guardian": {}}))
}

/// Every note ends with its last message, and every JSON file parses, temporary ones included. Only
/// the `.new` file of an unsynced write may be cut short: nothing reads it, and the next write replaces it.
fn assert_whole(state: &State) {
    for path in files_under(&state.path("")) {
        let (name, text) = (
            path.file_name().unwrap().to_str().unwrap(),
            std::fs::read_to_string(&path).unwrap(),
        );
        assert!(
            !name.contains(".md") || text.ends_with("assistant: \"the end\"\n"),
            "{path:?}: {text}"
        );
        let is_json = name.contains(".json") && !name.ends_with(".json.new");
        assert!(
            !is_json || serde_json::from_str::<Value>(&text).is_ok(),
            "{path:?}: {text}"
        );
    }
}

fn talk(key: &str, session: &str, text: &str) -> Value {
    event(
        key,
        session,
        json!({"conversation": conversation(&[text, "the end"])}),
    )
}

/// Half the rounds kill `serve` among note, snapshot and log writes, and half kill `enable`.
fn kill_at_random(rounds: usize) {
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[7; 32]);
    let state = all_writers();
    let (mut answered, mut cut_short) = (Vec::new(), 0);
    // Kills are spread over about the time that the work takes on this machine.
    let mut spans = [Duration::from_millis(20); 2];
    let mut wait = |span: &mut Duration, was_late: bool| {
        *span = span
            .mul_f64(if was_late { 0.8 } else { 1.05 })
            .min(Duration::from_secs(2));
        std::thread::sleep(span.mul_f64(f64::from(random.next_u32()) / f64::from(u32::MAX)));
    };
    let mut late = [false; 2];
    for round in 0..rounds / 2 {
        let mut server = state.serve();
        server.dispatch("command:stop", json!({}));
        let keys = ["command:new", "session:compact:before", "command:stop"].repeat(2);
        let events: Vec<_> = (0..)
            .zip(keys)
            .map(|(n, key)| (key, format!("agent:main:r{round}n{n}x")))
            .collect();
        let ids: Vec<_> = events
            .iter()
            .map(|(key, session)| {
                server.send(talk(key, session, &format!("Never touch {session}.")))
            })
            .collect();
        wait(&mut spans[0], late[0]);
        let answers = server.kill();
        late[0] = answers.len() == events.len();
        answered.extend(
            ids.iter()
                .zip(events)
                .filter(|(id, _)| answers.iter().any(|answer| answer["id"] == **id))
                .map(|(_, event)| event),
        );

        let enabled = round % 2 == 0;
        let mut switch = state
            .command(&[if enabled { "enable" } else { "disable" }, "boot-md"])
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        wait(&mut spans[1], late[1]);
        switch.kill().unwrap();
        late[1] = switch.wait().unwrap().success();
        let config: Value = serde_json::from_str(&state.read("openclaw.json")).unwrap();
        assert!(
            !late[1] || config["hooks"]["internal"]["entries"]["boot-md"]["enabled"] == enabled
        );
        cut_short += late.iter().filter(|late| !**late).count();
    }
    assert!(
        cut_short > rounds / 4 && answered.len() > rounds / 4,
        "{cut_short} cut short, {} answered",
        answered.len()
    );

    assert_whole(&state);
    let (notes, log, mut server) = (
        note_lines(&state, "workspace/memory").concat(),
        state.read("logs/commands.log"),
        state.serve(),
    );
    for (key, session) in answered {
        let kept = match key {
            "command:new" => notes.contains(&session) && log.contains(&session),
            "command:stop" => log.contains(&session),
            _ => {
                server.call(event("session:compact:after", &session, json!({})));
                injected(&server.call(event("before_prompt_build", &session, json!({}))))
                    .contains(&format!("Never touch {session}."))
            }
        };
        assert!(kept, "{key} in {session} was answered and then lost");
    }
    state.ok(&["audit", "verify"]);
}

#[test]
fn sixty_kills_lose_nothing() {
    kill_at_random(60);
}

#[test]
#[ignore = "slow; .ci/run runs it"]
fn a_thousand_kills_lose_nothing() {
    kill_at_random(1000);
}

/// The command, with the shell's limits applied first.
fn limited(state: &State, limits: &str, args: &[&str]) -> Command {
    let mut command = Command::new("sh");
    command
        .args([
            "-c",
            &format!("trap '' XFSZ; ulimit {limits}; exec \"$0\" \"$@\""),
            env!("CARGO_BIN_EXE_clawhooks"),
        ])
        .args(args);
    command.env_clear().env("HOME", state.home());
    command
}

#[test]
fn with_no_room_each_write_fails_aloud_and_leaves_the_old_files() {
    let state = all_writers();
    state.serve().call(talk(
        "session:compact:before",
        SESSION,
        "Never touch production.",
    ));
    state
        .serve()
        .call(talk("command:new", "agent:main:other", "first"));
    let contents = || {
        files_under(&state.path(""))
            .into_iter()
            .map(|path| (std::fs::read(&path).unwrap(), path))
            .collect::<std::collections::BTreeSet<_>>()
    };
    let before = contents();

    let mut server = Server::start(limited(&state, "-f 0", &["serve"]));
    for (key, session, failing) in [
        ("session:compact:before", SESSION, 2),
        ("command:new", "agent:main:third", 3),
    ] {
        let report = server.call(talk(key, session, "Always ask first."));
        assert_eq!(
            each(&report["hooks"], "status")
                .iter()
                .filter(|status| **status == "failed")
                .count(),
            failing,
            "{report}"
        );
    }
    server.finish();
    let enable = limited(&state, "-f 0", &["enable", "boot-md"])
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&enable.stderr).contains("openclaw.json: File too large"));
    let after = contents();
    let changed: Vec<_> = after
        .symmetric_difference(&before)
        .map(|(_, path)| path)
        .collect();
    assert!(changed.is_empty(), "{changed:?}");
}

#[test]
fn a_read_only_workspace_does_not_lose_the_note() {
    let state = all_writers();
    state.write("workspace/AGENTS", "");
    let set_mode = |path: &Path, mode| {
        std::fs::set_permissions(path, std::fs::Permissions::from_mode(mode)).unwrap()
    };
    set_mode(&state.path("workspace"), 0o555);
    let mut command = state.command(&["serve"]);
    // Root may write anywhere, so it plays someone else, with a copy of the program that they can reach.
    if state.home().metadata().unwrap().uid() == 0 {
        assert!(
            Command::new("cp")
                .arg(command.get_program())
                .arg(state.home())
                .status()
                .unwrap()
                .success()
        );
        [state.home(), &state.path("")]
            .iter()
            .for_each(|dir| set_mode(dir, 0o777));
        command = Command::new(state.home().join("clawhooks"));
        command
            .arg("serve")
            .env_clear()
            .env("HOME", state.home())
            .current_dir(state.home())
            .uid(65534)
            .gid(65534);
    }
    let report = Server::start(command).call(talk("command:new", SESSION, "keep me"));
    set_mode(&state.path("workspace"), 0o755);
    assert!(
        report["hooks"][2]["warnings"][0]
            .as_str()
            .unwrap()
            .contains("Permission denied"),
        "{report}"
    );
    assert_eq!(
        note_lines(&state, "clawhooks/memory/main")[0],
        "user: \"keep me\""
    );
}

fn request(id: usize, key: &str) -> String {
    format!(
        "{}\n",
        json!({"id": id, "method": "dispatch", "params": event(key, &format!("agent:main:s{id}"), json!({}))})
    )
}

#[test]
fn a_client_that_stops_reading_holds_up_no_hook_and_loses_no_answer() {
    let state = State::with_hooks(json!({"command-logger": {}}));
    // Far more than a pipe holds.
    let requests: String = (0..5000).map(|id| request(id, "command:stop")).collect();
    let mut child = spawn_with_input(&mut state.command(&["serve"]), &requests);
    wait_until("every event is logged", || {
        state.path("logs/commands.log").exists() && state.audit().len() == 5000
    });
    assert_eq!(
        BufReader::new(child.stdout.take().unwrap()).lines().count(),
        5000
    );
    assert!(child.wait().unwrap().success());
}

#[test]
fn serve_ends_quietly_when_its_client_closes_the_answers() {
    let state = State::new();
    let mut child = state
        .command(&["serve"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdout = None;
    let mut stdin = child.stdin.take().unwrap();
    wait_until("serve ends", || {
        stdin
            .write_all(request(1, "command:stop").as_bytes())
            .is_err()
    });
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "slow; .ci/run runs it"]
fn a_million_events_leave_memory_and_descriptors_flat() {
    let state = all_writers();
    let mut server = state.serve();
    let process = PathBuf::from(format!("/proc/{}", server.child.id()));
    let keys = [
        "command:stop",
        "before_prompt_build",
        "message:received",
        "command:new",
    ];
    let mut measure_after = |ids: std::ops::Range<usize>| {
        for batch in ids.collect::<Vec<_>>().chunks(200) {
            server.send_line(
                batch
                    .iter()
                    .map(|id| request(*id, keys[id % keys.len()]))
                    .collect::<String>(),
            );
            batch
                .iter()
                .for_each(|_| assert!(server.receive()["error"].is_null()));
        }
        let status = std::fs::read_to_string(process.join("status")).unwrap();
        let kib: usize = status
            .split_once("RssAnon:")
            .unwrap()
            .1
            .split_whitespace()
            .next()
            .unwrap()
            .parse()
            .unwrap();
        (kib, std::fs::read_dir(process.join("fd")).unwrap().count())
    };
    let (early, late) = (measure_after(0..100_000), measure_after(100_000..1_000_000));
    // A batch of counts may be on its way to disk at either moment.
    assert!(
        late.0 < early.0 + 4096 && late.1 <= early.1 + 4,
        "from {early:?} to {late:?} (KiB, descriptors)"
    );
}

/// Past each limit there is a clear refusal, within 1 GiB of address space and 20 s of processor time.
#[test]
fn input_past_a_limit_is_refused_under_a_cap() {
    let nested = |open: &str| format!("{{a: {}", open.repeat(200_000));
    let bomb: String = (0..30)
        .map(|n| format!("a{}: &a{} [*a{n}, *a{n}, *a{n}]\n", n + 1, n + 1))
        .collect();
    let manifest = |body: String| format!("---\n{body}\n---\n");
    for (file, content, command, said) in [
        (
            "openclaw.json",
            " ".repeat((8 << 20) + 1),
            "list",
            "over the limit",
        ),
        ("openclaw.json", nested("["), "list", "openclaw.json:1:"),
        ("openclaw.json", nested("{a:"), "enable", "openclaw.json:1:"),
        (
            "openclaw.json",
            format!("{{$include: [{}]}}", "'part.json',".repeat(1001)),
            "list",
            "more than 1000 files",
        ),
        (
            "hooks/a/HOOK.md",
            "x".repeat((1 << 20) + 1),
            "check",
            "over the limit",
        ),
        (
            "hooks/a/HOOK.md",
            manifest(format!("metadata: {}", nested("["))),
            "check",
            "HOOK.md:2:",
        ),
        (
            "hooks/a/HOOK.md",
            manifest(format!("metadata:\n  - {}", "- ".repeat(200_000))),
            "check",
            "HOOK.md:",
        ),
        (
            "hooks/a/HOOK.md",
            manifest(format!("a0: &a0 x\n{bomb}metadata:\n  openclaw: *a30")),
            "check",
            "HOOK.md:",
        ),
        (
            "workspace/BOOT.md",
            "x".repeat((2 << 20) + 1),
            "emit",
            "over the limit",
        ),
    ] {
        let state = State::with_hooks(json!({"boot-md": {}}));
        state.write("part.json", "{}");
        state.write("hooks/a/handler.js", "export default () => {};");
        state.write(file, &content);
        let argument = [("enable", "boot-md"), ("emit", "gateway:startup")]
            .into_iter()
            .find(|(name, _)| *name == command);
        let args: Vec<_> = [command]
            .into_iter()
            .chain(argument.map(|(_, argument)| argument))
            .collect();
        let output = limited(&state, "-v 1048576; ulimit -t 20", &args)
            .output()
            .unwrap();
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        assert!(
            output.status.code().is_some_and(|code| code < 2) && text.contains(said),
            "{file} {}: {text}",
            &content[..40]
        );
    }
}
