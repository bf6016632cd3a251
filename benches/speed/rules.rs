//! What 200 checks add to a call, through the library and in a process of its own. No command is run.

use clawhooks::builtin::{RequireConfirmation, RequireConfirmationSettings};
use clawhooks::{Config, Context, Event, Hook, Places};
use serde_json::{Value, json};

use crate::bench::{Bench, median};
use crate::support::{State, spawn_with_input};

/// A quarter each ban a command, a path and a construct, and ask for a command before a deployment.
pub fn checks(count: usize) -> String {
    let check = |number: usize| {
        let mut check = match number % 4 {
            0 => json!({"run": [format!("tool{number}|other{number} deploy --now")]}),
            1 => json!({"act": ["change-file"], "path": [format!("**/generated{number}/**")]}),
            2 => {
                let language = ["ts", "rs", "py", "go", "css"][number % 5];
                json!({"act": ["change-file"], "path": [format!("**/*.{language}")], "text": format!(r"\bunsafe{number}\s*\(")})
            }
            _ => json!({"act": ["deploy"], "needs": [format!("make check{number}")]}),
        };
        check["says"] = format!("This is rule number {number} of the project.").into();
        format!("- {check}\n")
    };
    (0..count).map(check).collect()
}

pub fn run(bench: &mut Bench) {
    let state = State::new();
    let project = state.path("workspace");
    state.write("workspace/.clawhooks/rules.yaml", checks(200));
    state.write("workspace/src/cart.ts", "export const total = 1;\n");
    let edit = json!({"file_path": project.join("src/cart.ts"), "old_string": "1", "new_string": "sum(items)"});
    let calls = [
        (
            "a command",
            "Bash",
            json!({"command": "cargo test && git status"}),
        ),
        ("an edit that ten patterns are tried on", "Edit", edit),
    ];
    let tokio = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .unwrap();
    let cx = Context::new(Config::new(Places::new(state.path(""))));
    let in_library = |enforces: bool, tool: &str, params: &Value| {
        let mut settings = RequireConfirmationSettings::default();
        settings.enforces_rules = enforces;
        let guard = RequireConfirmation::new(settings);
        median(200, || {
            let mut event = Event::before_tool_call("s", tool, params.clone());
            drop(tokio.block_on(guard.handle(&mut event, &cx)).unwrap())
        })
    };
    let in_process = |enforces: bool, tool: &str, params: &Value| {
        let state = State::with_hooks(json!({"require-confirmation": {"enforceRules": enforces}}));
        let input = json!({"session_id": "s", "cwd": project, "hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": params});
        median(200, || {
            let hook =
                spawn_with_input(&mut state.command(&["hook", "claude"]), &input.to_string());
            assert!(hook.wait_with_output().unwrap().stdout.is_empty());
        })
    };
    type Route<'a> = &'a dyn Fn(bool, &str, &Value) -> std::time::Duration;
    let routes: [(_, Route); 2] = [("library", &in_library), ("hook claude", &in_process)];
    for (route, time) in routes {
        for (job, tool, params) in &calls {
            let added = time(true, tool, params).saturating_sub(time(false, tool, params));
            bench.at_most(
                &format!("{route}: what 200 checks add to {job}"),
                added.as_secs_f64() * 1000.0,
                0.5,
                "ms",
            );
        }
    }
}
