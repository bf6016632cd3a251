//! Separates what the agent told the person from its markers and its thinking.

use super::speech::markup::without_spans;

/// Tool calls that a model wrote as text, and its instructions to the channel.
const CHATTER_SPANS: [(&str, &str); 4] = [
    ("<tool_call>", "</tool_call>"),
    ("<tool_calls>", "</tool_calls>"),
    ("<function_calls>", "</function_calls>"),
    ("[[reply_to", "]]"),
];
const SILENT_REPLIES: [&str; 4] = ["NO_REPLY", "HEARTBEAT_OK", "ANNOUNCE_SKIP", "REPLY_SKIP"];

/// What the person was shown of an assistant message. Empty if nothing was.
pub fn shown(stored: &str) -> String {
    let text = without_spans(stored, &CHATTER_SPANS);
    let thinking = text
        .trim_start()
        .strip_prefix("<think>")
        .and_then(|rest| rest.split_once("</think>"));
    without_silence(thinking.map_or(&*text, |(_, after)| after).trim()).into()
}

/// Takes off a silent-reply marker that is the first line, the last line or the last word.
fn without_silence(text: &str) -> &str {
    let text = text
        .split_once('\n')
        .filter(|(first, _)| is_silent_reply(first))
        .map_or(text, |(_, rest)| rest);
    let (before, last_line) = text.rsplit_once('\n').unwrap_or(("", text));
    let bare = SILENT_REPLIES
        .iter()
        .find_map(|marker| text.strip_suffix(marker));
    let bare = bare.filter(|rest| !rest.ends_with(|c: char| c.is_ascii_alphanumeric() || c == '_'));
    (if is_silent_reply(last_line) {
        before
    } else {
        bare.unwrap_or(text)
    })
    .trim()
}

/// Whether the text is a marker that tells the host to say nothing.
pub fn is_silent_reply(text: &str) -> bool {
    let text = text.trim().trim_matches(['*', '`', '.']);
    let as_action = || text.starts_with('{') && text.replace(' ', "") == r#"{"action":"NO_REPLY"}"#;
    SILENT_REPLIES
        .iter()
        .any(|marker| marker.eq_ignore_ascii_case(text))
        || as_action()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_reply_loses_its_markers_and_keeps_its_words() {
        for (stored, expected) in [
            ("好 NO_REPLY", "好"),
            ("HEARTBEAT_OK\nall fine", "all fine"),
            ("<think>hm</think> Done.\nNO_REPLY", "Done."),
            (
                "Models wrap it in <think>…</think> tags.",
                "Models wrap it in <think>…</think> tags.",
            ),
            ("Set SKIP_NO_REPLY", "Set SKIP_NO_REPLY"),
        ] {
            assert_eq!(super::shown(stored), expected);
        }
    }
}
