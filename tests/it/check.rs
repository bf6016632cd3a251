//! `check` names each silent failure and its fix.

use serde_json::{Value, json};

use crate::support::State;

/// Asserts that the problems are exactly these, each given as parts of its file, message and fix.
#[track_caller]
fn finds(state: &State, expected: &[&[&str]]) {
    let report = state.json(&["check"]);
    let text = |problem: &Value| {
        let [file, message, fix] =
            ["file", "message", "fix"].map(|field| problem[field].as_str().unwrap());
        format!("{file}:{}: {message}; {fix}", problem["line"])
    };
    let problems: Vec<_> = report["problems"]
        .as_array()
        .unwrap()
        .iter()
        .map(text)
        .collect();
    let is_found = |parts: &&[&str]| {
        problems
            .iter()
            .any(|problem| parts.iter().all(|part| problem.contains(part)))
    };
    assert!(
        problems.len() == expected.len() && expected.iter().all(is_found),
        "{problems:#?}"
    );
    assert_eq!(
        state.run(&["check", "--strict"]).code,
        i32::from(!expected.is_empty())
    );
}

fn with_handler(name: &str, code: &str) -> State {
    let state = State::with_hooks(json!({"it": {}}));
    state.script("hooks/it", &["command:new"], "");
    state.write(&format!("hooks/it/{name}"), code);
    state
}

#[test]
fn hooks_that_are_merely_off_are_no_problem_and_are_not_run() {
    let state = State::new();
    finds(&state, &[]);
    state.script("workspace/hooks/it", &["command:new"], "");
    let mark = json!(state.path("ran"));
    state.write(
        "workspace/hooks/it/handler.js",
        format!("require('fs').writeFileSync({mark}, ''); module.exports = () => {{}};"),
    );
    state.write("hooks/session-memory/HOOK.md", "");
    state.write("hooks/session-memory/.clawhooks-shim", "session-memory");
    finds(&state, &[]);
    assert_eq!(
        state.json(&["check"])["notes"][0]["fix"],
        "clawhooks enable it"
    );
    assert!(!state.path("ran").exists());
}

#[test]
fn events_that_never_come() {
    let state = State::new();
    state.script(
        "hooks/a",
        &["session:compact:befor", "gateway:heartbeat", "command"],
        "",
    );
    state.script("hooks/b", &[], "");
    let expected: [&[&str]; 3] = [
        &["a/HOOK.md", "did you mean `session:compact:before`?"],
        &["`gateway:heartbeat`"],
        &["b/HOOK.md", "no events"],
    ];
    finds(&state, &expected);
}

#[test]
fn folders_in_the_wrong_place() {
    let state = State::new();
    for dir in [
        "top",
        "hooks/group/nested",
        "workspace/skills/s/hooks/skill",
        "workspace/skills/t/copied",
        "hooks/copied",
    ] {
        state.script(dir, &["command:new"], "");
    }
    state.write("workspace/bare/handler.js", "");
    state.write("workspace/project/src/handler.js", "");
    state.write("hooks/loose.js", "");
    state.write("hooks/shared.js", "export {};");
    state.write(
        "hooks/copied/handler.js",
        "import '../shared.js'; export default () => {};",
    );
    let moved = |name| format!("move it to {}", state.path(name).display());
    let [top, nested, skill, bare] = [
        "hooks/top",
        "hooks/nested",
        "workspace/hooks/skill",
        "workspace/hooks/bare",
    ]
    .map(moved);
    finds(
        &state,
        &[
            &[&top],
            &[&nested],
            &[&skill],
            &[&bare],
            &["loose.js", "a folder of its own"],
        ],
    );
}

#[test]
fn code_that_cannot_load() {
    for code in [
        "export const run = () => {};",
        "export default {};",
        "class A {}\nexport default A;",
        "exports.run = () => {};",
        "",
    ] {
        finds(
            &with_handler("handler.js", code),
            &[&["handler.js", "no usable export"]],
        );
    }
    for code in [
        "const f = make(); export { f as default };",
        "export { default } from 'node:events';",
        "if (1) module.exports = f;",
    ] {
        finds(&with_handler("handler.js", code), &[]);
    }
    finds(
        &with_handler("handler.ts", "\nexport default (: void"),
        &[&["handler.ts:2: syntax error"]],
    );
    finds(
        &with_handler("handler.js", "import pg from 'pg/lib'; export default pg;"),
        &[&["npm install pg`"]],
    );
}

#[test]
fn promises_that_nobody_waits_for() {
    let code = "import { writeFile } from 'node:fs/promises'; import fs from 'node:fs';
        async function save() {}
        export default async function (event) {
          fetch('x').then(() => {});
          save();
          writeFile('a', 'b');
          fs.promises.mkdir('a');
          [1].forEach(async () => {});
          await save(); void save(); fs.mkdirSync('a'); setTimeout(() => { save(); });
          return save();
        }
        save();";
    finds(
        &with_handler("handler.js", code),
        &[
            &[":4: this promise is not awaited"],
            &[":5:"],
            &[":6:"],
            &[":7:"],
            &[":8:"],
        ],
    );
}

#[test]
fn forms_that_only_we_run_until_the_hook_is_isolated() {
    for (name, code, problem) in [
        (
            "handler.ts",
            "enum A { B } export default () => A.B;",
            "an enum",
        ),
        (
            "handler.ts",
            "import { Hook } from 'openclaw'; export default (() => {}) as Hook;",
            "import type",
        ),
        (
            "handler.ts",
            "import './handler'; export default () => {};",
            "cannot resolve `./handler`",
        ),
        (
            "handler.js",
            "export default () => __dirname;",
            "no `__dirname`",
        ),
        (
            "handler.js",
            "export function handler() {}",
            "no usable export",
        ),
        (
            "package.json",
            r#"{"type": "commonjs"}"#,
            "load it as CommonJS",
        ),
        (
            "HOOK.md",
            "---\nevents: [command:new]\n---\n",
            "metadata.openclaw.events",
        ),
    ] {
        let state = with_handler(name, code);
        finds(&state, &[&[problem, "clawhooks enable it --isolate"]]);
        state.ok(&["enable", "it", "--isolate"]);
        finds(&state, &[]);
    }
}

#[test]
fn missing_programs() {
    let state = with_handler(
        "HOOK.md",
        "---\nmetadata: {openclaw: {events: [command], requires: {bins: [no-such-tool]}}}\n---\n",
    );
    finds(&state, &[&["no-such-tool", "install the program"]]);
    let shown = state
        .command(&["check"])
        .env("PATH", "/nowhere")
        .output()
        .unwrap()
        .stdout;
    assert!(
        String::from_utf8(shown)
            .unwrap()
            .contains("there is no `node` on PATH")
    );
}

#[test]
fn a_shadowed_name_until_the_operator_chooses() {
    let state = State::new();
    state.script("workspace/hooks/boot-md", &["gateway:startup"], "");
    finds(
        &state,
        &[&[
            "`boot-md` is shadowed",
            "clawhooks enable boot-md --from workspace",
        ]],
    );
    state.ok(&["enable", "boot-md", "--from", "workspace"]);
    finds(&state, &[]);
}

#[test]
fn settings_that_do_nothing() {
    let state = with_handler("notes.txt", "");
    let entries = json!({"sesion-memory": {}, "gone": {"enabled": false}, "it": {"timeoutMS2": 1, "failOpen": true, "own": 1}});
    state
        .configure(json!({"hooks": {"token": "t", "preprocess": [], "internal": {"entries": entries, "boot-md": {}}}}));
    let expected: [&[&str]; 5] = [
        &["entries.sesion-memory", "did you mean `session-memory`?"],
        &["did you mean `timeoutMs`?"],
        &["it.failOpen` does nothing"],
        &["did you mean `pre-process`?"],
        &["move it to `hooks.internal.entries.boot-md`"],
    ];
    finds(&state, &expected);
}

#[test]
fn stage_keys_that_would_stop_the_gateway() {
    let state = State::new();
    state.write("scripts/filter.js", "export default () => {};");
    state.configure(json!({
        "meta": {"lastTouchedVersion": "2026.9.6"},
        "hooks": {"pre-process": [{"script": "scripts/filter.js"}]},
        "security": {"requireConfirmation": ["rm"]},
    }));
    finds(
        &state,
        &[
            &["`hooks.pre-process`", "clawhooks attach"],
            &["`security.requireConfirmation`", "clawhooks attach"],
        ],
    );
}

#[test]
fn sections_and_keys_that_are_nearly_right() {
    let state = State::new();
    state.configure(json!({"Hooks": {"internal": {}}}));
    finds(&state, &[&["`Hooks` does nothing", "`hooks`"]]);
    state.configure(json!({"hooks": {"internal": {"entries": ["boot-md"]}}}));
    finds(&state, &[&["`hooks.internal.entries` is not an object"]]);

    let state = with_handler("handler.js", "export default () => {};");
    state.write(
        "hooks/it/HOOK.md",
        "---\nmetadata: {openclaw: {events: [command:new], require: {}, mine: 1}}\n---\n",
    );
    state.write(
        "hooks/it/handler.js",
        b"export default () => {};\n// \xc4\xe3\xba\xc3",
    );
    finds(
        &state,
        &[
            &["HOOK.md", "`require` does nothing", "`requires`"],
            &["handler.js:2", "UTF-8"],
        ],
    );
}

#[test]
fn a_hook_in_another_agents_workspace() {
    let state = State::new();
    let agents = json!({"entries": {"main": {}, "ops": {}}});
    state.configure(
        json!({"agents": agents, "hooks": {"internal": {"entries": {"it": {"enabled": true}}}}}),
    );
    state.script(
        "workspace-ops/hooks/it",
        &["command:new"],
        "event.messages.push('tried')",
    );
    finds(&state, &[&["`it` never fires", "move it to"]]);
    assert_eq!(
        state.json(&["list", "--eligible", "--agent", "ops"])["hooks"],
        json!([])
    );
    assert_eq!(
        state.json(&["emit", "command:new", "--hook", "it", "--agent", "ops"])["messages"],
        json!(["tried"])
    );
}

#[test]
fn an_idle_setting_is_reported_once_however_it_is_spelt() {
    let state = with_handler("notes.txt", "");
    for (value, problem) in [
        (json!("true"), "does nothing"),
        (json!(1), "which is ignored"),
    ] {
        state.configure(json!({"hooks": {"internal": {"entries": {"it": {"failOpen": value}}}}}));
        finds(&state, &[&["it.failOpen", problem]]);
    }
}
