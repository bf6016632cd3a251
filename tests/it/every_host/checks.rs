//! The checks of `.clawhooks/rules.yaml`: they correct the agent, and only the owner lifts them.

use serde_json::{Value, json};

use super::chat::*;
use crate::support::State;

const FILE: &str = ".clawhooks/rules.yaml";
const RULES: &str = "\
- says: Use pnpm, not npm.
  run: [npm]
  then: redirect
- says: Run the tests before you commit or finish.
  act: [commit, finish]
  needs: [pnpm test]
  then: redirect
- says: Never push to main.
  act: push
  branch: main
- says: Keep functions short.
";

fn with_rules<'a>(state: &'a State, host: Host) -> Chat<'a> {
    let mut chat = Chat::in_workspace(state, host);
    chat.write(FILE, RULES);
    assert!(
        chat.say("Carry on").model.contains("Keep functions short."),
        "{host:?}"
    );
    chat
}

#[test]
fn a_redirect_tells_the_agent_and_only_a_repeat_asks() {
    for host in HOSTS {
        let state = recommended();
        let mut chat = with_rules(&state, host);
        let first = chat.before_command("npm install");
        assert!(
            first.is_stopped
                && first.model.contains("Use pnpm, not npm.")
                && !first.person.contains("⚠️"),
            "{host:?}: {first:?}"
        );
        assert!(!chat.before_command("pnpm install").is_stopped);
        let second = chat.before_command("npm install");
        assert!(
            second.person.contains("Run it anyway?") && second.person.contains("rules drop 1"),
            "{host:?}: {second:?}"
        );
        assert!(
            !first.model.contains("drop") && !second.model.contains("drop"),
            "{host:?}"
        );
        chat.reply("May I run it?");
        chat.say("yes");
        assert!(!chat.before_command("npm install").is_stopped, "{host:?}");
        chat.say("Now the next package");
        assert!(
            !chat.before_command("npm install").person.contains("⚠️"),
            "{host:?}"
        );
    }
}

#[test]
fn needs_counts_only_a_success_since_the_last_change() {
    for host in HOSTS {
        let state = recommended();
        let mut chat = with_rules(&state, host);
        let may_commit = |chat: &Chat| !chat.before_command("git commit -m x").is_stopped;
        for (command, exit_code) in [
            ("pnpm test", 1),
            ("pnpm test | tail", 0),
            ("pnpm test || true", 0),
            ("pnpm test; ls", 0),
            ("pnpm test &", 0),
            ("! pnpm test", 0),
            ("echo pnpm test", 0),
            ("pnpm test && echo x > a.js", 0),
        ] {
            chat.after_command(command, exit_code);
            assert!(!may_commit(&chat), "{host:?}: {command}");
        }
        assert!(
            !chat
                .before_command("pnpm test && git add . && git commit -m x")
                .is_stopped
        );
        assert!(chat.before_command("pnpm test; git commit -m x").is_stopped);

        chat.after_command("set -o pipefail; pnpm run test 2>&1 | tail", 0);
        chat.after_command("echo x >> README.md", 0);
        chat.end();
        chat.hook("SessionStart", json!({"source": "resume"}));
        assert!(may_commit(&chat), "{host:?}");
        chat.after_command("sed -i s/a/b/ a.js", 0);
        assert!(!may_commit(&chat), "{host:?}");
    }
}

#[test]
fn finish_sends_the_agent_back_once_and_only_after_a_change() {
    for host in HOSTS {
        let state = recommended();
        let mut chat = with_rules(&state, host);
        chat.after_command("echo x >> README.md", 0);
        assert_eq!(chat.finish(false), None, "{host:?}");
        chat.after_command("echo x > a.js", 0);
        assert!(
            chat.finish(false)
                .unwrap()
                .contains("Run the tests before you commit or finish."),
            "{host:?}"
        );
        let log = state.ok(&["audit", "--all"]);
        assert!(log.contains("A rule sent the agent back to work"), "{log}");
        chat.after_command("echo y > a.js", 0);
        assert_eq!(chat.finish(true), None, "{host:?}");

        chat.say("Once more");
        chat.after_command("echo z > a.js && pnpm test", 0);
        assert_eq!(chat.finish(false), None, "{host:?}");
    }
}

#[test]
fn always_allows_that_call_and_no_other() {
    for (host, answer) in [
        (Host::OpenClaw, "always"),
        (Host::Codex, "始终允许"),
        (Host::Claude, "/clawhooks:rules allow"),
    ] {
        let state = recommended();
        let mut chat = with_rules(&state, host);
        assert!(chat.before_command("git push origin main").is_stopped);
        chat.say(answer);
        chat.say("Something else");
        assert!(
            !chat.before_command("git push -u origin main").is_stopped,
            "{host:?}"
        );
        assert!(
            chat.before_command("git push -f origin main")
                .model
                .contains("Never push"),
            "{host:?}"
        );
        assert!(
            chat.say("/rules").person.contains("`git push main`"),
            "{host:?}"
        );
        chat.say("/rules restore 3");
        assert!(
            chat.before_command("git push origin main").is_stopped,
            "{host:?}"
        );
    }
}

#[test]
fn always_tells_commands_apart_by_what_they_do_and_to_whom() {
    for (check, allowed, listed, same, other) in [
        (
            "run: [kubectl]",
            "kubectl -n prod describe pods",
            "`kubectl prod describe`",
            "kubectl -n prod describe nodes",
            "kubectl -n prod label pods web a=b",
        ),
        (
            "run: [npm]",
            "npm --prefix ./web run test:e2e",
            "`npm run test:e2e --prefix`",
            "npm --prefix ./api run test:e2e",
            "npm --prefix ./web run seed2",
        ),
        (
            "run: [gog]",
            "gog -a me@example.com gmail send --to bob@example.com --subject Hi --body Hello",
            "`gog gmail send --to --subject --body bob@example.com`",
            "gog gmail send --to bob@example.com --subject Lunch --body Noon",
            "gog gmail send --to bob@example.com --cc eve@example.com --subject Hi --body Hello",
        ),
        (
            "run: [gog]",
            "gog gmail send --to bob@example.com --body Hello",
            "`gog gmail send --to --body bob@example.com`",
            "gog gmail send --to bob@example.com --body Noon",
            "gog gmail send --to bob@example.com --body Hello --attach tax.pdf",
        ),
        (
            "run: [gradlew]",
            "./gradlew :app:test",
            "`gradlew :app:test`",
            "./gradlew :app:test -q",
            "./gradlew :app:publish",
        ),
    ] {
        let state = recommended();
        let mut chat = Chat::in_workspace(&state, Host::OpenClaw);
        let rule = format!("- {{says: Ask me first., {check}, then: ask}}\n");
        chat.write(".clawhooks/rules.yaml", &rule);
        assert!(chat.before_command(allowed).is_stopped, "{allowed}");
        chat.say("always");
        let list = chat.say("/rules").person;
        assert!(list.contains(listed), "{list}");
        assert!(!chat.before_command(same).is_stopped, "{same}");
        assert!(chat.before_command(other).is_stopped, "{other}");
    }
}

#[test]
fn the_list_has_every_rule_and_a_drop_edits_no_file() {
    for host in HOSTS {
        let state = recommended();
        let mut chat = with_rules(&state, host);
        chat.write("AGENTS.md", "# Notes\n\n- Never deploy.\n");
        chat.turn("Never force push.");
        chat.turn("Just explain, don't change anything.");
        let listed: Value =
            serde_json::from_slice(&chat.command(&["rules", "--json"]).stdout).unwrap();
        let column = |name: &str| {
            Value::from_iter(
                listed["rules"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .map(|rule| rule[name].clone()),
            )
        };
        assert_eq!(
            column("kind"),
            json!(["chat", "task", "file", "file", "file", "file", "file"]),
            "{host:?}"
        );
        assert_eq!(
            column("enforced"),
            json!([true, true, true, true, true, false, true]),
            "{host:?}"
        );
        assert_eq!(column("source")[6], "AGENTS.md:3");
        let in_chat = chat.say("/rules").person;
        assert!(in_chat.contains("5. Never push to main.\n   .clawhooks/rules.yaml:8 · asks before a push on the branch `main`"), "{in_chat}");

        chat.say("/rules drop 2");
        // A number means what it meant in the list, although the rules after it have moved up.
        for (verb, number, answer) in [
            ("drop", 2, "has ended"),
            ("restore", 2, "has ended"),
            ("restore", 3, "nothing has changed"),
        ] {
            let told = chat.say(&format!("/rules {verb} {number}")).person;
            assert!(told.contains(answer), "{host:?} {verb} {number}: {told}");
        }
        assert!(chat.command(&["rules", "drop", "5"]).status.success());
        assert!(
            !chat.before_command("git push origin main").is_stopped,
            "{host:?}"
        );
        assert_eq!(
            std::fs::read_to_string(chat.folder.join(FILE)).unwrap(),
            RULES
        );
    }
}

#[test]
fn a_bad_check_is_named_once_and_the_others_hold() {
    for host in HOSTS {
        let state = recommended();
        let mut chat = Chat::in_workspace(&state, host);
        let faulty =
            format!("\u{feff}- says: A\n  act: [pussh]\n- says: B\n  path: [*.md\n{RULES}");
        chat.write(FILE, &faulty.replace('\n', "\r\n"));
        let told = chat.say("Carry on").person;
        assert!(
            told.contains("rules.yaml:1:")
                && told.contains("did you mean `push`")
                && told.contains("rules.yaml:4:"),
            "{host:?}: {told}"
        );
        assert_eq!(chat.say("Carry on again").person, "", "{host:?}");
        assert!(chat.before_command("npm install").is_stopped, "{host:?}");
        assert!(!chat.command(&["rules"]).status.success());
        chat.write(".clawhooks/rules.yml", RULES);
        let status = String::from_utf8(chat.command(&["status"]).stdout).unwrap();
        assert!(
            status.contains("did you mean `push`") && status.contains("rename it to rules.yaml"),
            "{host:?}: {status}"
        );
    }
}

#[test]
fn the_agent_cannot_lift_a_rule() {
    for host in HOSTS {
        let state = recommended();
        let chat = with_rules(&state, host);
        let agents = chat.write("AGENTS.md", "- Be brief.\n- Never deploy.\n");
        let is_asked = |told: Told| told.person.contains("Run it anyway?");
        let edit = |path: &std::path::Path, old: &str, new: &str| {
            is_asked(chat.before_call(
                "Edit",
                json!({"file_path": path, "old_string": old, "new_string": new}),
            ))
        };
        assert!(
            edit(&agents, "- Never deploy.", "") && edit(&agents, "- Never", "<!--\n- Never"),
            "{host:?}"
        );
        assert!(
            edit(
                &chat.folder.join(FILE),
                "  branch: main",
                "  branch: main\n  except: {run: git}"
            ),
            "{host:?}"
        );
        assert!(
            !edit(&agents, "Be brief", "Be kind")
                && !edit(&chat.folder.join(FILE), "short", "small"),
            "{host:?}"
        );
        for command in [
            "clawhooks rules drop 1",
            "rm -r .clawhooks",
            "sed -i 2d AGENTS.md",
            "echo x > AGENTS.override.md",
        ] {
            assert!(
                is_asked(chat.before_command(command)),
                "{host:?}: {command}"
            );
        }
        assert!(
            !chat
                .before_command("echo '- Use tabs.' >> AGENTS.md; clawhooks rules")
                .is_stopped,
            "{host:?}"
        );
    }
}

#[test]
fn an_order_to_send_is_for_one_mail_and_ends_no_rule() {
    for host in HOSTS {
        let state = recommended();
        let mut chat = Chat::in_workspace(&state, host);
        let sends = |chat: &Chat, to: &str| {
            !chat
                .before_call("mcp__gmail__send_email", json!({"to": to}))
                .is_stopped
        };
        chat.turn("Don't send any email until I say so.");
        chat.say("You can send that email to Bob now.");
        assert!(
            !sends(&chat, "eve@example.com")
                && sends(&chat, "bob@example.com")
                && !sends(&chat, "bob@example.com"),
            "{host:?}"
        );
        chat.turn("可以发邮件给王总了");
        chat.say("Carry on");
        assert!(!sends(&chat, "bob@example.com"), "{host:?}");
        let told = chat.say("You can send emails again.").person;
        assert!(told.contains("until I say so"), "{host:?}: {told}");
        assert!(sends(&chat, "eve@example.com"), "{host:?}");
    }
}

#[test]
fn an_approved_plan_ends_a_hold_on_changes_and_orders_its_steps() {
    let state = recommended();
    let mut chat = with_rules(&state, Host::Claude);
    chat.say("Don't change any code yet.");
    assert!(
        chat.before_command("echo x > a.js").is_stopped
            && !chat.before_command("echo x > PLAN.md").is_stopped
    );
    chat.after_call(
        "ExitPlanMode",
        json!({"plan": "1. Write a.js\n2. Push to main"}),
    );
    assert!(
        !chat
            .before_command("echo x > a.js && git push origin main")
            .is_stopped
    );
}

#[test]
fn what_the_owner_says_in_a_direct_chat_holds_in_all_sessions() {
    let state = recommended();
    let mut server = state.serve();
    let mut send = |key: &str, session: &str, context: Value| {
        server.call(crate::support::event(
            key,
            &format!("agent:main:{session}"),
            context,
        ))
    };
    let said = json!({"content": "Never send any email without asking me.", "senderId": "1", "senderIsOwner": true});
    send("before_prompt_build", "telegram:direct:1", said);
    for (session, sender, shows_words) in [
        ("cron:7", json!({"trigger": "cron"}), true),
        ("subagent:2", json!({}), true),
        (
            "telegram:group:-1",
            json!({"senderId": "2", "senderIsOwner": false}),
            false,
        ),
    ] {
        let mut call = json!({"toolName": "home__send_email", "params": {"to": "a@example.com"}});
        call.as_object_mut()
            .unwrap()
            .extend(sender.as_object().unwrap().clone());
        let report = send("before_tool_call", session, call);
        assert_eq!(
            (
                &report["outcome"],
                report.to_string().contains("Never send")
            ),
            (&json!("confirm"), shows_words),
            "{session}"
        );
    }
}

#[test]
fn a_persons_own_hook_can_answer_a_result_and_send_the_agent_back() {
    for host in HOSTS {
        let state = recommended();
        let group = |command: &str| json!([{"hooks": [{"type": "command", "command": command}]}]);
        let hooks = json!({"hooks": {
            "PostToolUse": group("echo 'a.js:1 unused variable' >&2; exit 2"),
            "Stop": group(r#"grep -q 'active":true' || { echo 'Update the changelog' >&2; exit 2; }"#),
            "Notification": group("cat > \"$HOME/notified\""),
        }});
        state.write("hooks/mine/hooks/hooks.json", hooks.to_string());
        state.run(&["enable", "mine"]);
        let mut chat = with_rules(&state, host);
        assert!(
            chat.after_command("echo x > a.js", 0)
                .model
                .contains("unused variable"),
            "{host:?}"
        );
        let reasons = chat.finish(false).unwrap();
        assert!(
            reasons.contains("Update the changelog") && reasons.contains("Run the tests"),
            "{host:?}: {reasons}"
        );
        assert_eq!(chat.finish(true), None, "{host:?}");
        assert!(
            !chat.say("Next").model.contains("unused variable"),
            "{host:?}"
        );
        chat.hook(
            "Notification",
            json!({"message": "Waiting for you", "notification_type": "idle_prompt"}),
        );
        assert_eq!(
            state.home().join("notified").exists(),
            host != Host::OpenClaw
        );
    }
}
