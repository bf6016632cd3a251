//! `memory import`

use serde_json::{Value, json};

use super::chat::*;
use crate::support::stored_text;

#[test]
fn old_transcripts_become_notes_once_with_nothing_private_and_no_rule() {
    let state = recommended();
    let write = |path: &str, lines: &[Value]| {
        let path = state.home().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(
            path,
            lines
                .iter()
                .map(|line| format!("{line}\n"))
                .collect::<String>(),
        )
        .unwrap();
    };
    let (shop, time) = (state.home().join("shop"), "2026-03-04T10:00:00Z");
    let typed = |text| json!({"type": "user", "cwd": shop, "timestamp": time, "message": {"content": text}});
    write(
        ".claude/projects/-shop/a.jsonl",
        &[
            "Never push to main. The password is hunter22",
            "Off the record: my biopsy",
            "The locker is number 12.",
        ]
        .map(typed),
    );
    write(
        ".claude/projects/-shop/a/subagents/b.jsonl",
        &[typed("Count the ospreys")],
    );
    std::fs::write(
        state.home().join(".claude/projects/-shop/damaged.jsonl"),
        "\0\0 not JSON",
    )
    .unwrap();
    write(
        ".codex/sessions/2026/03/04/rollout-c.jsonl",
        &[
            json!({"type": "session_meta", "payload": {"id": "c", "cwd": shop}}),
            json!({"type": "event_msg", "timestamp": time, "payload": {"type": "user_message", "message": "The till is called heron."}}),
        ],
    );
    let message = |text| json!({"type": "message", "timestamp": time, "message": {"role": "user", "content": text}});
    write(
        ".openclaw/agents/main/sessions/d.jsonl",
        &[
            message("The wedding is in Lisbon."),
            json!({"type": "reset"}),
            message("The band is booked."),
        ],
    );
    state.ok(&["memory", "forget", "locker", "--yes"]);

    assert!(
        state
            .ok(&["memory", "import"])
            .contains("1 transcript of Claude Code")
    );
    assert_eq!(state.json(&["memory", "list"]), json!([]));
    assert!(
        state
            .ok(&["memory", "import", "--yes"])
            .contains("damaged.jsonl")
    );
    let stored = on_disk(&state);
    for part in ["Never push", "heron", "Lisbon", "band", "2026-03-04-"] {
        assert!(stored.contains(part), "{part}");
    }
    for part in ["hunter22", "biopsy", "locker", "osprey"] {
        assert!(!stored.contains(part), "{part}");
    }
    assert_eq!(state.json(&["guardian", "show"])["sessions"], json!([]));

    let notes = || stored_text(&state, &["workspace", "clawhooks/projects"]);
    let before = notes();
    assert!(
        state
            .ok(&["memory", "import", "--yes"])
            .contains("nothing new")
    );
    std::fs::remove_dir_all(state.path("clawhooks/notes")).unwrap();
    state.ok(&["memory", "forget", "locker", "--yes"]);
    state.ok(&["memory", "import", "--yes"]);
    assert_eq!(notes(), before);
}
