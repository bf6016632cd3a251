//! A hook's `if`, such as `Bash(git *)` or `Edit(*.ts)`.

use regex::Regex;

use super::input::Input;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::text;

pub struct Condition {
    tool: String,
    argument: Regex,
}

impl Condition {
    pub fn new(written: &str) -> Result<Self> {
        let invalid = || {
            Diagnostic::new(format!("the `if` {} cannot be used", text::quoted(written)))
                .fix("write a tool and a pattern, such as \"Bash(git *)\" or \"Edit(*.ts)\"")
        };
        let (tool, pattern) = match written.trim().split_once('(') {
            Some((tool, rest)) => (tool, rest.strip_suffix(')').ok_or_else(invalid)?),
            None => (written.trim(), "*"),
        };
        let (pattern, end) = match pattern.strip_suffix(" *").or(pattern.strip_suffix(":*")) {
            Some(program) => (program, r"(?:$|[\s;&|)`])"),
            None => (pattern.trim_start_matches("./"), r"\s*(?:$|[;&|)`\n])"),
        };
        let pieces: Vec<_> = pattern
            .replace("**/", "*")
            .split('*')
            .map(regex::escape)
            .collect();
        // It may start at any command of a list or part of a path. Running a guard once too often is the safer error.
        let start = r"(?:^|[;&|(`{\n/]|\b(?:then|do|else)\s)\s*(?:\w+=\S*\s+)*";
        let argument =
            Regex::new(&format!("(?s){start}{}{end}", pieces.join(".*"))).map_err(|_| invalid())?;
        Ok(Self {
            tool: tool.into(),
            argument,
        })
    }

    pub fn holds(&self, input: &Input) -> bool {
        let tool = input.text("tool_name").unwrap_or_default();
        let is_its_tool = tool == self.tool || (self.tool == "Edit" && tool == "Write");
        let argument = ["command", "file_path"]
            .into_iter()
            .find_map(|name| input.get("tool_input")[name].as_str());
        is_its_tool && argument.is_none_or(|argument| self.argument.is_match(argument))
    }
}
