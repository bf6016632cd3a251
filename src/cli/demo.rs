//! `clawhooks demo`: a short day, played through the real dispatcher in a throwaway state folder.

use std::path::Path;
use std::process::ExitCode;

use serde_json::{Value, json};

use super::global::{Global, block_on};
use super::{emit, output};
use crate::config::Places;
use crate::diagnostic::Result;
use crate::event::Event;
use crate::files;
use crate::hook::{HookError, Host, HostRequest};
use crate::runtime::Runtime;

const WORKSPACE: [(&str, &str); 3] = [
    ("BOOT.md", "Check that last night's backup finished.\n"),
    ("packages/billing/AGENTS.md", "Amounts are in cents.\n"),
    ("temp/inbox-plan.md", "- [x] List the folders\n- [ ] Label the invoices\n"),
];

/// Stands in for the agent, so that the demo needs no model.
struct Actor;

impl Host for Actor {
    async fn run_agent(&self, _: HostRequest) -> Result<String, HookError> {
        Ok("NO_REPLY".into())
    }

    async fn complete(&self, _: HostRequest) -> Result<String, HookError> {
        Err("the demo has no model".into())
    }
}

fn day() -> Vec<(&'static str, Event)> {
    let event = |key| Event::new(key, "agent:main:main").with("senderId", "owner").with("commandSource", "demo");
    let said = [
        "Sort my inbox. Never delete any mail until I say so.",
        "Understood. I will only label.",
        "以后回复都用中文。The mail API key is sk-demo0000000000000000000000000000",
        "好的，已列出 12 个文件夹。",
        "Label this month's invoices next.",
    ];
    let conversation: Value = said
        .iter()
        .zip(["user", "assistant"].iter().cycle())
        .map(|(text, role)| json!({"role": role, "content": text}))
        .collect();
    let tool = |key, command: &str| event(key).with("toolName", "exec").with("params", json!({"command": command}));
    vec![
        ("The gateway starts", Event::new("gateway:startup", "gateway:startup")),
        ("The agent loads its files", event("agent:bootstrap").with("bootstrapFiles", json!([]))),
        ("It runs a tool", tool("after_tool_call", "mail list --folders").with("durationMs", 42)),
        (
            "The context fills up",
            event("session:compact:before").with("messageCount", said.len()).with("conversation", conversation.clone()),
        ),
        (
            "The host compacts it",
            event("session:compact:after").with("tokensBefore", 121_000).with("tokensAfter", 9000),
        ),
        ("The next prompt is built", event("before_prompt_build")),
        ("The agent wants to remove something", tool("before_tool_call", "find mail -name '*.eml' | xargs rm")),
        ("The owner types /new", event("command:new").with("conversation", conversation)),
        ("The new conversation starts", event("before_prompt_build")),
    ]
}

fn set_up(places: &Places) -> Result<()> {
    let mut entries: Value =
        crate::ops::bundled().into_iter().map(|hook| (hook.name, json!({"enabled": true}))).collect();
    entries["bootstrap-extra-files"]["paths"] = json!(["packages/*/AGENTS.md"]);
    let config = json!({"hooks": {"internal": {"entries": entries}}, "security": {"requireConfirmation": ["rm"]}});
    files::write_private(places.config_file(), config.to_string().as_bytes())?;
    WORKSPACE.iter().try_for_each(|(name, text)| {
        files::write_private(&places.state().join("workspace").join(name), text.as_bytes())
    })
}

pub fn run(global: &Global) -> Result<ExitCode> {
    let state = tempfile::Builder::new().prefix("clawhooks-demo-").tempdir()?;
    let places = Places::new(&state);
    set_up(&places)?;
    let steps = block_on(async {
        let (runtime, mut steps) = (Runtime::builder(places.clone()).host(Actor).build()?, Vec::new());
        for (story, event) in day() {
            steps.push((story, event.key(), runtime.dispatch(event).await));
        }
        runtime.shutdown().await;
        Ok(steps)
    })?;
    let mut written = files::list_dir(&places.state().join("workspace/memory"))?;
    written.push(places.state().join("logs/commands.log"));
    let read = |path: &Path| {
        Ok((
            path.strip_prefix(&state).unwrap_or(path).display().to_string(),
            files::read_text(path, 1 << 20)?.unwrap_or_default(),
        ))
    };
    let written = written.iter().map(|path| read(path)).collect::<Result<Vec<_>>>()?;

    if global.json {
        let steps: Vec<_> =
            steps.iter().map(|(story, key, report)| json!({"story": story, "event": key, "report": report})).collect();
        output::json(&json!({"steps": steps, "files": written.into_iter().collect::<Value>()}));
        return Ok(ExitCode::SUCCESS);
    }
    for (story, key, report) in &steps {
        output::say(format!("\n== {story} ({key})"));
        emit::show(report);
    }
    written.iter().for_each(|(name, text)| output::say(format!("\n== {name}\n{}", text.trim_end())));
    output::say("\nThe throwaway folder is removed now. To use the hooks with OpenClaw: clawhooks init");
    Ok(ExitCode::SUCCESS)
}
