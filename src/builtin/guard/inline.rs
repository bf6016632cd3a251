//! Judges code that is not shell: SQL, Redis commands and inline scripts.

use super::code::{Code, sql_statements};
use super::judge::Judge;
use super::risk::Stake;
use super::rules::{self, BUNDLED, Loss};
use super::throwaway;
use crate::model::effects::shell::{Run, Site, UNKNOWN_NAME};

// Calls that take a command line, SQL, or either.
regex!(
    CALL = r"(?x-u) \b (?:
        (?<shell> system | popen | Popen | shell_exec | exec(?:File)?Sync | spawn(?:Sync)? | execFile
                | subprocess\.\w+ | check_call | check_output | do\x20shell\x20script )
      | (?<sql> execute\w* | query\w* | prepare | raw | sql ) | exec | run ) \s* [(\x20]"
);
regex!(
    WRITE = r"(?x-u) \b open \( (?<path> \x22\d+\x22 | \w+ ) , \s* (?<mode> \x22\d+\x22 ) | \b writeFile(?:Sync)? \("
);
regex!(HTTP_METHOD = r"(?-u)\bmethod *[:=]");
/// How much of a call's arguments is read.
const ARGUMENT_BYTES: usize = 300;

impl Judge<'_> {
    pub fn sql(&mut self, sql: &str) {
        self.sql_at(sql, false);
    }

    pub fn sql_at(&mut self, sql: &str, is_on_this_machine: bool) {
        for statement in sql_statements(sql) {
            if is_on_this_machine && throwaway::drops_test_database(&statement) {
                continue;
            }
            for rule in BUNDLED.iter().filter(|rule| !rule.sql.is_empty()) {
                let is_excepted = || {
                    statement
                        .split(|c: char| !c.is_alphanumeric())
                        .any(|word| rule.unless.lines().any(|listed| listed == word))
                };
                if rule.regex().is_match(&statement) && !is_excepted() {
                    self.report(rule, sql, Stake::Unseen);
                }
            }
        }
    }

    pub fn redis(&mut self, lines: &str) {
        for line in lines.lines() {
            let arguments = line.split_whitespace().map(String::from).collect();
            self.match_rules(
                &BUNDLED,
                &Run {
                    program: "redis-cli".into(),
                    arguments,
                    input: None,
                    site: Site::remote(),
                },
                &[],
            );
        }
    }

    pub fn code(&mut self, text: &str, site: &Site) {
        let code = Code::new(text);
        let from = |start: usize| {
            let rest = &code.outline[start..];
            &rest[..rest.floor_char_boundary(ARGUMENT_BYTES)]
        };
        let is_local = throwaway::calls_only_local_server(text);
        for found in HTTP_METHOD.find_iter(&code.outline) {
            if !is_local && code.value(from(found.end())).eq_ignore_ascii_case("delete") {
                self.report(rules::named("http-delete"), text, Stake::Unseen);
                break;
            }
        }
        for rule in BUNDLED.iter().filter(|rule| !rule.code.is_empty()) {
            if is_local && rule.name == "http-delete" {
                continue;
            }
            for found in rule.regex().captures_iter(&code.outline) {
                let stake = if rule.loses == Some(Loss::NamedFiles) {
                    let start = found
                        .name("path")
                        .map_or(found.get_match().end(), |path| path.start());
                    self.disk.deleted(&[&code.value(from(start))], site)
                } else {
                    Stake::Unseen
                };
                self.report(rule, text, stake);
                if self.is_full() {
                    return;
                }
            }
        }
        for found in WRITE.captures_iter(&code.outline) {
            if found
                .name("mode")
                .is_none_or(|mode| code.value(mode.as_str()).starts_with('w'))
            {
                let start = found
                    .name("path")
                    .map_or(found.get_match().end(), |path| path.start());
                self.overwrite(text, &code.value(from(start)), UNKNOWN_NAME, site);
            }
            if self.is_full() {
                return;
            }
        }
        for call in CALL.captures_iter(&code.outline) {
            let arguments = from(call.get_match().end());
            if call.name("shell").is_none() && !throwaway::opens_only_memory(text) {
                self.sql(&code.value(arguments));
            }
            let command = code.command(arguments.split([')', ';']).next().unwrap_or_default());
            if call.name("sql").is_none() && command.contains(|c: char| c.is_ascii_alphabetic()) {
                self.script(&command, site, true);
            }
        }
    }
}
