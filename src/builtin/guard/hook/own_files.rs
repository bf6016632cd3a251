//! Follows which files the agent makes and edits in a session.

use std::path::Path;

use crate::base::diagnostic::Result;
use crate::builtin::guard::OwnWork;
use crate::model::effects::{Act, Call, Effect};
use crate::model::event::Event;
use crate::model::hook::Context;
use crate::model::store::Scope;

pub fn load(event: &Event, cx: &Context) -> OwnWork {
    let stored = cx
        .store(event)
        .get::<OwnWork>(Scope::Session(event.chat_key()));
    let id = cx.session(event).id;
    stored
        .ok()
        .filter(|own| own.session_id == id)
        .unwrap_or_default()
}

/// For a call that is not asked about.
pub fn before_call(call: &Call, event: &Event, cx: &Context) -> Result<()> {
    if call.new_files().next().is_none() && edited_files(call).next().is_none() {
        return Ok(());
    }
    update(event, cx, |own| {
        own.add_made(call.new_files());
        edited_files(call).for_each(|path| own.begin_edit(path));
    })
}

pub fn after_call(event: &Event, cx: &Context) -> Result<()> {
    let Some(call) = cx.call(event) else {
        return Ok(());
    };
    let paths: Vec<_> = edited_files(&call)
        .filter_map(|path| path.canonicalize().ok())
        .collect();
    if paths.is_empty() {
        return Ok(());
    }
    update(event, cx, |own| {
        paths.iter().for_each(|path| own.end_edit(path))
    })
}

fn edited_files(call: &Call) -> impl Iterator<Item = &Path> {
    let edits = call
        .effects()
        .filter(|effect| matches!(effect.act, Act::Edit | Act::Replace) && !effect.is_remote());
    edits.filter_map(Effect::file).filter(|path| path.is_file())
}

fn update(event: &Event, cx: &Context, change: impl FnOnce(&mut OwnWork)) -> Result<()> {
    let id = cx.session(event).id;
    cx.store(event)
        .update(Scope::Session(event.chat_key()), |own: &mut OwnWork| {
            if own.session_id != id {
                *own = OwnWork::default();
                own.session_id = id;
            }
            change(own);
        })
}
