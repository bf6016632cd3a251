//! What a hook says about itself: `HOOK.md`.

mod front_matter;

use std::path::Path;

use serde::Serialize;
use serde_json::Value;

use crate::base::diagnostic::{Diagnostic, InFile, Result};
use crate::base::json::{self, member};
use crate::base::text;
use crate::model::event::{self, Event, Stage};

/// The longest `HOOK.md` that is read.
pub(crate) const MAX_BYTES: u64 = 1 << 20;

/// A hook's deadline, unless it or the operator sets another.
pub(crate) const DEFAULT_TIMEOUT: std::time::Duration = std::time::Duration::from_secs(30);

const META_KEYS: [&str; 13] = [
    "events", "event", "requires", "os", "always", "export", "hookKey", "priority", "emoji",
    "homepage", "install", "matcher", "failOpen",
];
const REQUIRES_KEYS: [&str; 4] = ["bins", "anyBins", "env", "config"];

/// A hook's name, events and needs.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Manifest {
    /// The name in reports and commands.
    pub name: String,
    /// One line on what the hook does.
    pub description: String,
    /// Event keys, families or stages. `*` is every event that is not a stage.
    pub events: Vec<String>,
    /// Hooks with a higher priority run first.
    pub priority: i64,
    /// Before a tool call it runs after the hooks that lack this, whatever their priority, and so sees what they rewrote.
    pub sees_final_call: bool,
    /// It never adds to a tool's result, so the host need not keep that from the model until the hook has run.
    pub leaves_results_alone: bool,
    /// It guards nothing, so its failure stops no call. The operator's `failOpen` setting wins.
    pub fail_open: bool,
    /// The chat commands that it answers. For each, it gets the message as a `before_agent_reply`
    /// or `pre-process` event, without listening to all others.
    pub commands: Vec<ChatCommand>,
    /// It keeps a record and changes nothing, and is told what the runtime decided through
    /// [`Hook::observe`](crate::Hook::observe).
    pub observer: bool,
    pub(crate) emoji: Option<String>,
    pub(crate) homepage: Option<String>,
    pub(crate) export: Option<String>,
    /// The tools whose calls its script wants.
    pub(crate) matcher: Option<String>,
    /// The deadline that it needs, where the usual one is too short.
    pub(crate) timeout: Option<std::time::Duration>,
    pub(crate) hook_key: Option<String>,
    pub(crate) always: bool,
    pub(crate) requires: Requirements,
    pub(crate) install: Vec<Value>,
    /// Forms that we understand and OpenClaw does not.
    pub(crate) extensions: Vec<Diagnostic>,
    /// Misspelt keys, and text that could not be decoded.
    pub(crate) mistakes: Vec<Diagnostic>,
}

/// What it takes to switch a hook on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activation {
    /// An entry, or a config that selects every hook.
    Selected,
    /// Like `Selected`, but in a host that lacks this hook, attaching must not switch it on unasked.
    ByNameOnceAttached,
    /// An entry.
    ByName,
}

/// A command that people type in the chat, such as `/rules`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, serde::Deserialize)]
pub struct ChatCommand {
    /// Its name, without the slash.
    pub name: String,
    /// One line for the chat's menu.
    pub description: String,
}

/// What a hook needs before it may run.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Requirements {
    /// Programs that must all be on `PATH`.
    pub bins: Vec<String>,
    /// Programs of which one must be.
    pub any_bins: Vec<String>,
    /// Environment variables.
    pub env: Vec<String>,
    /// Dotted paths of settings that must be set.
    pub config: Vec<String>,
    /// Operating systems, as Node names them.
    pub os: Vec<String>,
}

impl Requirements {
    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

/// `bins: a, b; env: C`
impl std::fmt::Display for Requirements {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let kinds = [
            ("bins", &self.bins),
            ("anyBins", &self.any_bins),
            ("env", &self.env),
            ("config", &self.config),
            ("os", &self.os),
        ];
        let present = kinds.into_iter().filter(|(_, names)| !names.is_empty());
        let parts: Vec<_> = present
            .map(|(kind, names)| format!("{kind}: {}", names.join(", ")))
            .collect();
        f.write_str(&parts.join("; "))
    }
}

impl Manifest {
    /// A manifest with just a name and events.
    pub fn new(
        name: impl Into<String>,
        events: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        Self {
            name: name.into(),
            events: events.into_iter().map(Into::into).collect(),
            ..Self::default()
        }
    }

    /// Reads the text of a `HOOK.md`. `file` is for messages, and its folder gives the default name.
    pub fn parse(text: &str, file: &Path) -> Result<Self> {
        let mut extensions = Vec::new();
        let top = front_matter::parse(text, &mut extensions).in_file(file)?;
        let mut manifest = Self::from_front_matter(top, extensions, file)?;
        manifest
            .mistakes
            .extend(crate::base::files::garbled(file, text));
        Ok(manifest)
    }

    fn from_front_matter(top: Value, mut extensions: Vec<Diagnostic>, file: &Path) -> Result<Self> {
        let metadata = member(&top, "metadata");
        let meta = ["openclaw", "clawdbot", "moltbot"]
            .map(|key| member(metadata, key))
            .into_iter()
            .find(|meta| meta.is_object());
        let meta = meta.unwrap_or(&Value::Null);

        let places = [
            member(meta, "events"),
            member(meta, "event"),
            member(metadata, "events"),
            member(&top, "events"),
            member(&top, "event"),
        ];
        let written = places
            .map(list)
            .into_iter()
            .find(|events| !events.is_empty())
            .unwrap_or_default();
        let events: Vec<_> = written.into_iter().map(known_spelling).collect();
        let openclaw_meta = top["metadata"]
            .get("openclaw")
            .unwrap_or(&top["metadata"]["clawdbot"]);
        if list(&openclaw_meta["events"]) != events {
            let problem = Diagnostic::new(
                "OpenClaw reads events only from `metadata.openclaw.events`, in lower case",
            );
            extensions.push(problem.fix(format!(
                "write metadata: {}",
                serde_json::json!({"openclaw": {"events": events}})
            )));
        }

        let requires = member(meta, "requires");
        let [bins, any_bins, env, config] = REQUIRES_KEYS.map(|key| list(member(requires, key)));
        let os = list(member(meta, "os"))
            .iter()
            .map(|os| os.to_lowercase())
            .collect();
        let matchers = [
            member(meta, "matcher"),
            member(metadata, "matcher"),
            member(&top, "matcher"),
        ];
        let homepages = [
            member(meta, "homepage"),
            member(&top, "homepage"),
            member(&top, "website"),
            member(&top, "url"),
        ];
        Ok(Self {
            name: scalar(member(&top, "name")).unwrap_or_else(|| {
                file.parent()
                    .map_or("", crate::base::files::file_name)
                    .into()
            }),
            description: scalar(member(&top, "description")).unwrap_or_default(),
            events,
            priority: member(meta, "priority").as_i64().unwrap_or_default(),
            commands: Vec::new(),
            observer: false,
            sees_final_call: false,
            leaves_results_alone: false,
            fail_open: member(meta, "failOpen").as_bool().unwrap_or(false),
            emoji: scalar(member(meta, "emoji")).or_else(|| scalar(member(&top, "emoji"))),
            homepage: homepages.into_iter().find_map(scalar),
            export: scalar(member(meta, "export")),
            matcher: matchers
                .map(matcher)
                .into_iter()
                .find(|written| !written.is_empty()),
            timeout: None,
            hook_key: scalar(member(meta, "hookKey")),
            always: json::boolean(member(meta, "always")).unwrap_or(false),
            requires: Requirements {
                bins,
                any_bins,
                env,
                config,
                os,
            },
            install: member(meta, "install")
                .as_array()
                .cloned()
                .unwrap_or_default(),
            mistakes: misspelt(meta, &META_KEYS)
                .chain(misspelt(requires, &REQUIRES_KEYS))
                .map(|problem| problem.in_file(file))
                .collect(),
            extensions: extensions
                .into_iter()
                .map(|problem| problem.in_file(file))
                .collect(),
        })
    }

    /// The key of the hook's settings in `hooks.internal.entries`.
    pub fn key(&self) -> &str {
        self.hook_key.as_deref().unwrap_or(&self.name)
    }

    /// Whether the hook subscribes to the event's whole family.
    pub(crate) fn listens_to_family(&self, event: &Event) -> bool {
        self.events.iter().any(|key| {
            *key == event.kind || (key == event::EVERY_EVENT && !event::is_our_own(&event.key()))
        })
    }

    /// Whether the hook subscribes to the event.
    pub fn listens_to(&self, event: &Event) -> bool {
        self.listens_to_family(event)
            || self.events.iter().any(|key| event.is(key))
            || self.answers_command(event)
    }

    fn answers_command(&self, event: &Event) -> bool {
        self.commands.iter().any(|command| {
            event
                .chat_command()
                .is_some_and(|(name, _)| name.eq_ignore_ascii_case(&command.name))
        })
    }

    /// The stages among its events.
    pub(crate) fn stages(&self) -> impl Iterator<Item = Stage> {
        self.events.iter().filter_map(|key| Stage::from_key(key))
    }

    /// Reads the `HOOK.md` of a hook that is compiled in.
    pub(crate) fn bundled(manual: &str) -> Self {
        // Its front matter is three plain lines, and loading a YAML parser for each hook would slow every start.
        let field = |name: &str| {
            manual
                .lines()
                .find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
                .unwrap_or_default()
        };
        let metadata: Value =
            serde_json::from_str(field("metadata")).expect("bundled manifests are valid");
        let top = serde_json::json!({"name": field("name"), "description": field("description"), "metadata": metadata});
        let manifest = Self::from_front_matter(top, Vec::new(), Path::new("HOOK.md"));
        Self {
            leaves_results_alone: true,
            ..manifest.expect("bundled manifests are valid")
        }
    }

    /// The subscriptions that no host emits.
    pub(crate) fn unknown_events(&self) -> impl Iterator<Item = &str> {
        self.events
            .iter()
            .map(String::as_str)
            .filter(|key| !event::is_known(key))
    }
}

/// Other keys may be the author's own, so only near misses of `known` ones count.
fn misspelt<'a>(section: &'a Value, known: &'a [&str]) -> impl Iterator<Item = Diagnostic> + 'a {
    section
        .as_object()
        .into_iter()
        .flat_map(|section| section.keys())
        .filter(|key| !known.contains(&key.as_str()))
        .filter_map(|key| {
            let meant = text::near_miss(key, known.iter().copied())
                .filter(|meant| !meant.eq_ignore_ascii_case(key))?;
            Some(Diagnostic::new(format!("`{key}` does nothing")).fix(text::did_you_mean(meant)))
        })
}

fn known_spelling(key: String) -> String {
    Some(key.to_lowercase())
        .filter(|lower| event::is_known(lower))
        .unwrap_or(key)
}

fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.trim().to_owned()).filter(|text| !text.is_empty()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

/// A pattern, or a list of names.
fn matcher(value: &Value) -> String {
    scalar(value).unwrap_or_else(|| list(value).join("|"))
}

/// A list, or text with commas.
fn list(value: &Value) -> Vec<String> {
    match value {
        Value::Array(items) => items.iter().filter_map(scalar).collect(),
        Value::String(text) => text
            .split(',')
            .filter_map(|item| scalar(&item.into()))
            .collect(),
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests;
