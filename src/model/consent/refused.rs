//! The calls that an agent's jobs were refused, and what the owner has said to them.

use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};

use super::hold::Hold;
use super::job::Job;
use super::last_message::{LastMessage, last_question};
use crate::base::language::Answer;
use crate::model::conversation::Reply;
use crate::model::store::Stored;

/// A monthly job must still find its yes.
const KEPT_FOR: TimeDelta = TimeDelta::days(35);
const MAX_WAITING: usize = 100;
/// A job that words its call anew each time must not fill the owner's phone.
const MAX_MESSAGES_A_DAY: usize = 3;

#[derive(Default, Serialize, Deserialize)]
pub struct Refused {
    /// Oldest first.
    pub calls: Vec<RefusedCall>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RefusedCall {
    pub job: Job,
    /// Its time is that of the latest refusal.
    pub hold: Hold,
    pub standing: Standing,
    /// When the owner was last shown it.
    pub shown_at: Option<DateTime<Utc>>,
    /// The run at whose prompt that was.
    pub shown_in: Option<String>,
    /// It is the last thing that the owner was shown, so a yes is for it.
    pub is_offered: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Standing {
    Waiting,
    AllowedOnce,
    AllowedAlways,
    Declined,
}

impl Stored for Refused {
    const NAME: &str = "refused-jobs";
    const VERSION: u32 = 1;
    const IS_PER_AGENT: bool = true;

    fn forget(&mut self, is_forgotten: &dyn Fn(&str) -> bool) -> usize {
        self.calls
            .extract_if(.., |call| is_forgotten(&call.hold.question))
            .count()
    }
}

impl RefusedCall {
    fn is(&self, job: &Job, digest: &str, hook: &str) -> bool {
        self.job.is(job) && self.hold.digest == digest && self.hold.hook == hook
    }
}

impl Refused {
    /// Uses the owner's yes to this call in this job, if there is one.
    pub fn take_allowance(&mut self, job: &Job, digest: &str, hook: &str) -> bool {
        let Some(index) = self
            .calls
            .iter()
            .position(|call| call.is(job, digest, hook))
        else {
            return false;
        };
        match self.calls[index].standing {
            Standing::AllowedOnce => drop(self.calls.remove(index)),
            Standing::AllowedAlways => {}
            Standing::Waiting | Standing::Declined => return false,
        }
        true
    }

    /// Notes a refusal, and says whether the owner should get a message about it now.
    pub fn add(&mut self, job: Job, hold: Hold) -> bool {
        let now = hold.asked.timestamp;
        let is_lasting = |call: &RefusedCall| call.standing == Standing::AllowedAlways;
        self.calls
            .retain(|call| is_lasting(call) || now - call.hold.asked.timestamp < KEPT_FOR);
        if let Some(known) = self
            .calls
            .iter_mut()
            .find(|call| call.is(&job, &hold.digest, &hold.hook))
        {
            known.hold = hold;
            return false;
        }
        if self.waiting().count() >= MAX_WAITING {
            let oldest = self
                .calls
                .iter()
                .position(|call| call.standing == Standing::Waiting);
            self.calls.remove(oldest.unwrap_or_default());
        }
        let is_recent = |call: &&RefusedCall| {
            call.job.is(&job)
                && call
                    .shown_at
                    .is_some_and(|time| now - time < TimeDelta::days(1))
        };
        let is_news = self.calls.iter().filter(is_recent).count() < MAX_MESSAGES_A_DAY;
        self.calls.push(RefusedCall {
            job,
            hold,
            standing: Standing::Waiting,
            shown_at: None,
            shown_in: None,
            is_offered: false,
        });
        is_news
    }

    pub fn waiting(&self) -> impl DoubleEndedIterator<Item = &RefusedCall> {
        self.calls
            .iter()
            .filter(|call| call.standing == Standing::Waiting)
    }

    /// The owner is shown the waiting calls that `picks` accepts, and a yes is for the newest of them. Gives them, oldest first.
    pub fn show(
        &mut self,
        now: DateTime<Utc>,
        picks: impl Fn(&RefusedCall) -> bool,
    ) -> Vec<RefusedCall> {
        let is_picked = |call: &RefusedCall| call.standing == Standing::Waiting && picks(call);
        let Some(newest) = self.calls.iter().rposition(is_picked) else {
            return Vec::new();
        };
        let mut shown = Vec::new();
        for (index, call) in self.calls.iter_mut().enumerate() {
            call.is_offered = index == newest;
            if is_picked(call) {
                call.shown_at = Some(now);
                shown.push(call.clone());
            }
        }
        shown
    }

    /// Any session may have sent the owner a question of its own, and then a yes is for that.
    pub fn hear_agent(&mut self, message: &str) {
        for call in self.calls.iter_mut().filter(|call| call.is_offered) {
            // Our own message about it is sent in the same way.
            let is_another =
                last_question(message).is_some_and(|it| !call.hold.question.contains(it.trim()));
            call.is_offered = !is_another || call.hold.bearing_of(message) != LastMessage::MovesOn;
        }
    }

    /// Applies the owner's message to the call on offer, and gives that call if it was an answer. Any message ends the offer.
    pub fn answer(&mut self, answer: Answer, last_reply: Option<&Reply>) -> Option<RefusedCall> {
        let call = self.calls.iter_mut().find(|call| call.is_offered)?;
        call.is_offered = false;
        let is_later = |reply: &&Reply| reply.time.is_none() || reply.time >= call.shown_at;
        if last_reply
            .filter(is_later)
            .is_some_and(|reply| call.hold.bearing_of(&reply.text) == LastMessage::MovesOn)
        {
            return None;
        }
        call.standing = match answer {
            Answer::Yes | Answer::YesAndMore => Standing::AllowedOnce,
            Answer::Always => Standing::AllowedAlways,
            Answer::No => Standing::Declined,
            Answer::Other => return None,
        };
        Some(call.clone())
    }
}
