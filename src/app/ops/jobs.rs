//! The calls that the owner has allowed a job to make.

use serde::Serialize;

use super::Installation;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::language::Language;
use crate::model::consent::{Refused, RefusedCall, Standing};
use crate::model::store::{Scope, Store};

/// One such call.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Permission {
    /// Such as `the cron job "backup"`.
    pub job: String,
    /// The call, in one line.
    pub call: String,
    /// Whether it holds for every run, and not only for the next.
    pub always: bool,
}

fn is_allowed(call: &RefusedCall) -> bool {
    matches!(
        call.standing,
        Standing::AllowedOnce | Standing::AllowedAlways
    )
}

/// Those of the installation's agent, oldest first.
pub fn permissions(installation: &Installation) -> Result<Vec<Permission>> {
    let refused: Refused =
        Store::new(installation.config.places()).get(Scope::Agent(&installation.agent_id))?;
    let permission = |call: &RefusedCall| Permission {
        job: call.job.in_words(Language::En),
        call: call.hold.subject(),
        always: call.standing == Standing::AllowedAlways,
    };
    Ok(refused
        .calls
        .iter()
        .filter(|call| is_allowed(call))
        .map(permission)
        .collect())
}

/// Ends the one with this number, counted from 1.
pub fn revoke(installation: &Installation, number: usize) -> Result<()> {
    let remove = |refused: &mut Refused| {
        let mut allowed =
            (0..refused.calls.len()).filter(|index| is_allowed(&refused.calls[*index]));
        Some(refused.calls.remove(allowed.nth(number.checked_sub(1)?)?))
    };
    let removed = Store::new(installation.config.places())
        .update(Scope::Agent(&installation.agent_id), remove)?;
    let unknown = || {
        Diagnostic::new(format!("no permission has the number {number}"))
            .fix("`clawhooks guard --jobs` lists them")
    };
    removed.map(drop).ok_or_else(unknown)
}
