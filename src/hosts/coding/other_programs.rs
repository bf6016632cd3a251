//! Other programs run the hooks in Claude Code's settings too. We stand down there, and say so in `status`.

use std::collections::BTreeMap;

use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::json;
use crate::model::config::Places;
use crate::model::store::{Scope, Store, Stored};

const TOLD_FOR: TimeDelta = TimeDelta::days(7);

/// When each was last seen.
#[derive(Default, Serialize, Deserialize)]
struct Seen {
    programs: BTreeMap<String, DateTime<Utc>>,
}

impl Stored for Seen {
    const NAME: &str = "hosts/other-programs";
    const VERSION: u32 = 1;
    const IS_DISPOSABLE: bool = true;
}

/// The program that this event is plainly from, if that is not one of our hosts. Only its own fields count, never a call's arguments.
pub fn sender_of(text: &str) -> Option<&'static str> {
    #[derive(Deserialize)]
    struct Marks {
        cwd: Option<String>,
        hook_event_name: Option<String>,
        tool_name: Option<String>,
        cursor_version: Option<Value>,
        conversation_id: Option<Value>,
        #[serde(rename = "hookEventName")]
        camel_case_name: Option<String>,
        timestamp: Option<Value>,
    }
    let marks: Marks = json::parse(text).ok()?;
    let is_set = |variable| std::env::var_os(variable).is_some();
    let has_own_tool = marks
        .tool_name
        .as_ref()
        .is_some_and(|name| name.starts_with(char::is_lowercase) && !name.starts_with("mcp__"));
    if marks.cursor_version.is_some() || marks.conversation_id.is_some() {
        Some("Cursor")
    } else if let Some(name) = marks.camel_case_name {
        Some(if is_set("GROK_HOOK_EVENT") || name.contains('_') {
            "Grok Build"
        } else {
            "VS Code"
        })
    } else if marks.tool_name.as_deref() == Some("run_in_terminal")
        || (marks.cwd.is_none() && marks.timestamp.is_some())
    {
        Some("VS Code")
    } else if marks.cwd.is_some() || marks.hook_event_name.is_none() {
        None
    } else if is_set("DEVIN_PROJECT_DIR") {
        Some("Devin")
    } else {
        has_own_tool.then_some("Another program")
    }
}

pub fn note(program: &str, places: &Places) -> Result<()> {
    let now = Utc::now();
    Store::new(places).update(Scope::Installation, |seen: &mut Seen| {
        let last = seen.programs.entry(program.into()).or_insert(now);
        // It is written once a day.
        if now - *last > TimeDelta::days(1) {
            *last = now;
        }
    })
}

pub fn problems(places: &Places) -> Vec<Diagnostic> {
    let seen: Seen = Store::new(places)
        .get(Scope::Installation)
        .unwrap_or_default();
    let recent = seen
        .programs
        .into_iter()
        .filter(|(_, time)| Utc::now() - *time < TOLD_FOR);
    let problem = |(program, _)| {
        Diagnostic::new(format!("{program} runs our entries in Claude Code's settings, and is not guarded: clawhooks does nothing there"))
            .fix("use that program's own permissions")
    };
    recent.map(problem).collect()
}
