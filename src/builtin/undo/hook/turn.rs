//! The turn that a session is in.

use std::time::Duration;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::base::diagnostic::Result;
use crate::base::language::off_record::{self, Extent};
use crate::builtin::undo::record::new_id;
use crate::builtin::undo::{Copies, Unwanted};
use crate::model::event::Event;
use crate::model::hook::Context;
use crate::model::store::{Scope, Stored};

/// It is stored only once the turn changes something, or is off the record.
#[derive(Clone, Serialize, Deserialize)]
pub struct CurrentTurn {
    pub id: String,
    start: DateTime<Utc>,
    privacy: Option<Privacy>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Privacy {
    ThisTurn,
    AlsoNext,
}

impl Stored for CurrentTurn {
    const NAME: &str = "undo/turns";
    const VERSION: u32 = 1;
    const KEPT_FOR: Option<Duration> = Some(Duration::from_secs(7 * 24 * 3600));
    const IS_DISPOSABLE: bool = true;
}

impl CurrentTurn {
    fn new(privacy: Option<Privacy>) -> Self {
        Self {
            id: new_id(),
            start: Utc::now(),
            privacy,
        }
    }

    pub fn of(event: &Event, cx: &Context) -> Result<Self> {
        let mut record = cx
            .store(event)
            .lock::<Self>(Scope::Session(event.chat_key()))?;
        let turn = record.value.get_or_insert_with(|| Self::new(None)).clone();
        record.save().map(|()| turn)
    }

    /// Ends it at a prompt.
    pub fn next(copies: &Copies, event: &Event, cx: &Context) -> Result<()> {
        let (store, scope) = (cx.store(event), Scope::Session(event.chat_key()));
        let last = store.take::<Self>(scope)?;
        let words = cx
            .words(event)
            .filter(|_| cx.session(event).speaker.is_person());
        let request = words.as_deref().and_then(off_record::request_in);
        if let Some(last) = last
            .as_ref()
            .filter(|_| request == Some(Extent::AlsoPrevious))
        {
            copies.forget(&Unwanted::Turn(&last.id, last.start))?;
        }
        let was_announced = last.is_some_and(|last| last.privacy == Some(Privacy::AlsoNext));
        match request {
            Some(Extent::AlsoNext) => store.save(scope, Self::new(Some(Privacy::AlsoNext))),
            None if !was_announced => Ok(()),
            _ => store.save(scope, Self::new(Some(Privacy::ThisTurn))),
        }
    }

    /// Since when the session is off the record, if it is.
    pub fn private_since(&self, event: &Event, cx: &Context) -> Option<DateTime<Utc>> {
        let notes_off = cx.store(event).notes_off(event.chat_key()).off_since();
        notes_off.or(self.privacy.map(|_| self.start))
    }
}
