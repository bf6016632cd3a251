//! Remembers each workspace's last run, and decides from it whether another is due.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::base::diagnostic::Result;
use crate::base::{redact, text};
use crate::model::config::{Places, Zone};
use crate::model::hook::{HookError, NoHost};
use crate::model::store::{Scope, Store, Stored};

/// When `BOOT.md` runs.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum BootMode {
    /// At every start.
    #[serde(alias = "every-start")]
    Always,
    /// Until a run succeeds.
    Once,
    /// When its text has changed.
    #[serde(alias = "onChange", alias = "change")]
    OnChange,
}

/// The last run in each workspace: `<state>/clawhooks/boot-md.json`.
#[derive(Default, Serialize, Deserialize)]
pub struct History {
    pub workspaces: BTreeMap<PathBuf, Run>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Run {
    pub outcome: RunOutcome,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    pub at: DateTime<Utc>,
    /// The latest start that this run covers. Each start in a crash loop moves it, so the loop gives one run.
    last_start: DateTime<Utc>,
    /// Digests of the text that was last handed to the host, and of the last that it finished.
    attempted: Option<String>,
    completed: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum RunOutcome {
    /// Still running, or cut short by a crash.
    #[default]
    Started,
    Ran,
    Failed,
    NoHost,
}

impl Stored for History {
    const NAME: &str = "boot-md";
    const VERSION: u32 = 1;
}

impl History {
    pub fn read(places: &Places) -> Result<Self> {
        Store::new(places).get(Scope::Installation)
    }

    pub fn update<T>(
        places: &Places,
        workspace: &Path,
        change: impl FnOnce(&mut Run) -> T,
    ) -> Result<T> {
        Store::new(places).update(Scope::Installation, |history: &mut Self| {
            change(history.workspaces.entry(workspace.into()).or_default())
        })
    }
}

impl std::fmt::Display for Run {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.outcome.serialize(&mut *f)?;
        write!(f, " at {}", Zone::shown().local(self.at).format("%F %T"))?;
        self.reason
            .iter()
            .try_for_each(|reason| write!(f, " ({reason})"))
    }
}

impl Run {
    /// Claims this start for a run, or says why there is none.
    pub fn claim(
        &mut self,
        mode: BootMode,
        cooldown: Duration,
        content: String,
        now: DateTime<Utc>,
    ) -> Result<(), &'static str> {
        let is_same = |known: &Option<String>| known.as_ref() == Some(&content);
        let is_recent = (now - self.last_start)
            .abs()
            .to_std()
            .is_ok_and(|gap| gap < cooldown);
        self.last_start = now;
        match mode {
            BootMode::Once if self.completed.is_some() => Err("it has run once already"),
            BootMode::OnChange if is_same(&self.completed) => {
                Err("it has not changed since it ran")
            }
            _ if is_recent && is_same(&self.attempted) => {
                Err("within the cooldown after the last start")
            }
            _ => {
                self.outcome = RunOutcome::Started;
                self.reason = None;
                self.at = now;
                self.attempted = Some(content);
                Ok(())
            }
        }
    }

    pub fn finish(&mut self, result: &Result<String, HookError>) {
        self.reason = result
            .as_ref()
            .err()
            .map(|error| text::clip(&redact::mask(&error.to_string()), 500).into());
        match result {
            Ok(_) => {
                self.outcome = RunOutcome::Ran;
                self.completed = self.attempted.clone();
            }
            // Nothing was sent, so the next start need not hold back.
            Err(error) if error.is::<NoHost>() => {
                self.outcome = RunOutcome::NoHost;
                self.attempted = None;
            }
            Err(_) => self.outcome = RunOutcome::Failed,
        }
    }
}
