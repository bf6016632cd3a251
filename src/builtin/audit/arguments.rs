//! What the log keeps of a tool's arguments: no chat text, no secrets, and a bounded amount.

use std::collections::HashSet;

use serde_json::{Map, Value};

use crate::base::{redact, text};
use crate::model::effects::tools;
use crate::model::event::Event;
use crate::model::hook::Context;

const MAX_VALUES: usize = 64;
const MAX_DEPTH: usize = 6;
const MAX_KEY_CHARS: usize = 64;
const MAX_STRING_CHARS: usize = 1000;
/// Once this much text is kept, each further string keeps only `MIN_STRING_CHARS`.
const MAX_TOTAL_CHARS: usize = 2000;
const MIN_STRING_CHARS: usize = 100;

const CHAT_MARKER: &str = "[chat text not logged]";
/// Shorter chat text, such as "ok", is too likely to stand in an error by chance.
const MIN_QUOTE_BYTES: usize = 6;
/// So many bytes from within a longer text count as a quotation. `JSON.parse` quotes ten characters.
const QUOTE_BYTES: usize = 10;

/// Of a tool that carries people's words or a file's text, only these strings are kept, and ids. A list of the others would miss the next new one.
const ROUTING_KEYS: &[&str] = &[
    "action",
    "channel",
    "target",
    "targets",
    "to",
    "recipient",
    "sessionKey",
    "path",
    "filePath",
    "file_path",
    "notebook_path",
    "subagent_type",
    "skill",
    "url",
    "filename",
    "media",
    "model",
    "mode",
    "kind",
    "expr",
    "at",
    "tz",
    "id",
];
/// These hold chat text whatever the tool.
const CHAT_KEYS: &[&str] = &["message", "messages", "caption", "prompt", "content"];

/// Where events carry a message. The fullest forms come first, because they hold the others.
const CHAT_FIELDS: &[&str] = &["prompt", "bodyForAgent", "body", "transcript", "content"];

/// The event's `params` as they may be logged.
pub fn loggable(event: &Event, cx: &Context) -> Option<Value> {
    let mut kept = Pruner::of(event, cx).prune_params(event)?;
    // Masking comes before cutting, because half a secret no longer looks like one.
    redact::mask_json(&mut kept);
    cut_strings(&mut kept, &mut { MAX_TOTAL_CHARS });
    Some(kept)
}

/// `error` with a marker wherever it quotes the event's message, or the chat text in its arguments.
pub fn without_chat(error: &str, event: &Event, cx: &Context) -> String {
    let mut pruner = Pruner::of(event, cx);
    pruner.prune_params(event);
    let messages = CHAT_FIELDS
        .iter()
        .filter_map(|field| event.context.str(field));
    // An error may quote a part, or the text trimmed, escaped or in another letter case.
    let lower = error.to_ascii_lowercase();
    let windows: HashSet<_> = lower.as_bytes().windows(QUOTE_BYTES).collect();
    let (mut quoted, mut is_chat) = (HashSet::new(), vec![false; error.len()]);
    for chat in pruner
        .chat
        .into_iter()
        .chain(messages)
        .map(str::trim)
        .filter(|chat| chat.len() >= MIN_QUOTE_BYTES)
    {
        let chat = chat.to_ascii_lowercase();
        let escaped = Value::from(&*chat).to_string();
        let escaped = Some(&escaped[1..escaped.len() - 1]).filter(|escaped| *escaped != chat);
        for form in escaped.into_iter().chain([&*chat]) {
            lower
                .match_indices(form)
                .for_each(|(start, _)| is_chat[start..start + form.len()].fill(true));
            quoted.extend(
                form.as_bytes()
                    .windows(QUOTE_BYTES)
                    .filter_map(|window| windows.get(window).copied()),
            );
        }
    }
    for (start, _) in lower
        .as_bytes()
        .windows(QUOTE_BYTES)
        .enumerate()
        .filter(|(_, window)| quoted.contains(window))
    {
        is_chat[start..start + QUOTE_BYTES].fill(true);
    }
    let mut kept = String::new();
    for (start, c) in error.char_indices() {
        match is_chat[start] {
            true if kept.ends_with(CHAT_MARKER) => {}
            true => kept.push_str(CHAT_MARKER),
            false => kept.push(c),
        }
    }
    kept
}

struct Pruner<'a> {
    is_chat_tool: bool,
    values_left: usize,
    /// The chat text that was left out.
    chat: Vec<&'a str>,
}

impl<'a> Pruner<'a> {
    fn of(event: &Event, cx: &Context) -> Self {
        let is_chat_tool = cx
            .call(event)
            .is_some_and(|call| tools::carries_words(call.tool()));
        Self {
            is_chat_tool,
            values_left: MAX_VALUES,
            chat: Vec::new(),
        }
    }

    fn prune_params(&mut self, event: &'a Event) -> Option<Value> {
        match event.context.get("params") {
            Some(params) => Some(self.prune(params, self.is_chat_tool, 0)),
            None => event
                .context
                .contains("params")
                .then(|| "[nested too deep]".into()),
        }
    }

    fn prune(&mut self, value: &'a Value, is_chat: bool, depth: usize) -> Value {
        self.values_left = self.values_left.saturating_sub(1);
        match value {
            Value::String(chat) if is_chat => {
                self.chat.push(chat);
                format!(
                    "[{} not logged]",
                    text::counted(chat.chars().count(), "character")
                )
                .into()
            }
            Value::Array(_) | Value::Object(_) if depth == MAX_DEPTH => "[nested too deep]".into(),
            Value::Array(items) => {
                let mut kept = Vec::new();
                for (index, item) in items.iter().enumerate() {
                    if self.values_left == 0 {
                        kept.push(format!("[{} more]", items.len() - index).into());
                        break;
                    }
                    kept.push(self.prune(item, is_chat, depth + 1));
                }
                kept.into()
            }
            Value::Object(members) => {
                let mut kept = Map::new();
                for (index, (key, member)) in members.iter().enumerate() {
                    if self.values_left == 0 {
                        kept.insert(
                            "…".into(),
                            format!("[{} more]", members.len() - index).into(),
                        );
                        break;
                    }
                    let member = self.prune(member, self.holds_chat(key, is_chat), depth + 1);
                    kept.insert(text::clip(&redact::mask(key), MAX_KEY_CHARS).into(), member);
                }
                kept.into()
            }
            other => other.clone(),
        }
    }

    fn holds_chat(&self, key: &str, inside_chat: bool) -> bool {
        let is_routing = ROUTING_KEYS.contains(&key) || key.ends_with("Id") || key.ends_with("_id");
        !is_routing && (inside_chat || self.is_chat_tool || CHAT_KEYS.contains(&key))
    }
}

fn cut_strings(value: &mut Value, chars_left: &mut usize) {
    match value {
        Value::String(string) => {
            let (length, limit) = (
                string.chars().count(),
                (*chars_left).clamp(MIN_STRING_CHARS, MAX_STRING_CHARS),
            );
            if length > limit {
                *string = format!(
                    "{}[{length} characters]",
                    text::abridge(&text::fold_ids(string), limit)
                );
            }
            *chars_left = chars_left.saturating_sub(length.min(limit));
        }
        Value::Array(items) => items
            .iter_mut()
            .for_each(|item| cut_strings(item, chars_left)),
        Value::Object(members) => members
            .values_mut()
            .for_each(|member| cut_strings(member, chars_left)),
        _ => {}
    }
}
