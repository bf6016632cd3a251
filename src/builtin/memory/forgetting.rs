//! Forgets everywhere: in notes and their indexes, rules, snapshots, and all that waits for a prompt.

use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::base::diagnostic::Result;
use crate::base::files;
use crate::builtin::memory::notes::{NoteRemoval, Progress, Prompts, Removal};
use crate::builtin::rules::task::TaskSnapshot;
use crate::builtin::rules::{Choices, Review, RuleStore, TaskLimits};
use crate::builtin::undo::{Copies, Limits, Unwanted};
use crate::model::config::Config;
use crate::model::consent::{Offer, Refused, Waiting};
use crate::model::event::Event;
use crate::model::pending::{Notices, Pending};
use crate::model::store::{Reached, Scope, Store};

/// What forgetting removes, or would remove.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Forgetting {
    /// What each note loses.
    pub notes: Vec<NoteRemoval>,
    /// How many texts that wait for a prompt go, such as handoffs.
    pub handoffs: usize,
    /// How many of compact-guardian's rules, pins and task items go.
    pub snapshot_items: usize,
    /// Whether it has been done.
    pub removed: bool,
}

impl Forgetting {
    /// Whether nothing that is stored has the words.
    pub fn is_empty(&self) -> bool {
        self.notes.is_empty() && self.handoffs + self.snapshot_items == 0
    }
}

/// Acts on one agent's state, or without one on everyone's.
pub fn forget(
    store: &Store,
    config: &Config,
    agent: Option<&str>,
    mut removal: Removal,
    dry_run: bool,
) -> Result<Forgetting> {
    let _no_saves = (!dry_run)
        .then(|| files::lock_dir(&store.folder::<Progress>()))
        .transpose()?;
    if !dry_run {
        removal.apply(
            config.places(),
            agent.map_or(Scope::Installation, Scope::Agent),
        )?;
        follow_renames(store, &removal)?;
        // An earlier state of any note may have the words.
        let is_note = |path: &Path| {
            path.iter().any(|name| name == "memory")
                && path
                    .extension()
                    .is_some_and(|extension| extension.eq_ignore_ascii_case("md"))
        };
        let copies = Copies::new(config.places(), Limits::default());
        copies.forget(&Unwanted::Files(&is_note))?;
        copies.forget(&Unwanted::Words(agent, &|text| removal.covers(text)))?;
    }
    let agent_of = |key: &str| config.agent_of(&Event::new("", key));
    let reach = Reached {
        agent,
        agent_of: &agent_of,
    };
    let goes = |text: &str| removal.covers(text);

    // The rules come first, since that moves them out of older snapshots.
    let snapshot_items = RuleStore::forget(store, &reach, &goes, dry_run)?
        + store.forget::<TaskSnapshot>(&reach, &goes, dry_run)?;
    store.forget::<Review>(&reach, &goes, dry_run)?;
    store.forget::<TaskLimits>(&reach, &goes, dry_run)?;
    store.forget::<Progress>(&reach, &goes, dry_run)?;
    store.forget::<Offer>(&reach, &goes, dry_run)?;
    store.forget::<Choices>(&reach, &goes, dry_run)?;
    // Until the next prompt, a handoff is in both of these.
    let handoffs = store
        .forget::<Prompts>(&reach, &goes, dry_run)?
        .max(store.forget::<Pending>(&reach, &goes, dry_run)?);
    let others = store.forget::<Notices>(&reach, &goes, dry_run)?
        + store.forget::<Waiting>(&reach, &goes, dry_run)?
        + store.forget::<Refused>(&reach, &goes, dry_run)?
        + store.forget_outside_types(&reach, &goes, dry_run)?;
    Ok(Forgetting {
        notes: removal.notes,
        handoffs: handoffs + others,
        snapshot_items,
        removed: !dry_run,
    })
}

/// A conversation that goes on must find its note, and a name that is gone must not stay behind.
fn follow_renames(store: &Store, removal: &Removal) -> Result<()> {
    let moved = removal
        .notes
        .iter()
        .filter(|note| note.whole || note.renamed_to.is_some());
    let moves: Vec<(PathBuf, Option<PathBuf>)> = moved
        .map(|note| (note.path.clone(), note.renamed_to.clone()))
        .collect();
    Progress::follow(store, &moves)
}
