//! undo: keeps a copy of what a call is about to destroy.

pub(crate) mod chat;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::base::diagnostic::Result;
use crate::builtin::declaration::{Builtin, Details};
use crate::builtin::undo::{Copies, CopyId, Gap, Limits, LostWork, targets};
use crate::model::config::{Config, Places, Settings};
use crate::model::effects::{Backup, Call};
use crate::model::event::{Event, Stage};
use crate::model::hook::{Context, Flow, Hook, HookError};
use crate::model::manifest::{Activation, ChatCommand, Manifest};
use crate::model::store::{Scope, Stored};

/// Each of them is looked at before and after every program whose effects are unknown.
const MAX_WATCHED_FILES: usize = 2000;

pub(crate) static BUILTIN: Builtin = Builtin {
    is_recommended: true,
    activation: Activation::ByName,
    status: Some(status),
    ..Builtin::new(
        "undo",
        include_str!("../../../../bundled/undo/HOOK.md"),
        |settings| Arc::new(Undo::new(settings.config().places(), limits(settings))),
    )
};

pub(crate) fn limits(settings: &mut Settings) -> Limits {
    let mut limits = Limits::default();
    limits.age = settings.count("keepDays").map_or(limits.age, |days| {
        Duration::from_secs((days as u64).saturating_mul(24 * 3600))
    });
    limits.bytes = settings
        .count("maxMegabytes")
        .map_or(limits.bytes, |megabytes| {
            (megabytes as u64).saturating_mul(1_000_000)
        });
    limits
}

fn status(config: &Config) -> Result<Details> {
    let mut details = Details::default();
    details.fields.insert(
        "undoBytes".into(),
        Copies::new(config.places(), Limits::default())
            .bytes()
            .into(),
    );
    Ok(details)
}

/// The workspace's files that git could not restore when this turn first ran an unknown program.
#[derive(Default, Serialize, Deserialize)]
struct Watched {
    files: Vec<PathBuf>,
}

impl Stored for Watched {
    const NAME: &str = "undo-watched";
    const VERSION: u32 = 1;
    const KEPT_FOR: Option<Duration> = Some(Duration::from_secs(24 * 3600));
    const IS_DISPOSABLE: bool = true;
}

/// Keeps a copy of what a call is about to destroy.
pub struct Undo {
    manifest: Manifest,
    copies: Copies,
}

impl Undo {
    /// The hook, keeping its copies in this state folder.
    pub fn new(places: &Places, limits: Limits) -> Self {
        let mut manifest = BUILTIN.manifest();
        manifest.sees_final_call = true;
        manifest.commands.push(ChatCommand {
            name: "undo".into(),
            description: "Get back what a call destroyed".into(),
        });
        manifest.events.push("session:auto-reset".into());
        Self {
            manifest,
            copies: Copies::new(places, limits),
        }
    }
}

impl Hook for Undo {
    fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    async fn handle(
        &self,
        event: &mut Event,
        cx: &Context,
    ) -> std::result::Result<Flow, HookError> {
        let copies = self.copies.clone();
        let flow = cx.blocking(event, move |event, cx| {
            match event.stage() {
                Some(Stage::BeforeToolCall) => before_call(&copies, event, cx),
                Some(Stage::AfterToolCall) => after_call(&copies, event)?,
                Some(Stage::BeforePromptBuild) => {
                    cx.store(event)
                        .take::<Watched>(Scope::Session(event.chat_key()))?;
                    copies.settle_session(event.chat_key())?;
                    copies.tidy(None)?;
                }
                _ if event.ends_conversation() => copies.settle_session(event.chat_key())?,
                _ => return chat::answer(&copies, event, cx).map(Flow::Reply),
            }
            Ok(Flow::Continue)
        });
        Ok(flow.await?)
    }
}

fn before_call(copies: &Copies, event: &mut Event, cx: &Context) {
    let Some(call) = cx.call(event).filter(|call| !call.losses().is_empty()) else {
        return;
    };
    let for_each_loss = |backup| vec![backup; call.losses().len()];
    if cx.session(event).incognito || call.runs("shred|srm") {
        return call.set_backups(for_each_loss(Backup::None));
    }
    match keep(copies, &call, event, cx) {
        Ok(kept) => {
            if let Some(gap) = kept.first_gap().filter(|gap| *gap != Gap::Elsewhere) {
                event.tell(cx.language(event).say(Backup::from(gap).text()));
            }
            call.set_backups(targets::backups(&call, &kept));
        }
        Err(problem) => {
            event.warn(problem);
            call.set_backups(for_each_loss(Backup::Failed));
        }
    }
}

fn keep(copies: &Copies, call: &Call, event: &Event, cx: &Context) -> Result<LostWork> {
    let tool = call.tool();
    let mut work = LostWork::new(
        &cx.config().agent_of(event),
        tool.commands().next().unwrap_or(&tool.name),
    );
    work.commits = targets::commits_of(call);
    work.gap = call
        .losses()
        .iter()
        .any(targets::is_elsewhere)
        .then_some(Gap::Elsewhere);
    let watched = if targets::reaches_unknown_files(call) {
        watched_files(call, event, cx)?
    } else {
        Vec::new()
    };
    copies.keep(
        event.chat_key(),
        &event.call_key(),
        work,
        &targets::files_of(call),
        &watched,
    )
}

fn watched_files(call: &Call, event: &Event, cx: &Context) -> Result<Vec<PathBuf>> {
    let (store, scope) = (cx.store(event), Scope::Session(event.chat_key()));
    if let Some(watched) = store.load::<Watched>(scope)? {
        return Ok(watched.files);
    }
    let mut files = targets::unrestorable(&call.disk(), MAX_WATCHED_FILES);
    files.retain(|path| path.to_str().is_some());
    store.save(
        scope,
        Watched {
            files: files.clone(),
        },
    )?;
    Ok(files)
}

fn after_call(copies: &Copies, event: &mut Event) -> Result<()> {
    let starts_in_background = event
        .context
        .get("params")
        .is_some_and(|params| params["run_in_background"] == true);
    if starts_in_background || event.context.str("background") == Some("running") {
        return Ok(());
    }
    if let Some(loss) = copies.settle(event.chat_key(), &event.call_key(), event.has_run())? {
        if loss.has_copy() {
            event.attach(CopyId(loss.id.clone()));
        }
        copies.tidy(Some(&loss))?;
    }
    Ok(())
}
