//! Text that waits for a session's next prompt, in `<state>/clawhooks/pending/`.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::generation::Generation;
use crate::config::Places;
use crate::conversation::Session;
use crate::diagnostic::Result;
use crate::event::{Event, Injection, Stage};
use crate::files::SessionFiles;
use crate::files::stored::Stored;
use crate::{redact, text};

const FOLDER: &str = "pending";
const MAX_TEXT_CHARS: usize = 60_000;
const MAX_TEXTS: usize = 32;
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 3600);

#[derive(Default, Serialize, Deserialize)]
struct Pending {
    texts: Vec<Waiting>,
}

#[derive(Serialize, Deserialize)]
struct Waiting {
    hook: String,
    text: String,
    /// Set if it holds someone's own words.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    reader: Option<Reader>,
}

/// The person whom a text waits for. With no id, it is whoever leads the session.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Reader {
    id: Option<String>,
    channel: Option<String>,
}

impl Stored for Pending {
    const VERSION: u32 = 1;
}

impl Reader {
    fn of(event: &Event, session: &Session) -> Self {
        if !session.speaker.leads() {
            return Self::default();
        }
        Self {
            id: event.sender_id(),
            channel: event.channel().map(Into::into),
        }
    }

    /// The owner has another id on another channel.
    fn sent(&self, event: &Event, session: &Session) -> bool {
        let has_other_id = self
            .id
            .as_ref()
            .zip(event.sender_id())
            .is_some_and(|(ours, theirs)| *ours != theirs);
        let has_other_channel = self
            .channel
            .as_deref()
            .zip(event.channel())
            .is_some_and(|(ours, theirs)| ours != theirs);
        // Everyone in a group has read what was said there.
        session.in_group || (session.speaker.leads() && (has_other_channel || !has_other_id))
    }
}

/// On `before_prompt_build`, gives the event what is waiting. On any other, stores what hooks injected.
pub async fn exchange(event: &mut Event, generation: &Generation) -> Result<()> {
    let is_prompt = event.stage() == Some(Stage::BeforePromptBuild);
    let has_text = !is_prompt && !event.injections.is_empty();
    if !is_prompt && !has_text && !event.ends_conversation() {
        return Ok(());
    }
    let cx = &generation.cx;
    let files = generation.session_files(event, FOLDER);
    if !has_text && (!files.has(&event.session_key) || event.is_upkeep()) {
        return Ok(());
    }
    if !is_prompt {
        return cx
            .blocking(event, move |event, cx| {
                store(event, &cx.session(event), &files)
            })
            .await;
    }
    let mut due = cx
        .blocking(event, move |event, cx| {
            take_due(event, &cx.session(event), &files)
        })
        .await?;
    due.retain(|waiting| {
        generation
            .slots
            .iter()
            .any(|slot| slot.name() == waiting.hook)
    });
    let injection = |Waiting { hook, text, .. }| Injection {
        hook,
        text,
        lasting: false,
        personal: false,
    };
    event
        .injections
        .splice(0..0, due.into_iter().map(injection));
    Ok(())
}

/// Moves what waits for one session to another, or drops it.
pub fn transfer(places: &Places, from: &str, to: Option<&str>) -> Result<()> {
    let files = SessionFiles::on_disk(places.own(FOLDER));
    let Some(age) = files.age(from).filter(|_| Some(from) != to) else {
        return Ok(());
    };
    let taken = files.update(from, |pending: &mut Option<Pending>| Ok(pending.take()))?;
    let (Some(mut taken), Some(to)) = (taken.filter(|_| age <= KEPT_FOR), to) else {
        return Ok(());
    };
    files.update(to, |pending: &mut Option<Pending>| {
        pending
            .get_or_insert_default()
            .texts
            .append(&mut taken.texts);
        Ok(())
    })
}

fn take_due(event: &Event, session: &Session, files: &SessionFiles) -> Result<Vec<Waiting>> {
    let is_too_old = is_too_old(event, files);
    files.update(&event.session_key, |pending: &mut Option<Pending>| {
        let mut texts = pending
            .take()
            .filter(|_| !is_too_old)
            .unwrap_or_default()
            .texts;
        let is_due = |waiting: &mut Waiting| {
            waiting
                .reader
                .as_ref()
                .is_none_or(|reader| reader.sent(event, session))
        };
        let due = texts.extract_if(.., is_due).collect();
        if !texts.is_empty() {
            *pending = Some(Pending { texts });
        }
        Ok(due)
    })
}

fn store(event: &mut Event, session: &Session, files: &SessionFiles) -> Result<()> {
    // What was meant for the conversation that ended is not for the next.
    let starts_anew = event.ends_conversation() || is_too_old(event, files);
    let reader = Reader::of(event, session);
    files.update(&event.session_key.clone(), |pending: &mut Option<Pending>| {
        let mut texts = pending.take().filter(|_| !starts_anew).unwrap_or_default().texts;
        let known = texts.len();
        for Injection { hook, text, personal, .. } in std::mem::take(&mut event.injections) {
            let masked = redact::mask(&text);
            let text = text::clip(&masked, MAX_TEXT_CHARS).into_owned();
            if text != masked {
                event.warn(format!("text for the model from `{hook}` was cut to {MAX_TEXT_CHARS} characters"));
            }
            // An event that is repeated must not say everything twice.
            if texts[..known].iter().all(|earlier| earlier.text != text) {
                texts.push(Waiting { hook, text, reader: personal.then(|| reader.clone()) });
            }
        }
        let surplus = texts.len().saturating_sub(MAX_TEXTS);
        if surplus > 0 {
            texts.drain(..surplus);
            event
                .warn(format!("over {MAX_TEXTS} texts wait for the next prompt, so the oldest {surplus} were dropped"));
        }
        if !texts.is_empty() {
            *pending = Some(Pending { texts });
        }
        Ok(())
    })?;
    files.remove_stale_once(KEPT_FOR)
}

fn is_too_old(event: &Event, files: &SessionFiles) -> bool {
    files
        .age(&event.session_key)
        .is_some_and(|age| age > KEPT_FOR)
}
