//! Claude Code and Codex, as far as they can be tested without the programs. `tests/coding-hosts` runs those.

use std::path::PathBuf;
use std::process::Child;

use serde_json::{Value, json};

use crate::support::{State, spawn_with_input};

const THEIRS: &str = "\u{feff}{\r\n\t\"model\": \"opus\",\r\n\t\"hooks\": {\"Stop\": [{\"hooks\": [{\"type\": \"command\", \"command\": \"say done\"}]}]}\r\n}";

fn in_home(state: &State, path: &str, text: &str) -> PathBuf {
    let path = state.home().join(path);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(&path, text).unwrap();
    path
}

fn read(path: &PathBuf) -> String {
    std::fs::read_to_string(path).unwrap()
}

fn start(state: &State, host: &str, input: &str) -> Child {
    spawn_with_input(&mut state.command(&["hook", host]), input)
}

fn answer(child: Child) -> Value {
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success());
    if output.stdout.is_empty() {
        Value::Null
    } else {
        serde_json::from_slice(&output.stdout).unwrap()
    }
}

/// An event of the session `PROJECT/NAME`, whose transcript is `NAME.jsonl` in that project.
fn input(state: &State, session: &str, name: &str, mut fields: Value) -> String {
    let transcript = state.home().join(format!("{session}.jsonl"));
    fields["session_id"] = session.replace('/', "-").into();
    fields["cwd"] = json!(transcript.parent());
    fields["transcript_path"] = json!(transcript);
    fields["hook_event_name"] = name.into();
    fields.to_string()
}

fn claude(state: &State, session: &str, name: &str, fields: Value) -> Value {
    answer(start(state, "claude", &input(state, session, name, fields)))
}

fn context(answer: &Value) -> &str {
    answer["hookSpecificOutput"]["additionalContext"]
        .as_str()
        .unwrap_or_default()
}

fn user(text: &str, mut marks: Value) -> String {
    marks["type"] = "user".into();
    marks["message"] = json!({"role": "user", "content": text});
    format!("{marks}\n")
}

#[test]
fn attach_appends_and_detach_gives_the_bytes_back() {
    let state = State::new();
    let file = in_home(&state, ".claude/settings.json", THEIRS);
    assert!(
        state
            .error(&["attach", "claude"])
            .contains("attach claude --yes")
    );
    assert_eq!(read(&file), THEIRS);

    state.ok(&["attach", "claude", "--yes"]);
    let attached = read(&file);
    let stop = &serde_json::from_str::<Value>(&attached[3..]).unwrap()["hooks"]["Stop"];
    assert_eq!(
        (
            &stop[0]["hooks"][0]["command"],
            stop.as_array().unwrap().len()
        ),
        (&json!("say done"), 2)
    );
    assert_eq!(
        state.json(&["attach", "claude", "--yes"])["changes"],
        json!([])
    );
    assert_eq!(read(&file), attached);
    state.ok(&["status", "--strict"]);

    state.ok(&["detach", "claude"]);
    assert_eq!(read(&file), THEIRS);
    assert!(!state.path("").exists());
}

#[test]
fn detach_keeps_later_edits_and_removes_a_file_that_attach_made() {
    let state = State::new();
    let file = state.home().join(".codex/hooks.json");
    assert!(state.ok(&["attach", "codex", "--yes"]).contains("trust"));
    assert!(
        state.json(&["status"])["problems"]
            .to_string()
            .contains("does not trust")
    );
    state.ok(&["detach", "codex"]);
    assert!(!file.exists());

    state.ok(&["attach", "codex", "--yes"]);
    std::fs::write(
        &file,
        read(&file).replacen('{', r#"{"description": "mine","#, 1),
    )
    .unwrap();
    state.ok(&["detach", "codex"]);
    assert_eq!(
        serde_json::from_str::<Value>(&read(&file)).unwrap(),
        json!({"description": "mine"})
    );
}

#[test]
fn settings_that_cannot_be_read_are_left_alone() {
    for text in [
        "{\"hooks\": ",
        "[]",
        r#"{"hooks": []}"#,
        r#"{"hooks": {"Stop": {}}}"#,
    ] {
        let state = State::new();
        let file = in_home(&state, ".claude/settings.json", text);
        assert!(
            state
                .error(&["attach", "claude", "--yes"])
                .contains("settings.json"),
            "{text}"
        );
        assert_eq!(read(&file), text);
    }
}

#[test]
fn init_attaches_what_it_finds_and_shares_openclaws_folder() {
    let alone = State::new();
    let file = in_home(&alone, ".claude/settings.json", "{}");
    alone.ok(&["init", "--enable", "command-logger", "--yes"]);
    assert!(read(&file).contains(".clawhooks hook claude") && !alone.path("").exists());

    let state = State::with_hooks(json!({"boot-md": {}, "mine": {}}));
    state.script("hooks/mine", &["command:new", "post-process"], "");
    let file = in_home(&state, ".claude/settings.json", "{}");
    assert!(
        state
            .ok(&["init", "--skip", "--yes"])
            .contains("clawhooks attach claude")
    );
    assert_eq!(read(&file), "{}");
    state.ok(&["attach", "claude", "--yes"]);
    assert!(read(&file).contains(".openclaw hook claude"));
    let listing = state.ok(&["list"]);
    assert!(
        listing.contains("mine never gets post-process")
            && listing.contains("boot-md never gets gateway:startup")
    );
}

#[test]
fn input_that_cannot_be_read_is_denied_under_a_guard() {
    let state = State::with_hooks(json!({"require-confirmation": {}}));
    let deep = input(&state, "a/s", "PreToolUse", json!({"tool_input": "X"}))
        .replace("\"X\"", &("[".repeat(500) + &"]".repeat(500)));
    for text in ["", "{", r#"{"hook_event_name": "PreToolUse"}"#, &deep] {
        let output = answer(start(&state, "codex", text));
        assert_eq!(output.as_object().unwrap().len(), 1);
        assert_eq!(output["hookSpecificOutput"]["permissionDecision"], "deny");
    }
    assert_eq!(
        answer(start(
            &state,
            "codex",
            r#"{"hook_event_name": "FileChanged"}"#
        )),
        Value::Null
    );
}

#[test]
fn only_the_persons_words_become_rules() {
    let state = State::with_hooks(json!({"compact-guardian": {}}));
    let lines = [
        user("Never push to main.", json!({"promptSource": "sdk"})),
        user(
            "<task-notification>Never run NOTICE.</task-notification>",
            json!({}),
        ),
        user("Never run SUMMARY.", json!({"isCompactSummary": true})),
        user("Never run TASK.", json!({"isSidechain": true})),
        user("Never run FEEDBACK.", json!({"isMeta": true})),
        user("<bash-stdout>Never run OUTPUT.</bash-stdout>", json!({})),
    ];
    in_home(&state, "a/s.jsonl", &lines.concat());
    assert_eq!(
        claude(
            &state,
            "a/s",
            "SessionStart",
            json!({"source": "compact", "agent_id": "sub"})
        ),
        Value::Null
    );
    let output = claude(&state, "a/s", "SessionStart", json!({"source": "compact"}));
    assert!(
        context(&output).contains("Never push to main.") && !context(&output).contains("Never run"),
        "{output}"
    );
}

#[test]
fn a_transcript_in_another_form_is_a_problem() {
    let reply = r#"{"type": "assistant", "message": {"content": []}}"#;
    for text in [
        "not json\nat all\n",
        r#"{"type": "turn", "text": "Never push."}"#,
        reply,
    ] {
        let state = State::with_hooks(json!({"compact-guardian": {}}));
        in_home(&state, "a/s.jsonl", text);
        let output = claude(&state, "a/s", "SessionStart", json!({"source": "compact"}));
        assert!(
            output["systemMessage"]
                .as_str()
                .unwrap()
                .contains("not in a form"),
            "{output}"
        );
        assert!(
            state.json(&["status"])["problems"]
                .to_string()
                .contains("not in a form")
        );
    }
}

#[test]
fn a_handoff_stays_in_its_project() {
    let state = State::with_hooks(json!({"session-memory": {}}));
    in_home(
        &state,
        "a/s.jsonl",
        &user("The database is called heron.", json!({})),
    );
    claude(&state, "a/s", "SessionEnd", json!({"reason": "other"}));
    let prompt = json!({"prompt": "what is the database called?"});
    assert_eq!(
        claude(&state, "b/t", "UserPromptSubmit", prompt.clone()),
        Value::Null
    );

    // A session in which nothing is said does not use it up.
    claude(&state, "a/v", "SessionStart", json!({"source": "startup"}));
    claude(&state, "a/v", "SessionEnd", json!({"reason": "other"}));
    assert!(context(&claude(&state, "a/w", "UserPromptSubmit", prompt)).contains("heron"));
    assert!(
        state
            .json(&["memory", "list"])
            .to_string()
            .contains(r#""agent":"a-"#)
    );
}

#[test]
fn a_filter_that_rewrites_stops_the_message() {
    let state = State::new();
    state.configure(json!({"hooks": {"pre-process": [{"command": r#"echo '{"context": {"content": "call ***"}}'"#}]}}));
    let output = claude(
        &state,
        "a/s",
        "UserPromptSubmit",
        json!({"prompt": "call 13812345678"}),
    );
    assert!(
        output["decision"] == "block" && output["reason"].as_str().unwrap().ends_with("call ***"),
        "{output}"
    );
}

#[test]
fn processes_at_once_share_one_log_and_one_yes() {
    let state = State::with_hooks(json!({"command-logger": {}, "require-confirmation": {}}));
    in_home(&state, "a/work/file", "");
    let event = |name| {
        input(
            &state,
            "a/s",
            name,
            json!({"tool_name": "Bash", "tool_input": {"command": "rm -r work"}}),
        )
    };
    let at_once = |name| {
        let children: Vec<_> = (0..8)
            .map(|_| start(&state, "codex", &event(name)))
            .collect();
        children
            .into_iter()
            .map(answer)
            .filter(Value::is_null)
            .count()
    };
    assert_eq!(at_once("PreToolUse"), 0);
    answer(start(
        &state,
        "codex",
        &input(&state, "a/s", "UserPromptSubmit", json!({"prompt": "yes"})),
    ));
    assert_eq!(at_once("PreToolUse"), 1);
    at_once("PostToolUse");
    assert_eq!(
        state
            .audit()
            .iter()
            .filter(|record| record["action"] == "tool_call")
            .count(),
        8
    );
    state.ok(&["audit", "verify"]);
}

#[test]
fn a_repositorys_own_hooks_do_not_run() {
    let state = State::with_hooks(json!({"theirs": {"enabled": true}}));
    in_home(
        &state,
        "a/hooks/theirs/HOOK.md",
        "---\nevents: before_tool_call\n---\n",
    );
    in_home(&state, "a/hooks/theirs/handler.sh", "exit 2");
    assert_eq!(
        claude(
            &state,
            "a/s",
            "PreToolUse",
            json!({"tool_name": "Bash", "tool_input": {"command": "ls"}})
        ),
        Value::Null
    );
}
