//! Reads OpenClaw's tool calls, their results, and the host's notices that background work ended.

use std::borrow::Cow;
use std::sync::LazyLock;

use memchr::memmem;
use regex::Regex;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::transcript::Message;
use crate::{json, text};

/// A tool's status is in the first or the last bytes of its output, so no more of it is searched.
const STATUS_BYTES: usize = 600;

pub struct Call {
    pub id: String,
    pub action: Action,
    /// The command, the subagent's task, the paths (one a line) or the id that it is about.
    pub subject: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Run,
    Spawn,
    ChangeFiles,
    /// Looks in on a background command.
    Poll,
    /// Stops a background command or a subagent.
    Stop,
}

pub struct Outcome {
    pub call_id: String,
    pub status: Status,
}

pub enum Status {
    /// It goes on in the background under this id.
    Started(String),
    AwaitsApproval(String),
    Exited,
    Failed,
}

#[derive(Deserialize)]
struct Block<'a> {
    #[serde(rename = "type", borrow, default)]
    kind: Cow<'a, str>,
    id: Option<String>,
    name: Option<String>,
    #[serde(borrow, alias = "input")]
    arguments: Option<&'a RawValue>,
}

/// Only these are decoded: a written file's content is passed over.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Arguments {
    command: Option<String>,
    task: Option<String>,
    label: Option<String>,
    #[serde(alias = "file_path", alias = "filePath")]
    path: Option<String>,
    #[serde(alias = "patch")]
    input: Option<String>,
    action: Option<String>,
    #[serde(alias = "target", alias = "taskId")]
    session_id: Option<String>,
}

/// The calls in an assistant message that start or stop work, or change files.
pub fn calls(message: &Message) -> Vec<Call> {
    let content = message.content.map(RawValue::get).filter(|content| content.starts_with('['));
    let content = content.filter(|content| memmem::find(content.as_bytes(), b"\"tool").is_some());
    let blocks: Vec<Block> = content.and_then(|content| serde_json::from_str(content).ok()).unwrap_or_default();
    blocks.into_iter().filter(|block| block.kind.starts_with("tool")).filter_map(call).collect()
}

fn call(block: Block) -> Option<Call> {
    let arguments = || json::parse::<Arguments>(block.arguments?.get()).ok();
    let (action, subject) = match block.name.as_deref()? {
        "exec" | "bash" => (Action::Run, arguments()?.command?),
        "sessions_spawn" => {
            let Arguments { label, task, .. } = arguments()?;
            (Action::Spawn, [label, task].into_iter().flatten().collect::<Vec<_>>().join(": "))
        }
        "write" | "edit" => (Action::ChangeFiles, arguments()?.path?),
        "apply_patch" => (Action::ChangeFiles, patched_paths(&arguments()?.input?)),
        "process" | "subagents" => {
            let Arguments { action, session_id, .. } = arguments()?;
            match action.as_deref() {
                Some("kill" | "remove" | "cancel") => (Action::Stop, session_id?),
                None | Some("poll" | "log") => (Action::Poll, session_id?),
                // A failure to type into a command does not end it.
                _ => return None,
            }
        }
        _ => return None,
    };
    Some(Call { id: block.id.unwrap_or_default(), action, subject })
}

fn patched_paths(patch: &str) -> String {
    let headers = patch.lines().filter_map(|line| line.strip_prefix("*** ")?.split_once(": "));
    headers.map(|(_, path)| path.trim()).collect::<Vec<_>>().join("\n")
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Details {
    status: Option<String>,
    child_session_key: Option<String>,
    session_id: Option<String>,
    run_id: Option<String>,
    approval_id: Option<String>,
}

/// What a tool result says of its call, unless it is just output.
pub fn outcome(message: &Message) -> Option<Outcome> {
    let details: Details = message.details.and_then(|details| json::parse(details.get()).ok()).unwrap_or_default();
    let status = match details.status.as_deref() {
        _ if message.is_error == true => Status::Failed,
        Some("accepted") => Status::Started(details.child_session_key.or(details.run_id)?),
        Some("running") => Status::Started(details.session_id?),
        Some("approval-pending") => Status::AwaitsApproval(details.approval_id?),
        Some("completed" | "killed") => Status::Exited,
        Some("error" | "failed" | "forbidden") => Status::Failed,
        _ => status_in_text(message.content?.get())?,
    };
    Some(Outcome { call_id: message.tool_call_id.as_str().unwrap_or_default().into(), status })
}

/// Some hosts drop `details`. This searches the undecoded JSON, in which quotes are escaped.
fn status_in_text(content: &str) -> Option<Status> {
    static START: LazyLock<Regex> = LazyLock::new(|| {
        let started = r#"(?:Command still running \(session |childSessionKey\\": ?\\")([\w:.-]+)"#;
        let held = r"Approval required \(id (?:[\w-]+, full )?([\w-]+)";
        Regex::new(&format!(r#"(?-u){started}|{held}|status\\": ?\\"(?:error|forbidden)"#)).expect("valid")
    });
    let Some(found) = START.captures(&content[..content.floor_char_boundary(STATUS_BYTES)]) else {
        let ending = text::ending(content, STATUS_BYTES);
        return (ending.contains("Process exited") || ending.contains("Process stopped")).then_some(Status::Exited);
    };
    Some(match (found.get(1), found.get(2)) {
        (Some(id), _) => Status::Started(id.as_str().into()),
        (_, Some(id)) => Status::AwaitsApproval(id.as_str().into()),
        _ => Status::Failed,
    })
}

/// The ids of the work and the approvals that a message from outside the agent reports as over.
pub fn ended(message: &Message) -> Vec<String> {
    static NOTICE: LazyLock<Regex> = LazyLock::new(|| {
        let subagent = r"source: subagent(?:\\r)?\\nsession_key: ([\w:.-]+)";
        let command = r"Exec (?:completed|failed|finished|denied) \((?:[\w=-]+ id=)?([\w-]+)";
        Regex::new(&format!(r"(?-u){subagent}|{command}|/approve ([\w-]+) (?:allow|deny)")).expect("valid")
    });
    let notices = NOTICE.captures_iter(message.content.map_or("", RawValue::get));
    let ids = notices.filter_map(|notice| Some(notice.iter().skip(1).flatten().next()?.as_str()));
    ids.chain(message.announced_subagent()).map(Into::into).collect()
}
