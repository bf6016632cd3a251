//! Which conversation a new one follows, in one worktree. The hosts give a new session no link to the one before.

use std::time::Duration;

use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};

use super::session::HostSession;
use crate::base::diagnostic::Result;
use crate::hosts::project;
use crate::model::config::Places;
use crate::model::store::{Scope, Store, Stored};

/// A conversation that starts later than this after the last is a new matter, and gets no handoff.
const FOLLOWS_WITHIN: TimeDelta = TimeDelta::hours(2);

/// The sessions that have lately had a prompt in a worktree, and that no other has followed.
#[derive(Default, Serialize, Deserialize)]
pub struct Recent {
    /// Oldest first.
    sessions: Vec<Seen>,
}

#[derive(Serialize, Deserialize)]
struct Seen {
    host: String,
    id: String,
    at: DateTime<Utc>,
    state: Standing,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Standing {
    Open,
    /// A new session has taken its handoff, but it may still be open in another terminal.
    PresumedOver,
    Exited,
    /// The next session in the same terminal is about to start.
    Cleared,
}

impl Stored for Recent {
    const NAME: &str = "hosts/worktrees";
    const VERSION: u32 = 1;
    const KEPT_FOR: Option<Duration> = Some(Duration::from_secs(24 * 3600));
    const IS_DISPOSABLE: bool = true;
}

/// The first format named one session for each host and worktree.
#[derive(Serialize, Deserialize)]
struct Latest {
    session: String,
}

impl Stored for Latest {
    const NAME: &str = "latest";
    const VERSION: u32 = 1;
}

impl Recent {
    /// Records how things stand with a session. An end counts only if no other session has followed it yet.
    pub fn note(session: &HostSession, state: Standing, places: &Places) -> Result<()> {
        Self::update(session, places, |sessions| {
            let before = sessions.extract_if(.., |seen| seen.id == session.id).last();
            if state == Standing::Open
                || before.is_none_or(|before| before.state != Standing::PresumedOver)
            {
                sessions.push(Seen {
                    host: session.host.clone(),
                    id: session.id.clone(),
                    at: Utc::now(),
                    state,
                });
            }
        })
    }

    /// The session that this new one follows. A host that reports an end late gives no sign of which one was
    /// left, so there an open session counts, if it is idle and the only one.
    pub fn predecessor(
        session: &HostSession,
        is_after_clear: bool,
        ends_late: bool,
        places: &Places,
    ) -> Result<Option<HostSession>> {
        let find = |seen: &Seen| HostSession::find(places, &seen.host, &seen.id);
        Self::update(session, places, |sessions| {
            let may_be_open = |seen: &Seen| {
                seen.host == session.host
                    && matches!(seen.state, Standing::Open | Standing::PresumedOver)
            };
            let open: Vec<usize> = (0..sessions.len())
                .filter(|index| may_be_open(&sessions[*index]))
                .collect();
            let wanted = if is_after_clear {
                Standing::Cleared
            } else {
                Standing::Exited
            };
            let ended = sessions.iter().rposition(|seen| seen.state == wanted);
            let left = match open[..] {
                [only] if ends_late && sessions[only].state == Standing::Open => {
                    Some(only).filter(|only| {
                        is_after_clear || find(&sessions[*only]).is_some_and(|open| !open.is_busy)
                    })
                }
                _ => None,
            };
            let index = ended.max(left)?;
            let before = find(&sessions[index]);
            if Some(index) == left && !is_after_clear {
                sessions[index].state = Standing::PresumedOver;
            } else {
                sessions.remove(index);
            }
            // An older conversation is no longer the last one.
            sessions.retain(|seen| seen.state != Standing::Exited);
            before.filter(|before| before.id != session.id)
        })
    }

    fn update<T>(
        session: &HostSession,
        places: &Places,
        change: impl FnOnce(&mut Vec<Seen>) -> T,
    ) -> Result<T> {
        let former = project::agent_id(&format!("{}-", session.host), &session.project);
        let latest = Store::new(places)
            .within("hosts")
            .within(&session.host)
            .take::<Latest>(Scope::Agent(&former))?;
        let latest = latest
            .and_then(|latest| HostSession::find(places, &session.host, &latest.session))
            .filter(|latest| latest.has_ended);
        Store::new(places).update(
            Scope::Agent(&session.project.to_string_lossy()),
            |recent: &mut Self| {
                recent
                    .sessions
                    .extend(latest.map(|HostSession { host, id, .. }| Seen {
                        host,
                        id,
                        at: Utc::now(),
                        state: Standing::Exited,
                    }));
                recent
                    .sessions
                    .retain(|seen| Utc::now() - seen.at < FOLLOWS_WITHIN);
                change(&mut recent.sessions)
            },
        )
    }
}
