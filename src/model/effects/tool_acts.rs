//! What a tool that we do not know does, by the words of its name. The rows are at the end of `tools.txt`.

use std::sync::LazyLock;

use super::effect::Act;
use crate::base::text::name_words;
use crate::model::conversation::{Action, ToolCall};

/// A message that has none of these goes to the chat that the agent is in.
const RECIPIENTS: [&str; 6] = [
    "to",
    "target",
    "targets",
    "recipient",
    "channelId",
    "chatId",
];

struct Row {
    /// A tool's name needs one word of each group.
    groups: Vec<Vec<&'static str>>,
    act: Act,
}

static ROWS: LazyLock<Vec<Row>> = LazyLock::new(|| {
    let rows = include_str!("tools.txt")
        .lines()
        .filter_map(|line| line.strip_prefix("does: ")?.split_once(" => "));
    let groups = |pattern: &'static str| {
        pattern
            .split(' ')
            .map(|group| group.split('|').collect())
            .collect()
    };
    rows.map(|(pattern, act)| Row {
        groups: groups(pattern),
        act: Act::named(act),
    })
    .collect()
});

pub fn of(call: &ToolCall) -> Vec<Act> {
    let is_reply = call.actions.contains(&Action::Send)
        && RECIPIENTS.iter().all(|name| call.params[name].is_null());
    if is_reply
        || call
            .actions
            .iter()
            .any(|action| !matches!(action, Action::Send | Action::Fetch | Action::Elsewhere))
    {
        return Vec::new();
    }
    let action = call.action_word();
    let mut words: Vec<_> = name_words(&call.name)
        .chain(name_words(action.unwrap_or_default()))
        .map(str::to_lowercase)
        .collect();
    // Gmail trashes a mail by giving it this label.
    let adds_trash = |(name, value): (&String, &serde_json::Value)| {
        name.starts_with("add") && value.to_string().contains("TRASH")
    };
    words.extend(
        call.params
            .as_object()
            .is_some_and(|params| params.iter().any(adds_trash))
            .then(|| "trash".into()),
    );
    if !call.name.contains("__")
        && words.iter().any(|word| {
            [
                "task", "todo", "plan", "goal", "session", "sessions", "agent",
            ]
            .contains(&word.as_str())
        })
    {
        return Vec::new();
    }

    let is_met = |group: &Vec<&str>| words.iter().any(|word| group.contains(&word.as_str()));
    ROWS.iter()
        .filter(|row| row.groups.iter().all(is_met))
        .map(|row| row.act)
        .collect()
}
