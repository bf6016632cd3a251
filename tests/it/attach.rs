//! `init`, `attach`, `detach` and `status`, without a gateway. tests/gateway has them with one.

use serde_json::{Value, json};

use crate::support::*;

const CONFIG: &str = "{\n  meta: { lastTouchedVersion: \"2026.9.6\" }, // mine\n  gateway: { mode: \"local\" },\n}\n";

fn configured(text: &str) -> State {
    let state = State::new();
    state.write("openclaw.json", text);
    state
}

fn ready(state: &State) -> Value {
    state.json(&["check"])["hooks"]["eligible"].take()
}

fn problems(state: &State) -> String {
    let status = state.json(&["status"]);
    assert_eq!(
        each(&status["problems"], "fix").len(),
        each(&status["problems"], "message").len()
    );
    each(&status["problems"], "message").join("\n")
}

#[test]
fn without_a_terminal_or_consent_nothing_changes() {
    let state = configured(CONFIG);
    assert!(state.ok(&["init"]).contains("Skip for now"));
    assert!(
        state
            .ok(&["attach", "--dry-run", "--yes"])
            .contains("reads conversations")
    );
    assert!(state.error(&["attach"]).contains("--yes"));
    assert!(
        state
            .error(&["init", "--enable", "boot-md,nope", "--yes"])
            .contains("no hook is named `nope`")
    );
    assert_eq!(
        (state.names(""), state.read("openclaw.json")),
        (vec!["openclaw.json".into()], CONFIG.into())
    );
}

#[test]
fn init_twice_is_the_same_as_once() {
    let state = configured(CONFIG);
    let init = ["init", "--enable", "session-memory,boot-md", "--yes"];
    state.ok(&init);
    let config = state.read("openclaw.json");
    assert!(state.ok(&init).contains("Already attached"));
    state.ok(&["init", "--skip"]);
    assert_eq!(
        (state.read("openclaw.json"), ready(&state)),
        (config, json!(["boot-md", "session-memory"]))
    );
}

#[test]
fn after_detach_only_what_openclaw_runs_is_ready() {
    let state = configured(CONFIG);
    state.ok(&["init", "--recommended", "--yes"]);
    assert!(state.ok(&["list"]).contains("6/9 ready"));
    state.ok(&["detach"]);
    let listed = state.ok(&["list"]);
    let idle: Vec<_> = listed
        .lines()
        .filter_map(|line| line.strip_prefix("not attached"))
        .collect();
    let names: Vec<_> = idle
        .iter()
        .filter_map(|row| row.split_whitespace().next())
        .collect();
    assert_eq!(
        names,
        [
            "compact-guardian",
            "require-confirmation",
            "undo",
            "hide-secrets"
        ],
        "{listed}"
    );
    assert!(
        listed.contains("0/9 ready") && listed.contains("clawhooks attach"),
        "{listed}"
    );
}

#[test]
fn detach_gives_back_the_same_bytes_and_keeps_notes() {
    for config in [
        CONFIG,
        "{\n  plugins: {\n    allow: ['telegram'],\n    entries: {},\n  },\n}",
        "{\n  \"plugins\": {\n    \"allow\": []\n  }\n}",
    ] {
        let state = configured(config);
        state.write("clawhooks/memory/main/note.md", "kept");
        state.ok(&["attach", "--yes"]);
        assert_eq!((state.names("hooks").len(), ready(&state)), (7, json!([])));
        assert_eq!(
            state.read("openclaw.json").matches("\"clawhooks\"").count(),
            1 + config.matches("telegram").count()
        );
        state.ok(&["detach"]);
        assert_eq!(state.read("openclaw.json"), config);
        assert_eq!(
            [
                state.names("hooks"),
                state.names("extensions"),
                state.names("clawhooks")
            ]
            .concat(),
            ["memory"]
        );
        assert!(state.ok(&["detach"]).contains("nothing to change"));
    }
}

#[test]
fn attach_switches_nothing_on_and_overwrites_nothing() {
    let state = State::with_hooks(json!({}));
    state.script("hooks/session-memory", &["command:new"], "// mine");
    state.write("hooks/boot-md/notes.txt", "not a hook");
    assert!(
        state
            .ok(&["attach", "--yes"])
            .contains("Your own session-memory stays")
    );
    assert!(!ready(&state).to_string().contains("compact-guardian"));
    assert!(
        state
            .names("hooks")
            .iter()
            .any(|name| name.starts_with("boot-md.clawhooks"))
    );
    state.ok(&["detach"]);
    assert_eq!(
        [
            state.names("hooks/boot-md"),
            state.names("hooks/session-memory")
        ]
        .concat(),
        ["notes.txt", "HOOK.md", "handler.js"]
    );
}

#[test]
fn an_old_openclaw_is_refused() {
    let state = configured(&CONFIG.replace("2026.9.6", "2026.4.2"));
    assert!(
        state
            .error(&["attach", "--yes"])
            .contains("OpenClaw 2026.4.2 is too old")
    );
    assert_eq!(state.names(""), ["openclaw.json"]);
    configured(&CONFIG.replace("2026.9.6", "2026.8.1")).error(&["attach", "--yes"]);
    for version in ["2026.8.2", "2026.8.2-1", "2026.10.1"] {
        configured(&CONFIG.replace("2026.9.6", version)).ok(&["attach", "--yes"]);
    }
}

#[test]
fn attach_moves_the_stage_keys_as_they_are_written() {
    let scripts = "[ /* 过滤 */ { script: 'f.js', env: { A: '${HOME}' } } ]";
    let state = configured(&format!(
        "{{\n  hooks: {{ 'pre-process': {scripts} }},\n  security: {{ requireConfirmation: ['rm'], audit: {{}} }},\n}}"
    ));
    state.write("f.js", "export default () => {};");
    state.ok(&["attach", "--yes"]);
    for command in ["status", "detach"] {
        state.ok(&[command]);
        let config = state.read("openclaw.json");
        let (top_level, plugins) = config.split_once("\"plugins\"").unwrap();
        assert_eq!(
            top_level.split_whitespace().collect::<String>(),
            "{security:{audit:{}},"
        );
        assert!(plugins.contains(scripts), "{config}");
        assert_eq!(ready(&state), json!(["f", "require-confirmation"]));
    }
}

#[test]
fn inside_the_gateway_only_isolated_hooks_and_stages_are_ours() {
    let state = configured(CONFIG);
    state.script("hooks/mine", &["command:new", "post-process"], "");
    state.ok(&["init", "--enable", "mine", "--yes"]);
    let mut server = Server::start(state.command(&["serve", "--gateway", "any"]));
    let mut runs = || {
        ["command:new", "post-process"].map(|key| {
            each(
                &server.dispatch(key, json!({"content": ""}))["hooks"],
                "name",
            )
            .len()
        })
    };
    assert_eq!(runs(), [1, 1]);
    state.ok(&["enable", "mine", "--no-isolate"]);
    assert_eq!(runs(), [0, 1]);
    state.ok(&["disable", "mine"]);
    state.ok(&["enable", "mine"]);
    assert_eq!(runs(), [0, 1]);
    state.ok(&["enable", "mine", "--isolate"]);
    assert_eq!(runs(), [1, 1]);
}

#[test]
fn status_names_each_fault_with_its_fix() {
    let state = configured(CONFIG);
    assert_eq!(problems(&state), "not attached to an OpenClaw gateway");
    let copy = state.home().join("moved-later");
    assert!(
        std::process::Command::new("cp")
            .arg(env!("CARGO_BIN_EXE_clawhooks"))
            .arg(&copy)
            .status()
            .unwrap()
            .success()
    );
    let attached = std::process::Command::new(&copy)
        .args(["attach", "--yes", "--state-dir"])
        .arg(state.path(""))
        .env_clear()
        .output();
    assert!(attached.unwrap().status.success());
    std::fs::remove_file(copy).unwrap();
    assert!(problems(&state).contains("the binary has moved"));

    state.ok(&["init", "--enable", "command-logger", "--yes"]);
    assert_eq!(problems(&state), "the gateway is not connected");
    let mut server = Server::start(state.command(&["serve", "--gateway", "0.0.1+old"]));
    server.dispatch("command:new", json!({}));
    assert_eq!(problems(&state), "the gateway still runs an older build");
    wait_until("the run is counted", || {
        state.json(&["status"])["hooks"][0]["runs"] == 1
    });

    drop(server);
    state.write("extensions/clawhooks/index.js", "// older");
    std::fs::remove_dir_all(state.path("hooks/boot-md")).unwrap();
    let found = problems(&state);
    assert!(
        [
            "from an older build",
            "shims are out of date",
            "not connected"
        ]
        .iter()
        .all(|text| found.contains(text)),
        "{found}"
    );
}

#[test]
fn a_shim_that_someone_copied_or_edited_is_their_own_hook() {
    let state = configured(CONFIG);
    state.ok(&["attach", "--yes"]);
    for name in state.names("hooks/boot-md") {
        state.write(
            &format!("hooks/mine/{name}"),
            state.read(&format!("hooks/boot-md/{name}")),
        );
    }
    let code = "export default () => {};";
    state.write("hooks/session-memory/handler.js", code);
    state.write("hooks/command-logger/NOTES.md", "");
    state.ok(&["attach", "--yes"]);
    assert_eq!(
        state.json(&["info", "command-logger"])["source"],
        "openclaw-bundled"
    );
    state.ok(&["detach"]);
    assert_eq!(
        state.names("hooks"),
        ["command-logger", "mine", "session-memory"]
    );
    assert_eq!(state.names("hooks/command-logger"), ["NOTES.md"]);
    assert_eq!(state.read("hooks/session-memory/handler.js"), code);
}

#[test]
fn init_and_detach_name_their_side_effects() {
    let state = configured(
        "{hooks: {internal: {enabled: false, entries: {'boot-md': {enabled: true}}}}, security: {requireConfirmation: ['rm']}}",
    );
    assert!(
        state
            .ok(&["init", "--enable", "command-logger", "--yes"])
            .contains("also switched on boot-md")
    );
    assert_eq!(
        state.json(&["detach"])["stopped"],
        json!(["require-confirmation"])
    );

    let old = CONFIG.replace("2026.9.6", "2026.4.2");
    let state = configured(&old);
    state.error(&["init", "--all", "--yes"]);
    assert_eq!(state.read("openclaw.json"), old);
}

#[test]
fn detach_starts_none_of_openclaws_own_hooks() {
    let state = configured(
        r#"{"hooks": {"internal": {"enabled": true, "entries": {"boot-md": {"enabled": true}}}}}"#,
    );
    state.ok(&["init", "--recommended", "--yes"]);
    assert!(state.ok(&["detach"]).contains("switch session-memory off"));
    let config: serde_json::Value = serde_json::from_str(&state.read("openclaw.json")).unwrap();
    let is_on = |name: &str| config["hooks"]["internal"]["entries"][name]["enabled"] == true;
    assert_eq!(
        ["boot-md", "session-memory", "command-logger"].map(is_on),
        [true, false, false]
    );
}

#[test]
fn a_stage_entry_with_no_script_is_not_attached() {
    let state =
        configured(r#"{"hooks": {"pre-process": [{"name": "filter", "script": "missing.js"}]}}"#);
    let output = state.command(&["attach", "--yes"]).output().unwrap();
    assert!(
        !output.status.success() && String::from_utf8_lossy(&output.stderr).contains("missing.js"),
        "{output:?}"
    );
}

#[test]
fn status_knows_what_check_knows() {
    let state = configured(CONFIG);
    state.write("workspace/hooks/compact-guardian/HOOK.md", "---\nname: compact-guardian\nmetadata: {\"openclaw\": {\"events\": [\"command:new\"]}}\n---\n");
    state.write(
        "workspace/hooks/compact-guardian/handler.js",
        "export default () => {};",
    );
    state.ok(&["init", "--recommended", "--yes"]);
    assert!(state.ok(&["status"]).contains("run both"));
    state.ok(&["enable", "compact-guardian", "--from", "workspace"]);
    assert!(
        state
            .ok(&["status"])
            .contains("in place of the bundled one")
    );
}
