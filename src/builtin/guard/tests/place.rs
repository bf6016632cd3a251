//! A scratch home and workspace to judge commands in. No command is run.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::builtin::guard::{Guard, Risk, Surroundings};
use crate::model::conversation::{Action, ToolCall};

pub struct Place {
    pub guard: Guard,
    pub around: Surroundings,
    root: tempfile::TempDir,
}

impl Place {
    pub fn new() -> Self {
        let root = tempfile::tempdir_in("/tmp").unwrap();
        let workspace = root.path().join("home/work");
        std::fs::create_dir_all(&workspace).unwrap();
        let around = Surroundings {
            folder: Some(workspace.clone()),
            home: Some(root.path().join("home")),
            workspace: Some(workspace),
            may_look: true,
            ..Surroundings::default()
        };
        Self {
            guard: Guard::default(),
            around,
            root,
        }
    }

    pub fn root(&self) -> &Path {
        self.root.path()
    }

    /// A path from the workspace.
    pub fn path(&self, name: &str) -> PathBuf {
        self.root().join("home/work").join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    pub fn risks(&self, command: &str) -> Vec<Risk> {
        self.guard.check_command(command, &self.around)
    }

    /// What the first risk would lose, or its rule. Empty if there is none.
    pub fn loss(&self, command: &str) -> String {
        first_loss(self.risks(command))
    }

    pub fn call(&self, name: &str, params: Value, actions: &[Action]) -> Vec<Risk> {
        let call = ToolCall {
            name: name.into(),
            params,
            actions: actions.into(),
            ..ToolCall::default()
        };
        self.guard.check_call(&call, &self.around)
    }
}

pub fn first_loss(risks: Vec<Risk>) -> String {
    risks
        .into_iter()
        .next()
        .map(|risk| risk.loss.unwrap_or(risk.rule))
        .unwrap_or_default()
}

pub fn long_text() -> String {
    (0..400)
        .map(|number| format!("- fact {number} about the garden\n"))
        .collect()
}
