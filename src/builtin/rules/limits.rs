//! The bans of a conversation that no rulebook keeps, such as "just explain, don't change anything".

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::model::store::Stored;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TaskLimits {
    /// Oldest first.
    pub limits: Vec<Limit>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Limit {
    /// The owner's sentence, masked.
    pub text: String,
    #[serde(alias = "origin")]
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Span {
    /// It is about the task at hand. Unless it awaits the owner's word, their next order ends it.
    #[serde(alias = "limit")]
    Task { awaits_word: bool },
    /// It is a standing rule, and compact-guardian is not there to keep it.
    Lasting,
}

impl Stored for TaskLimits {
    const NAME: &str = "enforced";
    const VERSION: u32 = 2;
    const KEPT_FOR: Option<Duration> = Some(Duration::from_secs(30 * 24 * 3600));
    const IS_DISPOSABLE: bool = true;
    const QUOTES_CONVERSATION: bool = true;

    fn forget(&mut self, is_forgotten: &dyn Fn(&str) -> bool) -> usize {
        self.limits
            .extract_if(.., |limit| is_forgotten(&limit.text))
            .count()
    }
}
