//! An agent host that embeds clawhooks, with no OpenClaw and no config file.
//!
//! `cargo run --example host`

use std::sync::{Arc, Mutex};

use clawhooks::audit::review::{Filter, Search, Snapshot, Verification};
use clawhooks::builtin::{CommandLogger, CompactGuardian, CompactGuardianSettings, SessionMemory};
use clawhooks::conversation::{Action, Entry, Reading, Speaker, Visitor};
use clawhooks::effects::Act;
use clawhooks::{Adapter, Config, Context, Decision, Diagnostic, Event, Flow, Hook, HookError};
use clawhooks::{Manifest, Outcome, Places, Runtime, ops};
use serde_json::{Value, json};

const SESSION: &str = "chat-1";

/// The host's own formats: a conversation in memory, and one tool.
#[derive(Clone, Default)]
struct MyHost {
    conversation: Arc<Mutex<Vec<Entry>>>,
}

impl Adapter for MyHost {
    fn actions(&self, tool: &str, params: &Value, _kind: Option<&str>) -> Vec<Action> {
        match (tool, params["line"].as_str()) {
            ("run", Some(line)) => vec![Action::Shell(line.into())],
            _ => Vec::new(),
        }
    }

    fn read_back(
        &self,
        _: &Event,
        _: &Config,
        visit: Visitor,
    ) -> Result<Option<Reading>, Diagnostic> {
        let conversation = self.conversation.lock().expect("not poisoned");
        for entry in conversation.iter().rev() {
            if visit(entry.clone(), None).is_break() {
                break;
            }
        }
        Ok(Some(Reading::default()))
    }
}

/// A guard of the host's own. It works on any host, because it asks what a call does.
struct AskBeforeDeploying(Manifest);

impl Hook for AskBeforeDeploying {
    fn manifest(&self) -> &Manifest {
        &self.0
    }

    async fn handle(&self, event: &mut Event, cx: &Context) -> Result<Flow, HookError> {
        let call = cx.call(event).ok_or("no tool call")?;
        if call.does(Act::Deploy) {
            return Ok(Flow::Confirm("Deploy now?".into()));
        }
        Ok(Flow::Continue)
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let state_dir = tempfile::tempdir()?;
    let places = Places::new(&state_dir);
    let config = Config::new(places.clone());
    let host = MyHost::default();

    let mut guardian = CompactGuardianSettings::default();
    guardian.max_chars = 2000;
    let runtime = Runtime::with_config(config.clone())
        .adapter(host.clone())
        .hook(CompactGuardian::new(guardian))
        .hook(SessionMemory::new(Default::default()))
        .hook(CommandLogger::new(&places, Default::default()))
        .hook(AskBeforeDeploying(Manifest::new(
            "ask-before-deploying",
            ["before_tool_call"],
        )))
        .build()?;
    println!("Events to send: {:?}", runtime.listeners().events.keys());

    host.conversation.lock().expect("not poisoned").extend([
        Entry::said(
            Speaker::Owner,
            "We will move the ledger to Postgres 16. Never deploy on a Friday.",
        ),
        Entry::replied("Understood."),
    ]);
    runtime.dispatch(Event::before_compaction(SESSION)).await;
    for injection in runtime
        .dispatch(Event::prompt(SESSION, "go on"))
        .await
        .inject
    {
        println!("For the model:\n{}", injection.text);
    }

    let call = Event::before_tool_call(SESSION, "run", json!({"line": "make deploy"}));
    let report = runtime.dispatch(call.clone()).await;
    if report.outcome == Outcome::Confirm {
        println!("For the person: {}", report.text.unwrap_or_default());
        runtime.record_approval(&call, Decision::Confirmed).await?;
    }

    runtime.dispatch(Event::new_conversation(SESSION)).await;
    runtime.shutdown().await;

    for note in ops::notes::search(&config, &ops::notes::list(&config, None)?, "Postgres", 5)? {
        println!("Found the note {}", note.name);
    }
    let log = Snapshot::take(&places)?;
    println!(
        "The log is intact: {}",
        Verification::of(&log, None, &|_| {})?.ok
    );
    for record in Search::new(&log, Filter::default(), &|_| {})?.newest_entries(10)? {
        println!("  {}", record.entry().sentence());
    }
    Ok(())
}
