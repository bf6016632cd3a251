//! A hook's `matcher`, which spares it the tool calls that it does not care about.

use super::tool_names::claude_calls;
use crate::base::diagnostic::Result;
use crate::model::claude_protocol::Matcher;
use crate::model::config::Settings;
use crate::model::event::Event;
use crate::model::hook::{Context, Flow};
use crate::model::manifest::Manifest;

const WANTED: &str = r#"tool names such as "exec|write", or a regular expression"#;

pub struct ToolFilter(Result<Matcher>);

impl ToolFilter {
    pub fn new(manifest: &Manifest, settings: &mut Settings) -> Self {
        let names = settings.strings("matcher");
        if !names.is_empty() {
            match Matcher::in_any_case(&names.join("|")) {
                Ok(matcher) => return Self(Ok(matcher)),
                Err(_) => settings.refuse("matcher", WANTED),
            }
        }
        Self(Matcher::in_any_case(
            manifest.matcher.as_deref().unwrap_or_default(),
        ))
    }

    /// The answer to give in place of running the hook. A call goes by its host's name and by Claude Code's.
    pub fn skip(&self, event: &Event, cx: &Context) -> Result<Option<Flow>> {
        let is_tool_stage = event.is("before_tool_call") || event.is("after_tool_call");
        let Some(name) = event.context.str("toolName").filter(|_| is_tool_stage) else {
            return Ok(None);
        };
        let matcher = self.0.as_ref().map_err(Clone::clone)?;
        if matcher.matches(name)
            || claude_calls(event, cx)
                .iter()
                .any(|call| matcher.matches(&call.name))
        {
            return Ok(None);
        }
        Ok(Some(Flow::Skip(
            "its matcher does not select this tool".into(),
        )))
    }
}
