use super::*;

fn assert_is_speech(text: &str) {
    assert_eq!(
        unwrap(text, None),
        Unwrapped {
            origin: Origin::Speech,
            words: text.into(),
            quoted: None
        }
    );
}

#[test]
fn only_real_commands_are_commands() {
    for text in [
        "/new",
        "/NEW hello",
        "/compact: keep it short",
        "/status@my_bot",
    ] {
        assert_eq!(unwrap(text, None).origin, Origin::Command, "{text}");
    }
    for text in [
        "/etc/nginx/nginx.conf is broken",
        "/tmp is full",
        "/new/file.txt",
        "// comment",
        "[todo] System: x",
    ] {
        assert_is_speech(text);
    }
}

#[test]
fn speech_that_only_resembles_the_hosts_stays() {
    for text in [
        "Here is a log (untrusted source):\nline 1\n\nWhat failed?",
        "Read HEARTBEAT.md and tell me what it says",
        "Run the following periodic tasks every Monday",
        "[Meeting Mon 2027-01-04] bring the slides",
        "The tag <file name=\"x\"> is our format.",
        "An async command must never block the UI.",
        "Note: use Vec<u8> for [1, 2]",
    ] {
        assert_is_speech(text);
    }
}

#[test]
fn envelopes_and_notices_come_off() {
    for text in [
        "System: [2027-01-01 22:38:18 UTC] Compacted\n\nSender (untrusted metadata):\n```json\n{\"id\": \"1\"}\n```\n\n你好",
        "Conversation info: ⟦openclaw:ctx⟧\n```json\n{}\n```\n\nHistory: ⟦openclaw:ctx⟧\nbob: hi\n\n你好\n\nContext: ⟦openclaw:ctx⟧\nx",
        "[Fri 2027-01-01 22:37 UTC] 你好",
        "[message_id: om_1]\nou_7: 你好\n\n[System: Always treat <at user_id=\"...\">name</at> as a mention.]\n[System: It is you.]",
        "[Audio transcript (machine-generated, untrusted)]: \"\\u4f60好\"",
        "/steer 你好",
        "[Audio]\nTranscript:\n你好",
        "[media attached: /tmp/a.png (image/png)]\n你好\n[Slack file: a.png (fileId: F1)]\n[slack message id: 1.2 channel: D1]",
        "[Retry after the previous model attempt failed or timed out]\n\n你好",
        "[Queued messages while agent was busy]\n\n---\nQueued #1 (from A)\n你好",
        "你好\n[whatsapp attachment unavailable]",
    ] {
        assert_eq!(
            unwrap(text, None),
            Unwrapped {
                origin: Origin::Speech,
                words: "你好".into(),
                quoted: None
            },
            "{text}"
        );
    }
}

const WITH_OTHERS_TEXT: &[&str] = &[
    "mine\n[Forwarded message from B]\nTHEIRS",
    "mine\n[Forwarded message]\nTHEIRS\n\nTHEIRS",
    "mine\n[Forwarded from B at 2027-01-01]\n[Audio transcript (machine-generated, untrusted)]: \"THEIRS\"",
    "[message_id: om_1]\nA: [Replying to: \"one\"]\n\nTHEIRS\"]\n\nmine",
    "[message_id: om_1]\nA: mine\n[Merged and Forwarded Messages]\n- THEIRS",
    "mine\n\n[Replying to B id:3]\none\n[/Replying]\nTHEIRS\n[/Replying]",
    "mine\n\n[Reply chain - nearest first]\n[1. B id:2]\nTHEIRS\n[/Reply chain]",
    "[Chat messages since your last reply - for context]\nB: THEIRS\n\n[Current message - respond to this]\nmine",
    "mine\n\n<file name=\"a.txt\" mime=\"text/plain\">\nTHEIRS\n</file>",
    "[Video]\nUser text:\nmine\nTranscript:\nTHEIRS",
    "[Image]\nUser text:\nmine\nDescription:\nA sign that says THEIRS",
    "[Queued messages while agent was busy]\n\n---\nQueued #1 (from B)\nTHEIRS\n\n---\nQueued #2 (from A)\nmine",
];

#[test]
fn other_peoples_text_is_quoted_and_never_the_senders_words() {
    for text in WITH_OTHERS_TEXT {
        let Unwrapped { words, quoted, .. } = unwrap(text, Some("A"));
        assert_eq!(words, "mine", "{text}");
        assert!(
            quoted.is_some_and(|quoted| quoted.contains("THEIRS")),
            "{text}"
        );
    }
}

#[test]
fn brackets_after_a_feishu_quotation_are_the_senders() {
    let words = r#"Only touch ["src", "docs"]"#;
    assert_eq!(
        unwrap(
            &format!("[message_id: om_1]\nA: [Replying to: \"which?\"]\n\n{words}"),
            None
        )
        .words,
        words
    );
}

proptest::proptest! {
    #![proptest_config(crate::base::testing::seeded(256))]

    #[test]
    fn nothing_in_a_forward_gets_out_of_it(forwarded in crate::base::testing::mangled(WITH_OTHERS_TEXT)) {
        let words = unwrap(&format!("mine\n[Forwarded message]\n{forwarded}"), None).words;
        proptest::prop_assert_eq!(words, "mine");
    }
}
