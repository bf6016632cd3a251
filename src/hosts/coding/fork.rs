//! A session that begins as a copy of another.

use std::io::{BufRead, BufReader, Read};

use serde_json::Value;

use super::exchange::Exchange;
use super::session::HostSession;
use crate::base::diagnostic::Result;
use crate::base::{json, platform};
use crate::builtin::memory::notes::ForkedAt;
use crate::builtin::rules;
use crate::model::event::SessionKey;
use crate::model::store::{Scope, Store};

const OPENING_BYTES: u64 = 4 << 20;
const OPENING_LINES: usize = 20;

impl Exchange<'_> {
    /// It takes over its parent's rules, and leaves what was said before to its parent's note.
    pub fn begin_fork(&self) -> Result<()> {
        let (places, key) = (self.config.places(), &self.session.key);
        let named = self
            .parents_id()
            .and_then(|id| HostSession::find(places, self.host.name, &id));
        // The host may not have written the transcript yet. One forks the session that one is in.
        let latest = || HostSession::latest(places, &[self.host], SessionKey(key).agent()?);
        let Some(parent) = named.or_else(latest).filter(|parent| parent.key != *key) else {
            return Ok(());
        };
        let store = Store::new(places);
        rules::fork_session(&store, &parent.key, key)?;
        store.save(
            Scope::Session(key),
            ForkedAt {
                time: chrono::Utc::now(),
            },
        )
    }

    fn parents_id(&self) -> Option<String> {
        let file =
            platform::open_for_reading(self.input.transcript_path.as_ref()?.as_ref()).ok()?;
        let lines = BufReader::new(file.take(OPENING_BYTES))
            .lines()
            .map_while(std::io::Result::ok);
        lines.take(OPENING_LINES).find_map(|line| {
            let line: Value = json::parse(&line).ok()?;
            let about = &line["payload"];
            let ids = [
                &line["forkedFrom"]["sessionId"],
                &about["forked_from_id"],
                &about["history_base"]["thread_id"],
                &line["sessionId"],
            ];
            ids.iter()
                .filter_map(|id| id.as_str())
                .find(|id| *id != self.session.id)
                .map(Into::into)
        })
    }
}
