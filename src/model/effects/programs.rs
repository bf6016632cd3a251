//! Looks a program's run up in `programs.txt` and among the harms.

use std::sync::LazyLock;

use super::act::Act;
use super::effect::Effect;
use super::git::GitCommand;
use super::harms::{Candidates, Harm};
use super::pattern::{self, NameFinder};
use super::shell::programs::{Kind, kind};
use super::shell::{Run, Site};
use super::targets::{self, Arguments};
use super::{text_programs, throwaway};

/// In a pattern: any program that has subcommands.
const ANY_PROGRAM: &str = "*";
/// In a pattern: any program that we know nothing else about.
const OTHER_PROGRAMS: &str = "<other>";

const TABLE: &str = include_str!("programs.txt");

#[derive(Clone, Copy)]
struct Row {
    /// The pattern for the arguments.
    wanted: &'static str,
    act: &'static str,
    target: &'static str,
    /// The patterns that cancel the row, with ` unless ` between them.
    exceptions: Option<&'static str>,
}

fn rows_for(program: &str) -> Vec<Row> {
    NameFinder::new(program)
        .lines_in(TABLE)
        .filter_map(Row::parse)
        .collect()
}

/// What a program does by itself, without the code or the command that it is given.
pub fn effects_and_harms(run: &Run) -> (Vec<Effect>, Vec<&'static Harm>) {
    let git = GitCommand::of(run);
    let (site, words) = match &git {
        Some(git) => (&git.site, git.words),
        None => (&run.site, &run.arguments[..]),
    };
    let mut rows = rows_for(&run.program);
    let valued = rows
        .iter()
        .find(|row| row.act == "takes")
        .map_or("", |row| row.target);
    // In `grep deploy` and `rm -rf deploy`, the word is no subcommand.
    let has_subcommands = !rows.iter().any(Row::takes_plain_operands);
    let is_other = rows.is_empty() && matches!(kind(&run.program), Kind::Other);
    // Where a row says when the program only looks, reading a file does not prove that.
    let may_only_read = !rows.iter().any(|row| row.act == "look");
    rows.retain(|row| row.act != "takes" && row.matches(words));
    let is_harmless = rows
        .iter()
        .any(|row| row.act == "look" || row.act == "build");
    let harms = harms_of(run, is_harmless);
    if has_subcommands {
        static FOR_ANY: LazyLock<Vec<Row>> = LazyLock::new(|| rows_for(ANY_PROGRAM));
        rows.extend(FOR_ANY.iter().filter(|row| row.matches(words)));
    }
    if is_other {
        static FOR_OTHERS: LazyLock<Vec<Row>> = LazyLock::new(|| rows_for(OTHER_PROGRAMS));
        rows.extend(FOR_OTHERS.iter().filter(|row| row.matches(words)));
    }

    let mut effects = Vec::new();
    for row in rows.iter().filter(|row| row.act != "look") {
        let arguments = Arguments::new(run, words, valued, row.verbs());
        effects.extend(row.effects(&arguments, site));
    }
    // Several rows may say the same.
    effects.dedup_by(|one, other| (one.act, &one.written) == (other.act, &other.written));

    let is_accounted_for = effects.iter().any(|effect| effect.act != Act::Read)
        || rows
            .iter()
            .any(|row| row.act == "look" || (row.act == "read" && may_only_read));
    let runs_more = git.as_ref().is_some_and(GitCommand::has_unknown_setting)
        || text_programs::may_write_or_run(run, valued);
    if !is_accounted_for || runs_more {
        effects.push(Effect::new(Act::Run, "", site));
    }
    (effects, harms)
}

/// `is_harmless` says that a row of its own vouches for this run, whatever its subcommand is named.
pub fn harms_of(run: &Run, is_harmless: bool) -> Vec<&'static Harm> {
    let mut candidates = Candidates::naming(&run.program);
    if candidates.is_empty() && run.stem() != run.program {
        candidates = Candidates::naming(run.stem());
    }
    if candidates.is_empty() && !is_harmless && matches!(kind(&run.program), Kind::Other) {
        candidates = Candidates::naming(OTHER_PROGRAMS);
    }
    let words = GitCommand::of(run).map_or(&run.arguments[..], |git| git.words);
    let matching = candidates.matching(words);
    matching
        .filter(|harm| !throwaway::spares(run, harm))
        .collect()
}

impl Row {
    /// From what follows the programs' names.
    fn parse(line: &'static str) -> Option<Self> {
        let (wanted, effect) = line.split_once("=> ")?;
        let exceptions = effect.split_once(" unless ");
        let effect = exceptions.map_or(effect, |(effect, _)| effect);
        let (act, target) = effect.split_once(' ').unwrap_or((effect, ""));
        Some(Self {
            wanted: wanted.trim_end(),
            act,
            target,
            exceptions: exceptions.map(|(_, list)| list),
        })
    }

    fn takes_plain_operands(&self) -> bool {
        self.wanted.is_empty()
            && self.act != "takes"
            && (self.act == "look" || !self.target.is_empty())
    }

    fn matches(&self, arguments: &[String]) -> bool {
        let mut exceptions = self
            .exceptions
            .into_iter()
            .flat_map(|list| list.split(" unless "));
        pattern::starts(self.wanted, arguments)
            && !exceptions.any(|exception| pattern::starts(exception, arguments))
    }

    /// The words of the pattern, such as git's `rm`, are no files.
    fn verbs(&self) -> usize {
        let words = self.wanted.split_whitespace();
        words
            .filter(|word| word.starts_with(char::is_alphabetic))
            .count()
    }

    fn effects(&self, arguments: &Arguments, site: &Site) -> Vec<Effect> {
        let empties = self.act == "empty";
        let act = if empties {
            Act::Replace
        } else {
            Act::named(self.act)
        };
        let effect = |target: String| {
            let mut effect = Effect::new(act, target, site).with_text(empties.then_some(""));
            if self.target == "destination" {
                // As in `rsync a host:b`.
                if let Some((host, path)) = effect.written.split_once(':')
                    && !host.contains('/')
                {
                    effect = Effect::new(act, path, &Site::remote());
                }
                if !empties {
                    effect.sources = targets::copied(arguments);
                }
            }
            if self.target.starts_with("unpacked") {
                effect.archive = targets::whole_archive(arguments).map(Into::into);
            }
            effect
        };
        targets::select(self.target, arguments)
            .into_iter()
            .map(effect)
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_has_a_known_act_and_target() {
        let run = Run::new("any", &["a".into(), "b".into()], &Site::default());
        let arguments = Arguments::new(&run, &run.arguments, "", 0);
        let lines = TABLE
            .lines()
            .filter(|line| !line.is_empty() && !line.starts_with('#'));
        let rows = lines.map(|line| Row::parse(line.split_once(' ').unwrap().1).expect(line));
        for row in rows.filter(|row| row.act != "look" && row.act != "takes") {
            assert!(
                row.effects(&arguments, &run.site).len() <= 2,
                "{}",
                row.wanted
            );
        }
    }
}
