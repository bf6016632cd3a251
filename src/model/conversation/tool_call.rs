//! Tool calls by what they do.

use std::path::PathBuf;

use serde_json::Value;

/// One call of a tool.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ToolCall {
    /// The host's id for it. Empty if it has none.
    pub id: String,
    /// The host's name for the tool.
    pub name: String,
    /// Its arguments, or `null`.
    pub params: Value,
    /// What it does. A patch has several actions, and a tool that we do not know has none.
    pub actions: Vec<Action>,
}

impl ToolCall {
    /// Whether it only carries other calls, each of which the host shows by itself.
    pub fn is_wrapper(&self) -> bool {
        self.actions.contains(&Action::Code)
    }

    /// What its arguments say it is to do, for a tool that does several things.
    pub(crate) fn action_word(&self) -> Option<&str> {
        ["action", "operation", "method"]
            .into_iter()
            .find_map(|name| self.params[name].as_str())
    }

    /// The folder that its own arguments say it runs in.
    pub fn folder(&self) -> Option<&str> {
        ["workdir", "cwd"]
            .into_iter()
            .find_map(|name| self.params[name].as_str())
    }

    /// The shell text that it runs or types.
    pub fn commands(&self) -> impl Iterator<Item = &str> {
        self.actions.iter().filter_map(|action| match action {
            Action::Shell(command) | Action::Type(command) | Action::Script(command) => {
                Some(command.as_str())
            }
            _ => None,
        })
    }
}

/// What a call does, whatever its host names it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Action {
    /// Runs this shell command.
    Shell(String),
    /// Runs this text in a shell that is not like bash, such as PowerShell.
    Script(String),
    /// Types this text into a running terminal.
    Type(String),
    /// Creates or changes this file. The path is as the agent wrote it.
    Write(PathBuf),
    /// Deletes this file.
    Delete(PathBuf),
    /// Moves the first file to the second place.
    Move(PathBuf, PathBuf),
    /// Reads this file.
    Read(PathBuf),
    /// Reads from the web.
    Fetch,
    /// Starts a subagent with this label and task.
    Spawn(String),
    /// Looks in on the background work with this id.
    Poll(String),
    /// Stops the background work with this id or label.
    Stop(String),
    /// Carries words for a person or another agent.
    Send,
    /// Runs code that can do nothing but call other tools.
    Code,
    /// Does all of the above on another machine.
    Elsewhere,
    /// Replaces the agent's to-do list with one that has these open items.
    SetTodos(Vec<String>),
    /// Adds this item to that list. The result gives its id.
    AddTodo(String),
    /// Ticks off or drops the item with this id.
    CloseTodo(String),
}

/// What a result says of its call.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ToolStatus {
    /// It goes on in the background under this id.
    Running(String),
    /// The host holds it under this approval id.
    AwaitsApproval(String),
    /// The command ended, with this exit code if the host gives one.
    Exited(Option<i64>),
    /// It made a to-do item with this id.
    Created(String),
    /// The call failed.
    Failed,
}
