//! Picks one conversation out of a stored transcript, which is a tree with reset marks in it.

use std::borrow::Cow;
use std::ops::ControlFlow::{self, Break, Continue};

use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::{EntryVisitor, Message, Reading};
use crate::diagnostic::Result;
use crate::event::{Event, time_of};
use crate::json;

/// Runs through a transcript's entries, newest first.
type Scan<'a> = &'a mut dyn FnMut(EntryVisitor) -> Result<()>;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry<'a> {
    #[serde(rename = "type", borrow, default)]
    kind: Cow<'a, str>,
    #[serde(default)]
    id: Value,
    /// `None` if the key is absent: the entry then follows the one stored before it.
    #[serde(default, deserialize_with = "present")]
    parent_id: Option<Value>,
    #[serde(default, deserialize_with = "present")]
    target_id: Option<Value>,
    #[serde(default)]
    append_mode: Value,
    #[serde(default)]
    timestamp: Value,
    #[serde(borrow)]
    message: Option<Message<'a>>,
}

fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(deserializer).map(Some)
}

/// A line that someone edited may have trailing commas. It is then read from a `mended` copy.
fn parse<'a>(line: Option<&'a str>, mended: &'a mut String) -> Option<Entry<'a>> {
    let mut entry: Entry = serde_json::from_str(line?).ok().or_else(move || {
        *mended = json::parse_json5(line?.trim_end().trim_end_matches(',')).ok()?.to_string();
        serde_json::from_str(mended).ok()
    })?;
    // Other hosts store bare messages.
    if entry.kind.is_empty() && entry.message.is_none() {
        entry.message = serde_json::from_str(line?).ok();
    }
    Some(entry)
}

/// Visits the messages on the active branch of the event's conversation, newest first.
pub fn walk(event: &Event, scan: Scan, visit: &mut dyn FnMut(&Message) -> ControlFlow<()>) -> Result<Reading> {
    let mut reading = Reading::default();
    // The newest line that has been dealt with. The host may append meanwhile, so a count would not do.
    let mut resume_after = closing_reset(event, scan)?;
    for follow_links in [true, false] {
        let (mut skip_through, mut wanted, mut finished) = (resume_after.take(), None, false);
        scan(&mut |line| {
            if skip_through.is_some() {
                skip_through.take_if(|last| line == Some(last.as_str()));
                return Continue(());
            }
            let mut mended = String::new();
            let Some(entry) = parse(line, &mut mended) else {
                // It may have been the next link, so go on from whatever comes before it.
                (reading.damaged, wanted) = (reading.damaged + 1, None);
                return Continue(());
            };
            if entry.kind == "reset" {
                finished = wanted.as_ref().is_none_or(|id| *id == entry.id);
                reading.reset_at = time_of(&entry.timestamp);
                return Break(());
            }
            let on_branch = wanted.as_ref().map_or(entry.append_mode != "side", |id| *id == entry.id);
            if !on_branch || entry.kind == "session" {
                return Continue(());
            }
            let link = if entry.kind == "leaf" { entry.target_id } else { entry.parent_id };
            wanted = link.filter(|_| follow_links);
            finished = entry.message.is_some_and(|message| visit(&message).is_break()) || wanted == Some(Value::Null);
            resume_after = line.map(Into::into);
            if finished { Break(()) } else { Continue(()) }
        })?;
        // A parent that is nowhere to be found must not hide what came before: read on in stored order.
        if finished || wanted.is_none() {
            break;
        }
    }
    Ok(reading)
}

/// The line of the reset that ended the event's conversation, if the host has stored one by now.
///
/// A chat reset is stored before its event, and the next turn may follow at once. An RPC reset is
/// stored after its event, so there a reset at the end belongs to the time before.
fn closing_reset(event: &Event, scan: Scan) -> Result<Option<String>> {
    let started = |entry: Option<&Value>| time_of(&entry?["sessionStartedAt"]);
    let (old_start, new_start) =
        (started(event.context.get("previousSessionEntry")), started(event.context.get("sessionEntry")));
    let is_earlier_reset = |time: Option<DateTime<Utc>>| match (old_start, time, new_start) {
        (Some(old_start), Some(time), Some(new_start)) if old_start < new_start => {
            (old_start..new_start).contains(&time)
        }
        _ => event.context.str("commandSource") == Some("gateway:sessions.reset"),
    };
    let mut closing = None;
    scan(&mut |line| {
        let mut mended = String::new();
        let Some(entry) = parse(line, &mut mended).filter(|entry| entry.kind == "reset" || entry.message.is_some())
        else {
            return Continue(());
        };
        let time = time_of(&entry.timestamp);
        let is_later =
            time.is_some_and(|time| time > event.timestamp && time - event.timestamp < TimeDelta::minutes(1));
        if entry.kind == "reset" && (is_later || (event.ends_conversation() && !is_earlier_reset(time))) {
            closing = line.map(Into::into);
        }
        if is_later { Continue(()) } else { Break(()) }
    })?;
    Ok(closing)
}
