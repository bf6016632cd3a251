//! The rules in `bundled/require-confirmation/rules`.

use std::sync::OnceLock;

use regex::Regex;

use crate::model::effects::shell::programs::{Kind, kind};
use crate::model::effects::{Act, pattern};

/// In a pattern, any program that we know nothing else about.
const OTHER_PROGRAMS: &str = "<other>";

// `build.rs` makes `BUNDLED`, the list of all rules.
include!(concat!(env!("OUT_DIR"), "/rules.rs"));

/// `bundled/require-confirmation/rules/README.md` describes the fields.
#[derive(Default)]
pub struct GuardRule<'a> {
    pub name: &'a str,
    pub reason: &'a str,
    pub zh: &'a str,
    pub commands: &'a str,
    pub tools: &'a str,
    pub overwrites: &'a str,
    pub changes: &'a str,
    pub acts: &'a [Act],
    pub sql: &'a str,
    pub code: &'a str,
    pub unless: &'a str,
    pub loses: Option<Loss>,
    #[cfg(test)]
    pub asks: &'a str,
    #[cfg(test)]
    pub quiet: &'a str,
    pub regex: OnceLock<Regex>,
}

/// What to look at, to say what would be lost or to find that nothing would.
#[derive(Clone, Copy, PartialEq)]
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

impl GuardRule<'_> {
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

/// The rules that name this program, each with one of its patterns for the arguments.
pub fn patterns_for<'r>(
    rules: &'r [GuardRule<'r>],
    program: &str,
) -> Vec<(&'r GuardRule<'r>, &'r str)> {
    let naming = |name: &str| {
        let program = pattern::Program::new(name);
        let mut found = Vec::new();
        for rule in rules {
            found.extend(program.lines_in(rule.commands).map(|wanted| (rule, wanted)));
        }
        found
    };
    let mut found = naming(program);
    // As in `mkfs.ext4` and `prisma@latest`.
    if found.is_empty()
        && let Some((stem, _)) = program.split_once(['.', '@'])
    {
        found = naming(stem);
    }
    if found.is_empty() && !rules.is_empty() && matches!(kind(program), Kind::Other) {
        found = naming(OTHER_PROGRAMS);
    }
    found
}

pub fn named(name: &str) -> &'static GuardRule<'static> {
    BUNDLED
        .iter()
        .find(|rule| rule.name == name)
        .expect("the tests meet every rule that the code names")
}
