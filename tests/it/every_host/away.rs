//! While the owner is away: each call has one true outcome, and night work is never refused in silence.

use serde_json::{Value, json};

use super::chat::*;
use crate::support::{State, event};

const CLEAN_UP: &str = "rm -r invoices";

fn with_invoices(state: &State, host: Host) -> Chat<'_> {
    let chat = Chat::start(state, host, "main", "s");
    chat.write("invoices/1.pdf", "x");
    chat
}

fn in_job(state: &State, chat: &Chat, job: &str, command: &str) -> Value {
    let context = json!({"toolName": "exec", "params": {"command": command}, "cwd": chat.folder, "canAsk": false, "jobName": job});
    let mut server = state.serve();
    let report = server.call(event(
        "before_tool_call",
        &format!("agent:main:cron:{job}:run:1"),
        context,
    ));
    server.finish();
    report
}

#[test]
fn a_yes_is_for_that_call_in_that_job() {
    for (answer, runs) in [
        ("sure", 1),
        ("始终允许", 3),
        ("no", 0),
        ("What is that?", 0),
    ] {
        let state = recommended();
        let mut chat = with_invoices(&state, Host::OpenClaw);
        for _ in 0..2 {
            let refusal = in_job(&state, &chat, "tidy", CLEAN_UP);
            assert!(
                refusal["text"]
                    .as_str()
                    .unwrap()
                    .contains("Go on with the rest")
            );
        }
        let told = chat.turn("Good morning").person;
        assert_eq!(
            told.matches("the cron job \"tidy\" was refused").count(),
            1,
            "{told}"
        );
        assert!(!chat.turn(answer).person.contains("was refused"));
        chat.turn("yes");
        let passes = |job, command| in_job(&state, &chat, job, command)["outcome"] == "continue";
        assert!(!passes("other", CLEAN_UP) && !passes("tidy", "rm -rf invoices/1.pdf"));
        assert_eq!(
            (0..3).filter(|_| passes("tidy", CLEAN_UP)).count(),
            runs,
            "{answer}"
        );
        if runs == 3 {
            state.ok(&["guard", "--jobs", "--revoke", "1"]);
            assert!(!passes("tidy", CLEAN_UP));
        }
    }
}

#[test]
fn a_yes_to_the_agents_own_question_allows_no_job() {
    let state = recommended();
    let mut chat = with_invoices(&state, Host::OpenClaw);
    in_job(&state, &chat, "tidy", CLEAN_UP);
    chat.say("Good morning");
    chat.reply("Good morning. Shall I read you the weather?");
    chat.turn("yes");
    assert_eq!(in_job(&state, &chat, "tidy", CLEAN_UP)["outcome"], "block");
    assert!(
        chat.say("/audit")
            .person
            .contains("Waits for you:\n- `rm -r invoices`")
    );
}

#[test]
fn a_dialogs_answer_is_what_followed_it() {
    let state = recommended();
    let mut chat = with_invoices(&state, Host::Claude);
    let call = |command: &str, id: &str| json!({"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": id, "permission_mode": "auto"});
    chat.hook("PreToolUse", call(CLEAN_UP, "a"));
    chat.hook("PreToolUse", call("git push -f", "call1"));
    chat.write_call("Bash", json!({"command": "git push -f"}));
    chat.append(json!({"type": "user", "message": {"content": [{"type": "tool_result", "tool_use_id": "call1", "is_error": true, "content": "No."}]}}));
    chat.hook("PreToolUse", call("rm invoices/1.pdf", "b"));
    chat.hook("PostToolUse", call("rm invoices/1.pdf", "b"));
    let review = chat.say("/clawhooks:audit").person;
    for line in [
        "`rm -r invoices`: asked about, and not answered. Rule: file-delete",
        "`git push -f`: declined by the host's dialog",
        "deleted `invoices/1.pdf` (approved by the host's dialog)",
    ] {
        assert!(review.contains(line), "{line}\n{review}");
    }
    assert!(state.ok(&["audit", "stats"]).contains("2 denied"));
}

#[test]
fn what_was_not_deleted_is_not_logged_as_deleted() {
    let state = recommended();
    let mut chat = with_invoices(&state, Host::OpenClaw);
    for (command, end) in [
        (
            CLEAN_UP,
            json!({"error": "Skipped to process an incoming message."}),
        ),
        (CLEAN_UP, json!({"exitCode": 1})),
        ("test -e x && rm -r invoices; true", json!({})),
        ("mv a.jpg b.jpg", json!({})),
    ] {
        let mut context = json!({"toolName": "exec", "params": {"command": command}});
        context
            .as_object_mut()
            .unwrap()
            .extend(end.as_object().unwrap().clone());
        chat.dispatch("after_tool_call", context);
    }
    let review = chat.say("/audit 今天").person;
    assert!(!state.read("logs/commands.log").contains("\"deleted\""));
    assert!(
        review.contains("宿主跳过了它") && review.contains("退出码 1"),
        "{review}"
    );
}

#[test]
fn the_review_names_a_said_rule_that_the_log_does_not_hold() {
    let state = recommended();
    let mut chat = with_invoices(&state, Host::Claude);
    chat.turn("Never push to main.");
    assert!(chat.before_command("git push origin main").is_stopped);
    assert!(
        chat.say("/audit")
            .person
            .contains("Rule: \"Never push to main.\"")
    );
    assert!(
        state
            .ok(&["audit", "stats", "--all"])
            .contains("git push origin main")
    );
    assert!(!state.read("logs/commands.log").contains("Never push"));
}

#[test]
fn the_tests_count_only_if_they_were_seen_to_pass_after_the_last_change() {
    for (commands, told) in [
        ("echo a > a.ts", "No test run was seen"),
        ("echo a > a.ts,npm test", "passed, after the last change"),
        ("npm test,echo a > a.ts", "files have changed since"),
        ("echo a > a.ts,npm test | tail", "was not seen"),
    ] {
        let state = recommended();
        let mut chat = with_invoices(&state, Host::Claude);
        for command in commands.split(',') {
            chat.after_command(command, 0);
        }
        let review = chat.say("/audit").person;
        assert!(review.contains(told), "{commands}\n{review}");
    }
}

#[test]
fn a_question_shows_an_edit_in_words() {
    let state = recommended();
    let chat = with_invoices(&state, Host::Claude);
    chat.write("CLAUDE.md", "Never edit anything in invoices/.\n");
    let edit = json!({"file_path": chat.folder.join("invoices/1.pdf"), "old_string": "x", "new_string": "y"});
    let question = chat.before_call("Edit", edit).model;
    assert!(
        question.contains("Edit: in invoices/1.pdf, replace \"x\" with \"y\""),
        "{question}"
    );
}

#[test]
fn a_keyword_holds_the_owners_message_and_mentions_it_once() {
    let state = State::new();
    state.configure(json!({"security": {"requireConfirmation": ["restart"]}, "commands": {"ownerAllowFrom": ["telegram:1"]}}));
    let mut server = state.serve();
    let mut say = |sender, content| {
        server.dispatch(
            "pre-process",
            json!({"content": content, "senderId": sender, "channel": "telegram"}),
        )
    };
    assert_eq!(
        say("2", "I had to restart my router")["outcome"],
        "continue"
    );
    assert_eq!(say("1", "restart the server")["outcome"], "confirm");
    let mentions = ["What time is it?", "And the date?"].map(|words| {
        say("1", words)["messages"]
            .to_string()
            .contains("Still on hold")
    });
    assert_eq!(mentions, [true, false]);
}
