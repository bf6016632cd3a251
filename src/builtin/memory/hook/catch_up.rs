//! Finds the conversations whose end was missed, or whose last save failed. The host still has their transcripts.

use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::base::diagnostic::Result;
use crate::base::platform;
use crate::builtin::memory::notes::KEPT_FOR;
use crate::model::event::{CATCH_UP, Event};
use crate::model::hook::Context;
use crate::model::store::{Scope, Stored};

/// What it takes to find and read a conversation again.
const KEPT_FIELDS: [&str; 17] = [
    "host",
    "project",
    "agentId",
    "workspaceDir",
    "sessionId",
    "hostSessionId",
    "transcriptPath",
    "sessionFile",
    "previousSessionEntry",
    "sessionEntry",
    "senderId",
    "senderIsOwner",
    "channel",
    "commandSource",
    "reason",
    "isGroup",
    "chatType",
];
/// A session whose transcript has changed since then is probably alive, and saves itself.
const QUIET_FOR: Duration = Duration::from_secs(600);
/// A save that fails is tried this often at later events.
const MAX_TRIES: u32 = 5;

/// No conversation ends with it, but the gateway may never come back.
pub const SHUTDOWN: &str = "gateway:shutdown";

/// A conversation that may have more than its note.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Unsaved {
    /// The event to save it with: its end, if that has come.
    pub event: Event,
    /// The size of its transcript when it was last saved.
    saved_bytes: Option<u64>,
    tries: u32,
}

impl Stored for Unsaved {
    const NAME: &str = "notes/unsaved";
    const VERSION: u32 = 1;
    const KEPT_FOR: Option<Duration> = Some(KEPT_FOR);
    const IS_DISPOSABLE: bool = true;
}

/// A conversation that goes on, and has no transcript file to watch. Only a shutdown reads these,
/// so a prompt costs the same however many there are.
#[derive(Serialize, Deserialize)]
struct Ongoing {
    event: Event,
}

impl Stored for Ongoing {
    const NAME: &str = "notes/ongoing";
    const VERSION: u32 = 1;
    const KEPT_FOR: Option<Duration> = Some(KEPT_FOR);
    const IS_DISPOSABLE: bool = true;
}

impl Unsaved {
    fn new(event: Event) -> Self {
        Self {
            event,
            saved_bytes: None,
            tries: 0,
        }
    }

    /// Marks the event's conversation at its end, or at the first prompt of a session that may end unseen.
    pub fn mark(event: &Event, cx: &Context) -> Result<()> {
        let (store, scope) = (cx.store(event), Scope::Session(&event.session_key));
        let kept = event.with_only(&KEPT_FIELDS);
        if event.ends_conversation() {
            store.save(scope, Self::new(kept))?;
            return store.take::<Ongoing>(scope).map(drop);
        }
        let unsaved = Self::new(Event {
            context: kept.context,
            ..Event::new(CATCH_UP, &event.session_key)
        });
        if unsaved.transcript().is_some() {
            return store.save(scope, unsaved);
        }
        let event = unsaved.event;
        store.save(scope, Ongoing { event })
    }

    pub fn is_marked(event: &Event, cx: &Context) -> bool {
        let (store, scope) = (cx.store(event), Scope::Session(&event.session_key));
        store.has::<Self>(scope) || store.has::<Ongoing>(scope)
    }

    pub fn unmark(event: &Event, cx: &Context) -> Result<()> {
        cx.store(event)
            .take::<Self>(Scope::Session(&event.session_key))
            .map(drop)
    }

    /// The conversations of the event's host that need saving. `is_eager` includes those that may be alive.
    pub fn due(event: &Event, cx: &Context, is_eager: bool) -> Result<Vec<Self>> {
        let is_due = |unsaved: &Self| {
            let has_ended = unsaved.event.ends_conversation();
            let is_quiet = || {
                is_eager
                    || unsaved
                        .transcript()
                        .and_then(platform::age)
                        .is_some_and(|age| age > QUIET_FOR)
            };
            let is_abandoned = || {
                unsaved.event.session_key != event.session_key
                    && unsaved.size() != unsaved.saved_bytes
                    && is_quiet()
            };
            unsaved.event.context.str("host") == event.context.str("host")
                && unsaved.tries < MAX_TRIES
                && (has_ended || event.is(SHUTDOWN) || is_abandoned())
        };
        let store = cx.store(event);
        let marked = store.all::<Self>()?.into_iter().flatten();
        let mut due: Vec<_> = marked.map(|(_, unsaved)| unsaved).collect();
        if event.is(SHUTDOWN) {
            let ongoing = store.all::<Ongoing>()?.into_iter().flatten();
            due.extend(ongoing.map(|(_, ongoing)| Self::new(ongoing.event)));
        }
        due.retain(is_due);
        Ok(due)
    }

    /// Runs `save` on its event, and records how that went.
    pub fn catch_up(
        mut self,
        cx: &Context,
        save: impl FnOnce(&mut Event) -> Result<()>,
    ) -> Result<Event> {
        let (size, mut event) = (self.size(), self.event.clone());
        let saved = save(&mut event);
        let (store, scope) = (cx.store(&event), Scope::Session(&event.session_key));
        if saved.is_ok() && !event.ends_conversation() {
            // The next prompt marks it again.
            store.take::<Ongoing>(scope)?;
        }
        let mut record = store.lock::<Self>(scope)?;
        // The session itself may have ended or gone on meanwhile.
        if record
            .value
            .as_ref()
            .is_some_and(|now| now.event.key() == event.key())
        {
            (self.saved_bytes, self.tries) = if saved.is_ok() {
                (size, 0)
            } else {
                (None, self.tries + 1)
            };
            record.value = (saved.is_err() || !event.ends_conversation()).then_some(self);
            record.save()?;
        }
        saved.map(|()| event)
    }

    fn transcript(&self) -> Option<&Path> {
        self.event.context.str("transcriptPath").map(Path::new)
    }

    fn size(&self) -> Option<u64> {
        Some(self.transcript()?.metadata().ok()?.len())
    }
}
