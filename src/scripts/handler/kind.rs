//! The kinds of handler, and how a file's name tells them apart.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::command::CommandLine;
use crate::base::platform;
use crate::model::claude_protocol::HooksFile;

/// The code behind a hook that is not native.
#[derive(Clone, Debug, PartialEq)]
pub enum Handler {
    /// A JavaScript or TypeScript module.
    Node(PathBuf),
    /// A program that is started for each event.
    Command(CommandLine),
    /// Commands in Claude Code's format.
    Claude(Arc<HooksFile>),
}

impl Handler {
    pub fn of_file(path: PathBuf) -> Self {
        let extension = path
            .extension()
            .unwrap_or_default()
            .to_string_lossy()
            .to_lowercase();
        let is_command = match extension.as_str() {
            "js" | "mjs" | "cjs" | "ts" | "mts" | "cts" => false,
            "py" | "sh" | "bash" => true,
            _ => {
                platform::is_executable(&path)
                    || path
                        .file_name()
                        .is_some_and(|name| name.eq_ignore_ascii_case("handler"))
            }
        };
        if is_command {
            Self::Command(CommandLine::Script(path))
        } else {
            Self::Node(path)
        }
    }

    /// Its file. A stage entry's `command` has none.
    pub fn file(&self) -> Option<&Path> {
        match self {
            Self::Node(path) | Self::Command(CommandLine::Script(path)) => Some(path),
            Self::Claude(file) => Some(&file.path),
            Self::Command(_) => None,
        }
    }

    /// Its module, if Node runs it.
    pub fn module(&self) -> Option<&Path> {
        match self {
            Self::Node(path) => Some(path),
            _ => None,
        }
    }
}
