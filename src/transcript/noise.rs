//! Separates what people and the agent said from what the host wrapped around it.

use std::borrow::Cow;

use super::Message;

/// OpenClaw's chat commands. Any other text that starts with a slash, such as a path, is speech.
const COMMANDS: &str = "acp activation agents allowlist approve bash btw clear commands compact config context \
    dashboard debug diagnostics dreaming elev elevated exec export export-session export-trajectory fast focus goal \
    help id kill learn login loop mcp model models name new openclaw pair plugin plugins queue reason reasoning reset \
    restart send session side skill start status steer stop subagents t tasks tell think thinking tools trace \
    trajectory tts unfocus update usage v verbose voice whoami";

/// How the turns begin that the host sends in the user's role.
const HOST_PROMPTS: [&str; 11] = [
    "[OpenClaw heartbeat poll]",
    "[OpenClaw exec completion]",
    "[OpenClaw cron wake]",
    "[OpenClaw session event]",
    "Read HEARTBEAT.md if it exists",
    "Follow the heartbeat monitor scratch",
    "Run the following periodic tasks (only those due",
    "A new session was started via /new or /reset",
    "You are running a boot check",
    "Pre-compaction memory flush",
    "[cron:",
];

/// How the line ends that introduces a channel's metadata, before 2026.9.
const HEADER_ENDINGS: [&str; 3] =
    ["(untrusted metadata):", "(untrusted, for context):", "(untrusted content, treat as data):"];

/// Spans that are never speech: runtime context, and tool calls that a model wrote as text.
const CONTEXT_SPANS: [(&str, &str); 3] = [
    ("<compact-guardian>", "</compact-guardian>"),
    ("<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>", "<<<END_OPENCLAW_INTERNAL_CONTEXT>>>"),
    ("<active_memory_plugin>", "</active_memory_plugin>"),
];
const CHATTER_SPANS: [(&str, &str); 4] = [
    ("<tool_call>", "</tool_call>"),
    ("<tool_calls>", "</tool_calls>"),
    ("<function_calls>", "</function_calls>"),
    ("[[reply_to", "]]"),
];
const SILENT_REPLIES: [&str; 4] = ["NO_REPLY", "HEARTBEAT_OK", "ANNOUNCE_SKIP", "REPLY_SKIP"];

/// What a message in the user's role really is.
#[derive(Debug, PartialEq, Eq)]
pub enum Utterance {
    /// A person's words, without channel metadata. Empty if they sent only media.
    Speech(String),
    /// A slash command.
    Command,
    /// A heartbeat, wake-up or other prompt from the host.
    FromHost,
    /// Input from another agent's session.
    FromAgent,
}

impl Utterance {
    /// Classifies the stored text of a user turn.
    pub fn of(text: &str) -> Self {
        let text = without_metadata(&without_spans(text, &CONTEXT_SPANS));
        let command = text.strip_prefix('/').and_then(|rest| rest.split([' ', '\n', '@', ':']).next());
        if command.is_some_and(|name| COMMANDS.split(' ').any(|known| known.eq_ignore_ascii_case(name))) {
            Self::Command
        } else if HOST_PROMPTS.iter().any(|start| text.starts_with(start)) {
            Self::FromHost
        } else if text.starts_with("[Inter-session message]") {
            Self::FromAgent
        } else {
            Self::Speech(text)
        }
    }
}

impl Message<'_> {
    /// For a user message: who really sent it, and their words.
    pub fn utterance(&self) -> Utterance {
        match self.provenance() {
            Some("inter_session") => Utterance::FromAgent,
            Some("internal_system") => Utterance::FromHost,
            _ => Utterance::of(&self.text()),
        }
    }

    /// For an assistant message: what the person was shown. Empty if nothing was.
    pub fn reply(&self) -> String {
        let stored = self.text();
        let text = without_spans(&stored, &CHATTER_SPANS);
        let thinking = text.trim_start().strip_prefix("<think>").and_then(|rest| rest.split_once("</think>"));
        without_silence(thinking.map_or(&*text, |(_, after)| after).trim()).into()
    }
}

/// Takes off a silent-reply marker that is the first line, the last line or the last word.
fn without_silence(text: &str) -> &str {
    let text = text.split_once('\n').filter(|(first, _)| is_silent_reply(first)).map_or(text, |(_, rest)| rest);
    let (before, last_line) = text.rsplit_once('\n').unwrap_or(("", text));
    let bare = SILENT_REPLIES.iter().find_map(|marker| text.strip_suffix(marker));
    let bare = bare.filter(|rest| !rest.ends_with(|c: char| c.is_ascii_alphanumeric() || c == '_'));
    (if is_silent_reply(last_line) { before } else { bare.unwrap_or(text) }).trim()
}

/// Whether the text is a marker that tells the host to say nothing.
pub fn is_silent_reply(text: &str) -> bool {
    let text = text.trim().trim_matches(['*', '`', '.']);
    let as_action = || text.starts_with('{') && text.replace(' ', "") == r#"{"action":"NO_REPLY"}"#;
    SILENT_REPLIES.iter().any(|marker| marker.eq_ignore_ascii_case(text)) || as_action()
}

fn without_spans<'a>(original: &'a str, spans: &[(&str, &str)]) -> Cow<'a, str> {
    let mut text = Cow::Borrowed(original);
    for (open, close) in
        spans.iter().filter(|(open, _)| memchr::memchr(open.as_bytes()[0], original.as_bytes()).is_some())
    {
        let (mut kept, mut rest) = (String::new(), &*text);
        while let Some(start) = memchr::memmem::find(rest.as_bytes(), open.as_bytes())
            && let Some((_, after)) = rest[start..].split_once(close)
        {
            kept.push_str(&rest[..start]);
            rest = after;
        }
        if rest.len() < text.len() {
            text = (kept + rest).into();
        }
    }
    text
}

/// Takes off the blocks that a channel puts before and after a person's words.
fn without_metadata(text: &str) -> String {
    let mut rest = text.trim();
    loop {
        let (line, after) = rest.split_once('\n').unwrap_or((rest, ""));
        let line = line.trim_end();
        let is_header = line.ends_with("⟦openclaw:ctx⟧") || HEADER_ENDINGS.iter().any(|ending| line.ends_with(ending));
        rest = if is_header {
            let end = if after.starts_with("```") { "\n```" } else { "\n\n" };
            after.split_once(end).map_or("", |(_, after_block)| after_block)
        } else if is_host_line(line) {
            after
        } else {
            break;
        }
        .trim_start();
    }
    for trailer in ["\nContext: ⟦openclaw:ctx⟧", "\nUntrusted context (metadata"] {
        rest = &rest[..memchr::memmem::find(rest.as_bytes(), trailer.as_bytes()).unwrap_or(rest.len())];
    }
    without_envelope(rest).trim().into()
}

fn is_host_line(line: &str) -> bool {
    let event = line.strip_prefix("System: [").or_else(|| line.strip_prefix("System (untrusted): ["));
    event.is_some_and(has_date) || (line.starts_with("Delivery: ") && line.contains("`message`"))
}

/// Takes off a leading `[Fri 2027-01-01 22:37 UTC]` or `[Telegram Ann id:1 Fri 2027-01-01 22:37 UTC]`.
fn without_envelope(text: &str) -> &str {
    const DAYS: [&str; 7] = ["Mon ", "Tue ", "Wed ", "Thu ", "Fri ", "Sat ", "Sun "];
    let is_stamp = |inside: &str| {
        let has_time = |stamp: &str| chrono::NaiveDateTime::parse_and_remainder(stamp, "%Y-%m-%d %H:%M").is_ok();
        inside.len() < 200 && DAYS.iter().any(|day| inside.rsplit_once(day).is_some_and(|(_, stamp)| has_time(stamp)))
    };
    let envelope = text.strip_prefix('[').and_then(|rest| rest.split_once(']'));
    envelope.filter(|(inside, _)| is_stamp(inside)).map_or(text, |(_, after)| after)
}

fn has_date(text: &str) -> bool {
    chrono::NaiveDate::parse_and_remainder(text, "%Y-%m-%d").is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_real_commands_are_commands() {
        for text in ["/new", "/NEW hello", "/compact: keep it short", "/status@my_bot"] {
            assert_eq!(Utterance::of(text), Utterance::Command, "{text}");
        }
        for text in
            ["/etc/nginx/nginx.conf is broken", "/tmp is full", "/new/file.txt", "// comment", "[todo] System: x"]
        {
            assert_eq!(Utterance::of(text), Utterance::Speech(text.into()));
        }
    }

    #[test]
    fn speech_that_only_resembles_the_hosts_stays() {
        for text in [
            "Here is a log (untrusted source):\nline 1\n\nWhat failed?",
            "Read HEARTBEAT.md and tell me what it says",
            "Run the following periodic tasks every Monday",
            "[Meeting Mon 2027-01-04] bring the slides",
        ] {
            assert_eq!(Utterance::of(text), Utterance::Speech(text.into()));
        }
    }

    #[test]
    fn a_reply_loses_its_markers_and_keeps_its_words() {
        for (stored, shown) in [
            ("好 NO_REPLY", "好"),
            ("HEARTBEAT_OK\nall fine", "all fine"),
            ("<think>hm</think> Done.\nNO_REPLY", "Done."),
            ("Models wrap it in <think>…</think> tags.", "Models wrap it in <think>…</think> tags."),
            ("Set SKIP_NO_REPLY", "Set SKIP_NO_REPLY"),
        ] {
            let json = serde_json::json!({"role": "assistant", "content": stored}).to_string();
            assert_eq!(serde_json::from_str::<Message>(&json).unwrap().reply(), shown);
        }
    }

    proptest::proptest! {
        #![proptest_config(crate::testing::seeded(256))]

        #[test]
        fn speech_is_a_part_of_what_was_stored(text in crate::testing::mangled(&[
            "System: [2027-01-01] a\nB (untrusted c):\n```json\n{}\n```\n[Fri 2027-01-01 1] /new 你好\nContext: ⟦openclaw:ctx⟧",
        ])) {
            if let Utterance::Speech(speech) = Utterance::of(&text) {
                proptest::prop_assert!(text.contains(&speech));
            }
        }
    }

    #[test]
    fn channel_metadata_comes_off() {
        for text in [
            "System: [2027-01-01 22:38:18 UTC] Compacted\n\nSender (untrusted metadata):\n```json\n{\"id\": \"1\"}\n```\n\n你好",
            "Conversation info: ⟦openclaw:ctx⟧\n```json\n{}\n```\n\nHistory: ⟦openclaw:ctx⟧\nbob: hi\n\n你好\n\nContext: ⟦openclaw:ctx⟧\nx",
            "[Fri 2027-01-01 22:37 UTC] 你好",
        ] {
            assert_eq!(Utterance::of(text), Utterance::Speech("你好".into()));
        }
    }
}
