//! The library, as a Rust host with no OpenClaw uses it.

use clawhooks::builtin::{CompactGuardian, RequireConfirmation, SessionMemory};
use clawhooks::conversation::{Entry, Reading, Speaker, Visitor};
use clawhooks::{
    Adapter, Config, Diagnostic, Event, Flow, Manifest, Outcome, Places, Runtime, hook_fn,
};
use serde_json::json;

use crate::support::*;

const RULE: &str = "From now on, never email Greg without asking me.";

fn config(state: &State) -> Config {
    Config::new(Places::new(state.path(""))).with_workspace(state.path("project"))
}

struct OneConversation;

impl Adapter for OneConversation {
    fn read_back(
        &self,
        _: &Event,
        _: &Config,
        visit: Visitor,
    ) -> Result<Option<Reading>, Diagnostic> {
        let _ = visit(Entry::said(Speaker::Owner, RULE), None);
        Ok(Some(Reading::default()))
    }
}

#[tokio::test]
async fn native_hooks_run_on_the_hosts_own_conversation() {
    let state = State::new();
    let runtime = Runtime::with_config(config(&state))
        .adapter(OneConversation)
        .hook(CompactGuardian::new(Default::default()))
        .hook(SessionMemory::new(Default::default()))
        .build()
        .unwrap();
    runtime.dispatch(Event::before_compaction("chat")).await;
    assert!(
        runtime
            .dispatch(Event::prompt("chat", "go on"))
            .await
            .inject[0]
            .text
            .contains(RULE)
    );

    let talk = [
        Entry::said(Speaker::Owner, "We chose Postgres."),
        Entry::replied("Noted."),
    ];
    runtime
        .dispatch(Event::new_conversation("another chat").with_conversation(talk))
        .await;
    runtime.shutdown().await;
    assert!(stored_text(&state, &["project/memory"]).contains("We chose Postgres."));
    assert!(!state.path("openclaw.json").exists());
}

#[tokio::test]
async fn a_host_learns_what_to_send_and_what_to_guard() {
    let state = State::new();
    let runtime = Runtime::with_config(config(&state))
        .hook(RequireConfirmation::new(Default::default()))
        .build()
        .unwrap();
    assert!(runtime.listeners().guards.contains("before_tool_call"));
    let call = Event::before_tool_call("chat", "shell", json!({"cmd": ["rm", "a b"]}));
    assert_eq!(runtime.dispatch(call).await.outcome, Outcome::Confirm);
}

#[test]
fn a_misspelt_event_is_refused_at_build_and_an_invented_one_is_not() {
    let build = |key| {
        let hook = hook_fn(Manifest::new("mine", [key]), |_, _| Ok(Flow::Continue));
        Runtime::with_config(config(&State::new()))
            .hook(hook)
            .build()
            .err()
    };
    assert_eq!(
        build("before_tool_cal").unwrap().fix.unwrap(),
        "did you mean `before_tool_call`?"
    );
    assert_eq!(build("billing:paid"), None);
}

#[tokio::test]
async fn an_event_from_any_json_behaves_as_in_serve() {
    let state = State::with_hooks(json!({"echo": {}}));
    state.script(
        "hooks/echo",
        &["command:new"],
        "event.messages.push(event.context.nested.text);",
    );
    let pretty = format!(
        "{:#}",
        json!({"type": "command:new", "context": {"nested": {"text": "a\nb"}}})
    );
    let runtime = Runtime::builder(Places::new(state.path("")))
        .build()
        .unwrap();
    assert_eq!(
        runtime
            .dispatch(serde_json::from_str(&pretty).unwrap())
            .await
            .messages,
        ["a\nb"]
    );
    runtime.shutdown().await;
}
