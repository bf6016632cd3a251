//! What is particular to one coding host.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Map, Value};

use super::transcript::{Format, Prompt};
use crate::base::diagnostic::Diagnostic;
use crate::base::files::user_path;
use crate::model::claude_protocol::{HookEvent, Input, Output};
use crate::model::config::Places;
use crate::model::event::Event;
use crate::model::store::Store;

/// How long the host is told to wait for us.
pub const HOST_TIMEOUT: Duration = Duration::from_secs(60);

/// Events, each with the index of a group of hooks.
pub type Groups = [(HookEvent, usize)];

/// How a host is given commands, and where a person keeps their own.
#[derive(Clone, Copy)]
pub struct CommandFormat {
    /// What is typed before the name of one of ours.
    pub prefix: &'static str,
    /// The files in its home that make a command with this name, description and text.
    pub files: fn(&str, &str, &str) -> Vec<(String, String)>,
    /// Where a command with the name `{}` would be, in its home or in its folder in a project.
    pub own_places: &'static [&'static str],
}

/// Which instruction files a host loads.
#[derive(Clone, Copy)]
pub struct Instructions {
    pub at_start: fn(&Site) -> Vec<PathBuf>,
    /// Once the agent works in this subfolder.
    pub in_subfolder: fn(&Path, &Site) -> Vec<PathBuf>,
    /// Those that a file with this content and path brings in.
    pub imports: fn(&str, &Path) -> Vec<PathBuf>,
}

/// Where a session runs.
pub struct Site<'a> {
    /// The host's own folder.
    pub home: PathBuf,
    pub project: &'a Path,
    /// The project, or a folder in it.
    pub start: &'a Path,
}

#[derive(Clone, Copy)]
pub struct CodingHost {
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
    /// Its app runs threads that nobody sees. They have no transcript.
    pub has_hidden_threads: bool,
    pub commands: CommandFormat,
    pub instructions: Instructions,
    /// The folders in its home with the transcripts of old sessions.
    pub transcript_folders: &'static [&'static str],
    /// It takes changed arguments only together with `allow`.
    pub rewrite_needs_allow: bool,
    /// Adds its own fields to our entry for an event.
    pub tune_entry: fn(HookEvent, &mut Map<String, Value>),
    /// Why our entries would not run, given the file's content and the index of each one's group.
    pub obstacles: fn(&CodingHost, &Value, &Groups) -> Vec<Diagnostic>,
    /// What the lines of its transcript mean.
    pub format: Format,
    /// Whether it can put a question about the event's tool call to the person.
    pub can_ask: fn(&Event) -> bool,
    /// Whether the session of this prompt was started by a script.
    pub is_scripted: fn(&Input) -> bool,
    /// The arguments with which its program answers the prompt on its input once, with no tools and no hooks, given its home.
    pub one_answer: fn(&Path) -> Vec<String>,
    /// Its summary prompt takes what a hook prints before a compaction.
    pub takes_summary_instructions: bool,
    /// The project's folder, if the host names it.
    pub project_dir: fn() -> Option<PathBuf>,
    /// Whose a prompt is, and which of it is their own words.
    pub unwrap: fn(&str) -> Prompt,
    /// Adds how a finished tool call went to its event.
    pub add_result: fn(&Input, &mut Event),
    /// Which results a hook can replace, as `replacesResults` says it.
    pub replaces_results: &'static str,
    /// Puts a hook's result in place of the tool's.
    pub replace_result: fn(Value, &mut Output),
}

impl CodingHost {
    pub fn home(&self) -> PathBuf {
        let named = std::env::var_os(self.home_variable).filter(|dir| !dir.is_empty());
        let dir = named.map_or_else(|| PathBuf::from(format!("~/.{}", self.name)), PathBuf::from);
        user_path(dir, &std::env::current_dir().unwrap_or_default())
    }

    pub fn hooks_path(&self) -> PathBuf {
        self.home().join(self.hooks_file)
    }

    /// The folder with our state about it.
    pub fn state_dir(&self, places: &Places) -> PathBuf {
        places.own("hosts").join(self.name)
    }

    pub fn store(&self, places: &Places) -> Store {
        Store::new(places).within("hosts").within(self.name)
    }

    /// Whether it has been attached, or has sent us an event.
    pub fn has_been_used(&self, places: &Places) -> bool {
        self.state_dir(places).exists()
    }
}
