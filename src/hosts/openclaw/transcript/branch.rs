//! Picks one conversation out of a stored transcript, which is a tree with reset marks in it.

use std::borrow::Cow;
use std::ops::ControlFlow::{self, Break, Continue};

use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::message::{LineVisitor, Message, StoredLine};
use crate::base::diagnostic::Result;
use crate::base::json5;
use crate::model::event::{Event, time_of};

/// Runs through a transcript's entries, newest first.
type Scan<'a> = &'a mut dyn FnMut(LineVisitor) -> Result<()>;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct BranchLine<'a> {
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
fn parse<'a>(line: Option<&'a str>, mended: &'a mut String) -> Option<BranchLine<'a>> {
    let mut entry: BranchLine = serde_json::from_str(line?).ok().or_else(move || {
        *mended = json5::parse(line?.trim_end().trim_end_matches(','))
            .ok()?
            .to_string();
        serde_json::from_str(mended).ok()
    })?;
    // Other hosts store bare messages.
    if entry.kind.is_empty() && entry.message.is_none() {
        entry.message = serde_json::from_str(line?).ok();
    }
    Some(entry)
}

/// Visits what is on the active branch of the event's conversation, newest first. Gives the number of damaged lines.
pub fn walk(
    event: &Event,
    scan: Scan,
    visit: &mut dyn FnMut(StoredLine) -> ControlFlow<()>,
) -> Result<usize> {
    if event.context.contains("beforeLastReset") {
        return walk_earlier(scan, visit);
    }
    let mut walk = BranchWalk {
        resume_after: closing_reset(event, scan)?,
        follow_links: true,
        ..BranchWalk::default()
    };
    walk.run(scan, visit)?;
    // A parent that is nowhere to be found must not hide what came before: read on in stored order.
    if !walk.is_finished && walk.wanted.is_some() {
        walk.follow_links = false;
        walk.wanted = None;
        walk.run(scan, visit)?;
    }
    Ok(walk.damaged)
}

/// Visits every message before the last reset, in stored order, for an import.
fn walk_earlier(scan: Scan, visit: &mut dyn FnMut(StoredLine) -> ControlFlow<()>) -> Result<usize> {
    let mut is_past_reset = false;
    scan(&mut |line| {
        let mut mended = String::new();
        let Some(entry) = parse(line, &mut mended) else {
            return Continue(());
        };
        is_past_reset |= entry.kind == "reset";
        entry
            .message
            .as_ref()
            .filter(|_| is_past_reset && entry.append_mode != "side")
            .map_or(Continue(()), |message| visit(StoredLine::Message(message)))
    })?;
    Ok(0)
}

#[derive(Default)]
struct BranchWalk {
    follow_links: bool,
    /// The newest line that has been dealt with. The host may append meanwhile, so a count would not do.
    resume_after: Option<String>,
    /// The id of the next entry on the branch, if the last one named it.
    wanted: Option<Value>,
    is_finished: bool,
    damaged: usize,
}

impl BranchWalk {
    fn run(
        &mut self,
        scan: Scan,
        visit: &mut dyn FnMut(StoredLine) -> ControlFlow<()>,
    ) -> Result<()> {
        let mut skip_through = self.resume_after.take();
        scan(&mut |line| {
            let Some(last) = &skip_through else {
                return self.step(line, visit);
            };
            if line == Some(last) {
                skip_through = None;
            }
            Continue(())
        })
    }

    fn step(
        &mut self,
        line: Option<&str>,
        visit: &mut dyn FnMut(StoredLine) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let mut mended = String::new();
        let Some(entry) = parse(line, &mut mended) else {
            // It may have been the next link, so go on from whatever comes before it.
            self.damaged += 1;
            self.wanted = None;
            return Continue(());
        };
        if entry.kind == "reset" {
            self.is_finished =
                !self.follow_links || self.wanted.as_ref().is_none_or(|id| *id == entry.id);
            if self.is_finished {
                let _ = visit(StoredLine::Reset(time_of(&entry.timestamp)));
            }
            return Break(());
        }
        let on_branch = self
            .wanted
            .as_ref()
            .map_or(entry.append_mode != "side", |id| *id == entry.id);
        if !on_branch || entry.kind == "session" {
            return Continue(());
        }
        let flow = match &entry.message {
            Some(message) => visit(StoredLine::Message(message)),
            None if entry.kind == "compaction" => {
                visit(StoredLine::Compaction(time_of(&entry.timestamp)))
            }
            None => Continue(()),
        };
        let link = if entry.kind == "leaf" {
            entry.target_id
        } else {
            entry.parent_id
        };
        self.wanted = link.filter(|_| self.follow_links);
        self.is_finished = flow.is_break() || self.wanted == Some(Value::Null);
        self.resume_after = line.map(Into::into);
        if self.is_finished {
            Break(())
        } else {
            Continue(())
        }
    }
}

/// The line of the reset that ended the event's conversation, if the host has stored one by now.
///
/// A chat reset is stored before its event, and the next turn may follow at once. An RPC reset is
/// stored after its event, so there a reset at the end belongs to the time before.
fn closing_reset(event: &Event, scan: Scan) -> Result<Option<String>> {
    let started = |entry: Option<&Value>| time_of(&entry?["sessionStartedAt"]);
    let (old_start, new_start) = (
        started(event.context.get("previousSessionEntry")),
        started(event.context.get("sessionEntry")),
    );
    let is_earlier_reset = |time: Option<DateTime<Utc>>| match (old_start, time, new_start) {
        (Some(old_start), Some(time), Some(new_start)) if old_start < new_start => {
            (old_start..new_start).contains(&time)
        }
        _ => event.context.str("commandSource") == Some("gateway:sessions.reset"),
    };
    let mut closing = None;
    scan(&mut |line| {
        let mut mended = String::new();
        let Some(entry) = parse(line, &mut mended)
            .filter(|entry| entry.kind == "reset" || entry.message.is_some())
        else {
            return Continue(());
        };
        let time = time_of(&entry.timestamp);
        let is_later = time.is_some_and(|time| {
            time > event.timestamp && time - event.timestamp < TimeDelta::minutes(1)
        });
        if entry.kind == "reset"
            && (is_later || (event.ends_conversation() && !is_earlier_reset(time)))
        {
            closing = line.map(Into::into);
        }
        if is_later { Continue(()) } else { Break(()) }
    })?;
    Ok(closing)
}
