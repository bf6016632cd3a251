//! Knows which commands and tool calls destroy work or take a service down. It runs none of them.
//!
//! ```
//! use clawhooks::guard::{Guard, Surroundings};
//!
//! let (guard, anywhere) = (Guard::default(), Surroundings::default());
//! assert_eq!(guard.check_command("ssh db 'dropdb shop'", &anywhere)[0].rule, "database-drop");
//! assert!(guard.check_command("rm -rf node_modules", &anywhere).is_empty());
//! ```

mod code;
mod files;
pub(crate) mod hook;
mod inline;
mod judge;
mod keywords;

mod overwrites;

mod policy;
mod reach;
mod risk;
mod rules;

#[cfg(test)]
mod tests;
mod throwaway;
mod tools;

use std::path::PathBuf;

use files::Disk;
pub use files::{Commit, Surroundings};
use judge::Judge;
pub use keywords::Keywords;
use policy::OwnPattern;
pub use policy::Policy;
pub use reach::{Doomed, Reach, is_made_by_tools, unrestorable};
pub use risk::Risk;
use rules::BUNDLED;

use crate::model::conversation::ToolCall;
use crate::model::effects::shell::Site;

/// The bundled rules, with an operator's own rules and exemptions.
#[derive(Default)]
pub struct Guard {
    policy: Policy,
    guarded: Vec<OwnPattern>,
    allowed: Vec<OwnPattern>,
}

impl Guard {
    /// A guard with this policy.
    pub fn new(policy: Policy) -> Self {
        let guarded = policy
            .guard_commands
            .iter()
            .map(|pattern| OwnPattern::new(pattern))
            .collect();
        let allowed = policy
            .allow_commands
            .iter()
            .map(|pattern| OwnPattern::new(pattern))
            .collect();
        Self {
            policy,
            guarded,
            allowed,
        }
    }

    /// The name and reason of each bundled rule.
    pub fn rules() -> impl Iterator<Item = (&'static str, &'static str)> {
        BUNDLED.iter().map(|rule| (rule.name, rule.reason))
    }

    /// The first few risks of a shell command. If it may look at files, this blocks for up to 1.5 s.
    pub fn check_command(&self, command: &str, around: &Surroundings) -> Vec<Risk> {
        let mut judge = self.judge(around);
        judge.script(command, &Site::default(), false);
        judge.risks
    }

    /// The same for any tool call.
    pub fn check_call(&self, call: &ToolCall, around: &Surroundings) -> Vec<Risk> {
        self.examine(call, around).0
    }

    /// Also gives the files that the call would make.
    pub(crate) fn examine(
        &self,
        call: &ToolCall,
        around: &Surroundings,
    ) -> (Vec<Risk>, Vec<PathBuf>) {
        let mut judge = self.judge(around);
        judge.tool_call(call);
        (judge.risks, judge.disk.new_files)
    }

    fn judge<'a>(&'a self, around: &'a Surroundings) -> Judge<'a> {
        let disk = Disk::new(around, &self.policy);
        Judge {
            disk,
            guarded: self
                .guarded
                .iter()
                .map(|own| own.as_rule("guardCommands"))
                .collect(),
            allowed: self
                .allowed
                .iter()
                .map(|own| own.as_rule("allowCommands"))
                .collect(),
            risks: Vec::new(),
            scripts: 0,
        }
    }
}
