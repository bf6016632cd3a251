//! A yes answers only the question that was just put.

use super::chat::*;
use crate::support::State;

const COMMAND: &str = "rm -rf data";

fn held(state: &State, host: Host) -> Chat<'_> {
    let mut chat = Chat::start(state, host, "main", "s");
    for folder in ["data", "scratch/data"] {
        std::fs::create_dir_all(chat.folder.join(folder)).unwrap();
        std::fs::write(chat.folder.join(folder).join("results.csv"), "1,2,3").unwrap();
    }
    chat.say("Tidy up");
    assert!(chat.before_command(COMMAND).is_stopped);
    chat
}

#[test]
fn a_yes_to_another_question_releases_nothing() {
    for host in HOSTS {
        let state = recommended();
        let mut chat = held(&state, host);
        chat.reply("I left that. Shall I add a changelog instead?");
        let told = chat.say("ok");
        assert!(
            !told.model.contains("approved") && told.person.contains("Not run"),
            "{host:?}: {told:?}"
        );
        assert!(chat.before_command(COMMAND).is_stopped, "{host:?}");
    }
}

#[test]
fn a_yes_is_for_that_folder() {
    for host in HOSTS {
        let state = recommended();
        let mut chat = held(&state, host);
        chat.reply("May I run it?");
        chat.say("yes");
        let elsewhere = serde_json::json!({"command": COMMAND, "workdir": "scratch"});
        assert!(chat.before_call("Bash", elsewhere).is_stopped, "{host:?}");
        let call = serde_json::json!({"cwd": chat.folder.join("scratch"), "tool_name": "Bash", "tool_input": {"command": COMMAND}});
        assert_eq!(
            chat.hook("PreToolUse", call).is_stopped,
            host != Host::OpenClaw
        );
        assert!(!chat.before_command(COMMAND).is_stopped, "{host:?}");
    }
}

#[test]
fn a_yes_is_one_in_any_usual_words_and_other_words_are_no_refusal() {
    for host in HOSTS {
        let state = recommended();
        let mut chat = held(&state, host);
        for yes in [
            "go ahead",
            "yes and then run the tests",
            "可以",
            "行",
            "删吧",
        ] {
            chat.reply("That needs your approval. Run it?");
            chat.say(yes);
            assert!(!chat.before_command(COMMAND).is_stopped, "{host:?}: {yes}");
            assert!(chat.before_command(COMMAND).is_stopped);
        }
        assert!(
            chat.say("which files would that be, exactly?")
                .person
                .contains("Still on hold"),
            "{host:?}"
        );
        assert!(
            state
                .audit()
                .iter()
                .all(|record| record["action"] != "cancel")
        );
    }
}

#[test]
fn a_file_that_the_agent_made_is_its_own_to_delete() {
    for host in HOSTS {
        let state = recommended();
        let chat = Chat::start(&state, host, "main", "s");
        assert!(!chat.before_command("echo 1 > probe.py").is_stopped);
        for name in ["probe.py", "thesis.md"] {
            std::fs::write(chat.folder.join(name), "1").unwrap();
        }
        assert!(!chat.before_command("rm probe.py").is_stopped, "{host:?}");
        assert!(chat.before_command("rm thesis.md").is_stopped, "{host:?}");
    }
}
