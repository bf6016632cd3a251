//! The boundary between a host's formats and the hooks.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::base::diagnostic::Result;
use crate::base::files::user_path;
use crate::base::language::{Language, Text};
use crate::model::config::Config;
use crate::model::conversation::{Action, Reading, Session, Speaker, ToolCall, Visitor};
use crate::model::effects::tools;
use crate::model::event::Event;

/// Translates one host's formats for every hook: who is speaking, what a tool call does, and what
/// was said so far. Each method has a default, so a host writes only those in which it differs.
///
/// ```
/// use clawhooks::conversation::{Entry, Reading, Speaker, Visitor};
/// use clawhooks::{Adapter, Config, Diagnostic, Event};
///
/// /// A host that keeps each session's turns as lines of a text file.
/// struct TextFiles;
///
/// impl Adapter for TextFiles {
///     fn read_back(&self, event: &Event, _: &Config, visit: Visitor) -> Result<Option<Reading>, Diagnostic> {
///         let Some(path) = event.context.str("transcriptPath") else { return Ok(None) };
///         for line in std::fs::read_to_string(path)?.lines().rev() {
///             let entry = match line.strip_prefix("> ") {
///                 Some(words) => Entry::said(Speaker::Owner, words),
///                 None => Entry::replied(line),
///             };
///             if visit(entry, None).is_break() {
///                 break;
///             }
///         }
///         Ok(Some(Reading::default()))
///     }
/// }
/// ```
pub trait Adapter: Send + Sync + 'static {
    /// The event's session. By default the context says it, in `sessionId`, `isGroup`, `incognito`
    /// and `senderIsOwner`; an unmarked sender is the owner, except in a group.
    fn session(&self, event: &Event, _config: &Config) -> Session {
        let flag = |field| event.context.get(field).and_then(Value::as_bool);
        let in_group = flag("isGroup").unwrap_or(false);
        Session {
            id: event.context.str("sessionId").map(Into::into),
            speaker: if flag("senderIsOwner").unwrap_or(!in_group) {
                Speaker::Owner
            } else {
                Speaker::Guest
            },
            in_group,
            incognito: flag("incognito").unwrap_or(false),
            tells_people_apart: flag("senderIsOwner").is_some(),
            ..Session::default()
        }
    }

    /// The sender's own words in the event's `content`, without what the channel wrapped around them.
    fn words(&self, event: &Event) -> Option<String> {
        event.content().map(Into::into)
    }

    /// What a call does. By default the tools of OpenClaw, Claude Code and Codex are known by their names,
    /// and a `command` or `cmd` argument is shell.
    fn actions(&self, tool: &str, params: &Value, _tool_kind: Option<&str>) -> Vec<Action> {
        tools::actions(tool, params)
    }

    /// The `tool_kind` of an event's call, for hosts that give one name to several tools.
    fn tool_kind<'a>(&self, event: &'a Event) -> Option<&'a str> {
        event.context.str("toolKind")
    }

    /// The folder that the event's tool call starts in, unless its arguments name another.
    /// By default that is the context's `cwd`, or else the workspace.
    fn folder(&self, event: &Event, config: &Config) -> PathBuf {
        user_path(
            event.context.str("cwd").unwrap_or("."),
            &config.workspace_of(event),
        )
    }

    /// Shows `visit` the event's conversation, newest first, until it breaks. On a reset that is the
    /// conversation that ended. `None` means that the event leads to no transcript.
    fn read_back(
        &self,
        _event: &Event,
        _config: &Config,
        _visit: Visitor,
    ) -> Result<Option<Reading>> {
        Ok(None)
    }

    /// The instruction files that the host gives the model, whether or not they exist. Their rules are enforced.
    fn instruction_files(&self, event: &Event, config: &Config) -> Vec<PathBuf> {
        let workspace = config.workspace_of(event);
        [
            "AGENTS.md",
            "SOUL.md",
            "IDENTITY.md",
            "USER.md",
            "MEMORY.md",
        ]
        .map(|name| workspace.join(name))
        .into()
    }

    /// Those that it also gives once the agent works in this subfolder of the project.
    fn instruction_files_in(&self, _folder: &Path, _event: &Event) -> Vec<PathBuf> {
        Vec::new()
    }

    /// The files that the host loads together with an instruction file that has this content.
    fn imports_in(&self, _content: &str, _file: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    /// What a person types before the name of one of our chat commands.
    fn command_prefix(&self) -> &str {
        "/"
    }

    /// Whether the host can put this question about a tool call to a person. If it cannot, the call
    /// is refused, and a "yes" in the chat releases it. An event may also say `canAsk: false`.
    fn can_ask(&self, _event: &Event, _config: &Config, _question: &str) -> bool {
        true
    }

    /// The channel and the id under which the host can send the owner a message.
    fn owners_address(&self, _config: &Config) -> Option<(String, String)> {
        None
    }

    /// A sentence that names the host's own copies of a conversation, which forgetting cannot reach.
    fn own_copies(&self, language: Language) -> String {
        language.say(Text::HostKeeps)
    }

    /// Whether the agent can be sent back to work in this turn. If not, it gets the reason with the next prompt.
    fn can_send_back(&self, _event: &Event, _config: &Config) -> bool {
        true
    }

    /// Whether the turn that failed may be run again. An event may also say `canRetry: false`.
    fn can_retry(&self, _event: &Event, _config: &Config) -> bool {
        true
    }
}

/// The adapter for a host whose events need no translation.
pub struct PlainAdapter;

impl Adapter for PlainAdapter {}

impl dyn Adapter {
    pub(crate) fn tool_call(&self, event: &Event) -> Option<ToolCall> {
        let name = event
            .context
            .str("toolName")
            .or(event.context.contains("params").then_some(""))?;
        let params = event.context.get("params").cloned().unwrap_or_default();
        let mut actions = self.actions(name, &params, self.tool_kind(event));
        actions.extend(
            (event.context.get("isRemote") == Some(&Value::Bool(true)))
                .then_some(Action::Elsewhere),
        );
        Some(ToolCall {
            id: event.context.str("toolCallId").unwrap_or_default().into(),
            name: name.into(),
            actions,
            params,
        })
    }
}
