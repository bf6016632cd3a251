//! Made-up contexts in the shape of the real ones, for trying a hook and for typing a new one.

use std::path::Path;

use serde_json::{Map, Value, json};

use crate::base::files;
use crate::model::config::Config;
use crate::model::event::Event;

const SESSION_ID: &str = "00000000-0000-4000-8000-000000000001";
const SENDER: &str = "100200300";
const QUESTION: &str = "What is left to do before Friday's release?";
const ANSWER: &str = "Two things: the changelog and the upgrade test.";
const MAX_FILE_BYTES: u64 = 1 << 20;

/// The context that a gateway would send with this event, from a direct chat on Telegram.
pub fn context(event: &Event, config: &Config) -> Map<String, Value> {
    let (agent, workspace) = (config.agent_of(event), config.workspace_of(event));
    let (now, address) = (
        event.timestamp.timestamp_millis(),
        format!("telegram:{SENDER}"),
    );
    let entry = json!({"sessionId": SESSION_ID, "updatedAt": now, "chatType": "direct", "totalTokens": 18_400});
    let place = json!({"agentId": agent, "workspaceDir": workspace.to_string_lossy()});
    let chat = json!({"channelId": "telegram", "accountId": "default", "conversationId": address, "messageId": "42"});
    let inbound = json!({"from": address, "to": address, "body": QUESTION, "bodyForAgent": QUESTION, "timestamp": now, "senderId": SENDER, "senderName": "Alex"});
    let command = json!({"sessionEntry": entry, "commandSource": "telegram", "senderId": SENDER});
    let turn = json!({"content": QUESTION, "senderId": SENDER, "channelId": "telegram"});
    let tool = json!({"toolName": "exec", "params": {"command": "ls -l"}});
    let parts = match event.key().as_str() {
        "command:new" | "command:reset" => {
            vec![place, command, json!({"previousSessionEntry": entry})]
        }
        "command:stop" => vec![command, json!({"sessionId": SESSION_ID})],
        "session:auto-reset" => vec![place, json!({"sessionEntry": entry, "reason": "idle"})],
        "session:patch" => {
            vec![
                json!({"sessionEntry": entry, "patch": {"key": event.session_key, "label": "Release"}}),
            ]
        }
        "session:compact:before" => {
            vec![json!({"sessionId": SESSION_ID, "messageCount": 120, "tokenCount": 96_000})]
        }
        "session:compact:after" => vec![
            json!({"sessionId": SESSION_ID, "messageCount": 8, "compactedCount": 112, "summaryLength": 2400, "tokensBefore": 96_000, "tokensAfter": 7000}),
        ],
        "agent:bootstrap" => vec![
            place,
            json!({"sessionKey": event.session_key, "sessionId": SESSION_ID, "bootstrapFiles": bootstrap_files(&workspace)}),
        ],
        "gateway:startup" => vec![json!({"workspaceDir": place["workspaceDir"]})],
        "gateway:shutdown" | "gateway:pre-restart" => {
            vec![json!({"reason": "gateway restarting", "restartExpectedMs": 1500})]
        }
        "message:received" => vec![
            chat,
            json!({"from": address, "content": QUESTION, "timestamp": now, "metadata": {"senderId": SENDER, "senderName": "Alex"}}),
        ],
        "message:transcribed" => vec![chat, inbound, json!({"transcript": QUESTION})],
        "message:preprocessed" => vec![chat, inbound, json!({"isGroup": false})],
        "message:sent" => vec![
            chat,
            json!({"to": address, "content": ANSWER, "success": true}),
        ],
        "pre-process" | "before_agent_reply" => vec![turn],
        "before_prompt_build" => vec![place, turn],
        "before_tool_call" => vec![tool],
        "after_tool_call" => vec![tool, json!({"durationMs": 12})],
        "before_agent_finalize" => vec![json!({"content": ANSWER, "isRepeat": false})],
        "host:notification" => vec![
            json!({"content": "Claude is waiting for your input", "notificationType": "idle_prompt"}),
        ],
        "post-process" => vec![json!({"content": ANSWER, "channelId": "telegram"})],
        "on-error" => vec![
            json!({"error": "503 The model is overloaded", "source": "model", "content": QUESTION}),
        ],
        _ => Vec::new(),
    };
    parts
        .iter()
        .filter_map(Value::as_object)
        .flat_map(Map::clone)
        .collect()
}

fn bootstrap_files(workspace: &Path) -> [Value; 2] {
    ["AGENTS.md", "SOUL.md"].map(|name| {
        let path = workspace.join(name);
        let content = files::read_text(&path, MAX_FILE_BYTES)
            .ok()
            .flatten()
            .unwrap_or_else(|| format!("# {name}\n"));
        json!({"name": name, "path": path.to_string_lossy(), "content": content, "missing": false})
    })
}
