//! Our events as Claude Code's hooks expect them.

use serde_json::{Map, Value, json};

use crate::base::text::digest;
use crate::model::claude_protocol::{HookEvent, Input};
use crate::model::event::{Event, NOTIFICATION, View};
use crate::model::hook::Context;
use crate::scripts::handler::tool_names::{ClaudeCall, claude_calls};

/// An empty transcript, for hosts that keep none in a file. A hook that opens it does not crash.
const NO_TRANSCRIPT: &str = "/dev/null";
/// Claude Code does not show its own commands to hooks.
const HOST_COMMANDS: [&str; 5] = ["new", "reset", "clear", "compact", "stop"];

/// One event of theirs. On a tool event, `call` leads back to the host's arguments.
pub struct Occasion {
    pub input: Input,
    pub call: Option<ClaudeCall>,
}

/// Each event of theirs that ours stands for, except SessionStart.
pub fn occasions(event: &Event, cx: &Context) -> Vec<Occasion> {
    let new = |name| input(name, event, cx);
    let trigger = if event.context.str("compactionTrigger") == Some("manual") {
        "manual"
    } else {
        "auto"
    };
    let input = match event.view() {
        View::BeforeToolCall(..) | View::AfterToolCall(..) => {
            return claude_calls(event, cx)
                .into_iter()
                .map(|call| tool_occasion(call, event, cx))
                .collect();
        }
        View::Message(_)
            if event
                .chat_command()
                .is_some_and(|(name, _)| HOST_COMMANDS.contains(&name)) =>
        {
            return Vec::new();
        }
        View::Message(prompt) => new(HookEvent::UserPromptSubmit).with("prompt", prompt),
        View::BeforeCompaction => new(HookEvent::PreCompact)
            .with("trigger", trigger)
            .with("custom_instructions", Value::Null),
        View::AfterCompaction => {
            let summary = event.context.str("summary").unwrap_or_default();
            new(HookEvent::PostCompact)
                .with("trigger", trigger)
                .with("compact_summary", summary)
        }
        View::ConversationEnded if !is_exit(event) => {
            new(HookEvent::SessionEnd).with("reason", "clear")
        }
        _ if is_exit(event) => new(HookEvent::SessionEnd)
            .with("reason", event.context.str("hostReason").unwrap_or("other")),
        View::BeforeFinish(reply) => new(HookEvent::Stop)
            .with(
                "stop_hook_active",
                event.context.get("isRepeat") == Some(&true.into()),
            )
            .with("last_assistant_message", reply),
        _ if event.is(NOTIFICATION) => new(HookEvent::Notification)
            .with("message", event.content())
            .with("title", event.context.str("title"))
            .with("notification_type", event.context.str("notificationType")),
        _ => return Vec::new(),
    };
    vec![Occasion { input, call: None }]
}

/// Whether the host is closing, so that no session follows.
pub fn is_exit(event: &Event) -> bool {
    event.is("gateway:shutdown")
        || (event.ends_conversation() && event.context.str("reason") == Some("exit"))
}

/// The fields that every event has.
pub fn input(name: HookEvent, event: &Event, cx: &Context) -> Input {
    let input = Input {
        hook_event_name: name,
        // Hooks put it in file names, and need it to be the same on every event, which a host's id is not.
        session_id: event
            .context
            .str("hostSessionId")
            .map_or_else(|| digest(&event.session_key), Into::into),
        transcript_path: Some(
            event
                .context
                .str("transcriptPath")
                .unwrap_or(NO_TRANSCRIPT)
                .into(),
        ),
        cwd: cx.working_dir(event).to_string_lossy().into(),
        fields: Map::new(),
    };
    input.with("permission_mode", "default")
}

fn tool_occasion(call: ClaudeCall, event: &Event, cx: &Context) -> Occasion {
    let new = |name| input(name, event, cx);
    let duration = event.context.get("durationMs").cloned();
    let input = if event.is("before_tool_call") {
        new(HookEvent::PreToolUse)
    } else if let Some(error) = event.error() {
        new(HookEvent::PostToolUseFailure)
            .with("error", error)
            .with("is_interrupt", false)
            .with("duration_ms", duration)
    } else {
        new(HookEvent::PostToolUse)
            .with("tool_response", response(&call, event))
            .with("duration_ms", duration)
    };
    let input = input
        .with("tool_name", call.name.as_str())
        .with("tool_input", call.input.clone())
        .with(
            "tool_use_id",
            event.context.str("toolCallId").unwrap_or_default(),
        );
    Occasion {
        input,
        call: Some(call),
    }
}

fn response(call: &ClaudeCall, event: &Event) -> Value {
    let output = event.context.str("output").unwrap_or_default();
    match call.name.as_str() {
        "Bash" => json!({"stdout": output, "stderr": "", "interrupted": false, "isImage": false}),
        "Write" | "Edit" => json!({"filePath": call.input.get("file_path")}),
        "Read" => {
            json!({"type": "text", "file": {"filePath": call.input.get("file_path"), "content": output}})
        }
        _ => output.into(),
    }
}
