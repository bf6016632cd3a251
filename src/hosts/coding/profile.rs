//! What is particular to one coding host.

use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Map, Value};

use crate::claude_protocol::{HookEvent, Input};
use crate::diagnostic::Diagnostic;
use crate::event::Event;
use crate::files::user_path;
use crate::hook::Adapter;
use crate::runtime::Builder;

/// How long the host is told to wait for us.
pub const HOST_TIMEOUT: Duration = Duration::from_secs(60);

/// Events, each with the index of a group of hooks.
pub type Groups = [(HookEvent, usize)];

pub struct Profile {
    /// Its name on our command line, which is also its program's.
    pub name: &'static str,
    pub title: &'static str,
    /// The variable that moves its folder from `~/.NAME`.
    pub home_variable: &'static str,
    /// The file in that folder with the user's hooks.
    pub hooks_file: &'static str,
    /// The events that we ask it for.
    pub events: &'static [HookEvent],
    /// What the user must do once we are in that file.
    pub next_step: &'static str,
    /// It tells of a conversation's end only after the next one may have begun.
    pub reports_end_late: bool,
    /// It takes changed arguments only together with `allow`.
    pub rewrite_needs_allow: bool,
    /// Adds its own fields to our entry for an event.
    pub tune_entry: fn(HookEvent, &mut Map<String, Value>),
    /// Why our entries would not run, given the file's content and the index of each one's group.
    pub obstacle: fn(&Profile, &Value, &Groups) -> Option<Diagnostic>,
    pub adapter: &'static dyn Adapter,
    pub with_adapter: fn(Builder) -> Builder,
    /// The project's folder, if the host names it.
    pub project_dir: fn() -> Option<PathBuf>,
    /// Whether a prompt is one that the person typed.
    pub is_typed: fn(&str) -> bool,
    /// Adds how a finished tool call went to its event.
    pub add_result: fn(&Input, &mut Event),
}

impl Profile {
    pub fn home(&self) -> PathBuf {
        let named = std::env::var_os(self.home_variable).filter(|dir| !dir.is_empty());
        let dir = named.map_or_else(|| PathBuf::from(format!("~/.{}", self.name)), PathBuf::from);
        user_path(dir, &std::env::current_dir().unwrap_or_default())
    }

    pub fn hooks_path(&self) -> PathBuf {
        self.home().join(self.hooks_file)
    }

    /// Whether this user has run it.
    pub fn is_present(&self) -> bool {
        self.home().is_dir()
    }
}
