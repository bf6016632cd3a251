//! The hook: which event does what.

use std::sync::Arc;

use super::chat::Chat;
use super::model::{Answers, Questions};
use super::save::Saver;
use super::settings::SessionMemorySettings;
use super::state::{LastSave, PROMPTS_KEPT_FOR, Progress, Prompts};
use super::transcript::Transcript;
use super::{handoff, reader, recall};
use crate::builtin::declaration::Builtin;
use crate::diagnostic::Result;
use crate::event::{Event, Stage};
use crate::files;
use crate::hook::{Context, Flow, Hook, HookError};
use crate::manifest::{ChatCommand, Manifest};
use crate::notes::{self, Audience, Forgotten, Indexes, Message};

pub static BUILTIN: Builtin = Builtin {
    is_recommended: true,
    needs_owner: true,
    ..Builtin::new(
        "session-memory",
        include_str!("../../../bundled/session-memory/HOOK.md"),
        |settings| Arc::new(SessionMemory::new(SessionMemorySettings::read(settings))),
    )
};

/// Keeps each conversation as a note, and gives the model what bears on a message.
pub struct SessionMemory {
    manifest: Manifest,
    settings: Arc<SessionMemorySettings>,
    indexes: Arc<Indexes>,
}

impl SessionMemory {
    /// The hook with these settings.
    pub fn new(settings: SessionMemorySettings) -> Self {
        let mut manifest = BUILTIN.manifest();
        manifest.commands.push(ChatCommand {
            name: "notes".into(),
            description: "Search or forget saved notes".into(),
        });
        Self {
            manifest,
            indexes: Indexes::new(settings.wait).into(),
            settings: settings.into(),
        }
    }

    async fn save(&self, event: &mut Event, cx: &Context) -> Result<Flow> {
        let settings = self.settings.clone();
        let (mut transcript, questions) = match cx
            .blocking(event, move |event, cx| prepare(event, cx, &settings))
            .await?
        {
            Prepared::Nothing(reason) => return Ok(Flow::Skip(format!("no note: {reason}"))),
            Prepared::Ready(transcript, questions) => (transcript, questions),
        };
        let answers = questions.ask(&self.settings, event, cx).await;
        let settings = self.settings.clone();
        cx.blocking(event, move |event, cx| {
            write(event, cx, &settings, &mut transcript, answers)
        })
        .await
    }
}

impl Hook for SessionMemory {
    fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    async fn handle(&self, event: &mut Event, cx: &Context) -> Result<Flow, HookError> {
        let settings = self.settings.clone();
        let indexes = self.indexes.clone();
        if let Some((_, arguments)) = event.chat_command() {
            let arguments = arguments.to_owned();
            let answer = move |event: &mut Event, cx: &Context| {
                Chat {
                    event,
                    cx,
                    settings: &settings,
                    indexes: &indexes,
                }
                .answer(&arguments)
            };
            return Ok(Flow::Reply(cx.blocking(event, answer).await));
        }
        if event.stage() == Some(Stage::BeforePromptBuild) {
            if settings.recall && cx.session(event).speaker.is_person() {
                cx.blocking(event, move |event, cx| {
                    recall::on_prompt(event, cx, &indexes)
                })
                .await?;
            }
            return Ok(Flow::Continue);
        }
        let flow = self.save(event, cx).await;
        if let Err(problem) = &flow {
            let problem = problem.message.clone();
            cx.blocking(event, |event, cx| record_failure(event, cx, problem))
                .await;
        }
        Ok(flow?)
    }
}

enum Prepared {
    /// Why there is no note.
    Nothing(&'static str),
    Ready(Transcript, Questions),
}

fn prepare(event: &mut Event, cx: &Context, settings: &SessionMemorySettings) -> Result<Prepared> {
    let places = cx.config().places();
    let key = event.session_key.clone();
    let session = cx.session(event);
    if let Err(problem) = start_context_afresh(event, cx) {
        event.warn(problem);
    }
    if session.incognito {
        return Ok(Prepared::Nothing("the session is incognito"));
    }
    if settings.excludes(&key) {
        return Ok(Prepared::Nothing(
            "the setting `exclude` covers this session",
        ));
    }
    if !event.ends_conversation() && (session.in_subagent || session.is_scheduled) {
        return Ok(Prepared::Nothing("no person is in this session"));
    }
    let is_kept_out = notes::is_kept_out(places, &key);
    if event.ends_conversation() {
        files::remove(&notes::kept_out_file(places, &key))?;
    }
    let transcript = Transcript::read(event, cx, settings.messages)?;
    let progress: Option<Progress> = Progress::files(places).load(&key).unwrap_or_default();
    let is_under_way = progress
        .as_ref()
        .is_some_and(|progress| !progress.has_ended && !progress.seen.is_empty());
    let mut transcript = match transcript {
        None if !is_under_way => return Ok(Prepared::Nothing("the event leads to no transcript")),
        Some(transcript) if transcript.lines.is_empty() && !is_under_way => {
            return Ok(Prepared::Nothing("the conversation is empty"));
        }
        transcript => transcript.unwrap_or_default(),
    };
    if is_kept_out {
        transcript.files.clear();
        for line in &mut transcript.lines {
            line.is_omitted = true;
        }
    }
    transcript.omit_forgotten(&Forgotten::load(places)?);
    let has_name = progress
        .is_some_and(|progress| progress.is_of(&transcript.identity) && progress.note.is_some());
    let mut questions = Questions::new(settings, event, &transcript, has_name);
    if event.is("session:compact:after") && has_name {
        // The event before the compaction has just asked.
        questions = Questions::default();
    }
    Ok(Prepared::Ready(transcript, questions))
}

/// After a compaction or reset the model has no passage any more, and after a reset no handoff is due.
fn start_context_afresh(event: &Event, cx: &Context) -> Result<()> {
    let files = Prompts::files(event, cx);
    if !files.has(&event.session_key) {
        return Ok(());
    }
    files.update(&event.session_key, |prompts: &mut Option<Prompts>| {
        let handoff = prompts
            .take()
            .and_then(|prompts| prompts.handoff)
            .filter(|_| !event.ends_conversation());
        *prompts = handoff.map(|handoff| Prompts {
            handoff: Some(handoff),
            given: Vec::new(),
        });
        Ok(())
    })
}

fn write(
    event: &mut Event,
    cx: &Context,
    settings: &SessionMemorySettings,
    transcript: &mut Transcript,
    answers: Answers,
) -> Result<Flow> {
    let saved = Saver {
        event,
        cx,
        limit: settings.messages,
        answers,
    }
    .save(transcript)?;
    if saved.note.is_none() && saved.held.is_none() {
        return Ok(Flow::Skip(
            "no note: all of the conversation is off the record or forgotten".into(),
        ));
    }
    if !settings.recall || !event.ends_conversation() || event.is("command:reset") {
        return Ok(Flow::Continue);
    }
    let in_group = cx.session(event).in_group;
    let audience_of =
        |message: &Message| Audience::of(&event.session_key, in_group, &message.person);
    let Some(handoff) = handoff::compose(saved, transcript, &reader::of(event, cx), audience_of)
    else {
        return Ok(Flow::Continue);
    };
    event.inject_personal(&handoff.text);
    let files = Prompts::files(event, cx);
    files.update(&event.session_key, |prompts: &mut Option<Prompts>| {
        prompts.get_or_insert_default().handoff = Some(handoff);
        Ok(())
    })?;
    files.remove_stale_once(PROMPTS_KEPT_FOR)?;
    Ok(Flow::Continue)
}

/// For `/notes`. The report has the failure whether or not this works.
fn record_failure(event: &Event, cx: &Context, problem: String) {
    let _ = Progress::files(cx.config().places()).update(
        &event.session_key,
        |progress: &mut Option<Progress>| {
            let progress = progress.get_or_insert_default();
            progress.has_ended |= event.ends_conversation();
            progress.last_save = Some(LastSave {
                time: event.timestamp,
                file: None,
                problem: Some(problem),
            });
            Ok(())
        },
    );
}
