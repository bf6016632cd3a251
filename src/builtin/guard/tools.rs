//! Judges a tool call by what it does, and by its name where that is all we know.

use serde_json::Value;

use super::judge::Judge;
use super::risk::Stake;
use super::rules::BUNDLED;
use crate::base::text::name_words;
use crate::model::conversation::{Action, ToolCall};
use crate::model::effects;
use crate::model::effects::pattern;
use crate::model::effects::shell::arguments::is_in;
use crate::model::effects::shell::{Run, Site, UNKNOWN, program_name};

/// A tool with one of these in its name takes SQL as its `query`. Other tools search with it.
const DATABASE_WORDS: &str =
    "sql db database postgres postgresql mysql sqlite bigquery clickhouse supabase query";

impl Judge<'_> {
    pub fn tool_call(&mut self, call: &ToolCall) {
        let action = call.action_word();
        let arguments = Vec::from_iter(action.map(String::from));
        let as_command = Run {
            program: program_name(&call.name),
            arguments,
            input: None,
            site: Site::default(),
        };
        if call.is_wrapper() || self.is_allowed(&as_command.program, &as_command.arguments) {
            return;
        }
        self.match_rules(&self.guarded.clone(), &as_command, &[]);
        let subject = call.commands().next().unwrap_or(&call.name);
        self.operations(&effects::operations(call), subject, false);
        for action in &call.actions {
            if let Action::Type(keys) = action {
                self.typed(&keys.replace('\r', "\n"));
            }
        }
        if self.risks.is_empty()
            && !call
                .actions
                .iter()
                .any(|action| matches!(action, Action::Shell(_) | Action::Delete(_)))
        {
            self.by_name(call, action.unwrap_or_default());
        }
    }

    /// A program other than a shell may be reading the keys.
    fn typed(&mut self, keys: &str) {
        let site = Site {
            folder: UNKNOWN.into(),
            ..Site::default()
        };

        self.sql(keys);
        self.redis(keys);
        if self.risks.is_empty() && keys.contains('(') {
            self.code(keys, &site);
        }
    }

    fn by_name(&mut self, call: &ToolCall, action: &str) {
        let words: Vec<String> = name_words(&call.name)
            .chain(name_words(action))
            .map(str::to_lowercase)
            .collect();
        let words: Vec<String> = words
            .into_iter()
            .filter(|word| word.starts_with(char::is_alphabetic))
            .collect();
        for rule in &BUNDLED {
            if rule
                .tools
                .lines()
                .any(|wanted| pattern::starts(wanted, &words))
                && !rule.excepts(&words)
            {
                let path = ["path", "file_path"]
                    .into_iter()
                    .find_map(|name| call.params[name].as_str());
                let stake = path.map_or(Stake::Unseen, |path| {
                    self.disk.deleted(&[path], &Site::default())
                });
                self.report(rule, &format!("{} {action}", call.name), stake);
            }
        }
        let is_database = words.iter().any(|word| is_in(DATABASE_WORDS, word));
        let names = if is_database {
            &["sql", "query", "statement"][..]
        } else {
            &["sql"]
        };
        for sql in names.iter().filter_map(|name| call.params[name].as_str()) {
            self.sql(sql);
        }
        let carries_text = call
            .actions
            .iter()
            .any(|action| !matches!(action, Action::Elsewhere | Action::Fetch))
            || words
                .iter()
                .any(|word| is_in("search grep find glob", word));
        if self.risks.is_empty() && !carries_text {
            self.statements_in(&call.params);
        }
    }

    /// Judges every argument that is nothing but SQL.
    fn statements_in(&mut self, value: &Value) {
        regex!(
            STATEMENT = r"(?i-u)^\s*(begin;\s*)?(drop\s+(table|database|schema)\s|delete\s+from\s+[\w.\x22`]+\s*(;|$|where\s)|update\s+[\w.\x22`]+\s+set\s|alter\s+table\s|truncate\s+(table\s|[\w.\x22`]+\s*(;|$|cascade)))"
        );
        match value {
            Value::String(text) if text.contains(' ') && STATEMENT.is_match(text) => self.sql(text),
            Value::Array(items) => items.iter().for_each(|item| self.statements_in(item)),
            Value::Object(fields) => fields.values().for_each(|field| self.statements_in(field)),
            _ => {}
        }
    }
}
