//! What a person has decided about an agent's rules, apart from the rules themselves.

use serde::{Deserialize, Serialize};

use crate::model::store::Stored;

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Choices {
    /// The ids of the rules in files that this person has dropped.
    pub dropped: Vec<String>,
    pub allowed: Vec<Allowance>,
    /// The owner's direct chats that have rules. Those hold in all of the agent's sessions.
    pub owners_chats: Vec<String>,
    /// The instruction files of which they have been told that no model has read them.
    pub told_unread: Vec<String>,
}

/// One kind of call that a rule lets through.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Allowance {
    /// The rule's id.
    pub rule: String,
    /// The act and its target, as in `git push main`.
    pub call: String,
}

impl Stored for Choices {
    const NAME: &str = "rule-choices";
    const VERSION: u32 = 1;
    const IS_PER_AGENT: bool = true;

    fn forget(&mut self, is_forgotten: &dyn Fn(&str) -> bool) -> usize {
        self.allowed
            .extract_if(.., |allowance| is_forgotten(&allowance.call))
            .count()
    }
}
