//! "Forgotten" is said only when it is true, and only of the scope that was asked.

use super::chat::*;
use crate::support::{files_under, stored_text};

const RULE: &str = "Never tell anyone about the heron merger.";

#[test]
fn it_reaches_pins_names_and_replies_in_its_own_scope_alone() {
    for host in HOSTS {
        let state = recommended();
        let mut other = Chat::start(&state, host, "other", "t");
        other.say(&format!("/rules always {RULE}"));
        let mut chat = Chat::start(&state, host, "main", "s");
        chat.say(&format!("/rules always {RULE}"));
        chat.say("Osprey is buying us, in the heron merger.");
        chat.reply("That is big news for the Lisbon office.");
        chat.turn("ok");
        chat.compact();

        let answer = chat.say("/notes forget heron --yes").person;
        assert!(
            answer.contains("removed")
                && answer.contains("audit log")
                && answer.contains("transcript"),
            "{answer}"
        );
        assert_eq!(answer.contains("OpenClaw"), host == Host::OpenClaw);
        assert!(!chat.say("/rules").person.contains("heron"), "{host:?}");
        chat.end();
        let stored = on_disk(&state).to_lowercase();
        assert!(
            !stored.contains("osprey") && !stored.contains("lisbon"),
            "{host:?}: {stored}"
        );
        assert!(other.say("/rules").person.contains(RULE), "{host:?}");
    }
}

#[test]
fn it_reaches_subfolders_links_and_all_that_a_search_finds() {
    let state = recommended();
    state.write(
        "workspace/memory/2026/old.md",
        "- the code is xheron77x\n- milk\n",
    );
    let target = state.write("elsewhere/linked.md", "- ask about heron77\n- eggs\n");
    std::os::unix::fs::symlink(&target, state.path("workspace/memory/linked.md")).unwrap();
    assert!(
        state
            .ok(&["memory", "forget", "heron77", "--yes"])
            .contains("Forgotten")
    );
    assert_eq!(
        stored_text(&state, &["workspace/memory/2026", "elsewhere"]),
        "- milk\n- eggs\n"
    );

    assert!(
        !state
            .ok(&["memory", "forget", "heron77", "--yes"])
            .contains("Forgotten")
    );
    state.ok(&["memory", "forget", "linked.md", "--yes"]);
    assert!(files_under(&state.path("elsewhere")).is_empty());
}
