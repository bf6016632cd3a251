//! What the guard finds.

use std::fmt;

use serde::Serialize;

use crate::base::language::{Language, Text};
use crate::model::effects::Backup;

/// One thing that a call would do and that cannot be undone. Its texts have no secrets or control characters.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Risk {
    /// The name of the rule that it meets.
    pub rule: String,
    /// The part of the call that meets it, such as `git reset --hard`.
    pub subject: String,
    /// What that does, such as "throws away uncommitted changes".
    pub reason: String,
    /// What would be lost, where that was cheap to find out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub loss: Option<String>,
    /// Whether there is a copy of all that, if a hook has said.
    #[serde(skip)]
    pub backup: Option<Backup>,
    #[serde(skip)]
    pub(super) language: Language,
}

impl fmt::Display for Risk {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sentence = match &self.loss {
            Some(loss) => self
                .language
                .fill(Text::RiskWithLoss, &[&self.reason, loss]),
            None => self.language.fill(Text::Risk, &[&self.reason]),
        };
        f.write_str(&sentence)?;
        match self.backup {
            Some(backup) => write!(f, " {}", self.language.say(backup.text())),
            None => Ok(()),
        }
    }
}
