//! command-logger: keeps the audit log, and brings its review to the owner.

mod chat;
mod daily;
mod dialogs;
mod findings;
mod foreseen;
mod records;
mod refusals;
mod settings;
mod slash;
mod writer;

use std::sync::Arc;

pub(crate) use chat::{said_rules, waiting_lines};
use parking_lot::Mutex;
use refusals::Refusals;
pub use settings::CommandLoggerSettings;
use slash::SlashCommand;
use writer::Writer;

use crate::base::diagnostic::Result;
use crate::builtin::audit::review::Snapshot;
use crate::builtin::audit::{Log, Record};
use crate::builtin::declaration::{Builtin, Details};
use crate::model::config::{Config, Places};
use crate::model::event::{Event, Stage};
use crate::model::hook::{Context, Decision, Flow, Hook, HookError, Observation};
use crate::model::manifest::{ChatCommand, Manifest};
use crate::model::report::Outcome;

/// The host says that a model call has failed. Listening to `on-error` would change how it sends replies.
const MODEL_FAILURE: &str = "audit:model_failure";

pub(crate) static BUILTIN: Builtin = Builtin {
    is_recommended: true,
    audit_log: Some(|settings| {
        Log::new(
            settings.config().places(),
            CommandLoggerSettings::read(settings).log,
        )
    }),
    status: Some(status),
    ..Builtin::new(
        "command-logger",
        include_str!("../../../../bundled/command-logger/HOOK.md"),
        |settings| {
            Arc::new(CommandLogger::new(
                settings.config().places(),
                CommandLoggerSettings::read(settings),
            ))
        },
    )
};

/// Keeps the audit log.
pub struct CommandLogger {
    manifest: Manifest,
    writer: Writer,
    refusals: Mutex<Refusals>,
    settings: CommandLoggerSettings,
}

impl CommandLogger {
    /// The hook, writing to the log in this state folder.
    pub fn new(places: &Places, settings: CommandLoggerSettings) -> Self {
        let mut manifest = BUILTIN.manifest();
        manifest.observer = true;
        manifest.commands.push(ChatCommand {
            name: "audit".into(),
            description: "Review the last day".into(),
        });
        manifest
            .events
            .extend([findings::SCAN_EVENT, MODEL_FAILURE].map(String::from));
        if settings.daily_at.is_some() {
            manifest.events.push(daily::EVENT.into());
        }
        let writer = Writer::new(Log::new(places, settings.log.clone()));
        Self {
            manifest,
            writer,
            refusals: Mutex::default(),
            settings,
        }
    }

    async fn write_answer(
        &self,
        call: &Event,
        decision: Decision,
        cx: &Context,
    ) -> Result<(), HookError> {
        match records::answer(call, decision, cx) {
            Some(record) => self.writer.write(record, cx).await,
            None => Ok(()),
        }
    }

    async fn follow_dialogs(&self, seen: Observation<'_>, cx: &Context) -> Result<(), HookError> {
        let (Observation::Dispatched(event, _) | Observation::Answered(event, _)) = seen;
        if !cx.session(event).in_project {
            return Ok(());
        }
        let is_turn_over = event.is("message:sent") || event.ends_conversation();
        let mut event = event.clone();
        match seen {
            Observation::Dispatched(call, report)
                if call.stage() == Some(Stage::BeforeToolCall)
                    && report.outcome == Outcome::Confirm =>
            {
                cx.blocking(&mut event, |call, cx| dialogs::open(call, cx))
                    .await?
            }
            _ if !dialogs::are_open(&event, cx) => {}
            // It was put in the chat, or to nobody.
            Observation::Answered(..) => drop(
                cx.blocking(&mut event, |call, cx| dialogs::close(call, cx))
                    .await?,
            ),
            _ if is_turn_over || event.is("message:received") => {
                let close = move |event: &mut Event, cx: &Context| {
                    dialogs::close_all(event, is_turn_over, cx)
                };
                for (call, decision) in cx.blocking(&mut event, close).await? {
                    self.write_answer(&call, decision, cx).await?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    async fn after_tool_call(&self, event: &mut Event, cx: &Context) -> Result<Flow, HookError> {
        if cx.tool_call(event).is_some_and(|call| call.is_wrapper()) {
            return Ok(Flow::Skip(
                "the calls inside it have their own records".into(),
            ));
        }
        if self.refusals.lock().take(event) {
            return Ok(Flow::Skip("its refusal has a record".into()));
        }
        if dialogs::are_open(event, cx)
            && cx
                .blocking(event, |event, cx| dialogs::close(event, cx))
                .await?
        {
            self.write_answer(event, Decision::Confirmed, cx).await?;
        }
        let record = cx
            .blocking(event, |event, cx| {
                let (record, impact) = records::tool_call(event, cx);
                findings::raise_for_call(event, &impact);
                record
            })
            .await;
        self.writer.write(record, cx).await?;
        Ok(Flow::Continue)
    }
}

impl Hook for CommandLogger {
    fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    async fn handle(&self, event: &mut Event, cx: &Context) -> Result<Flow, HookError> {
        match event.key().as_str() {
            _ if event.stage() == Some(Stage::AfterToolCall) => {
                return self.after_tool_call(event, cx).await;
            }
            _ if event.chat_command().is_some() => {
                return Ok(Flow::Reply(cx.blocking(event, chat::answer).await?));
            }
            "message:received" => {
                if let Some(command) = SlashCommand::of(event) {
                    self.writer.write(command.record(), cx).await?;
                }
            }
            MODEL_FAILURE => {
                let error = if cx.session(event).incognito {
                    None
                } else {
                    event.error()
                };
                let record = Record::of(event, "model_failure")
                    .with("outcome", "error")
                    .with_text("error", event, cx, error.as_deref());
                self.writer.write(record, cx).await?;
            }
            findings::SCAN_EVENT => cx.blocking(event, findings::raise_unusual).await?,
            daily::EVENT => {
                let settings = self.settings.clone();
                cx.blocking(event, move |event, cx| daily::offer(event, cx, &settings))
                    .await?;
            }
            _ => {
                self.writer
                    .write(Record::of(event, &event.action), cx)
                    .await?
            }
        }
        Ok(Flow::Continue)
    }

    async fn observe(&self, seen: Observation<'_>, cx: &Context) -> Result<(), HookError> {
        self.refusals.lock().note(seen);
        self.follow_dialogs(seen, cx).await?;
        if let Observation::Dispatched(event, report) = seen
            && event.stage() == Some(Stage::BeforeToolCall)
            && report.outcome != Outcome::Block
        {
            cx.blocking(&mut event.clone(), |event, cx| foreseen::note(event, cx))
                .await?;
        }
        let records = match seen {
            Observation::Dispatched(event, report) => records::of_report(event, report, cx),
            Observation::Answered(event, decision) => {
                Vec::from_iter(records::answer(event, decision, cx))
            }
        };
        for record in records {
            self.writer.write(record, cx).await?;
        }
        Ok(())
    }
}

fn status(config: &Config) -> Result<Details> {
    let places = config.places();
    Ok(Details {
        problems: Vec::from_iter(Snapshot::take(places)?.chain_problem(places)?),
        ..Details::default()
    })
}
