//! bootstrap-extra-files: adds more workspace files to the agent's bootstrap context.

mod budget;
mod collect;
mod walk;

pub(crate) use collect::is_kept_from;
use std::sync::Arc;

use serde_json::{Value, json};

pub use collect::BootstrapExtraFilesSettings;
use collect::Candidate;

use super::declaration::Builtin;
use crate::base::diagnostic::Result;
use crate::base::{files, text};
use crate::model::event::Event;
use crate::model::hook::{Context, Flow, Hook, HookError};
use crate::model::manifest::Manifest;

pub(crate) static BUILTIN: Builtin = Builtin {
    info: Some(budget::info),
    ..Builtin::new(
        "bootstrap-extra-files",
        include_str!("../../../bundled/bootstrap-extra-files/HOOK.md"),
        |settings| {
            Arc::new(BootstrapExtraFiles::new(BootstrapExtraFilesSettings::read(
                settings,
            )))
        },
    )
};

/// Adds more `AGENTS.md`-style files to `context.bootstrapFiles`.
pub struct BootstrapExtraFiles {
    manifest: Manifest,
    settings: Arc<BootstrapExtraFilesSettings>,
}

impl BootstrapExtraFiles {
    /// The hook with these settings.
    pub fn new(settings: BootstrapExtraFilesSettings) -> Self {
        Self {
            manifest: BUILTIN.manifest(),
            settings: Arc::new(settings),
        }
    }
}

impl Hook for BootstrapExtraFiles {
    fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    async fn handle(&self, event: &mut Event, cx: &Context) -> Result<Flow, HookError> {
        let settings = self.settings.clone();
        cx.blocking(event, move |event, cx| add_files(&settings, event, cx))
            .await
    }
}

fn add_files(
    settings: &BootstrapExtraFilesSettings,
    event: &mut Event,
    cx: &Context,
) -> Result<Flow, HookError> {
    let given = event
        .context
        .get("bootstrapFiles")
        .and_then(Value::as_array);
    let mut list = given.cloned().unwrap_or_default();
    let (workspace, listed) = (cx.config().workspace_of(event), list.len());
    for Candidate { path, loaded } in settings.collect(&cx.session(event), &workspace, &list)? {
        match loaded {
            Ok((name, content)) => {
                if let Some(problem) = files::garbled(&path, &content) {
                    event.warn(problem);
                }
                let path = path.to_string_lossy();
                let file =
                    json!({"name": name, "path": path, "content": content, "missing": false});
                list.push(file);
            }
            Err(reason) => event.note(format!("left out {}: {reason}", path.display())),
        }
    }
    if list.len() == listed {
        return Ok(Flow::Skip("no file to add".into()));
    }
    event.note(format!(
        "added {}",
        text::counted(list.len() - listed, "file")
    ));
    event.context.set("bootstrapFiles", list);
    Ok(Flow::Continue)
}
