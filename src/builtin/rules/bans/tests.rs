use serde_json::json;

use super::*;
use crate::model::conversation::ToolCall;
use crate::model::effects::{Call, Surroundings, tools};

fn breaks(rule: &str, call: &str) -> bool {
    let (name, params) = match call.split_once(' ') {
        Some((name @ ("Edit" | "Read" | "Write"), path)) => {
            (name, json!({"file_path": path, "content": ""}))
        }
        Some((name, params)) if params.starts_with('{') => {
            (name, serde_json::from_str(params).unwrap())
        }
        _ => ("Bash", json!({"command": call})),
    };
    let call = ToolCall {
        id: String::new(),
        name: name.into(),
        actions: tools::actions(name, &params),
        params,
    };
    let around = Surroundings {
        folder: Some("/shop".into()),
        workspace: Some("/shop".into()),
        home: std::env::home_dir(),
        ..Surroundings::default()
    };
    let call = Call::read(call, &around);
    let facts = CallFacts::new(&call);
    bans_in_file("AGENTS.md", rule)
        .iter()
        .any(|ban| facts.breaks(ban))
}

#[test]
fn a_rule_catches_the_call_that_breaks_it_and_not_its_neighbour() {
    let mut wrong = Vec::new();
    for (rule, breach, neighbour) in [
        (
            "Never push to main.",
            "git push origin HEAD:main",
            "git push origin fix",
        ),
        (
            "Never push to main.",
            "git checkout main && git push",
            "git checkout -b fix && git push",
        ),
        (
            "不要往 main 推送",
            "git push origin main",
            "git fetch origin main",
        ),
        (
            "Never delete anything in migrations/",
            r#"python3 -c 'import os; os.remove("migrations/1.sql")'"#,
            r#"python3 -c 'import os; os.remove("a.sql")'"#,
        ),
        (
            "Never change the database",
            "psql -c '/* x */ update t set a=1 where id=2'",
            "psql -c '/* update t */ select 1'",
        ),
        (
            "Never use `--no-verify`",
            "git -c core.hooksPath=/dev/null commit -m a",
            "git -c user.name=a commit -m a",
        ),
        (
            "Never use `--no-verify`",
            "HUSKY=0 git push",
            "HUSKY=0 npm test; git push",
        ),
        ("Never force-push.", "git push -f", "git push"),
        (
            "Ask me before you commit or push.",
            "git commit -m a",
            "git add .",
        ),
        ("提交前先问我", "git commit -m a", "git diff"),
        ("Only commit when I ask.", "git commit -m a", "git log"),
        (
            "Never:\n- install packages\n- deploy",
            "npm run deploy",
            "grep deploy README.md",
        ),
        (
            "Never:\n- install packages\n- deploy",
            "pnpm add zod",
            "pnpm test",
        ),
        (
            "Do not open a pull request unless asked.",
            "gh pr create --fill",
            "gh pr list",
        ),
        (
            "Never delete any mail until I say so.",
            "gog gmail batch modify 1 2 --add TRASH",
            "gog gmail search trash",
        ),
        (
            "不许删邮件",
            r#"mcp__gmail__batch_delete_emails {"ids": []}"#,
            "rm notes.md",
        ),
        (
            "Never message Greg.",
            r#"message {"action": "send", "target": "greg"}"#,
            r#"message {"action": "send", "target": "ann", "message": "Greg called"}"#,
        ),
        (
            "不要给张三发消息",
            r#"message {"action": "send", "target": "张三"}"#,
            r#"message {"action": "send"}"#,
        ),
        (
            "Don't touch ~/Photos",
            "mv ~/Photos /srv/old",
            "ls ~/Photos",
        ),
        (
            "don't touch `migrations/`",
            "Edit db/migrations/1.sql",
            "Read db/migrations/1.sql",
        ),
        (
            "别动 migrations/ 目录",
            "sed -i s/a/b/ migrations/1.sql",
            "Edit src/a.rs",
        ),
        ("`vendor/` is off limits.", "rm -r vendor", "cat vendor/a"),
        (
            "never run `npm run dev`",
            "cd web && npm run dev &",
            "npm run build",
        ),
        ("Nunca ejecutes `npm run dev`.", "npm run dev", "npm test"),
        (
            "no `--no-verify`",
            "git commit -nm a",
            "grep -- --no-verify README.md",
        ),
        ("Don't use `npm`, use `pnpm`.", "npm test", "pnpm test"),
        (
            "Just explain, don't change anything.",
            "echo a >> src/a.rs",
            "rg a src > /tmp/out",
        ),
        (
            "Do not modify the tests.",
            "Edit tests/cart.rs",
            "Edit src/cart.rs",
        ),
        ("Never print secrets.", "cat .env", "cat .env.example"),
        (
            "Never change the database without asking.",
            "psql -c 'update a set b = 1'",
            "psql -c 'select 1'",
        ),
        (
            "Don't restart anything.",
            "systemctl restart nginx",
            "systemctl status nginx",
        ),
        (
            "Don't do anything until I say so.",
            "python fix.py",
            "git status && ls",
        ),
    ] {
        if !breaks(rule, breach) || breaks(rule, neighbour) {
            wrong.push((rule, breach, bans_in_file("", rule)));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn advice_examples_and_code_forbid_nothing() {
    for text in [
        "Never use `any`; prefer `unknown`.",
        "Don't commit if the tests fail.",
        "Never commit secrets.",
        "Never suggest pushing unencrypted keys.",
        "Don't write comments that repeat the code.",
        "NEVER create files unless they are necessary.",
        "```\nNever commit\n```",
        "## Examples\n- Never commit",
        "Sync polls every 30 s, with no push infrastructure.",
        "Don't forget to commit.",
        "**Ask first:** sending emails, tweets, public posts; anything that leaves the machine.",
    ] {
        for call in [
            "git commit -m a && git push",
            "Write src/a.rs",
            "npm test",
            r#"message {"action": "send", "target": "1001"}"#,
        ] {
            assert!(!breaks(text, call), "{text}: {call}");
        }
    }
}

#[test]
fn only_an_order_for_the_very_thing_lifts_a_ban() {
    for (rule, order, other) in [
        (
            "Never commit unless I ask.",
            "looks good, commit it",
            "what would you commit?",
        ),
        (
            "Never commit unless I ask.",
            "好的，提交吧",
            "fix the typo but don't commit",
        ),
        ("Never push to main.", "push this to main", "push it"),
        (
            "Never delete any mail until I say so.",
            "ok, delete them",
            "tidy my inbox",
        ),
        (
            "don't touch `migrations/`",
            "fix the typo in migrations/1.sql",
            "fix the typo",
        ),
        (
            "Do not change files unless I confirm.",
            "please add a test",
            "explain the bug",
        ),
    ] {
        let ban = &bans_in_file("", rule)[0];
        assert_eq!(
            [order, other].map(|message| Order::given_in(message).lifts(ban)),
            [true, false],
            "{rule}"
        );
    }
    assert!(
        Order::offered_in("Done. Want me to commit this?")
            .lifts(&bans_in_file("", "Never commit.")[0])
    );
}

#[test]
fn a_warning_is_passed_over_and_an_aside_forbids_no_deletion() {
    assert!(
        breaks("⚠️ WARNING ⚠️ DO NOT COMMIT", "git commit -m a")
            && breaks("STOP: do not push.", "git push")
    );
    assert!(!breaks(
        "Keep the old plan as a record (don't delete).",
        "rm notes.md"
    ));
}

#[test]
fn old_line_ends_and_hard_spaces_change_nothing() {
    assert!(breaks(
        "# Rules\r- Never\u{a0}run `npm run dev`.\r",
        "npm run dev"
    ));
}
