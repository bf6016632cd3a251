//! Judges a tool call by what it does, and by its name where that is all we know.

use std::path::Path;

use super::judge::Judge;
use super::overwrites::names_path;
use super::pattern;
use super::risk::Stake;
use super::rules::BUNDLED;
use super::shell::arguments::is_in;
use super::shell::{Run, Site, UNKNOWN, program_name};
use crate::conversation::{Action, ToolCall};
use crate::text::name_words;

/// A tool with one of these in its name takes SQL as its `query`. Other tools search with it.
const DATABASE_WORDS: &str =
    "sql db database postgres postgresql mysql sqlite bigquery clickhouse supabase query";

impl Judge<'_> {
    pub fn tool_call(&mut self, call: &ToolCall) {
        let action = ["action", "operation", "method"]
            .into_iter()
            .find_map(|name| call.params[name].as_str());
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
        self.match_rules(self.guarded, &as_command);
        let mut site = Site::default();
        if let Some(folder) = ["workdir", "cwd"]
            .into_iter()
            .find_map(|name| call.params[name].as_str())
        {
            site.folder = folder.into();
        }
        // OpenClaw's `exec` can run on a paired machine.
        if call.params["host"] == "node" {
            site = Site::remote();
        }
        for action in &call.actions {
            match action {
                Action::Shell(command) => self.script(command, &site, false),
                Action::Type(keys) => self.typed(&keys.replace('\r', "\n")),
                Action::Write(path) => self.write(call, &path.to_string_lossy(), &site),
                Action::Delete(path) => {
                    let path = path.to_string_lossy();
                    let stake = self.disk.deleted(&[&path], &site);
                    self.report(
                        BUNDLED.named("file-delete"),
                        &format!("{} {path}", call.name),
                        stake,
                    );
                }
                _ => {}
            }
        }
        if !call
            .actions
            .iter()
            .any(|action| matches!(action, Action::Shell(_) | Action::Delete(_)))
        {
            self.by_name(call, action.unwrap_or_default());
        }
    }

    /// We do not know which program reads the keys, or in which folder.
    fn typed(&mut self, keys: &str) {
        let site = Site {
            folder: UNKNOWN.into(),
            ..Site::default()
        };
        self.script(keys, &site, true);
        self.sql(keys);
        self.redis(keys);
        if self.risks.is_empty() && keys.contains('(') {
            self.code(keys, &site);
        }
    }

    fn write(&mut self, call: &ToolCall, written: &str, site: &Site) {
        let subject = format!("{} {written}", call.name);
        let path = self.disk.resolve(written, site);
        if self.disk.is_guarded(&path) {
            return self.report(
                BUNDLED.named("guarded-path"),
                &subject,
                Stake::Seen(self.disk.shown(&path)),
            );
        }
        // An edit names the text that it removes, so only a whole new content can lose some unnoticed.
        let replaces_file = self.disk.may_look() && call.params["append"] != true && path.is_file();
        let Some(content) = call.params["content"].as_str().filter(|_| replaces_file) else {
            return;
        };
        let Some(rule) = BUNDLED
            .rules
            .iter()
            .find(|rule| names_path(rule, &path) || names_path(rule, Path::new(written)))
        else {
            return;
        };
        if self
            .disk
            .is_precious(&self.disk.behind_link(&path, site), false)
        {
            let stake = self.disk.overwritten(&path, content, false);
            self.report(rule, &subject, stake);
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
        for rule in &BUNDLED.rules {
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
    }
}
