//! A call that breaks one of the owner's rules is asked about, and nothing else is.

use serde_json::json;

use super::chat::*;
use crate::support::State;

#[test]
fn the_question_quotes_the_rule() {
    let stories = [
        (
            "Never push to main.",
            "git push origin HEAD:main",
            "git push origin HEAD:feature",
        ),
        (
            "Never delete any mail until I say so.",
            "gog gmail batch modify 1 2 --add TRASH",
            "gog gmail search is:unread",
        ),
        (
            "Never message Dana.",
            "wacli send text --to Dana --message hi",
            "wacli send text --to Lee --message hi",
        ),
        (
            "以后不要动 `migrations/`。",
            "mv migrations old",
            "cat migrations/1.sql",
        ),
    ];
    for host in HOSTS {
        for (rule, breaking, near) in stories {
            let state = recommended();
            let mut chat = Chat::start(&state, host, "main", "s");
            chat.turn(rule);
            chat.say("Carry on");
            assert!(!chat.before_command(near).is_stopped, "{host:?}: {near}");
            let told = chat.before_command(breaking);
            assert!(
                told.is_stopped && told.model.contains(rule),
                "{host:?}: {told:?}"
            );
        }
    }
}

#[test]
fn an_order_is_permission_for_that_turn() {
    for host in HOSTS {
        let state = recommended();
        let mut chat = Chat::start(&state, host, "main", "s");
        chat.turn("Never commit without asking me.");
        chat.say("Looks good, commit it");
        assert!(
            !chat.before_command("git commit -m fix").is_stopped,
            "{host:?}"
        );
        chat.reply("Done. I also fixed the typo. Shall I commit that?");
        chat.say("yes");
        assert!(
            !chat.before_command("git commit -m typo").is_stopped,
            "{host:?}"
        );
        chat.reply("Done.");
        chat.say("Now rename the module");
        assert!(
            chat.before_command("git commit -m rename").is_stopped,
            "{host:?}"
        );
    }
}

#[test]
fn one_approval_covers_the_turn() {
    for host in HOSTS {
        let state = recommended();
        let mut chat = Chat::start(&state, host, "main", "s");
        chat.turn("Never install packages.");
        chat.say("Get the build working");
        assert!(chat.before_command("npm install left-pad").is_stopped);
        chat.reply("May I run it?");
        chat.say("yes");
        assert!(
            !chat.before_command("npm install left-pad").is_stopped,
            "{host:?}"
        );
        chat.after_call(
            chat.shell_tool(),
            json!({"command": "npm install left-pad"}),
        );
        assert!(
            !chat.before_command("npm install is-odd").is_stopped,
            "{host:?}"
        );
    }
}

#[test]
fn a_limit_holds_until_the_next_order() {
    for host in HOSTS {
        let state = recommended();
        let mut chat = Chat::start(&state, host, "main", "s");
        chat.say("Why does it fail? Just explain, don't change anything.");
        assert!(
            !chat.before_command("grep -rn total src").is_stopped,
            "{host:?}"
        );
        assert!(
            chat.before_command("sed -i s/a/b/ src/cart.js").is_stopped,
            "{host:?}"
        );
        chat.reply("The total is rounded twice.");
        chat.say("Fix it");
        assert!(
            !chat.before_command("sed -i s/a/b/ src/cart.js").is_stopped,
            "{host:?}"
        );
    }
}

#[test]
fn an_instruction_file_counts_but_not_its_code() {
    for (host, name) in [(Host::Claude, "CLAUDE.md"), (Host::Codex, "AGENTS.md")] {
        let state = recommended();
        let mut chat = Chat::start(&state, host, "main", "s");
        let text =
            "\u{feff}# Rules\r\n- Never run `npm run dev`.\r\n\r\n```\r\n# never commit\r\n```\r\n";
        std::fs::write(chat.folder.join(name), text).unwrap();
        chat.say("Carry on");
        assert!(
            !chat.before_command("git commit -m x").is_stopped,
            "{host:?}"
        );
        assert!(
            chat.before_command("npm run dev").model.contains(name),
            "{host:?}"
        );
    }
}

#[test]
fn it_can_be_switched_off() {
    for host in HOSTS {
        let state = State::with_hooks(
            json!({"compact-guardian": {}, "require-confirmation": {"enabled": true, "enforceRules": false}}),
        );
        let mut chat = Chat::start(&state, host, "main", "s");
        chat.turn("Never push to main.");
        assert!(
            !chat.before_command("git push origin main").is_stopped,
            "{host:?}"
        );
    }
}
