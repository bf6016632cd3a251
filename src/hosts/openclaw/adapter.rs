//! OpenClaw behind the [`Adapter`] boundary, and the runtime on its config.

use std::path::PathBuf;

use serde_json::Value;

use super::owners::{OPERATOR_CHANNEL, Owners};
use super::{config, gaps, session, speech, tools, transcript};
use crate::base::diagnostic::Result;
use crate::base::files::user_path;
use crate::base::language::{Language, Text};
use crate::model::config::{Config, Places};
use crate::model::consent::Job;
use crate::model::conversation::{Action, Reading, Session, Speaker, Visitor};
use crate::model::event::{Event, Stage};
use crate::model::hook::Adapter;
use crate::runtime::Builder;

/// The gateway refuses to show a longer question.
const MAX_QUESTION_CHARS: usize = 512;

/// Reads OpenClaw's session keys, transcripts, channel wrappers and tool names.
#[derive(Clone, Copy, Default)]
pub struct OpenClaw {
    /// The events come from our plugin, so the gateway's own limits apply.
    pub(crate) in_gateway: bool,
}

/// Starts to set up a runtime on OpenClaw's config in this state folder, with its formats.
pub fn runtime_builder(places: Places) -> Builder {
    Builder::new(move |stamps| config::load_watching(&places, stamps)).adapter(OpenClaw::default())
}

/// The runtime behind the gateway's plugin. It leaves to the gateway the hooks that it runs itself.
pub(crate) fn gateway_builder(places: Places) -> Builder {
    runtime_builder(places)
        .adapter(OpenClaw { in_gateway: true })
        .beside_host_hooks()
}

impl Adapter for OpenClaw {
    fn session(&self, event: &Event, config: &Config) -> Session {
        session::of(event, &Owners::of(config))
    }

    fn words(&self, event: &Event) -> Option<String> {
        let words = speech::unwrap(event.content()?, None).words;
        Some(if event.channel() == Some("slack") {
            speech::without_leading_mention(&words).into()
        } else {
            words
        })
    }

    fn actions(&self, tool: &str, params: &Value, tool_kind: Option<&str>) -> Vec<Action> {
        tools::actions(tool, params, tool_kind)
    }

    /// `after_tool_call` has no `toolKind`. There a cell shows by its code, which is copied into `command`.
    fn tool_kind<'a>(&self, event: &'a Event) -> Option<&'a str> {
        let params = event.context.get("params").unwrap_or(&Value::Null);
        let is_cell = event.stage() == Some(Stage::AfterToolCall)
            && params["code"].is_string()
            && params["code"] == params["command"];
        event
            .context
            .str("toolKind")
            .or(is_cell.then_some(tools::CELL))
    }

    /// A session's own folder comes first, then the agent's `cwd`, and then its workspace.
    fn folder(&self, event: &Event, config: &Config) -> PathBuf {
        let setting = config
            .agent_setting(&config.agent_of(event), "cwd")
            .as_str();
        let named = event.context.str("sessionCwd").or(setting).map(str::trim);
        let start = match named {
            None | Some("") => config.workspace_of(event),
            Some(folder) if folder.starts_with('~') => config.places().resolve(folder),
            // The gateway has started us in its own folder.
            Some(folder) => user_path(folder, &std::env::current_dir().unwrap_or_default()),
        };
        user_path(event.context.str("cwd").unwrap_or("."), &start)
    }

    fn read_back(&self, event: &Event, config: &Config, visit: Visitor) -> Result<Option<Reading>> {
        transcript::read_back(event, config, visit)
    }

    fn own_copies(&self, language: Language) -> String {
        language.say(Text::OpenclawKeeps)
    }

    /// Without a named owner the gateway fails the call, and asks nobody.
    fn can_ask(&self, event: &Event, config: &Config, question: &str) -> bool {
        let is_operator = event.context.get("senderIsOwner") == Some(&Value::Bool(true));
        let has_approver = is_operator || matches!(Owners::of(config), Owners::Named(_));
        // Codex gives up on an approval after about nine seconds.
        let can_wait = || {
            gaps::runtime_of(config, &config.agent_of(event))
                .is_none_or(|runtime| runtime != "codex")
        };
        let session = self.session(event, config);
        let is_unattended = Job::of(event, &session).is_some();
        // An open card holds up the chat for five minutes. Where only the owner writes, their yes is as safe.
        let is_owners_chat = session.speaker == Speaker::Owner
            && !session.in_group
            && !session.in_subagent
            && event.sender_id().is_some()
            && event
                .channel()
                .is_some_and(|channel| channel != OPERATOR_CHANNEL);
        !self.in_gateway
            || (has_approver
                && !is_unattended
                && !is_owners_chat
                && can_wait()
                && question.encode_utf16().count() <= MAX_QUESTION_CHARS)
    }

    fn owners_address(&self, config: &Config) -> Option<(String, String)> {
        Owners::of(config).address(config)
    }

    /// A second run would not have the limits that the gateway sets on a guest's tools, or on a job's.
    fn can_send_back(&self, event: &Event, config: &Config) -> bool {
        !self.in_gateway || self.session(event, config).speaker.leads()
    }

    /// A retry runs with the gateway's own rights, so it is only for those who have them already.
    fn can_retry(&self, event: &Event, config: &Config) -> bool {
        let owners = match Owners::of(config) {
            named @ Owners::Named(_) => named,
            _ => Owners::Nobody(Vec::new()),
        };
        let has_sender = event.sender_id().is_some() || event.channel() == Some(OPERATOR_CHANNEL);
        !self.in_gateway || (has_sender && session::of(event, &owners).speaker == Speaker::Owner)
    }
}
