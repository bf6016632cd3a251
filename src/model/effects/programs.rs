//! Looks a program's run up in `programs.txt`.

use std::sync::LazyLock;

use super::effect::{Act, Effect};
use super::shell::arguments::{is_in, operands};
use super::shell::programs::{CodeLanguage, Kind};
use super::shell::{Run, Site};
use super::{pattern, shell, targets};

const ANY_PROGRAM: &str = "*";

#[derive(Clone, Copy)]
struct Row {
    /// The pattern for the arguments.
    wanted: &'static str,
    act: &'static str,
    target: &'static str,
    /// The patterns that cancel the row, with ` unless ` between them.
    exceptions: Option<&'static str>,
}

const TABLE: &str = include_str!("programs.txt");

fn rows_for(program: &str) -> Vec<Row> {
    pattern::Program::new(program)
        .lines_in(TABLE)
        .filter_map(Row::parse)
        .collect()
}

pub fn effects_of(run: &Run) -> Vec<Effect> {
    if run.only_explains() {
        return Vec::new();
    }
    let (site, arguments) = after_git_options(run).unwrap_or((run.site.clone(), &run.arguments));
    let mut matching = rows_for(&run.program);
    // In `grep deploy` and `rm -rf deploy`, the word is no subcommand.
    if !matching.iter().any(Row::takes_plain_operands) {
        static FOR_ANY: LazyLock<Vec<Row>> = LazyLock::new(|| rows_for(ANY_PROGRAM));
        matching.extend(FOR_ANY.iter());
    }
    matching.retain(|row| row.matches(arguments));
    let mut effects = Vec::new();
    for row in matching.iter().filter(|row| row.act != "look") {
        // The words of the pattern, such as git's `rm`, are no files.
        let verbs = row
            .wanted
            .split_whitespace()
            .filter(|word| word.starts_with(char::is_alphabetic))
            .count();
        effects.extend(
            targets::select(row.target, run, arguments, verbs)
                .into_iter()
                .map(|target| row.effect(target, &site, arguments)),
        );
    }
    // Several rows may say the same.
    effects.dedup_by(|one, other| (one.act, &one.target) == (other.act, &other.target));
    if matches!(
        shell::programs::kind(&run.program),
        Kind::Interpreter {
            language: CodeLanguage::Sql,
            ..
        }
    ) && let code @ [_, ..] = &shell::programs::code_of(run)[..]
    {
        effects.extend(code.iter().flat_map(|sql| of_sql(sql, &site)));
    } else if matching.is_empty() {
        effects.push(Effect::new(Act::Run, "", &site));
    }
    effects
}

/// What some SQL does, by the first word of each statement.
pub fn of_sql(sql: &str, site: &Site) -> Vec<Effect> {
    let verbs: Vec<_> = sql
        .split([';', '\n'])
        .filter_map(|statement| statement.split_whitespace().next())
        .map(str::to_lowercase)
        .collect();
    let has = |list: &str| verbs.iter().any(|verb| is_in(list, verb));
    let acts = [
        (
            Act::ChangeDatabase,
            "insert update delete drop alter create truncate replace grant revoke merge",
        ),
        (Act::Discard, "delete drop truncate"),
    ];
    acts.into_iter()
        .filter(|(_, list)| has(list))
        .map(|(act, _)| Effect::new(act, "", site))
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
        self.wanted.is_empty() && (self.act == "look" || !self.target.is_empty())
    }

    fn matches(&self, arguments: &[String]) -> bool {
        let mut exceptions = self
            .exceptions
            .into_iter()
            .flat_map(|list| list.split(" unless "));
        pattern::starts(self.wanted, arguments)
            && !exceptions.any(|exception| pattern::starts(exception, arguments))
    }

    fn effect(&self, target: String, site: &Site, arguments: &[String]) -> Effect {
        let act = if self.act == "empty" {
            Act::Replace
        } else {
            Act::named(self.act)
        };
        let mut effect = Effect::new(act, target, site);
        if self.act == "empty" {
            effect.content = Some(String::new());
        }
        if self.target == "destination" {
            let operands = operands(arguments);
            effect.sources = operands[..operands.len() - 1]
                .iter()
                .map(|source| source.to_string())
                .collect();
            // As in `rsync a host:b`.
            if let Some((_, path)) = effect
                .target
                .split_once(':')
                .filter(|(host, _)| !host.contains('/'))
            {
                effect = Effect::new(act, path, &Site::remote());
            }
        }
        effect
    }
}

/// Where git would work, and its arguments from the subcommand on. `None` for another program, and if
/// an option points git somewhere that we cannot follow.
pub fn after_git_options(run: &Run) -> Option<(Site, &[String])> {
    let mut words = Some(run.arguments.as_slice()).filter(|_| run.program == "git")?;
    let mut site = run.site.clone();
    loop {
        words = match words {
            [option, folder, rest @ ..] if option == "-C" => {
                site.folder = site.join(folder);
                rest
            }
            [option, rest @ ..] if option == "--no-pager" => rest,
            [option, ..] if option.starts_with('-') => return None,
            _ => return Some((site, words)),
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_has_a_known_act_and_target() {
        let run = Run {
            program: "any".into(),
            arguments: vec!["a".into(), "b".into()],
            input: None,
            site: Site::default(),
        };
        let lines = TABLE
            .lines()
            .filter(|line| !line.is_empty() && !line.starts_with('#'));
        let rows = lines.map(|line| Row::parse(line.split_once(' ').unwrap().1).expect(line));
        for row in rows.filter(|row| row.act != "look") {
            let targets = targets::select(row.target, &run, &run.arguments, 0);
            assert!(
                targets.len() <= 2
                    && row.effect("a".into(), &run.site, &run.arguments).target == "a"
            );
        }
    }
}
