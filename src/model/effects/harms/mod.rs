//! The kinds of harm, from the YAML files in this folder. Its `README.md` describes their fields.

use std::path::Path;
use std::sync::OnceLock;

use regex::Regex;

use super::act::Act;
use super::pattern::{self, NameFinder, is_like};
use crate::base::language::Language;

// The build makes `ALL`, and a static for each of them, such as `FILE_DELETE`.
include!(concat!(env!("OUT_DIR"), "/harms.rs"));

/// A kind of thing that cannot be undone, or that takes a service down. The guard has one rule for each.
#[derive(Debug)]
pub struct Harm {
    /// Such as `git-discard`.
    pub name: &'static str,
    reason: &'static str,
    zh: &'static str,
    commands: &'static str,
    tools: &'static str,
    pub(super) overwrites: &'static str,
    pub(super) changes: &'static str,
    acts: &'static [Act],
    sql: &'static str,
    code: &'static str,
    unless: &'static str,
    pub(super) does: &'static [Act],
    pub(crate) loses: Option<Loses>,
    #[cfg(test)]
    pub(crate) asks: &'static str,
    #[cfg(test)]
    pub(crate) quiet: &'static str,
    regex: OnceLock<Regex>,
}

/// Where to look for what a harm would lose.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Loses {
    NamedFiles,
    ExistingFiles,
    Content,
    AllChanges,
    ChangesAndCommits,
    NamedChanges,
    ChangesIfPaths,
    Untracked,
    Worktree,
    BranchCommits,
    MovedBranch,
    Stashes,
    NamedContainers,
    ComposeProject,
    NamedDatabase,
    CurrentDatabase,
}

impl PartialEq for Harm {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Harm {
    /// Every kind.
    pub fn all() -> impl Iterator<Item = &'static Self> {
        ALL.iter()
    }

    /// What it does, such as "throws away uncommitted changes".
    pub fn reason(&self, language: Language) -> &'static str {
        if language == Language::Zh {
            self.zh
        } else {
            self.reason
        }
    }

    /// The `sql` or `code` expression. It is compiled on first use, since most commands have neither.
    pub(super) fn regex(&self) -> &Regex {
        let compile = || Regex::new(&format!("(?x-u){}{}", self.sql, self.code));
        self.regex
            .get_or_init(|| compile().expect("the tests meet every harm"))
    }

    fn excepts(&self, arguments: &[String]) -> bool {
        self.unless
            .lines()
            .any(|exception| pattern::starts(exception, arguments))
    }
}

/// The harms that name this program, each with one of its patterns for the arguments.
pub struct Candidates(Vec<(&'static Harm, &'static str)>);

impl Candidates {
    pub fn naming(program: &str) -> Self {
        let finder = NameFinder::new(program);
        let mut found = Vec::new();
        for harm in &ALL {
            found.extend(finder.lines_in(harm.commands).map(|wanted| (harm, wanted)));
        }
        Self(found)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn matching(self, arguments: &[String]) -> impl Iterator<Item = &'static Harm> {
        let matches = move |(harm, wanted): &(&Harm, &str)| {
            pattern::starts(wanted, arguments) && !harm.excepts(arguments)
        };
        self.0.into_iter().filter(matches).map(|(harm, _)| harm)
    }
}

pub fn of_act(act: Act) -> impl Iterator<Item = &'static Harm> {
    ALL.iter().filter(move |harm| harm.acts.contains(&act))
}

/// By the words of a tool's name and of its `action`.
pub fn of_tool(words: &[String]) -> impl Iterator<Item = &'static Harm> {
    ALL.iter().filter(|harm| {
        harm.tools
            .lines()
            .any(|wanted| pattern::starts(wanted, words))
            && !harm.excepts(words)
    })
}

/// Takes one statement in lower case.
pub fn of_sql(statement: &str) -> impl Iterator<Item = &'static Harm> {
    let is_excepted = |harm: &Harm| {
        let mut words = statement.split(|c: char| !c.is_alphanumeric());
        words.any(|word| harm.unless.lines().any(|listed| listed == word))
    };
    ALL.iter().filter(move |harm| {
        !harm.sql.is_empty() && harm.regex().is_match(statement) && !is_excepted(harm)
    })
}

pub fn in_scripts() -> impl Iterator<Item = &'static Harm> {
    ALL.iter().filter(|harm| !harm.code.is_empty())
}

/// Whether one of the patterns is the end of the path.
pub fn names_path(patterns: &str, path: &Path) -> bool {
    let last_name = path.file_name().unwrap_or_default().to_string_lossy();
    let may_name =
        |pattern: &&str| is_like(pattern.rsplit(['/']).next().unwrap_or_default(), &last_name);
    patterns
        .split_ascii_whitespace()
        .filter(may_name)
        .any(|pattern| {
            let mut names = path.iter().rev();
            Path::new(pattern).iter().rev().all(|wanted| {
                names
                    .next()
                    .is_some_and(|name| is_like(&wanted.to_string_lossy(), &name.to_string_lossy()))
            })
        })
}
