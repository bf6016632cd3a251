//! Adds what an operator does to the audit log.

use crate::base::diagnostic::Result;
use crate::builtin::audit::{Log, Record};
use crate::model::config::Config;
use crate::model::event::Event;
use crate::scripts::discover::Inventory;

/// The audit log, if a running hook keeps one.
pub fn open(config: &Config, inventory: &Inventory) -> Option<Log> {
    inventory.running().find_map(|found| {
        let open = found.builtin()?.audit_log?;
        Some(open(&mut found.settings(config)))
    })
}

/// Records something that the person at the command line has done, with a field that says more.
pub fn add(config: &Config, action: &str, detail: Option<(&str, String)>) -> Result<()> {
    let Some(log) = open(
        config,
        &crate::runtime::inventory(config, &config.default_agent()),
    ) else {
        return Ok(());
    };
    let mut record = record(action);
    if let Some((field, value)) = detail {
        record = record.with(field, value);
    }
    log.append(&record).map_err(|problem| {
        problem.reworded(|message| format!("it was done, but not logged: {message}"))
    })
}

pub fn record(action: &str) -> Record {
    let operator = Event::new("cli", "cli")
        .with("commandSource", "cli")
        .with("senderId", system_user());
    Record::of(&operator, action)
}

/// Cron jobs and containers often have no `USER`.
fn system_user() -> String {
    let name = ["USER", "LOGNAME"]
        .into_iter()
        .find_map(|name| std::env::var(name).ok().filter(|name| !name.is_empty()));
    name.unwrap_or_else(|| match rustix::process::getuid().as_raw() {
        0 => "root".into(),
        id => format!("uid {id}"),
    })
}
