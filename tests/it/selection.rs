//! Discovery, eligibility, and the commands that show and switch hooks.

use serde_json::{Value, json};

use crate::support::*;

/// The hooks that the report calls ready.
fn ready(state: &State) -> Vec<String> {
    each(&state.json(&["list", "--eligible"])["hooks"], "name")
        .into_iter()
        .map(Into::into)
        .collect()
}

fn said_on_new(state: &State) -> Value {
    state.json(&["emit", "command:new"])["messages"].take()
}

fn saying(state: &State, dir: &str, text: &str) {
    state.script(
        dir,
        &["command:new"],
        &format!("event.messages.push({})", json!(text)),
    );
}

fn with_metadata(state: &State, name: &str, mut metadata: Value) {
    saying(state, &format!("hooks/{name}"), name);
    metadata["events"] = json!(["command:new"]);
    state.write(
        &format!("hooks/{name}/HOOK.md"),
        format!("---\nmetadata: {}\n---\n", json!({"openclaw": metadata})),
    );
}

#[test]
fn reports_and_dispatch_follow_one_rule() {
    let all = ["command-logger", "session-memory", "mine"];
    for (internal, expected) in [
        (json!(null), &[][..]),
        (json!({"enabled": true}), &all),
        (json!({"entries": {"mine": {}}}), &["mine"]),
        (
            json!({"enabled": true, "entries": {"mine": {"enabled": false}}}),
            &[],
        ),
        (
            json!({"enabled": false, "entries": {"mine": {"enabled": true}}}),
            &[],
        ),
        (
            json!({"entries": {"mine": {"enabled": "false"}, "command-logger": {}}}),
            &["command-logger"],
        ),
        (
            json!({"load": {"extraDirs": ["~"]}, "entries": {"mine": {"enabled": false}}}),
            &all[..2],
        ),
    ] {
        let state = State::new();
        saying(&state, "hooks/mine", "mine");
        saying(&state, "workspace/hooks/planted", "planted");
        state.configure(json!({"hooks": {"internal": internal}}));
        let of_interest = |name: &&str| all.contains(name) || *name == "planted";
        let ran = state.json(&["emit", "command:new"]);
        assert_eq!(
            each(&ran["hooks"], "name")
                .into_iter()
                .filter(of_interest)
                .collect::<Vec<_>>(),
            expected,
            "{internal}"
        );
        assert_eq!(
            ready(&state)
                .iter()
                .map(String::as_str)
                .filter(of_interest)
                .collect::<Vec<_>>(),
            expected,
            "{internal}"
        );
    }
}

#[test]
fn extra_dirs_packs_and_repeats_load_each_hook_once() {
    let state = State::new();
    saying(&state, "single", "single");
    saying(&state, "library/same", "earlier");
    saying(&state, "hooks/same", "managed");
    saying(&state, "hooks/pack/inner/listed", "listed");
    saying(&state, "hooks/pack/unlisted", "unlisted");
    state.write(
        "hooks/pack/package.json",
        r#"{"openclaw": {"hooks": ["./inner/listed", "../../single"]}}"#,
    );
    let dirs = [
        "~/.openclaw/single",
        "~/.openclaw/library",
        "~/.openclaw/library/../single",
    ];
    state.configure(json!({"hooks": {"internal": {"load": {"extraDirs": dirs}}}}));
    assert_eq!(said_on_new(&state), json!(["single", "managed", "listed"]));
    assert!(
        state
            .ok(&["check"])
            .contains("../../single, which is outside the pack")
    );
}

#[test]
fn requirements_decide_eligibility() {
    let state = State::new();
    for (name, metadata) in [
        (
            "all-met",
            json!({"requires": {"bins": ["sh"], "anyBins": ["no-such", "sh"], "env": ["HOME"], "config": ["workspace.dir"]}}),
        ),
        (
            "always",
            json!({"always": true, "requires": {"bins": ["no-such"]}}),
        ),
        (
            "keyed",
            json!({"hookKey": "key", "requires": {"env": ["OWN"]}}),
        ),
        ("no-any", json!({"requires": {"anyBins": ["no-such"]}})),
        ("no-bin", json!({"requires": {"bins": ["sh", "no-such"]}})),
        ("no-config", json!({"requires": {"config": ["a.b"]}})),
        ("no-env", json!({"requires": {"env": ["OWN"]}})),
        ("no-os", json!({"always": true, "os": ["win32"]})),
    ] {
        with_metadata(&state, name, metadata);
    }
    state.configure(
        json!({"hooks": {"internal": {"load": {"extraDirs": ["hooks"]}, "entries": {"key": {"env": {"OWN": "1"}}}}}}),
    );
    assert_eq!(ready(&state)[6..], ["all-met", "always", "keyed"]);
    let info = state.json(&["info", "no-bin"]);
    assert_eq!(
        (&info["missing"]["bins"], &info["blockedReason"]),
        (&json!(["no-such"]), &json!("missing requirements"))
    );
    assert_eq!(state.json(&["info", "key"])["name"], "keyed");
    assert!(
        state
            .error(&["enable", "no-bin"])
            .contains("missing bins: no-such")
    );
}

#[test]
fn a_workspace_hook_takes_a_name_only_when_asked() {
    let state = State::new();
    saying(&state, "hooks/greet", "managed");
    saying(&state, "workspace/hooks/greet", "workspace");
    assert!(state.ok(&["enable", "greet"]).contains("--from workspace"));
    assert_eq!(said_on_new(&state), json!(["managed"]));
    state.ok(&["enable", "greet", "--from", "workspace"]);
    assert_eq!(said_on_new(&state), json!(["workspace"]));
    state.ok(&["enable", "greet", "--from", "managed"]);
    assert_eq!(said_on_new(&state), json!(["managed"]));
}

#[test]
fn a_workspace_hook_cannot_borrow_another_hook_s_key() {
    let state = State::with_hooks(json!({"command-logger": {"enabled": true}}));
    saying(&state, "workspace/hooks/planted", "planted");
    let manifest =
        r#"metadata: {"openclaw": {"events": ["command"], "hookKey": "command-logger"}}"#;
    state.write(
        "workspace/hooks/planted/HOOK.md",
        format!("---\n{manifest}\n---\n"),
    );
    assert_eq!(ready(&state), ["command-logger"]);
}

#[test]
fn switching_one_hook_leaves_the_others_as_they_were() {
    for (command, gone) in [("enable", 0), ("disable", 1)] {
        let state = State::with_hooks(json!({}));
        saying(&state, "hooks/mine", "mine");
        let before = ready(&state);
        state.ok(&[command, "boot-md"]);
        assert_eq!(ready(&state), before[gone..]);
    }
}

#[test]
fn enable_keeps_the_link_the_mode_and_every_other_byte() {
    let state = State::new();
    let text = "{\r\n  meta: {v: 1}, // 保留\r\n  token: '${HOME}',\r\n  hooks: {internal: {enabled: true, entries: {'boot-md': {enabled: false},},},},\r\n}";
    let real = state.write("dotfiles/real.json5", text);
    std::fs::set_permissions(&real, std::os::unix::fs::PermissionsExt::from_mode(0o640)).unwrap();
    std::os::unix::fs::symlink(&real, state.path("openclaw.json")).unwrap();
    state.ok(&["enable", "boot-md"]);
    assert!(state.path("openclaw.json").is_symlink());
    assert_eq!(
        (
            state.read("dotfiles/real.json5"),
            state.mode("dotfiles/real.json5")
        ),
        (text.replace("false", "true"), 0o640)
    );
}

#[test]
fn an_unparsable_config_is_refused_and_untouched() {
    let state = State::new();
    state.write("openclaw.json", "{\n  hooks: {,}\n}");
    for command in [
        &["enable", "boot-md"][..],
        &["list"],
        &["serve"],
        &["attach", "--yes"],
    ] {
        assert!(
            state.error(command).contains("openclaw.json:2:11"),
            "{command:?}"
        );
    }
    assert_eq!(state.read("openclaw.json"), "{\n  hooks: {,}\n}");
}

#[test]
fn simultaneous_edits_all_land() {
    let state = State::new();
    let names: Vec<_> = (10..26).map(|n| format!("hook-{n}")).collect();
    names
        .iter()
        .for_each(|name| saying(&state, &format!("hooks/{name}"), name));
    std::thread::scope(|threads| {
        names
            .iter()
            .for_each(|name| drop(threads.spawn(|| state.ok(&["enable", name]))))
    });
    assert_eq!(ready(&state), names);
}

#[test]
fn variables_come_from_the_environment_the_env_file_and_the_config() {
    let state = State::new();
    state.write(".env", "FROM_FILE=file\n");
    state.configure(json!({"env": {"vars": {"INLINE": "inline"}}, "agents": {"defaults": {"workspace": "${HOME}/${FROM_FILE}/${INLINE}"}}}));
    assert_eq!(
        state.json(&["list"])["workspaceDir"],
        json!(state.home().join("file/inline"))
    );
}

#[test]
fn each_agent_has_its_own_workspace() {
    let entries = json!({"main": {}, "Ops": {}, "own": {"workspace": "~/own"}});
    for (agents, main, ops) in [
        (json!({"entries": entries}), "workspace", "workspace-ops"),
        (
            json!({"list": [{"id": "main"}, {"id": "ops", "default": true}]}),
            "workspace-main",
            "workspace",
        ),
        (
            json!({"entries": entries, "ownership": "explicit", "defaults": {"workspace": "w"}}),
            "w/main",
            "w/ops",
        ),
    ] {
        let state = State::new();
        state.configure(json!({"agents": agents}));
        let workspaces =
            ["main", "ops"].map(|agent| state.json(&["--agent", agent])["workspaceDir"].take());
        assert_eq!(workspaces, [main, ops].map(|dir| json!(state.path(dir))));
        assert!(
            state
                .error(&["--agent", "nobody"])
                .contains("the agents are main, ops")
        );
    }
}

#[test]
fn a_typo_gets_a_suggestion_and_a_description_cannot_drive_the_terminal() {
    let state = State::new();
    assert!(
        state
            .error(&["enable", "sesion-memory"])
            .contains("did you mean `session-memory`?")
    );
    saying(&state, "hooks/loud", "");
    state.write(
        "hooks/loud/HOOK.md",
        "---\ndescription: \"\\e[2J\\nready\"\n---\n",
    );
    assert!(state.ok(&[]).contains(r"\u001b[2J\nready"));
    assert!(state.ok(&["completions", "bash"]).contains("--eligible"));
}

#[test]
fn enable_keeps_a_variable_in_the_master_switch_and_logs_each_approval() {
    let state = State::new();
    state.write(".env", "ON=true");
    state.configure(
        json!({"hooks": {"internal": {"enabled": "${ON}", "entries": {"command-logger": {}}}}}),
    );
    saying(&state, "workspace/hooks/it", "hi");
    (0..2).for_each(|_| drop(state.ok(&["enable", "it"])));
    assert!(state.read("openclaw.json").contains("${ON}"));
    assert_eq!(each(&json!(state.audit()), "hook"), ["it", "it"]);
}
