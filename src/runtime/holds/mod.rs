//! Messages, and tool calls that the host cannot ask about, while they wait for a "yes" in the chat.
//!
//! They are in `<state>/clawhooks/holds/`, with secrets masked. A message must come back exactly, so
//! one with a secret is also kept in memory, and has to be sent again after a restart.

mod waiting;
mod wording;
mod words;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::Value;

pub use words::is_yes;

use waiting::{Hold, Reply, WAIT, Waiting, call_digest};

use super::generation::Generation;
use crate::diagnostic::Result;
use crate::event::{Event, Injection, Stage};
use crate::files::stored::digest;
use crate::hook::{Decision, Observation};
use crate::report::{Outcome, Report};

const FOLDER: &str = "holds";
/// A file of this age was left by a process that ended before its holds did.
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);

/// The exact text of each held message, by its digest.
#[derive(Clone, Default)]
pub struct Holds(Arc<Mutex<HashMap<String, Arc<str>>>>);

impl Holds {
    /// Lets a person's turn, or a reset, settle what waits. A "yes" turns the event into the held message.
    pub async fn settle(&self, event: &mut Event, generation: &Generation) {
        let is_turn = matches!(
            event.stage(),
            Some(Stage::PreProcess | Stage::BeforePromptBuild)
        ) && event.content().is_some();
        if !(is_turn || event.ends_conversation()) || !has_holds(event, generation) {
            return;
        }
        let settled = if is_turn {
            let session = generation.cx.session(event);
            let is_yes = generation
                .cx
                .words(event)
                .is_some_and(|words| words::is_yes(&words));
            let answer = move |event: &Event, waiting: &mut Waiting| {
                let is_person = session.speaker.is_person();
                let settled = if is_person {
                    waiting.answer(&Reply {
                        event,
                        session: &session,
                        is_yes,
                    })
                } else {
                    Vec::new()
                };
                let approved = waiting
                    .holds
                    .iter()
                    .find(|hold| is_yes && hold.is_confirmed && !hold.is_message());
                (settled, approved.cloned())
            };
            let (settled, approved) = update(event, generation, answer).await.unwrap_or_default();
            if let Some(hold) = approved.filter(|_| event.stage() == Some(Stage::BeforePromptBuild))
            {
                tell_model(event, hold, generation);
            }
            settled
        } else {
            let holds = update(event, generation, |_, waiting| {
                std::mem::take(&mut waiting.holds)
            })
            .await;
            let unanswered = holds
                .into_iter()
                .flatten()
                .filter(|hold| !hold.is_confirmed);
            unanswered.map(|hold| (hold, Decision::Cancelled)).collect()
        };
        for (hold, mut decision) in settled {
            if hold.is_message() && is_turn {
                decision = self.answer_message(event, &hold, decision);
            }
            for problem in tell_observers(hold, decision, Some(event), generation).await {
                event.warn(problem);
            }
        }
    }

    fn answer_message(&self, event: &mut Event, hold: &Hold, decision: Decision) -> Decision {
        let stored = hold.asked.content().unwrap_or_default();
        if decision != Decision::Confirmed {
            event.messages.push(wording::cancelled(stored).into());
            return decision;
        }
        let exact = if digest(stored) == hold.digest {
            Some(stored.into())
        } else {
            self.0.lock().get(&hold.digest).cloned()
        };
        let Some(exact) = exact else {
            event.messages.push(wording::secret_is_gone(stored).into());
            return Decision::Cancelled;
        };
        event.context.set("content", &*exact);
        event.confirmed = true;
        decision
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
        if has_holds(event, generation)
            && update(event, generation, move |event, waiting| {
                waiting.take_confirmation(event, &call, &hook)
            })
            .await
                == Some(true)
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
                    wording::attachments_are_not_held(content)
                ));
            }
            self.0.lock().insert(digest(content), content.into());
            cx.blocking(&mut event, |event, _| {
                Hold::new(event, hook, digest(event.content().unwrap_or_default()))
            })
            .await
        } else {
            let host_declines = event.context.get("canAsk") == Some(&Value::Bool(false));
            if !host_declines && cx.0.adapter.can_ask(&event, cx.config(), &question) {
                return;
            }
            let call = cx.tool_call(&event).unwrap_or_default();
            let asked_in_chat = wording::ask_in_chat(&question, &call);
            report.outcome = Outcome::Block;
            report.text = Some(wording::refusal_for_model(&asked_in_chat));
            report.messages.push(asked_in_chat);
            report.warnings.extend(
                generation
                    .observe(Observation::Answered(&event, Decision::AskedInChat))
                    .await,
            );
            Hold::new(&event, hook, call_digest(&call))
        };
        let added = hold.clone();
        let add = move |_: &Event, waiting: &mut Waiting| {
            waiting
                .holds
                .retain(|known| known.is_message() || known.digest != added.digest);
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

/// A subagent has no chat of its own, so its calls wait where its parent's person can answer.
fn chat_session(event: &Event) -> &str {
    event
        .context
        .str("parentSessionKey")
        .unwrap_or(&event.session_key)
}

fn has_holds(event: &Event, generation: &Generation) -> bool {
    generation
        .session_files(event, FOLDER)
        .has(chat_session(event))
}

/// `None` means that the file could not be used, which is a warning on the event.
async fn update<T: Send + 'static>(
    event: &mut Event,
    generation: &Generation,
    change: impl FnOnce(&Event, &mut Waiting) -> T + Send + 'static,
) -> Option<T> {
    let files = generation.session_files(event, FOLDER);
    let work = move |event: &mut Event| -> Result<T> {
        let result = files.update(chat_session(event), |stored: &mut Option<Waiting>| {
            let result = change(event, stored.get_or_insert_default());
            stored.take_if(|waiting| waiting.holds.is_empty());
            Ok(result)
        })?;
        files.remove_stale_once(ABANDONED_AFTER)?;
        Ok(result)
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
    use crate::config::Places;
    use crate::runtime::Runtime;

    #[tokio::test(start_paused = true)]
    async fn a_hold_that_nobody_answers_is_logged_as_expired() {
        let state = tempfile::tempdir().unwrap();
        let config = "{hooks: {internal: {entries: {'command-logger': {}}}}, security: {requireConfirmation: ['rm']}}";
        std::fs::write(state.path().join("openclaw.json"), config).unwrap();
        let runtime = Runtime::builder(Places::new(&state)).build().unwrap();

        runtime.dispatch(Event::message("session", "rm it")).await;
        tokio::time::sleep(WAIT + Duration::from_secs(1)).await;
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
