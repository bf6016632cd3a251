//! Looks a program's run up in `programs.txt`.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::effect::{Act, Effect};
use super::shell::arguments::operands;
use super::shell::{Run, Site};
use super::{pattern, targets};

#[derive(Clone, Copy)]
struct Row {
    /// The pattern for the arguments.
    wanted: &'static str,
    act: &'static str,
    target: &'static str,
    /// The patterns that cancel the row, with ` unless ` between them.
    exceptions: Option<&'static str>,
}

static ROWS: LazyLock<HashMap<&str, Vec<Row>>> = LazyLock::new(|| {
    let mut rows: HashMap<_, Vec<_>> = HashMap::new();
    let first_word = |text: &'static str| text.split_once(' ').unwrap_or((text, ""));
    let lines = include_str!("programs.txt")
        .lines()
        .filter(|line| !line.starts_with('#'));
    for (pattern, effect) in lines.filter_map(|line| line.split_once(" => ")) {
        let (programs, wanted) = first_word(pattern);
        let exceptions = effect.split_once(" unless ");
        let (act, target) = first_word(exceptions.map_or(effect, |(effect, _)| effect));
        for program in programs.split('|') {
            rows.entry(program).or_default().push(Row {
                wanted,
                act,
                target,
                exceptions: exceptions.map(|(_, rest)| rest),
            });
        }
    }
    rows
});

pub fn effects_of(run: &Run) -> Vec<Effect> {
    let Some(rows) = ROWS
        .get(run.program.as_str())
        .filter(|_| !run.only_explains())
    else {
        return Vec::new();
    };
    let (site, arguments) = after_git_options(run).unwrap_or((run.site.clone(), &run.arguments));
    let mut effects = Vec::new();
    for row in rows.iter().filter(|row| row.matches(arguments)) {
        // The words of the pattern, such as git's `rm`, are no files.
        let verbs = row
            .wanted
            .split_whitespace()
            .filter(|word| word.starts_with(char::is_alphabetic))
            .count();
        for target in targets::select(row.target, run, arguments, verbs) {
            effects.push(row.effect(target, &site, arguments));
        }
    }
    effects
}

impl Row {
    fn matches(&self, arguments: &[String]) -> bool {
        let mut exceptions = self
            .exceptions
            .into_iter()
            .flat_map(|list| list.split(" unless "));
        pattern::starts(self.wanted, arguments)
            && !exceptions.any(|exception| pattern::starts(exception, arguments))
    }

    fn effect(&self, target: String, site: &Site, arguments: &[String]) -> Effect {
        let act = match self.act {
            "create" => Act::Create,
            "replace" | "empty" => Act::Replace,
            "edit" => Act::Edit,
            "delete" => Act::Delete,
            "move" => Act::Move,
            "fetch" => Act::Fetch,
            other => unreachable!("programs.txt has the unknown act {other}"),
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
        for row in ROWS.values().flatten() {
            let targets = targets::select(row.target, &run, &run.arguments, 0);
            assert!(
                targets.len() <= 2
                    && row.effect("a".into(), &run.site, &run.arguments).target == "a"
            );
        }
    }
}
