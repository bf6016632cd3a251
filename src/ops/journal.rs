//! Adds what an operator does to the audit log.

use crate::audit::{Log, Record};
use crate::builtin;
use crate::config::Config;
use crate::discover::Inventory;
use crate::event::Event;

/// The audit log, if a running hook keeps one.
pub fn open(config: &Config, inventory: &Inventory) -> Option<Log> {
    inventory.running().find_map(|found| {
        let open = builtin::behind(found)?.audit_log?;
        Some(open(&mut found.settings(config)))
    })
}

/// A record of something that the person at the command line did.
pub fn record(action: &str) -> Record {
    let operator = Event::new("cli", "cli").with("commandSource", "cli").with("senderId", std::env::var("USER").ok());
    Record::of(&operator, action)
}
