//! The audit log's digest, outside a chat.

use chrono::{TimeDelta, Utc};

use super::Installation;
use super::place::Place;
use crate::base::diagnostic::Result;
use crate::base::language::Language;
use crate::builtin::audit::hook::{said_rules, waiting_lines};
use crate::builtin::audit::review::{Digest, DigestRequest, Filter, Search, Snapshot};
use crate::model::consent::Refused;
use crate::model::store::Store;

/// Without a start in the filter, it covers this much before the newest record.
const DEFAULT_PERIOD: TimeDelta = TimeDelta::days(7);

/// Gives it with the filter that it used. Without an installation, as with a broken config, it has only what the log holds.
pub fn digest(
    log: &Snapshot,
    mut filter: Filter,
    installation: Option<&Installation>,
    limit: usize,
) -> Result<(Digest, Filter)> {
    if filter.since.is_none() {
        let newest = Search::new(log, filter.clone(), &|_| {})?.newest_entries(1)?;
        filter.since = newest
            .first()
            .map(|record| record.entry().time - DEFAULT_PERIOD);
    }
    let mut request = DigestRequest {
        filter,
        chat: None,
        language: Language::En,
        now: Utc::now(),
        waiting: Vec::new(),
        said_rules: Default::default(),
        limit,
    };
    if let Some(installation) = installation {
        request.said_rules =
            said_rules(&Place::of(installation, None, &std::env::current_dir()?).rules(&[]));
        for (agent, refused) in Store::new(installation.config.places())
            .all::<Refused>()?
            .into_iter()
            .flatten()
        {
            if request.filter.agents.is_empty()
                || agent.is_some_and(|agent| request.filter.agents.contains(&agent))
            {
                request
                    .waiting
                    .extend(waiting_lines(&refused, Language::En));
            }
        }
    }
    Ok((Digest::of(log, &request)?, request.filter))
}
