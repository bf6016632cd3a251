//! Text that waits for a session's next prompt, in `<state>/clawhooks/pending/`.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::generation::Generation;
use crate::diagnostic::Result;
use crate::event::{Event, Injection, Stage};
use crate::files::stored::{self, Stored};
use crate::{files, redact, text};

const MAX_TEXT_CHARS: usize = 60_000;
const MAX_TEXTS: usize = 32;
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 3600);

#[derive(Default, Serialize, Deserialize)]
struct Pending {
    texts: Vec<Injection>,
}

impl Stored for Pending {
    const VERSION: u32 = 1;
}

/// On `before_prompt_build`, gives the event what is waiting. On any other, stores what hooks injected.
pub async fn exchange(event: &mut Event, generation: &Generation) -> Result<()> {
    let is_prompt = event.stage() == Some(Stage::BeforePromptBuild);
    if !is_prompt && !event.ends_conversation() && event.injections.is_empty() {
        return Ok(());
    }
    let path = stored::session_file(&generation.cx.config().places().own("pending"), &event.session_key);
    if is_prompt {
        let Some(Pending { mut texts }) = (!event.is_upkeep()).then(|| Pending::load_or_set_aside(&path)).flatten()
        else {
            return Ok(());
        };
        texts.retain(|text| generation.slots.iter().any(|slot| slot.name() == text.hook));
        event.injections.splice(0..0, texts);
        return files::remove(&path);
    }
    if event.injections.is_empty() {
        // What was meant for the conversation that ended is not for the next.
        return files::remove(&path);
    }
    generation.cx.blocking(event, move |event, _| store(event, &path)).await
}

fn store(event: &mut Event, path: &Path) -> Result<()> {
    let earlier = (!event.ends_conversation()).then(|| Pending::load_or_set_aside(path)).flatten();
    let mut texts = earlier.unwrap_or_default().texts;
    let known = texts.len();
    for injection in std::mem::take(&mut event.injections) {
        let masked = redact::mask(&injection.text);
        let text = text::clip(&masked, MAX_TEXT_CHARS).into_owned();
        if text != masked {
            event.warn(format!("text for the model from `{}` was cut to {MAX_TEXT_CHARS} characters", injection.hook));
        }
        // An event that is repeated must not say everything twice.
        if !texts[..known].iter().any(|earlier| earlier.text == text) {
            texts.push(Injection { text, lasting: false, ..injection });
        }
    }
    if let surplus @ 1.. = texts.drain(..texts.len().saturating_sub(MAX_TEXTS)).count() {
        event.warn(format!("over {MAX_TEXTS} texts wait for the next prompt, so the oldest {surplus} were dropped"));
    }
    Pending { texts }.save(path)?;

    static SWEPT: AtomicBool = AtomicBool::new(false);
    path.parent()
        .filter(|_| !SWEPT.swap(true, Ordering::Relaxed))
        .map_or(Ok(()), |dir| stored::remove_older_than(dir, KEPT_FOR))
}
