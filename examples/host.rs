//! An agent host that embeds clawhooks: a guard of its own, a bundled hook, and a `Host` for it to call.
//!
//! `cargo run --example host`

use clawhooks::{Context, Event, Flow, Hook, HookError, Host, HostRequest, Manifest, Places, Runtime};
use serde_json::json;

struct NoForcePush(Manifest);

impl Hook for NoForcePush {
    fn manifest(&self) -> &Manifest {
        &self.0
    }

    async fn handle(&self, event: &mut Event, _: &Context) -> Result<Flow, HookError> {
        let command = event.context.get("params").and_then(|params| params["command"].as_str()).unwrap_or_default();
        Ok(if command.contains("push --force") {
            Flow::Block("force pushes are not allowed".into())
        } else {
            Flow::Continue
        })
    }
}

/// A real host would call its model here.
struct Agent;

impl Host for Agent {
    async fn run_agent(&self, request: HostRequest) -> Result<String, HookError> {
        Err(format!("agent {} cannot run in this example", request.agent_id).into())
    }

    async fn complete(&self, _: HostRequest) -> Result<String, HookError> {
        Ok("release plan".into())
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let state = tempfile::tempdir()?;
    let places = Places::new(&state);
    std::fs::write(places.config_file(), "{hooks: {internal: {entries: {'session-memory': {llmSlug: true}}}}}")?;
    let runtime = Runtime::builder(places)
        .hook(NoForcePush(Manifest::new("no-force-push", ["before_tool_call"])))
        .host(Agent)
        .build()?;

    let session = "agent:main:main";
    let call = Event::new("before_tool_call", session)
        .with("toolName", "exec")
        .with("params", json!({"command": "git push --force"}));
    let report = runtime.dispatch(call).await;
    println!("{}: {}", report.outcome, report.text.unwrap_or_default());

    let conversation = json!([{"role": "user", "content": "Let's plan the release."}]);
    let report = runtime.dispatch(Event::new("command:new", session).with("conversation", conversation)).await;
    println!("{}", report.hooks[0].notes.join("\n"));

    runtime.shutdown().await;
    Ok(())
}
