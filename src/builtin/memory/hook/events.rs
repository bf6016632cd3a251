//! The hook: which event does what.

use std::sync::Arc;

use chrono::TimeDelta;

use super::catch_up::{SHUTDOWN, Unsaved};
use super::chat::Chat;
use super::model::{Answers, Questions};
use super::save::Job;
use super::settings::SessionMemorySettings;
use super::transcript::{Extent, Transcript};
use super::{handoff, reader, recall, save};
use crate::base::diagnostic::Result;
use crate::builtin::declaration::Builtin;
use crate::builtin::memory::notes::{Audience, Indexes, LastSave, Message, Progress, Prompts};
use crate::builtin::off_record;
use crate::model::event::{CATCH_UP, Event, Stage};
use crate::model::hook::{Context, Flow, Hook, HookError};
use crate::model::manifest::{ChatCommand, Manifest};
use crate::model::store::{Forgotten, Scope};

const HANDOFF_WITHIN: TimeDelta = TimeDelta::hours(24);

pub static BUILTIN: Builtin = Builtin {
    is_recommended: true,
    needs_owner: true,
    ..Builtin::new(
        "session-memory",
        include_str!("../../../../bundled/session-memory/HOOK.md"),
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
        manifest.events.push(CATCH_UP.into());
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
            .blocking(event, move |event, cx| {
                before_saving(event, cx, &settings);
                prepare(event, cx, &settings)
            })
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
                    language: cx.language(event),
                    event,
                    cx,
                    settings: &settings,
                    indexes: &indexes,
                }
                .answer(&arguments)
            };
            return Ok(Flow::Reply(cx.blocking(event, answer).await));
        }
        if event.is(CATCH_UP) || event.is(SHUTDOWN) {
            cx.blocking(event, move |event, cx| catch_up(event, cx, &settings, true))
                .await?;
            return Ok(Flow::Continue);
        }
        if event.stage() == Some(Stage::BeforePromptBuild) {
            if cx.session(event).speaker.is_person() {
                cx.blocking(event, move |event, cx| {
                    at_prompt(event, cx, &settings, &indexes)
                })
                .await?;
            }
            return Ok(Flow::Continue);
        }
        let flow = self.save(event, cx).await;
        let problem = flow.as_ref().err().map(|problem| problem.message.clone());
        cx.blocking(event, |event, cx| record_result(event, cx, problem))
            .await;
        Ok(flow?)
    }
}

enum Prepared {
    /// Why there is no note.
    Nothing(&'static str),
    Ready(Transcript, Questions),
}

fn at_prompt(
    event: &mut Event,
    cx: &Context,
    settings: &SessionMemorySettings,
    indexes: &Indexes,
) -> Result<()> {
    off_record::acknowledge(event, cx);
    let is_first = !settings.excludes(&event.session_key) && !Unsaved::is_marked(event, cx);
    let mut done = catch_up(
        event,
        cx,
        settings,
        is_first && cx.session(event).in_project,
    );
    if is_first {
        done = done.and(Unsaved::mark(event, cx));
    }
    if let Err(problem) = done {
        event.warn(problem);
    }
    if settings.recall {
        recall::on_prompt(event, cx, indexes)
    } else {
        Ok(())
    }
}

/// Saves what other sessions have left unsaved. They get no handoff, and cost no model call.
fn catch_up(
    event: &mut Event,
    cx: &Context,
    settings: &SessionMemorySettings,
    is_eager: bool,
) -> Result<()> {
    for unsaved in Unsaved::due(event, cx, is_eager)? {
        let saved = unsaved.catch_up(cx, |old| match prepare(old, cx, settings)? {
            Prepared::Ready(mut transcript, _) => save::save(
                old,
                cx,
                Job {
                    limit: settings.messages,
                    answers: Answers::default(),
                    imported_as: None,
                },
                &mut transcript,
            )
            .map(drop),
            Prepared::Nothing(_) => Ok(()),
        });
        match saved {
            Ok(mut old) => {
                event.notes.append(&mut old.notes);
                event.raised.append(&mut old.raised);
            }
            Err(problem) => event.warn(format!(
                "an earlier conversation is still not saved: {problem}"
            )),
        }
    }
    Ok(())
}

/// The save may be killed, so an end is marked first. The model has no recalled passage any more.
fn before_saving(event: &mut Event, cx: &Context, settings: &SessionMemorySettings) {
    let (store, scope, has_ended) = (
        cx.store(event),
        Scope::Session(&event.session_key),
        event.ends_conversation(),
    );
    let mut done = if has_ended && !settings.excludes(&event.session_key) {
        Unsaved::mark(event, cx)
    } else {
        Ok(())
    };
    if store.has::<Prompts>(scope) {
        done = done.and(store.update(scope, |prompts: &mut Prompts| {
            prompts.given.clear();
            prompts.handoff.take_if(|_| has_ended);
        }));
    }
    if let Err(problem) = done {
        event.warn(problem);
    }
}

fn prepare(event: &mut Event, cx: &Context, settings: &SessionMemorySettings) -> Result<Prepared> {
    let (store, session) = (cx.store(event), cx.session(event));
    if session.incognito {
        return Ok(Prepared::Nothing("the session is incognito"));
    }
    if settings.excludes(&event.session_key) {
        return Ok(Prepared::Nothing(
            "the setting `exclude` covers this session",
        ));
    }
    if !event.ends_conversation() && (session.in_subagent || session.is_scheduled) {
        return Ok(Prepared::Nothing("no person is in this session"));
    }

    let progress = store
        .load::<Progress>(Scope::Session(&event.session_key))
        .unwrap_or_default();
    let extent = match (settings.messages, &progress) {
        (Some(limit), _) => Extent::LastMessages(limit),
        // A model's summary is made from the transcript, and so is the handoff where there is no note of the owner's.
        (None, Some(progress)) if progress.note.is_some() && !settings.llm_summary => {
            Extent::Unsaved(progress)
        }
        (None, _) => Extent::Whole,
    };
    let transcript = Transcript::read(event, cx, extent)?;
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
    transcript.omit_forgotten(&Forgotten::load(&store, &cx.config().agent_of(event))?);
    let has_name = progress
        .is_some_and(|progress| progress.is_of(&transcript.identity) && progress.note.is_some());
    // The event before the compaction has just asked.
    let has_asked = event.is("session:compact:after") && has_name;
    let questions = if has_asked {
        Questions::default()
    } else {
        Questions::new(settings, event, &transcript, has_name)
    };
    Ok(Prepared::Ready(transcript, questions))
}

fn write(
    event: &mut Event,
    cx: &Context,
    settings: &SessionMemorySettings,
    transcript: &mut Transcript,
    answers: Answers,
) -> Result<Flow> {
    let saved = save::save(
        event,
        cx,
        Job {
            limit: settings.messages,
            answers,
            imported_as: None,
        },
        transcript,
    )?;
    if saved.note.is_none() && saved.held.is_none() {
        return Ok(Flow::Skip(
            "no note: all of the conversation is off the record or forgotten".into(),
        ));
    }
    // An automatic reset may come days after the last message.
    let last_said = transcript.lines.last().and_then(|line| line.time);
    let is_stale = event.is("session:auto-reset")
        && last_said.is_some_and(|time| event.timestamp - time > HANDOFF_WITHIN)
        && !cx.session(event).in_project;
    let is_off = cx.store(event).notes_off(&event.session_key).is_off();
    if !settings.recall
        || !event.ends_conversation()
        || event.is("command:reset")
        || is_off
        || is_stale
    {
        return Ok(Flow::Continue);
    }
    let in_group = cx.session(event).in_group;
    let audience_of =
        |message: &Message| Audience::of(&event.session_key, in_group, &message.person);
    let Some(handoff) = handoff::compose(saved, transcript, &reader::of(event, cx), audience_of)
    else {
        return Ok(Flow::Continue);
    };
    // In a project, the next prompt decides how much of it is given.
    if !cx.session(event).in_project {
        event.inject_personal(&handoff.text);
    }
    cx.store(event).update(
        Scope::Session(&event.session_key),
        |prompts: &mut Prompts| prompts.handoff = Some(handoff),
    )?;
    Ok(Flow::Continue)
}

/// A failure is recorded for `/notes`. The report has it whether or not that works.
fn record_result(event: &mut Event, cx: &Context, problem: Option<String>) {
    let recorded = match problem {
        None if event.ends_conversation() => Unsaved::unmark(event, cx),
        None => Ok(()),
        problem => cx.store(event).update(
            Scope::Session(&event.session_key),
            |progress: &mut Progress| {
                progress.has_ended |= event.ends_conversation();
                progress.last_save = Some(LastSave {
                    time: event.timestamp,
                    file: None,
                    problem,
                });
            },
        ),
    };
    recorded.unwrap_or_else(|problem| tracing::warn!("{problem}"));
}
