//! The ways in which people write hooks: languages, module systems, exports and front matter.

use std::path::Path;

use serde_json::{Value, json};

use crate::support::{State, each};

/// Writes a hook of these files, runs it on `/new`, and gives its report.
fn try_files(files: &[(&str, &str)]) -> Value {
    let state = State::new();
    state.write(
        "hooks/it/HOOK.md",
        "---\nmetadata: {openclaw: {events: [command:new]}}\n---\n",
    );
    files
        .iter()
        .for_each(|(name, text)| drop(state.write(&format!("hooks/it/{name}"), text)));
    state.json(&["emit", "command:new", "--hook", "it"])
}

#[track_caller]
fn says(files: &[(&str, &str)], expected: &str) {
    let report = try_files(files);
    assert_eq!(
        (&report["messages"], &report["logs"]),
        (&json!([expected]), &json!([])),
        "{report:#}"
    );
}

#[track_caller]
fn fails(files: &[(&str, &str)], parts: &[&str]) {
    let report = try_files(files);
    let reason = report["hooks"][0]["reason"].as_str().unwrap_or_default();
    assert!(
        report["hooks"][0]["status"] == "failed" && parts.iter().all(|part| reason.contains(part)),
        "{report:#}"
    );
}

#[test]
fn every_shape_of_public_hook_runs_unchanged() {
    let (state, shapes) = (
        State::new(),
        Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/hook-shapes"),
    );
    state.configure(json!({"hooks": {"internal": {"load": {"extraDirs": [shapes]}}}}));
    let names = shapes
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut expected: Vec<_> = names
        .filter(|name| name != "meta-no-front-matter")
        .map(|name| format!("ok:{name}"))
        .collect();
    expected.sort();
    assert_eq!(expected.len(), 26);

    assert_eq!(
        state.json(&["emit", "command:new"])["messages"],
        json!(expected)
    );
    let error = state.error(&["emit", "command:new", "--hook", "meta-no-front-matter"]);
    assert!(error.contains("HOOK.md:1:1: no front matter"), "{error}");
}

#[test]
fn typescript_that_needs_a_compiler_runs() {
    let handler = r#"#!/usr/bin/env node
        import { Shape, Level, type Unused } from "./lib";
        import os = require("node:os");
        namespace Outer.Inner { export const depth = 2; }
        const enum Fixed { A = 1, B = A << 1 }
        abstract class Base<T> { constructor(protected readonly value: T) {} abstract show(): string; declare id: 1; }
        class Box extends Base<number> { override show() { return `${this.value}`; } }
        const shape = <Shape>{ sides: await Promise.resolve(3) } satisfies Shape;
        function run(event: string): void;
        function run(event: any) {
          event.messages.push([Outer.Inner.depth, Fixed.B, new Box(7).show(), Level[Level.High], shape!.sides, typeof os.EOL].join());
        }
        export default run;"#;
    let index =
        r#"export { Shape, Level } from "./types.js"; export type { Unused } from "nowhere";"#;
    let types = "export interface Shape { sides: number } export enum Level { Low, High }";
    says(
        &[
            ("handler.ts", handler),
            ("lib/index.ts", index),
            ("lib/types.ts", types),
        ],
        "2,2,7,High,3,string",
    );
}

#[test]
fn using_disposes_in_reverse_order() {
    let handler = r#"export default async (event: any) => {
        const seen: string[] = [];
        try {
          using a = { [Symbol.dispose]: () => seen.push("a") };
          await using b = { [Symbol.asyncDispose]: async () => { await null; seen.push("b"); } };
          throw "thrown";
        } catch (error) { event.messages.push([...seen, error].join()); }
    };"#;
    says(&[("handler.ts", handler)], "b,a,thrown");
}

#[test]
fn decorators_of_both_kinds_run() {
    let experimental = r#"
        const loud = (_: any, key: string, d: PropertyDescriptor) => { const f = d.value; d.value = () => `${key}:${f()}!`; };
        const tag = (target: any) => { target.tag = "t"; };
        @tag class A { @loud hi() { return "hi"; } }
        export default (event: any) => event.messages.push(new A().hi() + (A as any).tag);"#;
    let tsconfig = r#"{"compilerOptions": {"experimentalDecorators": true, /* as ever */}}"#;
    says(
        &[("handler.ts", experimental), ("tsconfig.json", tsconfig)],
        "hi:hi!t",
    );

    let standard = r#"
        const loud = (f: any, context: any) => function (this: any) { return `${context.kind} ${context.name}:${f.call(this)}!`; };
        const tag = (target: any, context: any) => { context.addInitializer(function (this: any) { this.tag = context.name; }); };
        @tag class A { word = "hi"; @loud hi() { return this.word; } }
        export default (event: any) => event.messages.push(new A().hi() + (A as any).tag);"#;
    says(&[("handler.ts", standard)], "method hi:hi!A");
}

#[test]
fn module_systems_mix() {
    let push = |value: &str| format!("(event) => event.messages.push({value})");
    let esm = ("esm.ts", "export const word: string = 'esm';");
    let cjs = ("cjs.js", "Object.assign(exports, {word: 'cjs'}); return;");
    let data = ("data.json", r#"{"word": "json"}"#);
    for (name, handler, expected) in [
        (
            "handler.js",
            format!(
                "export default {}",
                push("require('./cjs').word + __dirname.slice(-2)")
            ),
            "cjsit",
        ),
        (
            "handler.js",
            format!(
                "import {{ word }} from './cjs.js'; module.exports = {}",
                push("word")
            ),
            "cjs",
        ),
        (
            "handler.js",
            format!("module.exports = {}", push("require('./esm').word")),
            "esm",
        ),
        (
            "handler.js",
            format!(
                "exports.__esModule = true; exports.default = {}",
                push("'built'")
            ),
            "built",
        ),
        (
            "handler.cjs",
            format!(
                "module.exports = async {}",
                push("(await import('./esm.js')).word")
            ),
            "esm",
        ),
        (
            "handler.mts",
            format!(
                "export default async {}",
                push("(await import('./e' + 'sm.ts')).word")
            ),
            "esm",
        ),
        (
            "handler.cts",
            format!(
                "const f = {}; export = f;",
                push("require('./data.json').word as string")
            ),
            "json",
        ),
        (
            "handler.ts",
            format!(
                "import type {{ A }} from 'a'; module.exports = {}",
                push("'typed'")
            ),
            "typed",
        ),
        (
            "index.js",
            format!(
                "import d from './data.json' with {{type: 'json'}}; export default {}",
                push("d.word")
            ),
            "json",
        ),
        (
            "handler.js",
            format!("export const handler = {}", push("typeof require")),
            "undefined",
        ),
    ] {
        says(&[(name, &handler), esm, cjs, data], expected);
    }
    says(
        &[
            ("handler.js", &format!("module.exports = {}", push("'cjs'"))),
            ("package.json", r#"{"type": "module"}"#),
        ],
        "cjs",
    );
}

#[test]
fn modules_run_in_the_order_written_and_may_form_cycles() {
    let handler = "import './first.js'; import './second.cjs'; import { even } from './even.js'; import 'last';
        export default async (event) => {
          const [x, y] = await Promise.all([import('./x.js'), import('./y.js')]);
          event.messages.push(`${globalThis.order} ${even(10)} ${x.n + y.n}`);
        };";
    let files = [
        ("handler.js", handler),
        ("first.js", "await null; globalThis.order = [1]; export {};"),
        ("second.cjs", "order.push(2);"),
        (
            "node_modules/last/package.json",
            r#"{"type": "module", "exports": {"import": "./main.js"}}"#,
        ),
        ("node_modules/last/main.js", "order.push(4);"),
        (
            "even.js",
            "import { odd } from './odd.js'; export const even = (n) => n === 0 || odd(n - 1);",
        ),
        (
            "odd.js",
            "import { even } from './even.js'; order.push(3); export const odd = (n) => n !== 0 && even(n - 1);",
        ),
        ("x.js", "export { n } from './slow.js';"),
        ("y.js", "export * from './slow.js';"),
        (
            "slow.js",
            "await new Promise((done) => setTimeout(done, 5)); export const n = 4;",
        ),
    ];
    says(&files, "1,2,3,4 true 8");
}

#[test]
fn the_manifest_may_name_the_export() {
    let manifest = (
        "HOOK.md",
        "---\nmetadata: {openclaw: {events: [command:new], export: onNew}}\n---\n",
    );
    says(
        &[
            manifest,
            (
                "handler.ts",
                "export default 1; export const onNew = (e: any) => e.messages.push('esm');",
            ),
        ],
        "esm",
    );
    says(
        &[
            manifest,
            (
                "handler.js",
                "module.exports = {onNew(e) { e.messages.push('cjs'); }};",
            ),
        ],
        "cjs",
    );
    fails(
        &[manifest, ("handler.js", "export function onReset() {}")],
        &["no usable export", "`onNew`", "onReset"],
    );
    fails(
        &[("handler.js", "export default class {}")],
        &["handler.js: no usable export"],
    );
}

#[test]
fn errors_point_at_the_line_that_the_person_wrote() {
    let types = "interface A {\n  a: 1;\n}\n\n// 注释\ntype B = 2;\n";
    let thrower =
        format!("{types}export function boom(): never {{\n  throw new Error('boom');\n}}");
    let files = [
        (
            "handler.ts",
            "import { boom } from './lib'; export default () => boom();",
        ),
        ("lib.ts", &thrower),
    ];
    fails(&files, &["lib.ts:8:", "Error: boom"]);
    assert!(
        try_files(&files)["logs"][1]
            .as_str()
            .unwrap()
            .contains("lib.ts:8:")
    );

    fails(
        &[(
            "handler.ts",
            &format!("{types}(null as any).x;\nexport default () => {{}};"),
        )],
        &["handler.ts:7:", "TypeError"],
    );
    fails(
        &[(
            "handler.js",
            "export default () => {\n  require('os').nothing();\n};",
        )],
        &["handler.js:2:"],
    );
    fails(
        &[(
            "handler.js",
            "\nmodule.exports = async () => { await null;\n  missing(); };",
        )],
        &["handler.js:3:3"],
    );
    fails(
        &[("handler.ts", &format!("{types}export default (e => {{"))],
        &["handler.ts:7:", "syntax error"],
    );
    fails(
        &[
            ("handler.js", "import './字 (b)';"),
            ("字 (b).ts", &format!("{types}missing;")),
        ],
        &["字 (b).ts:7:1"],
    );
    fails(
        &[("handler.js", "\nimport './gone.js';")],
        &["handler.js:2:8", "cannot find `./gone.js`"],
    );
    fails(
        &[("handler.js", "\nimport 'left-pad';")],
        &["handler.js:2:8", "left-pad", "npm install"],
    );
    fails(
        &[
            ("handler.js", "import { a } from './b.js'; a();"),
            ("b.js", "export {};"),
        ],
        &["handler.js", "export named 'a'"],
    );
}

#[test]
fn code_that_nests_absurdly_fails_alone() {
    fails(&[("handler.ts", &"[".repeat(1 << 20))], &["nest more than"]);
    fails(
        &[(
            "handler.ts",
            &format!("export const x = {}1;", "!".repeat(30_000)),
        )],
        &["handler.ts"],
    );
}

#[test]
fn a_folder_with_only_a_handler_hears_all_but_the_stages_once_enabled() {
    let state = State::new();
    state.write(
        "hooks/bare/handler.js",
        "module.exports = (event) => event.messages.push(event.type);",
    );
    assert_eq!(state.json(&["emit", "gateway:startup"])["hooks"], json!([]));
    state.ok(&["enable", "bare"]);
    assert_eq!(
        state.json(&["emit", "gateway:startup"])["messages"],
        json!(["gateway"])
    );
    assert_eq!(
        each(&state.json(&["emit", "pre-process"])["hooks"], "name"),
        [""; 0]
    );
}

#[test]
fn namespaces_merge_and_their_variables_change() {
    let handler = r#"
        namespace Count { export let n = 0; export const step = 2; export function up() { n += step; return { n }; } }
        namespace Count { export const twice = () => { up(); ({ n } = { n: n * 10 }); return [n, step]; }; }
        namespace Count.Inner { export const own = (n = 7) => n + step; }
        export default (event: any) => {
          Count.n = 1;
          event.messages.push([Count.up().n, Count.twice(), Count.n, Count.Inner.own()].join());
        };"#;
    says(&[("handler.ts", handler)], "3,50,2,50,9");

    let shadowed = "export namespace Log { export let level = 1; export class Log { get() { return level; } } }
        export default (event: any) => event.messages.push(`${new Log.Log().get()}`);";
    says(&[("handler.ts", shadowed)], "1");
}

#[test]
fn imports_resolve_as_in_node() {
    let lib = [
        ("lib/package.json", r#"{"main": "./src/main"}"#),
        ("lib/src/main.js", "exports.word = 'main';"),
    ];
    let handler = (
        "handler.js",
        "module.exports = (event) => event.messages.push(require('./lib').word);",
    );
    says(
        &[
            handler,
            lib[0],
            lib[1],
            ("lib/index.js", "exports.word = 'index';"),
        ],
        "main",
    );

    let handler =
        "module.exports = (event) => event.messages.push(require('./a/') + require('./a'));";
    let namesakes = [
        ("a.js", "module.exports = 'js';"),
        ("a.ts", "export = 'ts';"),
        ("a/index.js", "module.exports = 'dir';"),
    ];
    says(
        &[
            ("handler.js", handler),
            namesakes[0],
            namesakes[1],
            namesakes[2],
        ],
        "dirjs",
    );

    let handler =
        "import { word } from './built.cjs'; export default (event) => event.messages.push(word);";
    says(
        &[
            ("handler.js", handler),
            (
                "built.cjs",
                "Object.defineProperties(exports, {word: {value: 'own'}, lazy: {get() { throw 1; }}});",
            ),
        ],
        "own",
    );

    let handler = "export default async (event) => {
        for (const query of ['?1', '?2', '?1']) await import(`./counter.js${query}`);
        event.messages.push(`${globalThis.runs}`);
    };";
    says(
        &[
            ("handler.js", handler),
            (
                "counter.js",
                "globalThis.runs = (globalThis.runs ?? 0) + 1; export {};",
            ),
        ],
        "2",
    );
}
