//! OpenClaw's own paths and limits, and where a hook runs.

use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::Command;

use serde_json::json;

use crate::support::*;

const TUTORIAL: &str = "event.messages.push((await import('node:fs')).readFileSync(process.cwd() + '/RULES.md', 'utf8'));";

fn succeeds(command: &mut Command) {
    let output = command.output().unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
}

#[test]
fn the_config_is_the_one_that_openclaw_reads() {
    for (variable, options, file) in [
        (
            Some(("OPENCLAW_HOME", "~/elsewhere")),
            &[][..],
            "elsewhere/.openclaw/openclaw.json",
        ),
        (
            Some(("OPENCLAW_PROFILE", "work")),
            &[],
            ".openclaw-work/openclaw.json",
        ),
        (None, &["--profile", "work"], ".openclaw-work/openclaw.json"),
        (None, &[], ".clawdbot/clawdbot.json"),
    ] {
        let state = State::new();
        let file = state.home().join(file);
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(&file, "{}").unwrap();
        succeeds(
            state
                .command(&["init", "--enable", "boot-md", "--yes"])
                .args(options)
                .envs(variable),
        );
        assert!(
            std::fs::read_to_string(&file)
                .unwrap()
                .contains("clawhooks"),
            "{file:?}"
        );
        assert_eq!(
            file.with_file_name("openclaw.json").exists(),
            file.ends_with("openclaw.json")
        );
        assert!(!state.path("").exists());
    }
}

#[test]
fn a_config_that_is_managed_elsewhere_gets_its_edits_printed() {
    for variable in [
        Some(("OPENCLAW_CONFIG_READONLY", "1")),
        Some(("OPENCLAW_NIX_MODE", "1")),
        None,
    ] {
        let state = State::new();
        let file = state.write("openclaw.json", "{}");
        if variable.is_none() {
            std::fs::set_permissions(&file, std::fs::Permissions::from_mode(0o444)).unwrap();
        }
        let output = state
            .command(&["attach", "--yes"])
            .envs(variable)
            .output()
            .unwrap();
        assert!(
            !output.status.success()
                && !String::from_utf8_lossy(&output.stdout).contains("Attached.")
        );
        assert!(
            String::from_utf8_lossy(&output.stderr)
                .contains("set plugins.entries.clawhooks.enabled to true")
        );
        assert_eq!(state.read("openclaw.json"), "{}");

        std::fs::remove_file(&file).unwrap();
        state.configure(json!({"plugins": {"entries": {"clawhooks": {"enabled": true, "hooks": {"allowConversationAccess": true}}}}}));
        succeeds(state.command(&["attach", "--yes"]).envs(variable));
    }
}

#[test]
fn the_plugin_starts_the_link_that_the_operator_ran() {
    let state = State::new();
    let link = state.home().join("clawhooks");
    symlink(env!("CARGO_BIN_EXE_clawhooks"), &link).unwrap();
    let path = format!("{}:/usr/bin:/bin", state.home().display());
    succeeds(
        Command::new("sh")
            .args(["-c", "clawhooks attach --yes"])
            .env_clear()
            .env("HOME", state.home())
            .env("PATH", path),
    );
    assert!(
        state
            .read("extensions/clawhooks/install.js")
            .contains(link.to_str().unwrap())
    );
}

#[test]
fn a_store_without_compression_is_read_wherever_the_config_puts_it() {
    let state = State::new();
    let hooks = json!({"internal": {"entries": {"session-memory": {}}}});
    state.configure(
        json!({"session": {"store": "~/stores/{agentId}/sessions.json"}, "hooks": hooks}),
    );
    let store = rusqlite::Connection::open(state.write("../stores/main/openclaw-agent.sqlite", ""))
        .unwrap();
    store
        .execute_batch("CREATE TABLE transcript_events (session_id, seq, event_json)")
        .unwrap();
    let row =
        json!({"type": "message", "message": {"role": "user", "content": "from an older release"}});
    store
        .execute(
            "INSERT INTO transcript_events VALUES ('s', 1, ?1)",
            [row.to_string()],
        )
        .unwrap();
    state
        .serve()
        .dispatch("command:new", json!({"sessionEntry": {"sessionId": "s"}}));
    assert!(stored_text(&state, &["workspace/memory"]).contains("from an older release"));
}

fn runs_in(state: &State, name: &str) -> String {
    let status = state.json(&["status"]);
    let hook = status["hooks"]
        .as_array()
        .unwrap()
        .iter()
        .find(|hook| hook["name"] == name)
        .unwrap();
    hook["runsIn"].as_str().unwrap().into()
}

#[test]
fn a_hook_that_is_switched_on_runs_in_a_worker_unless_it_needs_the_gateway() {
    let state = State::with_hooks(json!({"old": {}, "spelled": {"isolate": "true"}}));
    for name in ["old", "new", "spelled"] {
        state.script(&format!("hooks/{name}"), &["command:new"], TUTORIAL);
    }
    state.script(
        "hooks/sender",
        &["gateway:startup"],
        "await event.context.deps.send();",
    );
    state.write("workspace/RULES.md", "the rules");
    state.ok(&["attach", "--yes"]);
    for name in ["old", "new", "sender"] {
        state.ok(&["enable", name]);
    }
    let places = ["old", "new", "spelled", "sender"].map(|name| runs_in(&state, name));
    assert_eq!(places, ["gateway", "clawhooks", "clawhooks", "gateway"]);

    let check = state.json(&["check"]);
    assert_eq!(
        each(&check["notes"], "fix"),
        ["have clawhooks run it: clawhooks enable old --isolate"]
    );
    let emit = |name| state.json(&["emit", "command:new", "--hook", name]);
    assert!(injected(&emit("new")).contains("the rules"));
    assert_eq!(injected(&emit("old")), "");
    assert!(
        emit("old")["warnings"][0]
            .as_str()
            .unwrap()
            .contains("`process.cwd()` is not the workspace")
    );
}

#[test]
fn attaching_with_a_filter_makes_the_control_ui_queue_and_detaching_undoes_it() {
    let state = State::new();
    state.write("openclaw.json", "{}");
    state.ok(&["attach", "--yes"]);
    assert!(!state.read("openclaw.json").contains("followup"));
    state.script("hooks/filter", &["pre-process"], "");
    state.ok(&["enable", "filter"]);
    assert!(state.read("openclaw.json").contains("followup"));
    assert!(
        state
            .ok(&["status"])
            .contains("refuses Control UI goals while a pre-process hook is on: filter")
    );
    state.ok(&["detach"]);
    assert!(!state.read("openclaw.json").contains("messages"));
}

#[test]
fn status_names_what_the_host_keeps_from_the_hooks() {
    let state = State::new();
    state.configure(json!({
        "agents": {"defaults": {"model": "anthropic/m", "models": {"anthropic/m": {"agentRuntime": {"id": "claude-cli"}}}}},
        "plugins": {"entries": {"clawhooks": {"hooks": {"allowPromptInjection": false}}}},
        "hooks": {"internal": {"entries": {"compact-guardian": {}}}},
    }));
    let status = state.json(&["status"]);
    assert!(
        status["problems"]
            .to_string()
            .contains("allowPromptInjection` is false"),
        "{status}"
    );
    assert!(
        status["notes"].to_string().contains("command-line backend"),
        "{status}"
    );
}

#[test]
fn rules_that_the_model_will_not_see_are_named() {
    let state = State::new();
    state.write("agents/main/agent/AGENTS.md", "rules");
    let problems = &state.json(&["check"])["problems"];
    assert!(Path::new(each(problems, "file")[0]).ends_with("agents/main/agent/AGENTS.md"));

    let section =
        |title: &str, lines: usize| format!("## {title}\n{}", "some words\n".repeat(lines));
    state.write(
        "workspace/SOUL.md",
        [
            section("Voice", 1000),
            section("Money", 1000),
            section("Ending", 100),
        ]
        .concat(),
    );
    assert_eq!(
        state.json(&["info", "bootstrap-extra-files"])["files"][0]["lostSections"],
        json!(["Money"])
    );
}

#[test]
fn a_config_with_all_that_json5_allows_opens_and_keeps_its_bytes() {
    let state = State::new();
    let rare = "\n  a: Infinity,\n  b: NaN,\n  \\u006bey: 'x\ty',";
    state.write("openclaw.json", format!("{{{rare}\n}}"));
    state.ok(&["enable", "boot-md"]);
    assert!(state.read("openclaw.json").contains(rare));
    assert_eq!(state.json(&["check"])["eligible"], 1);
}
