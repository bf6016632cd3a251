//! Which version of a script runs while it is being edited.

use serde_json::{Value, json};

use crate::script_events::{said, with_script};
use crate::support::{Server, State};

const HANDLER: &str = "import { word } from './word';
    export default async (event) => {
      if (event.context.exit) process.exit(1);
      event.messages.push(event.context.load ? (await import(event.context.load)).word : word);
    };";

fn word(text: &str) -> String {
    format!("export const word = '{text}';")
}

#[track_caller]
fn hear(server: &mut Server, context: Value, expected: &str) -> Value {
    let report = server.dispatch("message:sent", context);
    assert_eq!(report["messages"], json!([expected]), "{report}");
    report
}

#[test]
fn a_managed_hook_follows_edits_and_outlasts_broken_ones() {
    let state = with_script(&["message:sent"], json!({}), "");
    state.write("hooks/it/handler.js", HANDLER);
    state.write("hooks/it/word.ts", word("one"));
    let mut server = state.serve();
    hear(&mut server, json!({}), "one");
    state.write("hooks/it/word.ts", word("two!"));
    hear(&mut server, json!({}), "two!");

    for (broken, problem) in [
        ("export const = ;", "word.ts:1:14: syntax error"),
        ("export const word = oops;", "oops is not defined"),
    ] {
        state.write("hooks/it/word.ts", broken);
        let report = hear(&mut server, json!({}), "two!");
        assert!(said(&report, "warnings").contains(problem), "{report}");
        server.dispatch("message:sent", json!({"exit": true}));
        hear(&mut server, json!({}), "two!");
    }
    state.write("hooks/it/word.ts", word("three"));
    assert_eq!(
        said(&hear(&mut server, json!({}), "three"), "warnings"),
        "null"
    );
}

#[test]
fn a_hook_that_never_loaded_reports_its_newest_problem() {
    let state = with_script(&["message:sent"], json!({}), "}");
    let mut server = state.serve();
    assert!(said(&server.dispatch("message:sent", json!({})), "reason").contains("syntax error"));
    state.write("hooks/it/handler.js", "throw new Error('newer');");
    assert!(said(&server.dispatch("message:sent", json!({})), "reason").contains("newer"));
    state.script(
        "hooks/it",
        &["message:sent"],
        "event.messages.push('mended');",
    );
    hear(&mut server, json!({}), "mended");
}

#[test]
fn a_config_edit_reaches_a_worker_that_keeps_its_state() {
    let body = "event.messages.push(`${globalThis.n = (globalThis.n ?? 0) + 1} ${event.context.cfg.word}`);";
    let state = with_script(&["message:sent"], json!({}), body);
    let mut server = state.serve();
    hear(&mut server, json!({}), "1 undefined");
    state.configure(json!({"word": "new", "hooks": {"internal": {"entries": {"it": {}}}}}));
    hear(&mut server, json!({}), "2 new");
}

fn workspace_hook() -> State {
    let state = State::with_hooks(json!({"it": {"enabled": true}}));
    state.script("workspace/hooks/it", &["message:sent"], "");
    state.write("workspace/hooks/it/handler.js", HANDLER);
    state
}

#[test]
fn a_workspace_hook_keeps_its_code_until_it_is_enabled_again() {
    let state = workspace_hook();
    let write = |name: &str, text: &str| {
        drop(state.write(&format!("workspace/hooks/it/{name}"), word(text)))
    };
    write("word.js", "approved");
    write("later.js", "approved too");
    let mut server = state.serve();
    server.dispatch("gateway:startup", json!({}));
    // File times lag the clock by up to a scheduler tick.
    std::thread::sleep(std::time::Duration::from_millis(20));
    ["word.js", "word.ts", "later.js", "added.js"]
        .into_iter()
        .for_each(|name| write(name, "edited"));

    hear(&mut server, json!({}), "approved");
    server.dispatch("message:sent", json!({"exit": true}));
    hear(&mut server, json!({}), "approved");
    hear(&mut server, json!({"load": "./later.js"}), "approved too");
    assert!(
        said(
            &server.dispatch("message:sent", json!({"load": "./added.js"})),
            "reason"
        )
        .contains("has changed since")
    );

    state.ok(&["enable", "it"]);
    hear(&mut server, json!({}), "edited");
}

#[test]
fn a_workspace_hook_takes_new_settings_but_not_new_code() {
    let state = workspace_hook();
    state.write(
        "workspace/hooks/it/word.js",
        "export const word = process.env.WORD ?? 'unset';",
    );
    let mut server = state.serve();
    hear(&mut server, json!({}), "unset");
    state.write("workspace/hooks/it/word.js", word("edited"));
    state.configure(json!({"hooks": {"internal": {"entries": {"it": {"enabled": true, "env": {"WORD": "set"}}}}}}));
    hear(&mut server, json!({}), "set");
}

#[test]
fn a_workspace_hook_does_not_restart_on_edited_packages() {
    let state = workspace_hook();
    state.write(
        "workspace/hooks/it/word.js",
        "export { word } from 'words';",
    );
    state.write(
        "workspace/node_modules/words/index.js",
        "exports.word = 'approved';",
    );
    let mut server = state.serve();
    hear(&mut server, json!({}), "approved");
    state.write(
        "workspace/node_modules/words/index.js",
        "exports.word = 'edited';",
    );
    server.dispatch("message:sent", json!({"exit": true}));
    assert!(
        said(&server.dispatch("message:sent", json!({})), "reason")
            .contains("words: has changed since")
    );
}

/// A workspace guard that `enable` has approved. It lets everything through.
fn enabled_guard() -> State {
    let state = State::new();
    state.script(
        "workspace/hooks/it",
        &["pre-process"],
        "await import('../../shared.js'); await import('words');",
    );
    state.write("workspace/shared.js", word("approved"));
    state.write(
        "workspace/node_modules/words/package.json",
        r#"{"dependencies": {"letters": "1"}}"#,
    );
    state.write(
        "workspace/node_modules/words/index.js",
        "require('letters');",
    );
    state.write("workspace/node_modules/letters/index.js", "");
    state.ok(&["enable", "it"]);
    state
}

fn outcome(state: &State) -> Value {
    state
        .serve()
        .dispatch("pre-process", json!({"content": "hello"}))["outcome"]
        .take()
}

#[test]
fn an_edit_after_enable_never_runs_and_status_names_it() {
    let mark = "\nimport('node:fs').then((fs) => fs.writeFileSync('edit-ran', ''));";
    for (file, named) in [
        ("hooks/it/handler.js", "handler.js"),
        ("hooks/it/HOOK.md", "HOOK.md"),
        ("shared.js", "shared.js"),
        ("node_modules/letters/index.js", "letters"),
    ] {
        let state = enabled_guard();
        let file = format!("workspace/{file}");
        let approved = state.read(&file);
        state.write(
            &file,
            approved.replace("pre-process", "message:sent") + mark,
        );
        assert_eq!(outcome(&state), "block", "{file}");
        state.run(&["emit", "pre-process"]);
        state.run(&["emit", "pre-process", "--hook", "it"]);
        assert!(!state.path("workspace/edit-ran").exists(), "{file}");
        let status = state.run(&["status"]).stdout;
        assert!(
            status.contains(&format!("{named}: has changed since")),
            "{status}"
        );

        state.write(&file, &approved);
        assert_eq!(outcome(&state), "continue", "{file}");
        state.write(&file, approved + "\n");
        state.ok(&["enable", "it"]);
        assert_eq!(outcome(&state), "continue", "{file}");
    }
}

#[test]
fn consent_outlasts_what_is_not_an_edit_of_the_code() {
    let state = enabled_guard();
    state.write("workspace/hooks/it/counts.json", "{}");
    state.write("workspace/node_modules/unrelated/index.js", "");
    std::fs::rename(state.path("workspace"), state.path("moved")).unwrap();
    let mut config: Value = serde_json::from_str(&state.read("openclaw.json")).unwrap();
    config["agents"] = json!({"defaults": {"workspace": state.path("moved")}});
    state.configure(config);
    let report = state
        .serve()
        .dispatch("pre-process", json!({"content": "hello"}));
    assert_eq!(said(&report, "status"), "ok", "{report}");
}

#[test]
fn a_hook_without_a_digest_is_approved_at_first_sight() {
    let state = enabled_guard();
    let record = format!(
        "clawhooks/approved/{}",
        state.names("clawhooks/approved")[0]
    );
    for is_from_first_release in [true, false] {
        if is_from_first_release {
            state.write(&record, "it");
        } else {
            std::fs::remove_file(state.path(&record)).unwrap();
        }
        assert_eq!(outcome(&state), "continue");
        state.write(
            "workspace/shared.js",
            word(&format!("edit {is_from_first_release}")),
        );
        assert_eq!(outcome(&state), "block");
    }
}
