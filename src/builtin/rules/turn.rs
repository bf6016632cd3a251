//! What is allowed in the present turn, and what has been asked in it.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::base::diagnostic::Result;
use crate::builtin::rules::choices::Allowance;
use crate::builtin::rules::plain::Orders;
use crate::model::store::{Scope, Store, Stored};

const MAX_REMEMBERED: usize = 50;
const MAX_SENTENCES: usize = 100;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Turn {
    /// The host's id for it.
    pub run_id: Option<String>,
    /// The digest of its latest message.
    pub message: String,
    pub orders: Orders,
    /// What a "yes" to the agent's last message would order.
    pub offer: Orders,
    /// What approvals in this turn have let through.
    pub approved: Vec<Allowance>,
    /// The digests of the calls that were redirected.
    pub redirected: Vec<String>,
    /// The newest last. They outlast the turn, since an answer may come in the next.
    pub questions: Vec<Question>,
    /// The digests of the problems with rule files that the owner has been told of.
    pub told: Vec<String>,
    /// The ids of the owner's latest sentences, by which a check can show that it quotes them.
    pub sentences: Vec<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Question {
    pub call_key: String,
    /// What a yes lets through for the rest of the turn.
    pub for_turn: Vec<Allowance>,
    /// What "always" lets through.
    pub for_good: Vec<Allowance>,
}

impl Stored for Turn {
    const NAME: &str = "permits";
    const VERSION: u32 = 2;
    const KEPT_FOR: Option<Duration> = Some(Duration::from_secs(24 * 3600));
    const IS_DISPOSABLE: bool = true;
}

impl Turn {
    /// A record that cannot be read permits nothing.
    pub fn of(store: &Store, chat: &str) -> Self {
        store.get(Scope::Session(chat)).unwrap_or_default()
    }

    /// Where the host cannot ask, the yes to a repeated call begins a turn, in which that call is made once more.
    pub fn begin(&mut self, is_yes: bool) {
        let last = std::mem::take(self);
        (self.questions, self.sentences) = (last.questions, last.sentences);
        self.redirected = if is_yes { last.redirected } else { Vec::new() };
    }

    /// Most changes leave it as it is, and take no lock.
    pub fn change(store: &Store, chat: &str, change: impl Fn(&mut Self)) -> Result<()> {
        let before = Self::of(store, chat);
        let mut after = before.clone();
        change(&mut after);
        if after == before {
            return Ok(());
        }
        store.update(Scope::Session(chat), |turn: &mut Self| {
            change(turn);
            turn.sentences
                .drain(..turn.sentences.len().saturating_sub(MAX_SENTENCES));
            turn.redirected
                .drain(..turn.redirected.len().saturating_sub(MAX_REMEMBERED));
            turn.questions
                .drain(..turn.questions.len().saturating_sub(MAX_REMEMBERED));
        })
    }
}
