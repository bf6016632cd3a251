//! Messages that wait for their sender's "yes".
//!
//! They are kept in memory alone: the text must come back exactly, so it could not be masked for disk.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::task::AbortHandle;

use crate::audit::Record;
use crate::diagnostic::Result;
use crate::event::{Event, Stage};
use crate::hook::Context;
use crate::text;

const WAIT: Duration = Duration::from_secs(300);
const YES: [&str; 4] = ["yes", "是", "确认", "確認"];

#[derive(Default)]
pub struct Holds(Arc<Mutex<HashMap<SessionAndSender, Hold>>>);

type SessionAndSender = (String, Option<String>);

struct Hold {
    asked: Event,
    timer: AbortHandle,
}

impl Hold {
    fn end(&self, action: &str, cx: &Context) -> Result<()> {
        self.timer.abort();
        let mut now = self.asked.clone();
        now.timestamp = chrono::Utc::now();
        cx.audit(|| Record::of(&now, action).with("stage", Stage::PreProcess.key()))
    }

    fn end_or_log(&self, action: &str, cx: &Context) {
        self.end(action, cx).unwrap_or_else(|problem| tracing::warn!("{problem}"));
    }
}

impl Holds {
    pub fn hold(&self, asked: Event, cx: &Context) {
        let key = (asked.session_key.clone(), asked.sender_id());
        let (holds, expiring, cx) = (self.0.clone(), key.clone(), cx.clone());
        let timer = tokio::spawn(async move {
            tokio::time::sleep(WAIT).await;
            let expired = holds.lock().expect("not poisoned").remove(&expiring);
            expired.inspect(|hold| hold.end_or_log("expire", &cx));
        });
        self.0.lock().expect("not poisoned").insert(key, Hold { asked, timer: timer.abort_handle() });
    }

    /// Ends the sender's hold, if they have one. A "yes" in time turns the event into the held message.
    pub fn settle(&self, event: &mut Event, cx: &Context) -> Result<()> {
        let mut holds = self.0.lock().expect("not poisoned");
        if event.ends_conversation() {
            return holds
                .extract_if(|(session, _), _| *session == event.session_key)
                .try_for_each(|(_, hold)| hold.end("cancel", cx));
        }
        let is_message = !holds.is_empty() && event.stage() == Some(Stage::PreProcess);
        let Some(hold) = is_message.then(|| holds.remove(&(event.session_key.clone(), event.sender_id()))).flatten()
        else {
            return Ok(());
        };
        let held = hold.asked.content().unwrap_or_default();
        let is_late = (event.timestamp - hold.asked.timestamp).to_std().is_ok_and(|waited| waited > WAIT);
        if !is_late && is_yes(event.content().unwrap_or_default()) {
            event.context.set("content", held);
            event.context.set("confirmed", true);
            return hold.end("confirm", cx);
        }
        let notice = if held.chars().any(text::is_han) {
            "之前待确认的指令已取消。"
        } else {
            "The held instruction was cancelled."
        };
        event.messages.push(notice.into());
        hold.end(if is_late { "expire" } else { "cancel" }, cx)
    }

    pub fn cancel_all(&self, cx: &Context) {
        self.0.lock().expect("not poisoned").drain().for_each(|(_, hold)| hold.end_or_log("cancel", cx));
    }
}

fn is_yes(answer: &str) -> bool {
    answer.len() < 64 && YES.contains(&text::fold(answer).trim_end_matches(['.', '!', '。', ' ']))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Places, Runtime};

    #[tokio::test(start_paused = true)]
    async fn a_hold_that_nobody_answers_is_logged_as_expired() {
        let state = tempfile::tempdir().unwrap();
        let config = "{hooks: {internal: {entries: {'command-logger': {}}}}, security: {requireConfirmation: ['rm']}}";
        std::fs::write(state.path().join("openclaw.json"), config).unwrap();
        let runtime = Runtime::builder(Places::new(&state)).build().unwrap();
        let say = |text| runtime.dispatch(Event::new("pre-process", "session").with("content", text));

        say("rm it").await;
        tokio::time::sleep(WAIT + Duration::from_secs(1)).await;
        let log = std::fs::read_to_string(state.path().join("logs/commands.log")).unwrap();
        assert!(log.lines().nth(1).unwrap().contains(r#""action":"expire""#), "{log}");
        assert!(say("yes").await.context.is_empty());
    }
}
