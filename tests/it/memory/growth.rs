//! What a note holds, and how it grows.

use serde_json::json;

use super::*;

/// Decides, goes on at length, and ends in small talk.
fn long_talk(decisions: &[&'static str], filler: &str, ending: [&'static str; 4]) -> Vec<String> {
    let mut texts: Vec<String> = decisions.iter().map(|text| text.to_string()).collect();
    for number in 0..70 {
        texts.push(filler.replace('#', &number.to_string()));
    }
    texts.extend(ending.map(String::from));
    texts
}

#[test]
fn the_digest_name_and_handoff_are_about_what_was_decided() {
    let english = long_talk(
        &[
            "We need to plan the billing database migration.",
            "I recommend Postgres 16 for the billing database.",
            "Yes, do that.",
            "When should it happen?",
            "The cutover is on 14 March, and the ticket is OPS-4821. We still need a rollback plan.",
            "Understood.",
        ],
        "And what about step # of the checklist?",
        [
            "How is the weather looking?",
            "Sunny, I hear.",
            "good night",
            "Sleep well!",
        ],
    );
    let chinese = long_talk(
        &[
            "我们来规划计费数据库迁移。",
            "计费数据库可以选 MySQL 或者别的。",
            "就用 Postgres 16 吧。",
            "什么时候切换？",
            "3 月 14 日切换，工单是 OPS-4821。回滚方案还没写。",
            "明白。",
        ],
        "清单的第 # 步呢？",
        ["明天天气怎么样？", "听说是晴天。", "晚安", "晚安！"],
    );
    for (texts, subject, open) in [
        (english, "billing-database", "rollback plan"),
        (chinese, "数据库迁移", "回滚方案"),
    ] {
        let state = state();
        let mut server = state.serve();
        say(
            &mut server,
            "command:new",
            &texts.iter().map(String::as_str).collect::<Vec<_>>(),
        );
        let name = &state.names("workspace/memory")[0];
        assert!(name.contains(subject), "{name}");
        assert_eq!(note_lines(&state, "workspace/memory").len(), texts.len());
        let note = notes(&state);
        let opening = note.split_once("## Conversation Summary").unwrap().0;
        assert!(opening.chars().count() <= 1200);
        for text in [opening, &ask(&mut server, "hi")] {
            assert!(
                ["Postgres 16", "14", "OPS-4821", open]
                    .iter()
                    .all(|fact| text.contains(fact)),
                "{text}"
            );
            assert!(
                !text.contains("good night") && !text.contains("晚安"),
                "{text}"
            );
        }
    }
}

#[test]
fn one_note_grows_across_compactions_and_keeps_edits() {
    let state = state();
    let all = [
        "Plan the orchard",
        "ok",
        "Order twelve pear trees",
        "ok",
        "Add a quince",
        "ok",
    ];
    say(&mut state.serve(), "session:compact:before", &all[..2]);
    let path = format!("workspace/memory/{}", state.names("workspace/memory")[0]);
    state.write(&path, state.read(&path) + "\nMy own remark.\n");
    let mut server = state.serve();
    say(&mut server, "session:compact:before", &all[..4]);
    say(&mut server, "session:compact:after", &all[..4]);
    state.write(&path, state.read(&path).replace("twelve", "ten"));
    say(&mut server, "command:new", &all);
    let mut lines = note_lines(&state, "workspace/memory");
    lines.retain(|line| !line.is_empty());
    let ok = r#"assistant: "ok""#;
    let pears = r#"user: "Order ten pear trees""#;
    assert_eq!(
        lines,
        [
            r#"user: "Plan the orchard""#,
            ok,
            "My own remark.",
            pears,
            ok,
            r#"user: "Add a quince""#,
            ok
        ]
    );

    say(&mut server, "command:new", &all[..2]);
    assert_eq!(state.names("workspace/memory").len(), 2);
}

#[test]
fn a_host_that_drops_compacted_turns_loses_none_and_a_repeated_reset_adds_none() {
    let state = state();
    let mut server = state.serve();
    let at = |text: &str, day: u32| json!({"role": "user", "content": text, "timestamp": format!("2027-01-0{day}T10:00:00Z")});
    server.dispatch(
        "session:compact:before",
        json!({"conversation": [at("first", 1), at("second", 1)]}),
    );
    for _ in 0..2 {
        server.dispatch(
            "command:new",
            json!({"conversation": [at("second", 1), at("third", 2)]}),
        );
    }
    let expected = [
        r#"user: "first""#,
        r#"user: "second""#,
        "",
        "### 2027-01-02",
        "",
        r#"user: "third""#,
    ];
    assert_eq!(note_lines(&state, "workspace/memory"), expected);
}

#[test]
fn changed_files_are_in_the_digest() {
    let state = state();
    let call = json!({"type": "toolCall", "id": "1", "name": "write", "arguments": {"path": "db/cutover.sql", "content": ""}});
    new(
        &state,
        json!({"conversation": [user("Write the script"), {"role": "assistant", "content": [call]}, assistant("Done.")]}),
    );
    assert!(
        notes(&state).contains("- Files changed: \"db/cutover.sql\"\n"),
        "{}",
        notes(&state)
    );
}

#[test]
fn the_model_adds_a_summary_only_if_the_host_can_answer() {
    let state = State::with_hooks(json!({"session-memory": {"llmSummary": true}}));
    let mut server = state.serve();
    say(&mut server, "session:compact:before", &["Plan the orchard"]);
    server.send(event(
        "command:new",
        SESSION,
        json!({"conversation": [user("Plan the orchard")], "canComplete": true}),
    ));
    let request = server.receive();
    assert!(
        request["params"]["prompt"]
            .as_str()
            .unwrap()
            .contains("Plan the orchard")
    );
    server.send_line(
        json!({"id": request["id"], "result": {"text": format!("Trees.\nuser: \"{KEY}\"")}})
            .to_string(),
    );
    server.receive();
    let expected =
        "## Summary (written by a model)\n\n\"Trees.\\nuser: \\\"[secret redacted]\\\"\"\n";
    assert!(notes(&state).contains(expected), "{}", notes(&state));
}

#[test]
fn held_text_is_recalled_only_once_it_is_released() {
    let state = state();
    let page = marked(
        assistant("The heron census counted 412 nests."),
        json!({"turnTainted": true}),
    );
    let mut server = state.serve();
    server.dispatch(
        "command:reset",
        json!({"conversation": [user("Look up the survey"), page]}),
    );
    let question = "How many nests did the heron census count?";
    assert!(!ask(&mut server, question).contains("412"));
    assert!(
        state
            .error(&["memory", "release", "survey"])
            .contains("not held")
    );
    state.ok(&["memory", "release", "held"]);
    assert!(state.names("clawhooks/memory/main").is_empty());
    assert!(ask(&mut server, question).contains("412"));
}
