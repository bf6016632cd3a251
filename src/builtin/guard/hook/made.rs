//! Remembers the files that the agent made in a session, which it may then delete or rewrite unasked.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::base::language::Language;
use crate::builtin::guard::{Guard, Risk, Surroundings};
use crate::model::conversation::ToolCall;
use crate::model::event::Event;
use crate::model::hook::Context;
use crate::model::store::{Scope, Stored};

const MAX_FILES: usize = 500;

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Made {
    /// A chat keeps its key through a reset, but not this.
    session_id: Option<String>,
    files: Vec<PathBuf>,
}

impl Stored for Made {
    const NAME: &str = "made";
    const VERSION: u32 = 1;
    const KEPT_FOR: Option<Duration> = Some(Duration::from_secs(24 * 3600));
    const IS_DISPOSABLE: bool = true;
}

pub fn check(
    guard: &Guard,
    call: &ToolCall,
    language: Language,
    event: &mut Event,
    cx: &Context,
) -> Vec<Risk> {
    let (store, key) = (cx.store(event), event.chat_key().to_owned());
    let session_id = event.context.str("sessionId").map(String::from);
    let earlier = store
        .get::<Made>(Scope::Session(&key))
        .ok()
        .filter(|made| made.session_id == session_id);
    let around = Surroundings {
        language,
        made: earlier.unwrap_or_default().files,
        ..Surroundings::of(event, cx.config())
    };
    let (risks, new_files) = guard.examine(call, &around);
    if risks.is_empty() && !new_files.is_empty() {
        let saved = store.update(Scope::Session(&key), |made: &mut Made| {
            if made.session_id != session_id {
                *made = Made {
                    session_id,
                    files: Vec::new(),
                };
            }
            made.files
                .extend(new_files.into_iter().filter(|path| path.to_str().is_some()));
            made.files
                .drain(..made.files.len().saturating_sub(MAX_FILES));
        });
        saved.unwrap_or_else(|problem| event.warn(problem));
    }
    risks
}
