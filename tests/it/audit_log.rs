//! What command-logger writes.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::*;

pub const LOG: &str = "logs/commands.log";

pub fn logging(settings: Value) -> State {
    State::with_hooks(json!({"command-logger": settings}))
}

/// Logs `count` commands through one `serve`, from senders named by their number.
pub fn log_commands(state: &State, count: usize) {
    let mut server = state.serve();
    (1..=count)
        .for_each(|sender| drop(server.dispatch("command:new", json!({"senderId": sender}))));
    server.finish();
}

pub fn append(state: &State, bytes: impl AsRef<[u8]>) {
    let mut file = std::fs::File::options()
        .append(true)
        .open(state.path(LOG))
        .unwrap();
    std::io::Write::write_all(&mut file, bytes.as_ref()).unwrap();
}

/// A line as OpenClaw's own logger writes it.
pub const FOREIGN: &str = concat!(
    r#"{"timestamp":"2027-01-01T22:37:46.676Z","action":"reset","sessionKey":"agent:main:main","#,
    r#""senderId":"1001","source":"telegram"}"#,
    "\n"
);

fn logged_call(context: Value) -> Value {
    let state = logging(json!({}));
    state.serve().dispatch("after_tool_call", context);
    state.audit().remove(0)
}

#[test]
fn a_command_starts_with_the_five_fields_of_openclaw_in_an_owner_only_file() {
    let state = logging(json!({}));
    state.write(LOG, "");
    let mut command = event(
        "command:new",
        SESSION,
        json!({"senderId": 1001, "commandSource": "telegram"}),
    );
    command["timestamp"] = "2027-01-01T22:37:41.977Z".into();
    state.serve().call(command);
    let five = r#"{"timestamp":"2027-01-01T22:37:41.977Z","action":"new","sessionKey":"agent:main:main","senderId":"1001","source":"telegram","#;
    assert!(state.read(LOG).starts_with(five), "{}", state.read(LOG));
    assert_eq!(state.mode(LOG), 0o600);
}

#[test]
fn a_tool_call_has_masked_arguments_and_its_outcome() {
    let secret = "sk-ant-api03-abcdefghijklmnopqrstuvwxyz012345";
    let params =
        json!({"command": format!("deploy {secret} 北京"), "env": {"password": "hunter2"}});
    let error = format!("refused {secret}");
    let record = logged_call(
        json!({"toolName": "exec", "params": params, "error": error, "durationMs": 12}),
    );
    let args = json!({"command": "deploy [secret redacted] 北京", "env": {"password": "[secret redacted]"}});
    let fields =
        ["action", "tool", "args", "outcome", "error", "durationMs"].map(|field| &record[field]);
    assert_eq!(
        json!(fields),
        json!([
            "tool_call",
            "exec",
            args,
            "error",
            "refused [secret redacted]",
            12
        ])
    );
    assert_eq!(
        logged_call(json!({"toolName": "exec", "error": null}))["outcome"],
        "ok"
    );
}

#[test]
fn arguments_are_bounded_and_a_long_one_does_not_crowd_out_the_next() {
    let long = "长".repeat(300_000);
    let params = json!({"a": long, "b": long, "c": long, "path": "/etc/hosts", "many": vec![&long[..900]; 5000]});
    let record = logged_call(json!({"toolName": "deploy", "params": params, "error": long}));
    assert_eq!(record["args"]["path"], "/etc/hosts");
    assert!(
        record["args"]["a"]
            .as_str()
            .unwrap()
            .ends_with("[300000 characters]")
    );
    assert!(record.to_string().len() < 40_000);
}

#[test]
fn chat_text_is_left_out_of_arguments_and_errors() {
    let chat = "meet me at \"the pier\"";
    for (tool, params) in [
        (
            "message",
            json!({"action": "send", "target": "1001", "message": chat, "poll": {"options": [chat]}}),
        ),
        (
            "mcp__slack__postNote",
            json!({"target": "1001", "body": chat}),
        ),
        ("sendText", json!({"target": "1001", "words": chat})),
        (
            "other",
            json!({"target": "1001", "message": {"parts": [chat]}}),
        ),
    ] {
        let error = format!("cannot send {chat} in {params}");
        let record = logged_call(json!({"toolName": tool, "params": params, "error": error}));
        assert!(!record.to_string().contains("pier"), "{record}");
        assert_eq!(record["args"]["target"], "1001");
    }
}

#[test]
fn decisions_and_switches_are_logged_without_the_message() {
    let state = State::new();
    state.configure(json!({"security": {"requireConfirmation": ["rm -rf"]}}));
    state.ok(&["enable", "command-logger"]);
    let mut server = state.serve();
    server.dispatch(
        "pre-process",
        json!({"content": "please rm -rf the pier", "senderId": "7"}),
    );
    server.dispatch("pre-process", json!({"content": "yes", "senderId": "7"}));
    let params = json!({"command": "rm -rf scratch --password=hunter2"});
    server.dispatch(
        "before_tool_call",
        json!({"toolName": "exec", "params": params}),
    );
    state.ok(&["disable", "command-logger"]);

    let records = json!(state.audit());
    assert_eq!(
        each(&records, "action"),
        ["hook_enabled", "hold", "confirm", "hold", "hook_disabled"]
    );
    assert_eq!(
        records[3]["args"]["command"],
        "rm -rf scratch --password=[secret redacted]"
    );
    assert!(!state.read(LOG).contains("pier") && !state.read(LOG).contains("hunter2"));
}

#[test]
fn many_writers_make_one_chain_across_rotation_beside_openclaws_logger() {
    let state = logging(json!({"maxBytes": 20_000}));
    std::fs::create_dir_all(state.path("logs")).unwrap();
    std::thread::scope(|scope| {
        (0..6).for_each(|_| drop(scope.spawn(|| log_commands(&state, 200))));
        scope.spawn(|| (0..20).for_each(|_| drop(state.ok(&["audit", "verify"]))));
        for _ in 0..200 {
            let mut file = std::fs::File::options()
                .create(true)
                .append(true)
                .open(state.path(LOG))
                .unwrap();
            std::io::Write::write_all(&mut file, FOREIGN.as_bytes()).unwrap();
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
    });
    let verdict = state.json(&["audit", "verify"]);
    assert_eq!(
        ["records", "lastRecord", "unchained", "torn"].map(|count| &verdict[count]),
        [1200, 1200, 200, 0]
    );
    assert!(state.names("logs").len() > 10);
}

#[test]
fn every_answered_event_survives_a_kill() {
    let state = logging(json!({"maxBytes": 5000}));
    let mut answered = Vec::new();
    for round in 0..25 {
        let mut server = state.serve();
        for index in 0..60 {
            server.send(event(
                "command:new",
                SESSION,
                json!({"senderId": format!("{round}-{index}")}),
            ));
        }
        for _ in 0..=round {
            answered.push(format!(
                r#""senderId":"{round}-{}""#,
                server.receive()["id"].as_u64().unwrap() - 1
            ));
        }
    }
    let log = state.ok(&["audit", "--json"]);
    assert_eq!(answered.iter().find(|sender| !log.contains(*sender)), None);
    assert_eq!(state.json(&["audit", "verify"])["ok"], true);
}

#[test]
fn a_full_disk_is_reported_and_leaves_the_log_valid() {
    let state = logging(json!({}));
    let mut limited = Command::new("sh");
    limited.args([
        "-c",
        r#"trap '' XFSZ; ulimit -f 4; exec "$0" serve --state-dir "$1""#,
    ]);
    limited
        .arg(env!("CARGO_BIN_EXE_clawhooks"))
        .arg(state.path(""))
        .env_remove("OPENCLAW_CONFIG_PATH");
    let mut server = Server::start(limited);
    let runs: Vec<_> = (0..30)
        .map(|_| server.dispatch("command:new", json!({}))["hooks"][0].take())
        .collect();
    assert_eq!(runs[29]["status"], "failed");
    assert!(
        runs[29]["reason"]
            .as_str()
            .unwrap()
            .contains("commands.log: the audit record was not written")
    );

    log_commands(&state, 1);
    let written = runs.iter().filter(|run| run["status"] == "ok").count() + 1;
    let verdict = state.json(&["audit", "verify"]);
    assert_eq!(
        ["records", "torn", "unreadable"].map(|count| &verdict[count]),
        [written, 0, 0]
    );
}

#[test]
fn the_retention_deletes_old_files_and_accounts_for_them() {
    let state = logging(json!({"maxBytes": 1500, "keepFiles": 2}));
    log_commands(&state, 40);
    let names = state.names("logs");
    assert_eq!(names.len(), 3);
    assert!(
        state.json(&["audit", "verify"])["prunedThrough"]
            .as_u64()
            .unwrap()
            > 20
    );

    std::fs::remove_file(state.path(&format!("logs/{}", names[1]))).unwrap();
    assert!(
        state
            .run(&["audit", "verify"])
            .stdout
            .contains("was removed")
    );
}

#[test]
fn files_past_their_age_go_and_younger_ones_stay() {
    let state = logging(json!({"maxBytes": 1500, "keepDays": 30}));
    log_commands(&state, 14);
    let long_ago = std::time::SystemTime::now() - std::time::Duration::from_secs(31 * 86_400);
    std::fs::File::open(state.path("logs/commands.log.000001"))
        .unwrap()
        .set_modified(long_ago)
        .unwrap();
    log_commands(&state, 1);
    assert_eq!(state.names("logs"), ["commands.log", "commands.log.000002"]);
    assert_eq!(state.json(&["audit", "verify"])["ok"], true);
}

#[test]
fn a_running_writer_follows_a_rotation_by_another_program() {
    let state = logging(json!({}));
    let mut server = state.serve();
    server.dispatch("command:new", json!({}));
    std::fs::rename(state.path(LOG), state.path("logs/commands.log.1")).unwrap();
    server.dispatch("command:stop", json!({}));
    assert_eq!(each(&json!(state.audit()), "action"), ["stop"]);
    assert_eq!(state.json(&["audit", "verify"])["records"], 2);
}

#[test]
fn files_rotated_by_both_programs_make_one_chain_and_a_backup_is_passed_over() {
    let state = logging(json!({}));
    for name in [
        "commands.log.000001",
        "commands.log.1",
        "commands.log.000002",
    ] {
        state.ok(&["emit", "command:new"]);
        std::fs::rename(state.path(LOG), state.path(&format!("logs/{name}"))).unwrap();
    }
    state.ok(&["emit", "command:new"]);
    state.write("logs/commands.log.20270102", state.read(LOG));
    state.ok(&["emit", "command:new"]);
    assert_eq!(state.json(&["audit", "verify"])["records"], 5);
}

#[test]
fn a_hooks_error_does_not_carry_the_message_into_the_log() {
    let state = State::with_hooks(json!({"command-logger": {}, "it": {}}));
    let body = "const { content, parse } = event.context; throw new Error('bad: ' + (parse ? JSON.parse(content) : content.trim().toUpperCase()));";
    state.script("hooks/it", &["message:received"], body);
    for parse in [false, true] {
        let context = json!({"content": " salary review of the whole team\n", "parse": parse});
        state.ok(&[
            "emit",
            "message:received",
            "--context",
            &context.to_string(),
        ]);
    }
    let log = state.read(LOG).to_lowercase();
    assert!(
        log.matches("[chat text not logged]").count() == 2 && !log.contains("salary"),
        "{log}"
    );
}
