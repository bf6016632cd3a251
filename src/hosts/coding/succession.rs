//! Which conversation came last in a project. The hosts give a new session no link to the one before.

use serde::{Deserialize, Serialize};

use super::session::HostSession;
use crate::config::Places;
use crate::diagnostic::Result;
use crate::files::SessionFiles;
use crate::files::stored::Stored;

#[derive(Serialize, Deserialize)]
struct Latest {
    session: String,
}

impl Stored for Latest {
    const VERSION: u32 = 1;
}

fn files(session: &HostSession, places: &Places) -> SessionFiles {
    SessionFiles::on_disk(places.own("hosts").join(&session.host).join("latest"))
}

/// Makes this its project's latest session, and gives the one that was.
pub fn take_place(session: &HostSession, places: &Places) -> Result<Option<HostSession>> {
    let before = files(session, places).update(&session.agent, |latest| {
        Ok(latest.replace(Latest {
            session: session.id.clone(),
        }))
    })?;
    let other = before.filter(|latest| latest.session != session.id);
    Ok(other.and_then(|latest| HostSession::find(places, &session.host, &latest.session)))
}
