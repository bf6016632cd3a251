//! Hands rules on: from a project to the one that it has become, and from a session to its fork.

use super::choices::Choices;
use super::files::Learned;
use super::limits::TaskLimits;
use super::rule_store::RuleStore;
use crate::base::diagnostic::Result;
use crate::model::store::{Scope, Store};

/// The new state is written before the old is removed, and each step can be done again.
pub fn merge_agents(store: &Store, from: &str, to: &str) -> Result<()> {
    RuleStore::merge_agents(store, from, to)?;
    let learned: Learned = store.get(Scope::Agent(from))?;
    store.update(Scope::Agent(to), |own: &mut Learned| {
        add_new(&mut own.checks, learned.checks);
        own.read.extend(learned.read);
    })?;
    let choices: Choices = store.get(Scope::Agent(from))?;
    store.update(Scope::Agent(to), |own: &mut Choices| {
        add_new(&mut own.dropped, choices.dropped);
        add_new(&mut own.allowed, choices.allowed);
    })?;
    store.take::<Learned>(Scope::Agent(from))?;
    store.take::<Choices>(Scope::Agent(from)).map(drop)
}

fn add_new<T: PartialEq>(own: &mut Vec<T>, mut more: Vec<T>) {
    more.retain(|item| !own.contains(item));
    own.append(&mut more);
}

pub fn fork_session(store: &Store, from: &str, to: &str) -> Result<()> {
    RuleStore::copy_session(store, from, to)?;
    store.copy::<TaskLimits>(Scope::Session(from), Scope::Session(to))
}
