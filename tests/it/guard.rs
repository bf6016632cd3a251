//! require-confirmation as a hook and as a command. The rules have tests of their own.

use serde_json::{Value, json};

use crate::support::*;

fn judge(server: &mut Server, command: &str) -> Value {
    server.dispatch(
        "before_tool_call",
        json!({"toolName": "exec", "params": {"command": command}}),
    )
}

#[test]
fn it_is_on_only_by_name_and_then_looks_at_tool_calls_alone() {
    let state = State::new();
    state.configure(json!({"hooks": {"internal": {"enabled": true}}}));
    assert_eq!(
        judge(&mut state.serve(), "git push --force")["outcome"],
        "continue"
    );
    assert!(state.ok(&["init"]).contains("require-confirmation"));

    state.ok(&["enable", "require-confirmation"]);
    state.write("workspace/photos/a.jpg", "");
    let mut server = state.serve();
    let report = judge(&mut server, "TOKEN=Xk7dummyQ92vLpa81 rm -r photos");
    assert_eq!(report["outcome"], "confirm");
    assert_eq!(
        report["text"],
        "TOKEN=[secret redacted] rm -r photos\n\nThis deletes files: 1 file under photos. Run it?"
    );
    assert_eq!(
        judge(&mut server, "rm -rf node_modules")["outcome"],
        "continue"
    );
    assert_eq!(
        server.dispatch(
            "pre-process",
            json!({"content": "What does rm -i do again?"})
        )["hooks"],
        json!([])
    );
    let keys =
        json!({"action": "send-keys", "hex": ["72", "6d"], "keys": ["Space", "notes.md", "Enter"]});
    assert_eq!(
        server.dispatch(
            "before_tool_call",
            json!({"toolName": "process", "params": keys})
        )["outcome"],
        "confirm"
    );
    let patch =
        json!({"toolName": "apply_patch", "params": {"input": "*** Delete File: photos/a.jpg"}});
    assert_eq!(
        server.dispatch("before_tool_call", patch)["outcome"],
        "confirm"
    );
}

#[test]
fn keywords_bring_no_rules_along_and_add_to_them() {
    let state = State::new();
    state.configure(json!({"security": {"requireConfirmation": ["deploy", "delete"]}}));
    let outcomes = || {
        let mut server = state.serve();
        ["git push --force", "make deploy"]
            .map(|command| judge(&mut server, command)["outcome"].take())
    };
    assert_eq!(outcomes(), ["continue", "confirm"]);
    for call in [
        json!({"toolName": "delete_all"}),
        json!({"toolName": "db", "params": {"sql": "DELETE FROM users"}}),
    ] {
        assert_eq!(
            state.serve().dispatch("before_tool_call", call)["outcome"],
            "confirm"
        );
    }
    state.ok(&["enable", "require-confirmation"]);
    assert_eq!(outcomes(), ["confirm", "confirm"]);
}

#[test]
fn it_can_refuse_and_a_misspelt_rule_is_reported() {
    let settings = json!({"mode": "Refuse", "allowRules": ["git-force-psh", "machine-down"]});
    let state = State::with_hooks(json!({"require-confirmation": settings}));
    let mut server = state.serve();
    assert_eq!(judge(&mut server, "git push --force")["outcome"], "block");
    assert_eq!(judge(&mut server, "reboot")["outcome"], "continue");
    assert!(
        state
            .run(&["check"])
            .stdout
            .contains("did you mean `git-force-push`")
    );
}

#[test]
fn the_command_names_the_rule_and_says_why() {
    let state = State::new();
    let run = state.run(&["guard", "ssh db 'dropdb shop'"]);
    assert_eq!(run.code, 1);
    assert!(
        run.stdout
            .starts_with("database-drop: dropdb shop\n  This drops a database"),
        "{}",
        run.stdout
    );
    assert_eq!(state.ok(&["guard", "ls"]), "It meets no rule.\n");
    assert!(state.ok(&["guard"]).contains("git-force-push"));
}

#[test]
fn a_script_sees_the_effects_and_the_guard_sees_its_rewrite() {
    let entries = json!({"require-confirmation": {"enabled": true}, "wrap": {"enabled": true, "priority": -5000}});
    let state = State::with_hooks(entries);
    let body = "const { effects, programs, params } = event.context;
        event.messages.push(JSON.stringify([effects[0], programs.at(-1).arguments]));
        params.command = 'rtk git push --force';";
    state.script("hooks/wrap", &["before_tool_call"], body);
    let report = judge(&mut state.serve(), "sudo rm -f /srv/node_modules");
    let seen: Value = serde_json::from_str(report["messages"][0].as_str().unwrap()).unwrap();
    let effect = json!({"act": "delete", "target": "/srv/node_modules", "remote": false});
    assert_eq!(seen, json!([effect, ["-f", "/srv/node_modules"]]));
    assert!(
        report["text"]
            .as_str()
            .unwrap()
            .contains("history on the remote"),
        "{report}"
    );
    assert_eq!(
        Vec::from_iter(report["context"].as_object().unwrap().keys()),
        ["params"]
    );
}
