//! The rules in `bundled/require-confirmation/rules`.

use std::collections::HashMap;
use std::sync::{LazyLock, OnceLock};

use regex::Regex;
use serde::Deserialize;

use crate::effects::shell::program_name;
use crate::effects::shell::programs::{Kind, kind};
use crate::effects::{Act, pattern};

/// In a pattern, any program that we know nothing else about.
const OTHER_PROGRAMS: &str = "<other>";

pub static BUNDLED: LazyLock<GuardRules> = LazyLock::new(|| {
    let rules = serde_json::from_str(include_str!(concat!(env!("OUT_DIR"), "/rules.json")));
    GuardRules::new(rules.expect("the tests read every bundled rule"))
});

/// `bundled/require-confirmation/rules/README.md` describes the fields.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GuardRule {
    pub name: String,
    pub reason: String,
    pub zh: String,
    pub commands: String,
    pub tools: String,
    pub overwrites: String,
    pub changes: String,
    pub acts: Vec<Act>,
    pub sql: String,
    pub code: String,
    pub unless: String,
    pub loses: Option<Loss>,
    pub asks: String,
    pub quiet: String,
    #[serde(skip)]
    pub regex: OnceLock<Regex>,
}

/// What to look at, to say what would be lost or to find that nothing would.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Loss {
    NamedFiles,
    ExistingFiles,

    Content,
    AllChanges,
    ChangesAndCommits,
    NamedChanges,
    ChangesIfPaths,
    Untracked,
    BranchCommits,
    NamedContainers,
    ComposeProject,
    NamedDatabase,
    CurrentDatabase,
}

impl GuardRule {
    /// The `sql` or `code` expression. It is compiled on first use, since most commands have neither.
    pub fn regex(&self) -> &Regex {
        let compile = || Regex::new(&format!("(?x-u){}{}", self.sql, self.code));
        self.regex
            .get_or_init(|| compile().expect("the tests run every bundled rule"))
    }

    pub fn excepts(&self, arguments: &[String]) -> bool {
        self.unless
            .lines()
            .any(|exception| pattern::starts(exception, arguments))
    }
}

#[derive(Default)]
pub struct GuardRules {
    pub rules: Vec<GuardRule>,
    /// For each program, the rules' indexes with the patterns for its arguments.
    by_program: HashMap<String, Vec<(usize, String)>>,
}

impl GuardRules {
    pub fn new(rules: Vec<GuardRule>) -> Self {
        let mut by_program: HashMap<_, Vec<_>> = HashMap::new();
        for (index, rule) in rules.iter().enumerate() {
            for line in rule.commands.lines() {
                let (programs, arguments) =
                    line.split_once(char::is_whitespace).unwrap_or((line, ""));
                for program in programs.split('|') {
                    by_program
                        .entry(program_name(program))
                        .or_default()
                        .push((index, arguments.into()));
                }
            }
        }
        Self { rules, by_program }
    }

    /// The rules that name this program, each with one of its patterns for the arguments.
    pub fn patterns_for(&self, program: &str) -> impl Iterator<Item = (&GuardRule, &str)> {
        // As in `mkfs.ext4` and `prisma@latest`.
        let stem = program.split(['.', '@']).next().unwrap_or_default();
        let fallback = || {
            self.by_program
                .get(OTHER_PROGRAMS)
                .filter(|_| matches!(kind(program), Kind::Other))
        };
        let patterns = self
            .by_program
            .get(program)
            .or_else(|| self.by_program.get(stem))
            .or_else(fallback);
        patterns
            .into_iter()
            .flatten()
            .map(|(index, arguments)| (&self.rules[*index], arguments.as_str()))
    }

    pub fn named(&self, name: &str) -> &GuardRule {
        self.rules
            .iter()
            .find(|rule| rule.name == name)
            .expect("the tests meet every rule that the code names")
    }
}
