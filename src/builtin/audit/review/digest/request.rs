//! What a digest is asked for.

use std::collections::HashMap;

use chrono::{DateTime, Utc};

use crate::base::language::Language;
use crate::builtin::audit::review::Filter;

/// What a digest is about, and what it needs besides the log.
pub struct DigestRequest<'a> {
    /// The records.
    pub filter: Filter,
    /// If set, only this session and its subagents.
    pub chat: Option<&'a str>,
    /// The language to tell it in.
    pub language: Language,
    /// The present time.
    pub now: DateTime<Utc>,
    /// A line for each refused job that waits for the owner.
    pub waiting: Vec<String>,
    /// The words of the rules that were said in a chat, by the ids under which the log has them.
    pub said_rules: HashMap<String, String>,
    /// The most lines in a part.
    pub limit: usize,
}
