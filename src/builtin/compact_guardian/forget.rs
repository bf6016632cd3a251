//! Takes text out of every snapshot, for `memory forget`.

use super::rule::Rule;
use super::snapshot::Snapshot;
use super::store::Store;
use crate::config::Config;
use crate::diagnostic::Result;

/// Drops each stored text for which `is_forgotten(session_key, text)` holds, and counts them.
pub fn forget(
    config: &Config,
    is_forgotten: &dyn Fn(&str, &str) -> bool,
    dry_run: bool,
) -> Result<usize> {
    let store = Store::new(config.places());
    let mut count = 0;
    for mut snapshot in store.all()?.into_iter().flatten() {
        let found = drop_from(&mut snapshot, is_forgotten);
        if found > 0 && !dry_run {
            store.update(&snapshot.session_key, |current| {
                Ok(drop_from(current, is_forgotten))
            })?;
        }
        count += found;
    }
    for agent in config.agent_ids() {
        let is_gone = |pin: &Rule| is_forgotten("", &pin.text);
        let found = store
            .agent_pins(&agent)?
            .iter()
            .filter(|pin| is_gone(pin))
            .count();
        if found > 0 && !dry_run {
            store.change_agent_pins(&agent, |pins| pins.retain(|pin| !is_gone(pin)))?;
        }
        count += found;
    }
    if !dry_run {
        store.remove_all_damaged()?;
    }
    Ok(count)
}

fn drop_from(snapshot: &mut Snapshot, is_forgotten: &dyn Fn(&str, &str) -> bool) -> usize {
    let mut count = 0;
    let mut keeps = |text: &str| {
        let is_gone = is_forgotten(&snapshot.session_key, text);
        count += usize::from(is_gone);
        !is_gone
    };
    snapshot.book.retain(|rule| keeps(&rule.text));
    snapshot.book.remarks.retain(|remark| keeps(&remark.text));
    let task = &mut snapshot.task;
    task.approvals.retain(|approval| keeps(&approval.text));
    task.requests.retain(|request| keeps(&request.text));
    task.open_task.take_if(|request| !keeps(&request.text));
    task.failure.take_if(|command| !keeps(command));
    task.running.retain(|running| keeps(&running.what));
    task.files_changed.retain(|path| keeps(path));
    task.identifiers.retain(|name| keeps(name));
    for plan in &mut task.plans {
        plan.open.retain(|line| keeps(line));
        plan.rest.retain(|line| keeps(line));
    }
    count
}
