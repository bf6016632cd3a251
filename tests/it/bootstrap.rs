//! bootstrap-extra-files.

use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use crate::support::*;

fn workspace(settings: Value, files: &[&str]) -> State {
    let state = State::with_hooks(json!({"bootstrap-extra-files": settings}));
    files
        .iter()
        .for_each(|file| drop(state.write(&format!("workspace/{file}"), file)));
    state
}

/// The contents that the hook adds after the host's AGENTS.md. Each file holds its own path.
fn added(state: &State, session: &str) -> Vec<String> {
    let listed = json!({"name": "AGENTS.md", "path": state.path("workspace/AGENTS.md"), "content": "host", "missing": false});
    let report = state.serve().call(event(
        "agent:bootstrap",
        session,
        json!({"bootstrapFiles": [listed], "workspaceDir": state.path("workspace")}),
    ));
    let Some(files) = report["context"].get("bootstrapFiles") else {
        return Vec::new();
    };
    assert_eq!(files[0], listed);
    each(files, "content")[1..]
        .iter()
        .map(|content| (*content).into())
        .collect()
}

#[test]
fn patterns_give_a_stable_order_without_duplicates() {
    let files = [
        "AGENTS.md",
        "b/AGENTS.md",
        "a/AGENTS.md",
        "a/深/agents.md",
        "a/SOUL.md",
        "a/README.md",
        "x/[id]/USER.md",
    ];
    let state = workspace(
        json!({"paths": ["{b,a}/*.md", "./**/**/AGENTS.md", "x/[id]/USER.md"]}),
        &files,
    );
    assert_eq!(
        added(&state, SESSION),
        [
            "a/AGENTS.md",
            "a/SOUL.md",
            "b/AGENTS.md",
            "a/深/agents.md",
            "x/[id]/USER.md"
        ]
    );
}

#[test]
fn with_no_patterns_the_root_files_that_the_host_lacks_are_added() {
    let state = workspace(
        json!({}),
        &[
            "AGENTS.md",
            "TOOLS.md",
            "HEARTBEAT.md",
            "MEMORY.md",
            "a/AGENTS.md",
        ],
    );
    assert_eq!(added(&state, SESSION), ["TOOLS.md", "HEARTBEAT.md"]);
}

#[test]
fn the_other_spellings_and_opt_in_names_work() {
    let state = workspace(
        json!({"paths": [], "files": "docs/*", "allowNames": ["*.rules.md"]}),
        &["docs/a.rules.md", "docs/b.md"],
    );
    assert_eq!(added(&state, SESSION), ["docs/a.rules.md"]);
}

#[test]
fn any_depth_skips_dependencies_and_dot_folders_unless_they_are_named() {
    let files = [
        "a/node_modules/x/AGENTS.md",
        ".git/AGENTS.md",
        ".config/SOUL.md",
        "a/AGENTS.md",
    ];
    let state = workspace(json!({"paths": ["**/AGENTS.md", ".config/**"]}), &files);
    symlink("..", state.path("workspace/a/loop")).unwrap();
    assert_eq!(added(&state, SESSION), ["a/AGENTS.md", ".config/SOUL.md"]);
}

#[test]
fn nothing_comes_from_outside_but_a_link_within_works() {
    let state = State::new();
    let outside = state.write("outside/AGENTS.md", "SECRET");
    let patterns = json!([
        "../outside/AGENTS.md",
        outside,
        "*/AGENTS.md",
        "folder-link/AGENTS.md"
    ]);
    state.configure(
        json!({"hooks": {"internal": {"entries": {"bootstrap-extra-files": {"paths": patterns}}}}}),
    );
    let inside = state.write("workspace/rules.txt", "inside");
    for (dir, target) in [
        ("file-link", &outside),
        ("good", &inside),
        ("same", &inside),
    ] {
        std::fs::create_dir(state.path("workspace").join(dir)).unwrap();
        symlink(target, state.path("workspace").join(dir).join("AGENTS.md")).unwrap();
    }
    symlink("../outside", state.path("workspace/folder-link")).unwrap();
    assert_eq!(added(&state, SESSION), ["inside"]);
    assert_eq!(
        state
            .ok(&["info", "bootstrap-extra-files"])
            .matches("it leads outside the workspace")
            .count(),
        4
    );
}

#[test]
fn memory_stays_private_and_subagents_get_agents_md_only() {
    let state = workspace(
        json!({"paths": ["a/*.md"]}),
        &["a/AGENTS.md", "a/MEMORY.md", "a/SOUL.md"],
    );
    symlink("MEMORY.md", state.path("workspace/a/USER.md")).unwrap();
    assert_eq!(
        added(&state, SESSION),
        ["a/AGENTS.md", "a/MEMORY.md", "a/SOUL.md"]
    );
    assert_eq!(added(&state, "agent:group:main").len(), 3);
    for shared in [
        "agent:main:telegram:group:-5",
        "agent:main:discord:channel:9",
        "agent:main:cron:daily",
    ] {
        assert_eq!(added(&state, shared), ["a/AGENTS.md", "a/SOUL.md"]);
    }
    assert_eq!(added(&state, "agent:main:subagent:1"), ["a/AGENTS.md"]);
}

#[test]
fn one_unusable_file_stops_no_other() {
    let state = workspace(
        json!({"paths": ["[", "*/AGENTS.md"]}),
        &["z/AGENTS.md", "pipe/x"],
    );
    state.write("workspace/big/AGENTS.md", vec![b'x'; (2 << 20) + 1]);
    state.write("workspace/wide/AGENTS.md", b"\xff\xfe\x60\x4f\x7d\x59");
    assert!(
        std::process::Command::new("mkfifo")
            .arg(state.path("workspace/pipe/AGENTS.md"))
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(added(&state, SESSION), ["你好", "z/AGENTS.md"]);
}

#[test]
fn info_shows_what_the_budgets_leave() {
    let state = workspace(json!({"paths": ["*/*.md"]}), &[]);
    for (file, chars) in [
        ("AGENTS.md", 15_000),
        ("a/USER.md", 5000),
        ("b/AGENTS.md", 30_000),
        ("c/AGENTS.md", 20_000),
        ("d/AGENTS.md", 2000),
        ("e/AGENTS.md", 9),
    ] {
        state.write(&format!("workspace/{file}"), "字".repeat(chars));
    }
    let files = &state.json(&["info", "bootstrap-extra-files"])["files"];
    assert_eq!(
        each(files, "status"),
        ["loaded", "cut", "cut", "loaded", "cut", "refused"]
    );
    assert_eq!(
        files[4]["reason"],
        "1000 characters are left of the total 60000 (bootstrapTotalMaxChars)"
    );
}

#[test]
fn a_file_in_another_encoding_is_loaded_with_a_warning() {
    let state = State::with_hooks(json!({"bootstrap-extra-files": {}}));
    state.write("workspace/TOOLS.md", b"# Tools\n\xc4\xe3\xba\xc3");
    let report = state
        .serve()
        .dispatch("agent:bootstrap", json!({"bootstrapFiles": []}));
    assert_eq!(report["context"]["bootstrapFiles"][0]["name"], "TOOLS.md");
    assert!(
        report["hooks"][0]["warnings"][0]
            .as_str()
            .unwrap()
            .contains("TOOLS.md:2:1"),
        "{report}"
    );
}
