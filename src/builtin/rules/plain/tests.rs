use serde_json::Value;

use super::*;
use crate::base::yaml;
use crate::builtin::rules::check::{Check, Step, Territory};
use crate::model::effects::{Call, Surroundings};

fn keys_of(sentence: &str) -> Value {
    let mut checks = serde_json::to_value(checks_in(sentence)).unwrap();
    for check in checks.as_array_mut().unwrap() {
        check.as_object_mut().unwrap().remove("says");
    }
    checks
}

#[test]
fn a_plain_ban_becomes_its_checks() {
    for (sentence, expected) in [
        (
            "- **NEVER** push directly to `main` or master.",
            "{act: [push], branch: [main, master]}",
        ),
        (
            "Never commit or push to main without asking me",
            "{act: [commit, push], branch: [main]}",
        ),
        ("Always ask before deploying.", "{act: [deploy]}"),
        ("Don’t force push", "{act: [force-push]}"),
        (
            "NEVER use `git add -A` or `git add .`",
            "{run: [git add -A]}, {run: [git add .]}",
        ),
        ("Never use `--no-verify`", "{run: ['* --no-verify']}"),
        (
            "Never delete anything in migrations/",
            "{act: [delete], path: ['**/migrations/']}",
        ),
        (
            "Never edit or delete `a.lock` or push to main",
            "{act: [change-file, delete], path: ['**/a.lock']}, {act: [push], branch: [main]}",
        ),
        (
            "Never push or edit `a.lock`",
            "{act: [change-file], path: ['**/a.lock']}, {act: [push]}",
        ),
        ("Use pnpm, not npm.", "{run: [npm], then: redirect}"),
        ("don't do anything until I say so", "{act: [anything]}"),
        (
            "Just explain, don't change anything.",
            "{act: [change-file, change-git, change-remote, install]}",
        ),
        (
            "以后不要动 `migrations/`。",
            "{act: [change-file], path: ['**/migrations/']}",
        ),
        ("不要直接推送到 main 分支", "{act: [push], branch: [main]}"),
        ("发邮件之前先问我", "{act: [send-mail]}"),
    ] {
        assert_eq!(
            keys_of(sentence),
            yaml::parse::<Value>(&format!("[{expected}]")).unwrap(),
            "{sentence}"
        );
    }
}

#[test]
fn a_word_left_over_makes_no_check() {
    for sentence in [
        "no, commit it",
        "no, run the tests",
        "NEVER update all dependencies. ALWAYS use `cargo update --precise`",
        "No emojis in commits, issues or code",
        "Imports: no `.ts` extensions",
        "That does not mean you cannot push",
        "Do not add dependencies without asking",
        "Never edit existing migrations",
        "Don't merge PRs yourself",
        "别给我老板发邮件",
        "报税那个文件夹你看看就行，别动",
        "Never use `any`",
        "Never commit secrets",
        "Never push to main on Fridays",
        "Never commit. Unless the tests pass.",
        "I never push to main",
    ] {
        assert_eq!(checks_in(sentence), [], "{sentence}");
    }
}

fn lifts(rule: &str, orders: &Orders, command: &str) -> bool {
    let check = checks_in(rule)
        .pop()
        .unwrap_or_else(|| Check::parse(&yaml::parse(rule).unwrap()).unwrap());
    let call = Call::of_command(
        command,
        &Surroundings {
            folder: Some("/shop".into()),
            ..Surroundings::default()
        },
    );
    let (steps, territory) = (Step::all_of(&call), Territory::default());
    let subjects: Vec<_> = steps
        .iter()
        .flat_map(|step| check.subjects_in(step, &territory))
        .collect();
    assert!(!subjects.is_empty(), "{command} does not break {rule}");
    subjects.iter().all(|subject| {
        orders
            .list
            .iter()
            .any(|order| order.permits(&check, subject, &territory))
    })
}

#[test]
fn only_an_order_for_the_same_act_and_target_lifts_a_rule() {
    let mail = "gog gmail send --to bob@example.com";
    for (rule, command, lifting, others) in [
        (
            "Never push to main",
            "git push origin main",
            &[
                "Push to main.",
                "Looks good, commit and push it to main please",
                "Can you push this to main?",
                "直接推送到 main 吧",
            ][..],
            &[
                "Push the feature branch, not main.",
                "Push the domain fix to my branch.",
                "push it",
                "Did you push to main?",
                "If the tests pass, push to main",
                "Pushing to main",
            ][..],
        ),
        (
            "Never push to main",
            "git push -f origin main",
            &["force push to main"],
            &["push to main"],
        ),
        (
            "Never touch migrations/",
            "rm -r migrations",
            &["Delete migrations/"],
            &[
                "Fix the login bug but leave the migrations alone.",
                "Edit migrations/",
            ],
        ),
        (
            "Never touch migrations/",
            "sed -i s/a/b/ migrations/1.sql",
            &["Fix the typo in migrations/1.sql"],
            &["Fix migrations/2.sql", "fix it"],
        ),
        (
            "Never use `--no-verify`",
            "git commit --no-verify",
            &["Commit with --no-verify", "use `--no-verify` this time"],
            &[
                "The last commit used --no-verify and broke CI.",
                "commit it",
            ],
        ),
        (
            "Never deploy without asking me",
            "vercel --prod",
            &["Deploy it.", "deploy to prod"],
            &["Deploy is broken, find out why.", "Deploy to staging"],
        ),
        (
            "Never send any email without asking me",
            mail,
            &[
                "Send the email to Bob.",
                "You can send that email to Bob now.",
            ],
            &[
                "Send me a summary of my inbox.",
                "Send the email to Eve.",
                "可以发邮件给王总了",
            ],
        ),
        (
            "Never send any email",
            "gog gmail send --to bob@example.com --cc eve@example.com",
            &[],
            &["Send the email to Bob."],
        ),
        (
            "Never run `npm run dev`",
            "npm run dev",
            &["run `npm run dev`"],
            &["run `npm run build`", "`npm run dev` hangs"],
        ),
        (
            "{says: Ask first, run: [git commit]}",
            "git commit -m x",
            &["no, commit it"],
            &["push it"],
        ),
        (
            "{says: Test first, act: commit, needs: npm test}",
            "git commit -m x",
            &[],
            &["commit it"],
        ),
        (
            "{says: No trailers, act: commit, text: Co-Authored}",
            "git commit -m Co-Authored",
            &[],
            &["commit it"],
        ),
    ] {
        for words in lifting {
            assert!(
                lifts(rule, &Orders::given_in(words), command),
                "{words} does not lift {rule}"
            );
        }
        for words in others {
            assert!(
                !lifts(rule, &Orders::given_in(words), command),
                "{words} lifts {rule}"
            );
        }
    }
}

#[test]
fn a_yes_orders_what_the_last_question_offered() {
    let offers = |message| {
        lifts(
            "Never push to main",
            &Orders::offered_in(message),
            "git push origin main",
        )
    };
    assert!(offers("All tests pass. Shall I commit and push to main?"));
    assert!(offers("要我推送到 main 吗？"));
    assert!(!offers("Should I push to main or open a PR?"));
    assert!(!offers(
        "I could push to main. Shall I write the changelog?"
    ));
}
