//! What clawhooks must know of a host in order to attach to it.

use std::io::Read;
use std::ops::ControlFlow;
use std::path::PathBuf;

use chrono::{DateTime, Utc};

use crate::base::diagnostic::Result;
use crate::base::language::Language;
use crate::model::config::{Config, Places};
use crate::model::conversation::Entry;
use crate::model::event::Event;
use crate::model::hook::Context;

/// A host that `clawhooks attach` knows. Its formats are behind its [`Adapter`](crate::Adapter).
pub trait KnownHost: Send + Sync {
    /// Its name on the command line.
    fn name(&self) -> &'static str;

    /// Its name for people.
    fn title(&self) -> &'static str;

    /// Whether this user has it.
    fn is_present(&self) -> bool;

    /// What the hooks will see, which the user agrees to by attaching.
    fn consent(&self) -> &'static str;

    /// What the user must know, or do, after attaching.
    fn next_step(&self) -> &'static str;

    /// Puts us into the host's settings. A `dry_run` writes nothing.
    fn attach(&self, places: &Places, dry_run: bool) -> Result<HostChanges>;

    /// Undoes [`attach`](Self::attach).
    fn detach(&self, places: &Places, dry_run: bool) -> Result<HostChanges>;

    /// Reads one event in the host's protocol, runs the hooks, and gives the answer to print. It cannot fail:
    /// under a guard, a failure is a denial. `None` if the host keeps `clawhooks serve` running instead.
    fn answer(&'static self, places: &Places, input: &mut dyn Read) -> Option<String>;

    /// A context with its adapter, and the conversations in its transcripts. One that cannot be opened is an error.
    fn old_conversations(&'static self, config: &Config)
    -> (Context, Vec<Result<OldConversation>>);

    /// Shows `visit` each step of one of those, oldest first, with its calls' arguments. `cx` is the one that came with it.
    fn replay(
        &self,
        conversation: &OldConversation,
        cx: &Context,
        visit: &mut dyn FnMut(PastStep),
    ) -> Result<()> {
        let mut steps = Vec::new();
        cx.0.adapter
            .read_back(&conversation.event, cx.config(), &mut |entry, time| {
                let is_start = entry == Entry::Reset;
                steps.push(PastStep {
                    entry,
                    time,
                    folder: None,
                    branch: None,
                });
                if is_start {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            })?;
        steps.into_iter().rev().for_each(visit);
        Ok(())
    }

    /// A sentence that names the host's own copies of a conversation, which forgetting cannot reach.
    fn transcripts_notice(&self, language: Language) -> String;
}

/// A conversation that a host has stored.
#[non_exhaustive]
pub struct OldConversation {
    /// An event that leads to its transcript.
    pub event: Event,
    /// Tells it from the other conversations with the same session key. For the one that may go on, it is that key.
    pub id: String,
    /// Where it is stored.
    pub file: PathBuf,
    /// The size of its transcript, which grows if it goes on.
    pub bytes: u64,
}

/// One entry of a stored conversation, with what the host noted beside it.
#[non_exhaustive]
pub struct PastStep {
    /// What happened.
    pub entry: Entry,
    /// When.
    pub time: Option<DateTime<Utc>>,
    /// The folder that the agent was in.
    pub folder: Option<PathBuf>,
    /// The branch that was checked out there.
    pub branch: Option<String>,
}

/// What attaching or detaching does.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct HostChanges {
    /// One line for each change. With none, there is nothing to do.
    pub changes: Vec<String>,
    /// What the user should know besides.
    pub notes: Vec<String>,
    /// The filters and guards that no longer run.
    pub stopped: Vec<String>,
}
