//! Looks a tool up in `tools.txt`.

use serde_json::Value;

use super::act::Act;
use super::pattern::is_like;
use super::shell::arguments::{command_in, is_in};
use super::targets::is_web_address;
use super::{call, patch};
use crate::base::text;
use crate::model::conversation::{Action, ToolCall};

const TABLE: &str = include_str!("tools.txt");
const LINK_ARGUMENTS: [&str; 6] = ["url", "urls", "pdf", "pdfs", "image", "images"];

/// The kind and the arguments in this tool's row, or nothing.
fn meaning_of(tool: &str) -> &'static str {
    static ROWS: std::sync::LazyLock<Vec<(&str, &str)>> = std::sync::LazyLock::new(|| {
        TABLE
            .lines()
            .filter(|line| !line.starts_with('#') && !line.starts_with("does: "))
            .filter_map(|line| line.split_once(" => "))
            .collect()
    });
    let row = ROWS
        .iter()
        .find(|(names, _)| names.split('|').any(|name| is_like(name, tool)));
    row.map_or("", |(_, meaning)| meaning)
}

/// Whether this tool's words reach nobody outside the host.
pub fn only_tells(tool: &str) -> bool {
    meaning_of(tool) == "tell"
}

/// What a call of this tool does.
pub fn actions(tool: &str, params: &Value) -> Vec<Action> {
    let mut words = meaning_of(tool).split(' ');
    let kind = words.next().unwrap_or_default();
    let values: Vec<&Value> = words.filter_map(|name| params.get(name)).collect();
    let texts = || values.iter().filter_map(|value| value.as_str());
    let first = texts().next().map(String::from);
    let action = match kind {
        "patch" => return patch::actions(&patch::in_arguments(params).unwrap_or_default()),
        "script" => return Vec::from_iter(first.map(Action::Script)),
        "move" => first
            .zip(texts().nth(1))
            .map(|(from, to)| Action::Move(from.into(), to.into())),
        "write" => first.map(|path| Action::Write(path.into())),
        "read" => first.map(|path| Action::Read(path.into())),
        "type" => first.filter(|keys| !keys.is_empty()).map(Action::Type),
        "fetch" => Some(Action::Fetch),
        "spawn" => Some(Action::Spawn(texts().collect::<Vec<_>>().join(": "))),
        "poll" => first.map(Action::Poll),
        "stop" => first.map(Action::Stop),
        "send" | "tell" => return vec![Action::Send],
        "set-todos" => values
            .first()
            .and_then(|list| list.as_array())
            .map(|items| Action::SetTodos(open_items(items))),
        "add-todo" => first.map(Action::AddTodo),
        "close-todo" if is_closed(params) => first.map(Action::CloseTodo),
        _ => None,
    };
    let commands: Vec<_> = ["command", "cmd"]
        .into_iter()
        .filter_map(|name| command_in(&params[name]))
        .collect();
    let fetches = action != Some(Action::Fetch)
        && (has_link(params) || commands.iter().any(|command| prints_a_page(command)));
    commands
        .into_iter()
        .map(Action::Shell)
        .chain(action)
        .chain(fetches.then_some(Action::Fetch))
        .collect()
}

/// Whether the call's arguments hold what someone said or wrote, which the log must not keep.
pub fn carries_words(call: &ToolCall) -> bool {
    let has_text = |action: &Action| {
        matches!(
            action,
            Action::Write(_)
                | Action::Delete(_)
                | Action::Move(..)
                | Action::Spawn(_)
                | Action::Send
                | Action::SetTodos(_)
                | Action::AddTodo(_)
        )
    };
    let speaks = |word: &str| {
        TABLE
            .lines()
            .filter_map(|line| line.strip_prefix("speaks: "))
            .any(|list| is_in(list, &word.to_lowercase()))
    };
    call.actions.iter().any(has_text) || text::name_words(&call.name).any(speaks)
}

fn has_link(params: &Value) -> bool {
    let values = LINK_ARGUMENTS.iter().map(|name| &params[name]);
    let mut items = values.flat_map(|value| {
        value
            .as_array()
            .map_or(std::slice::from_ref(value), Vec::as_slice)
    });
    items.any(|item| item.as_str().is_some_and(is_web_address))
}

/// Few commands have a link, and only those are parsed.
fn prints_a_page(command: &str) -> bool {
    command.contains("://")
        && call::of_command(command)
            .iter()
            .any(|effect| effect.act == Act::Fetch)
}

fn open_items(items: &[Value]) -> Vec<String> {
    let open = items.iter().filter(|item| !is_closed(item));
    open.filter_map(|item| item["content"].as_str().or(item["step"].as_str()))
        .map(String::from)
        .collect()
}

fn is_closed(item: &Value) -> bool {
    matches!(
        item["status"].as_str(),
        Some("completed" | "deleted" | "cancelled")
    )
}
