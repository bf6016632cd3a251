//! The daily review. The host asks each minute whether it is due, and says when it has sent it.

use chrono::{NaiveDate, TimeDelta};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::chat::{self, Period};
use super::settings::CommandLoggerSettings;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::model::config::Zone;
use crate::model::conversation::address;
use crate::model::event::Event;
use crate::model::hook::Context;
use crate::model::store::{Scope, Store, Stored};

pub const EVENT: &str = "audit:daily";

#[derive(Serialize, Deserialize)]
struct LastSent {
    day: NaiveDate,
}

impl Stored for LastSent {
    const NAME: &str = "audit-daily";
    const VERSION: u32 = 1;
}

/// If the review is due, it becomes the event's message, and `channel` and `to` say who gets it.
pub fn offer(event: &mut Event, cx: &Context, settings: &CommandLoggerSettings) -> Result<()> {
    let config = cx.config();
    let store = Store::new(config.places());
    config.time_zone().unwrap_or_default().show();
    let now = Zone::shown().local(event.timestamp).naive_local();
    if event.context.get("sent") == Some(&Value::Bool(true)) {
        return store.save(Scope::Installation, LastSent { day: now.date() });
    }
    let is_time = settings.daily_at.is_some_and(|time| now.time() >= time);
    if !is_time
        || store
            .lock::<LastSent>(Scope::Installation)?
            .value
            .is_some_and(|last| last.day == now.date())
    {
        return Ok(());
    }
    let owners = event
        .context
        .get("owners")
        .and_then(Value::as_array)
        .into_iter()
        .flatten()
        .filter_map(Value::as_str);
    let mut people = settings.daily_to.as_deref().into_iter().chain(owners);
    let Some((channel, to)) = people.find_map(address) else {
        let problem = Diagnostic::new("the daily audit review has nobody to go to");
        event.warn(problem.fix(r#"set command-logger's `dailyTo`, such as "telegram:1001""#));
        return Ok(());
    };
    event.context.set("channel", channel);
    event.context.set("to", to);
    let mut in_main_chat = Event::new(EVENT, format!("agent:{}:main", config.default_agent()));
    in_main_chat.timestamp = event.timestamp;
    event.messages.push(chat::text(
        &in_main_chat,
        cx,
        Period::Last(TimeDelta::days(1)),
        true,
    )?);
    Ok(())
}
