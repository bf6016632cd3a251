//! What waits for the next prompt: text for the model, and notices for the person.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::base::diagnostic::Result;
use crate::model::conversation::Session;
use crate::model::event::Event;
use crate::model::store::{Scope, Store, Stored};

const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 3600);
const MAX_NOTICES: usize = 10;

/// A session's texts for the model.
#[derive(Default, Serialize, Deserialize)]
pub struct Pending {
    pub texts: Vec<PendingText>,
}

#[derive(Serialize, Deserialize)]
pub struct PendingText {
    pub hook: String,
    pub text: String,
    /// Set if it holds someone's own words.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reader: Option<Addressee>,
}

/// The person whom a text waits for. With no id, it is whoever leads the session.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Addressee {
    id: Option<String>,
    channel: Option<String>,
}

impl Stored for Pending {
    const NAME: &str = "pending";
    const VERSION: u32 = 1;
    const IS_DISPOSABLE: bool = true;
    const KEPT_FOR: Option<Duration> = Some(KEPT_FOR);

    fn forget(&mut self, is_forgotten: &dyn Fn(&str) -> bool) -> usize {
        self.texts
            .extract_if(.., |waiting| is_forgotten(&waiting.text))
            .count()
    }
}

impl Pending {
    /// Leaves a hook's text for the model at this session's next prompt.
    pub fn leave(store: &Store, session_key: &str, hook: &str, text: &str) -> Result<()> {
        store.update(Scope::Session(session_key), |pending: &mut Self| {
            pending.texts.push(PendingText {
                hook: hook.into(),
                text: text.into(),
                reader: None,
            })
        })
    }

    /// Moves what waits for one session to another.
    pub fn transfer(store: &Store, from: &str, to: &str) -> Result<()> {
        let Some(mut taken) = store.take::<Self>(Scope::Session(from))? else {
            return Ok(());
        };
        store.update(Scope::Session(to), |pending: &mut Self| {
            pending.texts.append(&mut taken.texts)
        })
    }
}

impl Addressee {
    pub fn of(event: &Event, session: &Session) -> Self {
        if !session.speaker.leads() {
            return Self::default();
        }
        Self {
            id: event.sender_id(),
            channel: event.channel().map(Into::into),
        }
    }

    pub fn sent(&self, event: &Event, session: &Session) -> bool {
        let has_other_id = self
            .id
            .as_ref()
            .zip(event.sender_id())
            .is_some_and(|(ours, theirs)| *ours != theirs);
        // The owner has another id on another channel.
        let has_other_channel = self
            .channel
            .as_deref()
            .zip(event.channel())
            .is_some_and(|(ours, theirs)| ours != theirs);
        // Everyone in a group has read what was said there.
        session.in_group || (session.speaker.leads() && (has_other_channel || !has_other_id))
    }
}

/// What happened at a moment when the host shows the person nothing, such as an exit or a compaction.
#[derive(Default, Serialize, Deserialize)]
pub struct Notices {
    texts: Vec<String>,
}

impl Stored for Notices {
    const NAME: &str = "notices";
    const VERSION: u32 = 1;
    const KEPT_FOR: Option<Duration> = Some(KEPT_FOR);

    fn forget(&mut self, is_forgotten: &dyn Fn(&str) -> bool) -> usize {
        self.texts.extract_if(.., |text| is_forgotten(text)).count()
    }
}

impl Notices {
    /// Leaves a notice for this session's next prompt. If it has ended for good, give its project's scope.
    pub fn leave(store: &Store, scope: Scope, text: String) -> Result<()> {
        store.update(scope, |notices: &mut Self| {
            notices.texts.retain(|known| *known != text);
            notices.texts.push(text);
            notices
                .texts
                .drain(..notices.texts.len().saturating_sub(MAX_NOTICES));
        })
    }

    pub fn take(store: &Store, scope: Scope) -> Result<Vec<String>> {
        Ok(store.take::<Self>(scope)?.unwrap_or_default().texts)
    }
}
