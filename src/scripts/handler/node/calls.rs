//! The calls that wait in one worker, and what becomes of the others when one of them hangs.
//!
//! The worker says whose code has its thread, and is pinged while calls wait. So a promise that
//! never settles (pings are answered) can be told from a blocked thread, and the call that blocks
//! the thread from its bystanders.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use tokio::sync::oneshot;

use super::protocol::{LOADING, WorkerAnswer};
use crate::base::diagnostic::Diagnostic;

const KILLED_AT_DEADLINE: &str =
    "its worker was killed, because another event passed its deadline there";

/// Why a call has no answer.
pub enum Failure {
    /// Through no fault of its own, and it may be made again in another worker.
    Interrupted(Diagnostic),
    Final(Diagnostic),
}

pub type Outcome = Result<WorkerAnswer, Failure>;

/// What a caller puts up with.
#[derive(Clone, Copy)]
pub struct Terms {
    /// Guards and filters must give an answer, so they may run twice.
    pub may_repeat: bool,
    /// After how long a silence the worker's thread counts as blocked.
    pub patience: Duration,
}

struct OpenCall {
    caller: oneshot::Sender<Outcome>,
    terms: Terms,
    has_started: bool,
    started_program: bool,
}

#[derive(Default)]
pub struct Calls {
    waiting: HashMap<u64, OpenCall>,
    /// Calls past their deadline, whose code may still wake up.
    abandoned: HashSet<u64>,
    /// The call whose code last had the thread. It may have been answered long ago.
    running: u64,
    /// While a ping is unanswered, when the worker last got anywhere.
    silent_since: Option<Instant>,
    /// It takes no new calls, and is killed when no call waits.
    is_draining: bool,
    /// Why the worker was killed or is gone.
    ended: Option<Diagnostic>,
}

impl Calls {
    pub fn takes_calls(&self) -> bool {
        self.ended.is_none() && !self.is_draining
    }

    pub fn is_idle(&self) -> bool {
        self.waiting.is_empty()
    }

    /// Where the call's outcome will come.
    pub fn add(&mut self, id: u64, terms: Terms) -> Result<oneshot::Receiver<Outcome>, Failure> {
        if !self.takes_calls() {
            return Err(Failure::Interrupted(
                self.ended.clone().unwrap_or_else(blocked_by_another),
            ));
        }
        let (caller, outcome) = oneshot::channel();
        self.waiting.insert(
            id,
            OpenCall {
                caller,
                terms,
                has_started: false,
                started_program: false,
            },
        );
        Ok(outcome)
    }

    pub fn heard_running(&mut self, id: u64) {
        self.running = id;
        if let Some(call) = self.waiting.get_mut(&id)
            && !call.has_started
        {
            call.has_started = true;
            self.made_progress();
        }
    }

    pub fn heard_program_start(&mut self) {
        match self.waiting.get_mut(&self.running) {
            Some(call) => call.started_program = true,
            None => self.is_draining |= self.abandoned.contains(&self.running),
        }
    }

    pub fn heard_answer(&mut self, answer: WorkerAnswer) {
        self.made_progress();
        self.abandoned.remove(&answer.id);
        if let Some(call) = self.waiting.remove(&answer.id) {
            let _ = call.caller.send(Ok(answer));
        }
    }

    pub fn heard_pong(&mut self) {
        self.silent_since = None;
    }

    /// A ping may stand behind many calls, each of which is quick.
    fn made_progress(&mut self) {
        if self.silent_since.is_some() {
            self.silent_since = Some(Instant::now());
        }
    }

    /// Whether to send a ping now. If so, it counts as sent.
    pub fn start_ping(&mut self) -> bool {
        let is_watched = !self.waiting.is_empty() || self.abandoned.contains(&self.running);
        if !is_watched || self.silent_since.is_some() || self.waiting.contains_key(&LOADING) {
            return false;
        }
        self.silent_since = Some(Instant::now());
        true
    }

    fn silence(&self) -> Duration {
        self.silent_since
            .map_or(Duration::ZERO, |since| since.elapsed())
    }

    /// Sends the guards and filters that wait behind a blocked thread to another worker. The call
    /// that blocks it stays, since it may be slow rather than stuck.
    pub fn release_bystanders(&mut self) {
        let silence = self.silence();
        let running = self.running;
        let may_leave = |id: &u64, call: &OpenCall| *id != running && call.terms.may_repeat;
        if !self
            .waiting
            .iter()
            .any(|(id, call)| may_leave(id, call) && silence >= call.terms.patience)
        {
            return;
        }
        self.is_draining = true;
        for (_, call) in self.waiting.extract_if(|id, call| may_leave(id, call)) {
            let _ = call
                .caller
                .send(Err(Failure::Interrupted(blocked_by_another())));
        }
    }

    /// Notes that a call has passed its deadline, unless it is over.
    pub fn abandon(&mut self, id: u64) {
        let Some(call) = self.waiting.remove(&id) else {
            return;
        };
        self.abandoned.insert(id);
        let is_blocked =
            self.silence() >= call.terms.patience / 2 && !self.waiting.contains_key(&self.running);
        if id == LOADING || is_blocked {
            self.end(Diagnostic::new(KILLED_AT_DEADLINE));
        }
        // Only killing the process group ends a program for sure.
        self.is_draining |= call.started_program;
    }

    /// Whether the worker must be killed now. If so, the reason is noted.
    pub fn needs_kill(&mut self, patience: Duration) -> bool {
        let is_blocked = self.abandoned.contains(&self.running) && self.silence() >= patience;
        if is_blocked || (self.is_draining && self.is_idle()) {
            self.end(Diagnostic::new(KILLED_AT_DEADLINE));
        }
        self.ended.is_some()
    }

    /// Notes why the worker is killed or gone. Gives `false` if there already is a reason.
    pub fn end(&mut self, reason: Diagnostic) -> bool {
        let is_first = self.ended.is_none();
        self.ended.get_or_insert(reason);
        is_first
    }

    /// Fails every call. Call it after the worker's last words have been heard: they tell which calls had started.
    pub fn fail_all(&mut self) {
        let reason = self
            .ended
            .get_or_insert_with(|| Diagnostic::new("its worker was stopped"));
        for (id, call) in self.waiting.drain() {
            let is_bystander = id != self.running && (call.terms.may_repeat || !call.has_started);
            let failure = if is_bystander {
                Failure::Interrupted
            } else {
                Failure::Final
            };
            let _ = call.caller.send(Err(failure(reason.clone())));
        }
    }
}

fn blocked_by_another() -> Diagnostic {
    Diagnostic::new("its worker was blocked by another event")
}
