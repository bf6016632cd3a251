//! What a native hook declares, so that nothing else needs to know its name.

use std::sync::Arc;

use serde_json::{Map, Value};

use crate::base::diagnostic::{Diagnostic, Result};
use crate::builtin::audit::Log;
use crate::model::config::{Config, Settings};
use crate::model::hook::DynHook;
use crate::model::manifest::{Activation, Manifest};

type OwnSetting = fn(&Config, &mut Vec<Diagnostic>) -> Option<Manifest>;

type WhenDisabled = fn(&Config) -> Result<Option<String>>;

/// A native hook before it has its settings.
pub struct Builtin {
    pub name: &'static str,
    /// Its `HOOK.md`.
    pub manual: &'static str,
    pub build: fn(&mut Settings) -> Arc<dyn DynHook>,
    /// How the config's hook entries switch it on.
    pub activation: Activation,
    /// Whether `init` recommends it.
    pub is_recommended: bool,
    /// Its manifest, if a setting outside its entry switches it on. It adds what is wrong with that setting.
    pub by_own_setting: Option<OwnSetting>,
    /// It does less where nobody is the owner, so `init` and `status` say how to name one.
    pub needs_owner: bool,
    /// What it costs with these settings, which `attach` tells the operator.
    pub cost: fn(&mut Settings) -> Option<&'static str>,
    /// What `info` shows besides its manual, for the agent with this id.
    pub info: Option<fn(&mut Settings, &str) -> Result<Details>>,
    /// What `status` shows besides its runs.
    pub status: Option<fn(&Config) -> Result<Details>>,
    /// Cleans up when it is switched off, and gives what the operator should know.
    pub when_disabled: Option<WhenDisabled>,
    /// The log that it keeps, to which commands such as `enable` add their own records.
    pub audit_log: Option<fn(&mut Settings) -> Log>,
}

impl Builtin {
    pub const fn new(
        name: &'static str,
        manual: &'static str,
        build: fn(&mut Settings) -> Arc<dyn DynHook>,
    ) -> Self {
        let activation = Activation::Selected;
        Self {
            name,
            manual,
            build,
            activation,
            is_recommended: false,
            by_own_setting: None,
            needs_owner: false,
            cost: |_| None,
            info: None,
            status: None,
            when_disabled: None,
            audit_log: None,
        }
    }

    pub fn manifest(&self) -> Manifest {
        Manifest::bundled(self.manual)
    }
}

/// What a native hook has to tell an operator about its work.
#[derive(Debug, Default)]
pub struct Details {
    /// Fields for the JSON report.
    pub fields: Map<String, Value>,
    /// The same for people.
    pub lines: Vec<String>,
    /// The same for people, where it is a list.
    pub table: Option<Table>,
    /// What needs mending.
    pub problems: Vec<Diagnostic>,
}

/// Rows of text under a header.
#[derive(Debug)]
pub struct Table {
    /// The columns' names.
    pub header: &'static [&'static str],
    /// The cells.
    pub rows: Vec<Vec<String>>,
}
