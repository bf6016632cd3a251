//! undo: looks at the files before and after each call, and keeps a copy of what changed.

mod chat;
mod turn;

use std::sync::Arc;
use std::time::Duration;

use chrono::TimeDelta;
use turn::CurrentTurn;

use crate::base::diagnostic::Result;
use crate::builtin::declaration::{Builtin, Details};
use crate::builtin::undo::entry::ExactPath;
use crate::builtin::undo::open_call::{Ending, Start};
use crate::builtin::undo::targets::root_of;
use crate::builtin::undo::{Copies, CopyId, Limits, LostWork, Unwanted};
use crate::model::config::{Config, Places, Settings};
use crate::model::effects::{Backup, Call};
use crate::model::event::{Event, Stage};
use crate::model::hook::{Context, Flow, Hook, HookError};
use crate::model::manifest::{Activation, ChatCommand, Manifest};

/// How late the host's report of a call may reach us.
const REPORT_DELAY: TimeDelta = TimeDelta::seconds(3);

pub(crate) static BUILTIN: Builtin = Builtin {
    is_recommended: true,
    activation: Activation::ByName,
    status: Some(status),
    when_disabled: Some(when_disabled),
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

pub(crate) fn copies(config: &Config) -> Copies {
    Copies::new(
        config.places(),
        limits(&mut Settings::of_entry(config, "undo")),
    )
}

fn status(config: &Config) -> Result<Details> {
    let mut details = Details::default();
    details
        .fields
        .insert("undoBytes".into(), copies(config).bytes().into());
    Ok(details)
}

/// Nothing would expire the copies from now on, and they may hold secrets.
fn when_disabled(config: &Config) -> Result<Option<String>> {
    let copies = copies(config);
    copies.forget(&Unwanted::Files(&|_| false))?;
    let note = "The copies of what calls changed can still be put back, and hold any secrets that those files held. `clawhooks undo --clear` deletes them.";
    Ok((copies.bytes() > 0).then(|| note.into()))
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
            description: "Put back what a call or a turn changed".into(),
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
                Some(Stage::AfterToolCall) => after_call(&copies, event, cx)?,
                // A subagent works within its parent's turn.
                Some(Stage::BeforePromptBuild) if event.chat_key() != event.session_key => {}
                Some(Stage::BeforePromptBuild) => {
                    copies.overtake(event.chat_key())?;
                    CurrentTurn::next(&copies, event, cx)?;
                    copies.tidy()?;
                }
                _ if event.ends_conversation() => copies.overtake(event.chat_key())?,
                _ => return chat::answer(&copies, event, cx).map(Flow::Reply),
            }
            Ok(Flow::Continue)
        });
        Ok(flow.await?)
    }
}

fn before_call(copies: &Copies, event: &mut Event, cx: &Context) {
    let Some(call) = cx.call(event).filter(|call| !call.only_reads()) else {
        return;
    };
    let for_each_loss = |backup| vec![backup; call.losses().len()];
    if cx.session(event).incognito {
        return call.set_backups(for_each_loss(Backup::None));
    }
    let backups = begin(copies, &call, event, cx).unwrap_or_else(|problem| {
        event.warn(problem);
        for_each_loss(Backup::Failed)
    });
    let is_failure =
        |backup: &&Backup| matches!(backup, Backup::TooLarge | Backup::NoRoom | Backup::Failed);
    if let Some(failure) = backups.iter().find(is_failure) {
        event.tell(cx.language(event).say(failure.text()));
    }
    call.set_backups(backups);
}

fn begin(copies: &Copies, call: &Call, event: &Event, cx: &Context) -> Result<Vec<Backup>> {
    let (tool, turn, key) = (call.tool(), CurrentTurn::of(event, cx)?, event.call_key());
    let private_since = turn.private_since(event, cx);
    let command = tool.commands().next().filter(|_| private_since.is_none());
    let mut work = LostWork::new(&cx.config().agent_of(event), command.unwrap_or(&tool.name));
    work.turn = Some(turn.id);
    work.session = Some(event.chat_key().into());
    work.root = root_of(call.surroundings()).map(ExactPath::new);
    copies.begin(Start {
        call,
        key: &key,
        work,
        private_since,
    })
}

fn after_call(copies: &Copies, event: &mut Event, cx: &Context) -> Result<()> {
    let key = event.call_key();
    if !copies.is_open(&key) {
        return Ok(());
    }
    let asks_for_background = event
        .context
        .get("params")
        .is_some_and(|params| params["run_in_background"] == true);
    let goes_on = asks_for_background
        || event.context.str("background") == Some("running")
        || cx.call(event).is_some_and(|call| call.outlives_itself());
    // The coding hosts report only calls that they have started.
    let has_run = event.has_run() || cx.session(event).in_project;
    if has_run && goes_on {
        return copies.goes_on(&key);
    }
    let duration = event
        .context
        .get("durationMs")
        .and_then(|it| TimeDelta::try_milliseconds(it.as_i64()?));
    let started =
        duration.and_then(|duration| event.timestamp.checked_sub_signed(duration + REPORT_DELAY));
    let ending = if has_run {
        Ending::Ran(started)
    } else {
        Ending::NotKnownToRun
    };
    if let Some(work) = copies
        .end(&key, ending)?
        .filter(|work| work.has_copy() && !work.is_doubtful)
    {
        event.attach(CopyId(work.id));
    }
    copies.tidy()
}
