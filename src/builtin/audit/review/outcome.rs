//! What became of a call. Every view reads it here.

use super::entry::Entry;

/// What a record says became of a call, or of a message that a hook stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CallOutcome {
    /// It ran to its end.
    Ran,
    /// It went on in the background.
    Running,
    /// It was started, and failed.
    Failed,
    /// The host did not start it.
    Skipped,
    /// A rule refused it, and the agent went on in another way.
    Redirected,
    /// A hook refused it.
    Blocked,
    /// A hook asked about it. A later record has the answer.
    Asked,
    /// A person said yes. A later record says whether it then ran.
    Approved,
    /// A person said no.
    Declined,
    /// Nobody could be asked, so it was refused.
    Unasked,
    /// No answer came, and it did not run.
    Unanswered,
}

impl CallOutcome {
    /// Whether a hook or a person kept it from running.
    pub fn is_denial(self) -> bool {
        matches!(
            self,
            Self::Redirected | Self::Blocked | Self::Declined | Self::Unasked | Self::Unanswered
        )
    }
}

impl Entry<'_> {
    /// `None` if the record is about something else.
    pub fn call_outcome(&self) -> Option<CallOutcome> {
        Some(match &*self.action.text() {
            "tool_call" | "tool_end" => match &*self.outcome.text() {
                "running" => CallOutcome::Running,
                "skipped" => CallOutcome::Skipped,
                _ if self.is_failure() => CallOutcome::Failed,
                _ => CallOutcome::Ran,
            },
            "block" if self.outcome.text() == "redirected" => CallOutcome::Redirected,
            "block" => CallOutcome::Blocked,
            "hold" => CallOutcome::Asked,
            "confirm" => CallOutcome::Approved,
            "cancel" => CallOutcome::Declined,
            "unasked" => CallOutcome::Unasked,
            "expire" => CallOutcome::Unanswered,
            _ => return None,
        })
    }

    pub(super) fn is_end_of_turn(&self) -> bool {
        self.field("stage") == "before_agent_finalize"
    }

    /// Whether a guard blocked something, or asked and got no yes.
    pub fn is_denial(&self) -> bool {
        self.call_outcome().is_some_and(CallOutcome::is_denial)
    }
}
