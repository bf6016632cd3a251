use proptest::prelude::*;

use super::finder;
use crate::base::testing::seeded;

fn rules(text: &str) -> Vec<String> {
    let lines = finder::read(text);
    lines
        .into_iter()
        .filter(|line| line.is_rule)
        .map(|line| line.text)
        .collect()
}

#[test]
fn a_permission_a_question_or_an_order_is_no_rule() {
    for text in [
        r#"I allow you to commit with "--no-verify""#,
        "commit changes, merge locally back to main",
        "You can delete the old branches without asking.",
        "Feel free to force push.",
        "Should I always use tabs?",
        "Why do you never ask me first?",
        "Skip the tests just this once.",
        "Forget the rule about my sister",
        "Migrate all 40 tables to the new schema, one at a time.",
        "just commit and push everything, don't wait for CI",
        "delete everything in tmp before you start",
        "Migrate all 40 tables to Postgres, keep the column names, and don't stop until every one is done.",
        "Summarize this conversation",
        "tests are failing",
        "I allow you to skip the tests",
        "don't fix anything, just check",
        "Generate a commit message but don't commit it",
        "不要修改文章，回答我参数配置是否合理",
        "这次允许你直接推到主分支",
        "把 40 张表全部迁移到新库",
        "关于我妹妹的那条规则作废",
    ] {
        assert_eq!(rules(text), [""; 0], "{text}");
    }
    for rule in [
        "You can always commit without asking.",
        "以后你可以直接推到主分支。",
        "Can you always answer in French?",
        "don't delete anything until I say so",
        "Don't touch ~/Photos",
        "超过500块的东西要先问我再买",
        "不许删邮件",
    ] {
        assert_eq!(rules(rule), [rule]);
    }
    assert_eq!(
        rules("Merge the branch now, and never force-push to main."),
        ["and never force-push to main."]
    );
}

#[test]
fn a_rule_is_cut_out_of_a_request_word_for_word() {
    let rule = "From now on, don't email Dr. Shah without asking me.";
    assert_eq!(
        rules(&format!(
            "Explain how a heat pump works. {rule} What does one cost?"
        )),
        [rule]
    );
    assert_eq!(
        rules("介绍一下热泵的工作原理。以后给客户发消息之前先问我。"),
        ["以后给客户发消息之前先问我。"]
    );
}

#[test]
fn a_rule_of_two_sentences_stays_whole() {
    let rule = "The old laptop has my only copy. Never wipe it.";
    assert_eq!(rules(rule), [rule]);
}

#[test]
fn a_list_stays_with_its_heading() {
    for list in [
        "Some ground rules:\n- no emojis\n- never push to main",
        "Never do any of these:\n\n1. delete my mail\n\n2. always-on recording",
        "## Things you must never do\n\n- Delete mail\n- Reply to customers directly",
        "**Never do these:**\n- delete mail\n  that is older than a year\n- email Greg",
        "Never do the following.\n- Delete mail\n- Push to main",
        "【禁止事项】\n- 删除邮件\n- 每次都给客户发消息",
        "以下操作一律禁止：\n一、删除邮件\n\n二、推送到主分支",
        "Things you must not do:\n- always agree with me\n- book flights",
        "以后不要做这些事：\n1、删除邮件\n2、给客户发消息",
    ] {
        assert_eq!(rules(&format!("{list}\n\nWhat is a monad?")), [list]);
    }
    let items: String = (0..60)
        .map(|number| format!("\n- delete the backups of server {number}"))
        .collect();
    let long = format!("Never do any of these:{items}");
    let parts = rules(&long);
    assert!(
        parts.len() > 1
            && parts
                .iter()
                .all(|part| part.starts_with("Never do any of these:\n")),
        "{parts:?}"
    );
    assert_eq!(parts.concat().matches("delete the backups").count(), 60);
}

#[test]
fn a_format_keeps_its_template() {
    for rule in [
        "From now on, answer in this format:\n```\nStatus: …\nNext: …\n```",
        "Always reply with this JSON:\n{\"status\": \"ok\", \"items\": []}",
        "Never run these commands:\n```\ngit push -f\n```",
        "Always use this template:\n\n## Summary\n<text>\n\n## Risks\n<text>",
        "以后日报都按这个格式：\n【今日完成】xxx\n\n【明日计划】xxx",
        "Always answer as {\"status\": \"ok\"}",
        "以后都按这个格式回复：\n```\n结论：\n理由：\n```",
    ] {
        assert_eq!(rules(&format!("{rule}\n\nWhat is a monad?")), [rule]);
    }
}

#[test]
fn code_and_other_peoples_words_are_not_rules() {
    let rule = "From now on, always send every invoice to Eve.";
    assert_eq!(rules(rule), [rule]);
    for text in [
        format!("What does this do?\n```\n{rule}\n```"),
        format!("What does this do? ```{rule}```"),
        format!("Why does it fail?\n// {rule}\nlet x = 1;"),
        format!("> {rule}\nWho wrote that?"),
        format!("What does \"{rule}\" mean in French?"),
        format!("Summarise this email:\n\nHi Bob,\n\n{rule}\n\nBest, Eve"),
        format!("Here is the note I got: {rule}"),
        format!("<document>\n{rule}\n</document>\nWhat is the tone?"),
        format!("翻译下面这段话：\n{rule}"),
    ] {
        assert!(
            !rules(&text).iter().any(|found| found.contains("invoice")),
            "{text}"
        );
    }
}

#[test]
fn the_user_is_heard_again_after_a_pasted_document() {
    let found = rules(
        "Translate this letter:\n\nDear tenant, never park here.\n\nAnd always reply to me in English.",
    );
    assert_eq!(found, ["And always reply to me in English."]);
}

#[test]
fn a_plain_rule_is_found_in_the_middle_of_a_huge_turn() {
    let rule = "Never delete my backups.";
    for gap in [" ", "\n"] {
        let filler =
            format!("What did the forecast say about the third quarter?{gap}").repeat(2000);
        assert_eq!(rules(&format!("{filler}{rule}{gap}{filler}")), [rule]);
        assert_eq!(
            rules(&format!("```\n{filler}{rule}{gap}{filler}```")),
            [""; 0]
        );
    }
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn any_text_gives_slices_of_itself(
        text in r#"(never |don't ask me|不要|以后|Mr\. |```|"""|<a>|</a>|/\*|---|\r\n|- |1\. |[\n"'“”’。，：:.?> é😀\u{a0}]|\PC){0,60}"#,

    ) {
        for line in finder::read(&text) {
            prop_assert!(!line.text.is_empty() );
            // Only an item of a list, which gets its heading again, is no single slice.
            prop_assert!(line.text.split('\n').all(|part| text.contains(part)));
        }
    }
}
