//! Holds a message, or a tool call that the host cannot ask about, until a person answers in the chat.
//!
//! Holds are stored with secrets masked. A message must come back exactly, so one with a secret is also
//! kept in memory, and has to be sent again after a restart.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::Value;

use super::generation::Generation;
use super::unattended;
use crate::base::language::{Answer, Language, Text};
use crate::base::text::digest;
use crate::model::consent::{
    Hold, Job, Offer, PersonsTurn, Settlement, WAIT, Waiting, call_digest, wording,
};
use crate::model::event::{AllowedAlways, Event, Injection, Stage};
use crate::model::hook::{Decision, Observation};
use crate::model::report::{Outcome, Report};
use crate::model::store::Scope;

/// The exact text of each held message, by its digest.
#[derive(Clone, Default)]
pub struct Holds(Arc<Mutex<HashMap<String, Arc<str>>>>);

impl Holds {
    /// Shows the holds a person's turn, the agent's message or a reset. A "yes" turns the event into the
    /// held message. It gives the reminder for a person whose message was neither yes nor no.
    pub async fn settle(&self, event: &mut Event, generation: &Generation) -> Option<String> {
        let store = generation.store(event);
        if Offer::is_ended_by(&store, event) {
            let words = generation.cx.words(event).unwrap_or_default();
            let settle = move |event: &mut Event| Offer::settle(&store, event, &words);
            generation.blocking_or_warn(event, settle).await;
        }
        let is_turn = matches!(
            event.stage(),
            Some(Stage::PreProcess | Stage::BeforePromptBuild)
        ) && event.content().is_some();
        let is_agents_message =
            event.is("message:sent") || event.stage() == Some(Stage::PostProcess);
        if is_turn {
            let is_for_hold = has_holds(event, generation)
                && generation
                    .store(event)
                    .get::<Waiting>(Scope::Session(event.chat_key()))
                    .is_ok_and(|waiting| waiting.holds.iter().any(|hold| !hold.is_late(event)));
            unattended::hear_owner(event, is_for_hold, generation).await;
        }
        if event.is("message:sent") {
            unattended::hear_agent(event, &generation.cx).await;
        }
        let ends_questions = event.ends_conversation() || event.is("command:stop");
        if !(is_turn || is_agents_message || ends_questions) || !has_holds(event, generation) {
            return None;
        }
        if is_turn {
            return self.hear_person(event, generation).await;
        }
        let change = move |event: &Event, waiting: &mut Waiting| {
            waiting.hear_agent(event.content().unwrap_or_default());
            if is_agents_message {
                Vec::new()
            } else {
                std::mem::take(&mut waiting.holds)
            }
        };
        for hold in update(event, generation, change)
            .await?
            .into_iter()
            .filter(|hold| !hold.is_confirmed)
        {
            for problem in tell_observers(hold, Decision::Expired, Some(event), generation).await {
                event.warn(problem);
            }
        }
        None
    }

    async fn hear_person(&self, event: &mut Event, generation: &Generation) -> Option<String> {
        let session = generation.cx.session(event);
        let words = generation
            .cx
            .words(event)
            .filter(|_| session.speaker.is_person())?;
        let (answer, language) = (Answer::of(&words), generation.cx.language(event));
        let last_reply = if answer.is_yes() {
            generation
                .cx
                .blocking(event, |event, cx| cx.last_reply(event))
                .await
        } else {
            None
        };
        let change = move |event: &Event, waiting: &mut Waiting| {
            let settled = waiting.answer(&PersonsTurn {
                event,
                session: &session,
                words: &words,
                last_reply,
            });
            let approved = waiting
                .holds
                .iter()
                .find(|hold| answer.is_yes() && hold.is_confirmed && !hold.is_message());
            (settled, approved.cloned())
        };
        let (settled, approved) = update(event, generation, change).await?;
        if let Some(hold) = approved.filter(|_| event.stage() == Some(Stage::BeforePromptBuild)) {
            tell_model(event, hold, generation);
        }
        let mut reminder = None;
        for (mut hold, settlement) in settled {
            let decision = match settlement {
                Settlement::StillHeld => {
                    reminder
                        .get_or_insert_with(|| language.fill(Text::StillHeld, &[&hold.subject()]));
                    continue;
                }
                Settlement::Superseded => {
                    event.tell(language.fill(Text::AnsweredAnotherQuestion, &[&hold.subject()]));
                    Decision::Expired
                }
                Settlement::Confirmed if hold.is_message() => {
                    self.release_message(event, &hold, answer)
                }
                Settlement::Confirmed => {
                    if answer == Answer::Always {
                        hold.asked.attach(AllowedAlways);
                    }
                    Decision::Confirmed
                }
                Settlement::Refused | Settlement::Lapsed => {
                    if hold.is_message() {
                        event.tell(Language::of(&hold.subject()).say(Text::MessageCancelled));
                    }
                    if settlement == Settlement::Refused {
                        Decision::Cancelled
                    } else {
                        Decision::Expired
                    }
                }
            };
            for problem in tell_observers(hold, decision, Some(event), generation).await {
                event.warn(problem);
            }
        }
        reminder
    }

    fn release_message(&self, event: &mut Event, hold: &Hold, answer: Answer) -> Decision {
        let stored = hold.asked.content().unwrap_or_default();
        let exact = if digest(stored) == hold.digest {
            Some(stored.into())
        } else {
            self.0.lock().get(&hold.digest).cloned()
        };
        let Some(exact) = exact else {
            event.tell(Language::of(stored).say(Text::HeldSecretIsGone));
            return Decision::Cancelled;
        };
        let more = event.content().filter(|_| answer == Answer::YesAndMore);
        let content = more.map_or_else(|| exact.to_string(), |more| format!("{exact}\n\n{more}"));
        event.context.set("content", content);
        event.confirmed = true;
        Decision::Confirmed
    }

    /// Lets a tool call through if its question has had a "yes" already.
    pub async fn pass_if_approved(
        &self,
        event: &mut Event,
        report: &mut Report,
        generation: &Generation,
    ) {
        let (Some(call), Some(hook)) = (generation.cx.tool_call(event), report.decided_by.clone())
        else {
            return;
        };
        let digest = call_digest(&call, &generation.cx.working_dir(event));
        let is_allowed =
            unattended::is_allowed(event, digest.clone(), hook.clone(), &generation.cx).await;
        let take = move |event: &Event, waiting: &mut Waiting| {
            waiting.take_confirmation(event, &call, &digest, &hook)
        };
        if is_allowed
            || (has_holds(event, generation) && update(event, generation, take).await == Some(true))
        {
            report.outcome = Outcome::Continue;
            report.text = None;
            report.decided_by = None;
        }
    }

    /// Holds a message that a hook asked about. A tool call is held, and refused, only if the host cannot ask.
    pub async fn ask(&self, mut event: Event, report: &mut Report, generation: &Arc<Generation>) {
        let cx = &generation.cx;
        let hook = report.decided_by.clone().unwrap_or_default();
        let question = report.text.clone().unwrap_or_default();
        let hold = if event.stage() == Some(Stage::PreProcess) {
            let content = event.content().unwrap_or_default();
            if event.context.get("hasAttachments") == Some(&Value::Bool(true)) {
                report.text = Some(format!(
                    "{question}\n{}",
                    Language::of(content).say(Text::AttachmentsAreNotHeld)
                ));
            }
            self.0.lock().insert(digest(content), content.into());
            cx.blocking(&mut event, move |event, _| {
                Hold::new(
                    event,
                    hook,
                    digest(event.content().unwrap_or_default()),
                    &question,
                )
            })
            .await
        } else {
            let session = cx.session(&event);
            // A script's question may be in English, whatever the owner writes.
            let language = if Language::of(&question) == Language::En {
                Language::En
            } else {
                cx.language(&event)
            };
            let who = wording::who_asked(&event, &session, language);
            let question = [question]
                .into_iter()
                .chain(who)
                .collect::<Vec<_>>()
                .join("\n");
            report.text = Some(question.clone());
            let host_declines = event.context.get("canAsk") == Some(&Value::Bool(false));
            if !host_declines && cx.0.adapter.can_ask(&event, cx.config(), &question) {
                return;
            }
            let call = cx.tool_call(&event).unwrap_or_default();
            let question = wording::with_command(&question, &call);
            let digest = call_digest(&call, &cx.working_dir(&event));
            let hold = Hold::new(&event, hook, digest, &question);
            if let Some(job) = Job::of(&event, &session) {
                report.text = Some(question);
                return unattended::refuse(event, job, hold, report, generation).await;
            }
            let choices = report.choices.take().unwrap_or_default();
            let asked_in_chat = wording::ask_in_chat(&question, choices.offers_always, language);
            report.outcome = Outcome::Block;
            report.text = Some(wording::refusal_for_model(&asked_in_chat));
            report.messages.push(asked_in_chat);
            report.messages.extend(choices.hint);
            report.warnings.extend(
                generation
                    .observe(Observation::Answered(&event, Decision::AskedInChat))
                    .await,
            );
            hold
        };
        let added = hold.clone();
        let add = move |_: &Event, waiting: &mut Waiting| {
            waiting.holds.retain(|known| known.digest != added.digest);
            waiting.holds.push(added);
        };
        update(&mut event, generation, add).await;
        report.warnings.append(&mut event.warnings);
        tokio::spawn(self.clone().expire_later(hold, generation.clone()));
    }

    async fn expire_later(self, mut hold: Hold, generation: Arc<Generation>) {
        tokio::time::sleep(WAIT).await;
        let (digest, asked_at) = (hold.digest.clone(), hold.asked.timestamp.timestamp_millis());
        let expire = move |_: &Event, waiting: &mut Waiting| {
            let is_it = |known: &mut Hold| {
                known.digest == digest && known.asked.timestamp.timestamp_millis() == asked_at
            };
            let was_waiting = waiting
                .holds
                .extract_if(.., is_it)
                .any(|known| !known.is_confirmed);
            (
                was_waiting,
                waiting
                    .holds
                    .iter()
                    .any(|known| known.digest == digest && !known.is_confirmed),
            )
        };
        let (was_waiting, is_held_again) = update(&mut hold.asked, &generation, expire)
            .await
            .unwrap_or_default();
        if !is_held_again {
            self.0.lock().remove(&hold.digest);
        }
        if was_waiting {
            for problem in tell_observers(hold, Decision::Expired, None, &generation).await {
                tracing::warn!("{problem}");
            }
        }
    }
}

fn has_holds(event: &Event, generation: &Generation) -> bool {
    generation
        .store(event)
        .has::<Waiting>(Scope::Session(event.chat_key()))
}

/// `None` means that the file could not be used, which is a warning on the event.
async fn update<T: Send + 'static>(
    event: &mut Event,
    generation: &Generation,
    change: impl FnOnce(&Event, &mut Waiting) -> T + Send + 'static,
) -> Option<T> {
    let store = generation.store(event);
    let work = move |event: &mut Event| {
        store.update(Scope::Session(event.chat_key()), |waiting| {
            change(event, waiting)
        })
    };
    generation.blocking_or_warn(event, work).await
}

fn tell_model(event: &mut Event, hold: Hold, generation: &Generation) {
    let text =
        wording::approval_for_model(&generation.cx.tool_call(&hold.asked).unwrap_or_default());
    event.injections.push(Injection {
        hook: hold.hook,
        text,
        lasting: false,
        personal: false,
    });
}

async fn tell_observers(
    hold: Hold,
    decision: Decision,
    answer: Option<&Event>,
    generation: &Generation,
) -> Vec<String> {
    let mut asked = hold.asked;
    asked.timestamp = chrono::Utc::now();
    if let Some(approver) = answer
        .filter(|_| decision != Decision::Expired)
        .and_then(Event::sender_id)
    {
        asked.context.set("approverId", approver);
    }
    generation
        .observe(Observation::Answered(&asked, decision))
        .await
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::config::Places;
    use crate::runtime::Runtime;

    #[tokio::test(start_paused = true)]
    async fn a_hold_that_nobody_answers_is_logged_as_expired() {
        let state = tempfile::tempdir().unwrap();
        let config = "{hooks: {internal: {entries: {'command-logger': {}}}}, security: {requireConfirmation: ['rm']}}";
        std::fs::write(state.path().join("openclaw.json"), config).unwrap();
        let runtime = Runtime::builder(Places::new(&state)).build().unwrap();

        runtime.dispatch(Event::message("session", "rm it")).await;
        tokio::time::sleep(WAIT + std::time::Duration::from_secs(1)).await;
        let log = std::fs::read_to_string(state.path().join("logs/commands.log")).unwrap();
        assert!(
            log.lines().nth(1).unwrap().contains(r#""action":"expire""#),
            "{log}"
        );
        assert!(
            runtime
                .dispatch(Event::message("session", "yes"))
                .await
                .context
                .is_empty()
        );
    }
}
