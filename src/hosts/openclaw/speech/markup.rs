//! Takes off what the host puts around a turn: runtime context, metadata and envelopes.

use std::borrow::Cow;

/// How the line ends that introduces a channel's metadata, before 2026.9.
const HEADER_ENDINGS: [&str; 3] = [
    "(untrusted metadata):",
    "(untrusted, for context):",
    "(untrusted content, treat as data):",
];

/// Runtime context, which is never speech.
const CONTEXT_SPANS: [(&str, &str); 3] = [
    ("<compact-guardian>", "</compact-guardian>"),
    (
        "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>",
        "<<<END_OPENCLAW_INTERNAL_CONTEXT>>>",
    ),
    ("<active_memory_plugin>", "</active_memory_plugin>"),
];

/// A stored turn without the host's additions.
pub fn strip(text: &str) -> String {
    without_metadata(&without_spans(text, &CONTEXT_SPANS))
}

pub fn without_spans<'a>(original: &'a str, spans: &[(&str, &str)]) -> Cow<'a, str> {
    let mut text = Cow::Borrowed(original);
    for (open, close) in spans
        .iter()
        .filter(|(open, _)| memchr::memchr(open.as_bytes()[0], original.as_bytes()).is_some())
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
        let is_header = line.ends_with("⟦openclaw:ctx⟧")
            || HEADER_ENDINGS.iter().any(|ending| line.ends_with(ending));
        rest = if is_header {
            let end = if after.starts_with("```") {
                "\n```"
            } else {
                "\n\n"
            };
            after
                .split_once(end)
                .map_or("", |(_, after_block)| after_block)
        } else if is_host_line(line) {
            after
        } else {
            break;
        }
        .trim_start();
    }
    for trailer in ["\nContext: ⟦openclaw:ctx⟧", "\nUntrusted context (metadata"] {
        rest = &rest
            [..memchr::memmem::find(rest.as_bytes(), trailer.as_bytes()).unwrap_or(rest.len())];
    }
    without_envelope(rest).trim().into()
}

fn is_host_line(line: &str) -> bool {
    let event = line
        .strip_prefix("System: [")
        .or_else(|| line.strip_prefix("System (untrusted): ["));
    let is_run_notice = [
        "[Retry after the previous model",
        "[Queued user message from",
    ]
    .iter()
    .any(|start| line.starts_with(start));
    is_run_notice
        || event.is_some_and(has_date)
        || (line.starts_with("Delivery: ") && line.contains("`message`"))
}

/// Takes off a leading `[Fri 2027-01-01 22:37 UTC]` or `[Telegram Ann id:1 Fri 2027-01-01 22:37 UTC]`.
fn without_envelope(text: &str) -> &str {
    const DAYS: [&str; 7] = ["Mon ", "Tue ", "Wed ", "Thu ", "Fri ", "Sat ", "Sun "];
    let is_stamp = |inside: &str| {
        let has_time = |stamp: &str| {
            chrono::NaiveDateTime::parse_and_remainder(stamp, "%Y-%m-%d %H:%M").is_ok()
        };
        inside.len() < 200
            && DAYS.iter().any(|day| {
                inside
                    .rsplit_once(day)
                    .is_some_and(|(_, stamp)| has_time(stamp))
            })
    };
    let envelope = text.strip_prefix('[').and_then(|rest| rest.split_once(']'));
    envelope
        .filter(|(inside, _)| is_stamp(inside))
        .map_or(text, |(_, after)| after)
}

fn has_date(text: &str) -> bool {
    chrono::NaiveDate::parse_and_remainder(text, "%Y-%m-%d").is_ok()
}
