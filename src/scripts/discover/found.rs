//! A hook that is installed, whether or not it can run.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::base::diagnostic::Diagnostic;
use crate::base::json;
use crate::builtin::{self, Builtin};
use crate::model::config::{Config, Settings};
use crate::model::event::Stage;
use crate::model::manifest::{Activation, Manifest};
use crate::scripts::handler::Handler;

/// Where a hook comes from, in OpenClaw's words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Source {
    /// Inside the program.
    #[serde(rename = "openclaw-bundled")]
    Bundled,
    /// `<state>/hooks/` or one of `load.extraDirs`.
    #[serde(rename = "openclaw-managed")]
    Managed,
    /// `<workspace>/hooks/`, where the agent can write.
    #[serde(rename = "openclaw-workspace")]
    Workspace,
    /// A stage script or `requireConfirmation`, which exist by being in the config.
    #[serde(rename = "clawhooks-config")]
    Config,
}

impl Source {
    /// Its name for people.
    pub fn label(self) -> &'static str {
        match self {
            Self::Bundled => "bundled",
            Self::Managed => "managed",
            Self::Workspace => "workspace",
            Self::Config => "config",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Found {
    pub manifest: Manifest,
    pub source: Source,
    /// The hook's own folder, if it has one.
    pub dir: Option<PathBuf>,
    pub manifest_file: Option<PathBuf>,
    /// The script. A native hook has none.
    pub handler: Option<Handler>,
    /// The path of its settings in the config; a number indexes a list.
    pub entry_path: Vec<String>,
    /// Why it cannot be loaded.
    pub problem: Option<Diagnostic>,
    pub activation: Activation,
    /// Stages that it was meant for, though its manifest is gone, broken or misspelt.
    pub intended_stages: Vec<Stage>,
}

impl Found {
    /// Its declaration, if it is a native hook.
    pub fn builtin(&self) -> Option<&'static Builtin> {
        let has_files = self.dir.is_some() || self.handler.is_some() || self.problem.is_some();
        builtin::ALL
            .iter()
            .copied()
            .find(|builtin| !has_files && builtin.name == self.name())
    }

    /// A hook with no files, whose settings are in `hooks.internal.entries`.
    pub fn new(manifest: Manifest, source: Source) -> Self {
        let entry_path = ["hooks", "internal", "entries", manifest.key()]
            .map(Into::into)
            .into();
        Self {
            manifest,
            source,
            dir: None,
            manifest_file: None,
            handler: None,
            entry_path,
            problem: None,
            activation: Activation::Selected,
            intended_stages: Vec::new(),
        }
    }

    pub fn name(&self) -> &str {
        &self.manifest.name
    }

    pub fn handler_file(&self) -> Option<&Path> {
        self.handler.as_ref()?.file()
    }

    /// Its handler, if Node runs that.
    pub fn module(&self) -> Option<&Path> {
        self.handler.as_ref()?.module()
    }

    /// Its raw settings, or `null`.
    pub fn entry<'a>(&self, config: &'a Config) -> &'a Value {
        json::at_path(config.get(&[]), &self.entry_path).unwrap_or(&Value::Null)
    }

    pub fn settings<'a>(&self, config: &'a Config) -> Settings<'a> {
        Settings::new(config, self.entry_path.join("."), self.entry(config))
    }

    /// The config path of one of its settings.
    pub fn setting_path<'a>(&'a self, setting: &'a str) -> Vec<&'a str> {
        self.entry_path
            .iter()
            .map(String::as_str)
            .chain([setting])
            .collect()
    }

    /// One of its true or false settings.
    pub fn flag(&self, config: &Config, setting: &str) -> Option<bool> {
        json::boolean(json::member(self.entry(config), setting))
    }

    /// Whether it is a folder that lacks a `HOOK.md` or a handler.
    pub fn is_partial(&self) -> bool {
        self.dir.is_some() && (self.manifest_file.is_none() || self.handler.is_none())
    }

    /// Whether we run this folder's hook in place of the gateway: the operator chose so, or it is no module.
    pub fn is_isolated(&self, config: &Config) -> bool {
        let replaces_another = self.source == Source::Workspace && self.prefers_workspace(config);
        let is_command = self.handler.is_some() && self.module().is_none();
        // The gateway would ignore it.
        let lacks_manual = self.handler.is_some()
            && self
                .manifest_file
                .as_deref()
                .is_none_or(|file| !file.ends_with("HOOK.md"));
        self.dir.is_some()
            && (self.flag(config, "isolate") == Some(true)
                || is_command
                || replaces_another
                || lacks_manual)
    }

    /// Whether `enable --from workspace` was used for its entry.
    pub fn prefers_workspace(&self, config: &Config) -> bool {
        json::member(self.entry(config), "from") == "workspace"
    }
}
