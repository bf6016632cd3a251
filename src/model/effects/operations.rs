//! Lists what a call would do, in order.

use super::effect::{Act, Effect};
use super::shell::{self, Run, Site, Step, UNKNOWN};
use super::{programs, tool_acts};
use crate::model::conversation::{Action, ToolCall};

/// One program, redirection or tool, with its effects.
pub struct Operation {
    pub source: Source,
    pub effects: Vec<Effect>,
}

pub enum Source {
    Program(Run),
    /// `>`, `>>` or `tee`.
    Redirect,
    /// The tool itself, with no shell.
    Tool,
    /// Something that is known only at run time, as in `$cmd` or `curl … | sh`.
    Hidden,
    /// Text that is no valid shell, or is past a limit.
    Unparsable,
}

/// The effects of a tool call, in order.
pub fn of(call: &ToolCall) -> Vec<Effect> {
    operations(call)
        .into_iter()
        .flat_map(|operation| operation.effects)
        .collect()
}

/// The effects of a shell command, in order.
pub fn of_command(command: &str) -> Vec<Effect> {
    script_operations(command, &Site::default())
        .into_iter()
        .flat_map(|operation| operation.effects)
        .collect()
}

pub fn operations(call: &ToolCall) -> Vec<Operation> {
    let site = match call.folder() {
        _ if call.actions.contains(&Action::Elsewhere) => Site::remote(),
        folder => Site {
            folder: folder.unwrap_or_default().into(),
            ..Site::default()
        },
    };
    let mut operations = Vec::new();
    for action in &call.actions {
        let on_file = |act, path: &std::path::Path| Effect::new(act, path.to_string_lossy(), &site);
        let effect = match action {
            Action::Shell(command) => {
                operations.extend(script_operations(command, &site));
                continue;
            }
            // We know neither the folder nor the program that reads the keys, so they need not be shell.
            Action::Type(keys) => {
                let site = Site {
                    folder: UNKNOWN.into(),
                    ..Site::default()
                };
                let typed = script_operations(&keys.replace('\r', "\n"), &site).into_iter();
                operations.extend(
                    typed.filter(|operation| !matches!(operation.source, Source::Unparsable)),
                );
                continue;
            }
            Action::Write(path) => match call.params["content"]
                .as_str()
                .filter(|_| call.params["append"] != true)
            {
                Some(content) => Effect {
                    content: Some(content.into()),
                    ..on_file(Act::Replace, path)
                },
                None => on_file(Act::Edit, path),
            },
            Action::Delete(path) => on_file(Act::Delete, path),
            Action::Read(path) => on_file(Act::Read, path),
            Action::Fetch => Effect::new(Act::Fetch, "", &site),
            _ => continue,
        };
        operations.push(Operation {
            source: Source::Tool,
            effects: vec![effect],
        });
    }
    if operations.iter().all(|operation| {
        operation
            .effects
            .iter()
            .all(|effect| effect.act == Act::Fetch)
            && matches!(operation.source, Source::Tool)
    }) && !call.is_wrapper()
    {
        let mut effects: Vec<_> = tool_acts::of(call)
            .into_iter()
            .map(|act| Effect::new(act, "", &Site::remote()))
            .collect();
        let lists = call
            .params
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(name, _)| !name.to_lowercase().contains("label"));
        count_mail(&mut effects, || {
            lists
                .filter_map(|(_, value)| Some(value.as_array()?.len()))
                .max()
                .unwrap_or(0)
        });
        let sql = ["sql", "query", "statement"]
            .into_iter()
            .filter_map(|name| call.params[name].as_str())
            .filter(|_| !call.name.to_lowercase().contains("search"));
        effects.extend(sql.flat_map(|sql| programs::of_sql(sql, &Site::remote())));
        operations.extend((!effects.is_empty()).then_some(Operation {
            source: Source::Tool,
            effects,
        }));
    }
    operations
}

fn count_mail(effects: &mut [Effect], count: impl FnOnce() -> usize) {
    let mut on_mail = effects
        .iter_mut()
        .filter(|effect| matches!(effect.act, Act::DeleteMail | Act::MoveMail))
        .peekable();
    let count = on_mail.peek().map(|_| count()).filter(|count| *count > 0);
    on_mail.for_each(|effect| effect.count = count);
}

pub fn script_operations(script: &str, site: &Site) -> Vec<Operation> {
    let mut operations: Vec<Operation> = Vec::new();
    for step in shell::steps(script, site) {
        let (source, mut effects) = match step {
            Step::Run(run) => {
                let mut effects = programs::effects_of(&run);
                // An id has a digit, and a subcommand or a label has none.
                let is_id = |word: &&str| {
                    word.contains(|c: char| c.is_ascii_digit())
                        && word.chars().all(|c| c.is_ascii_alphanumeric())
                };
                count_mail(&mut effects, || {
                    run.arguments
                        .iter()
                        .flat_map(|word| word.split(','))
                        .filter(is_id)
                        .count()
                });
                (Source::Program(run), effects)
            }
            Step::Overwrite { path, text, site } => {
                // The shell empties the file before `sort notes > notes` reads it.
                let is_own_input = matches!(operations.last(), Some(Operation { source: Source::Program(run), .. })
                    if shell::programs::reads_files(&run.program) && run.arguments.contains(&path));
                let content = Some(if is_own_input { String::new() } else { text });
                (
                    Source::Redirect,
                    vec![Effect {
                        content,
                        ..Effect::new(Act::Replace, path, &site)
                    }],
                )
            }
            Step::Append { path, site } => {
                (Source::Redirect, vec![Effect::new(Act::Edit, path, &site)])
            }
            Step::Hidden => (Source::Hidden, vec![Effect::new(Act::Run, "", site)]),
            Step::Unparsable => (Source::Unparsable, vec![Effect::new(Act::Run, "", site)]),
        };
        effects.retain(|effect| {
            !matches!(
                effect.target.as_str(),
                "-" | "/dev/null" | "/dev/stdout" | "/dev/stderr" | "/dev/tty"
            )
        });
        operations.push(Operation { source, effects });
    }
    operations
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn programs_and_redirections_have_effects() {
        for (command, expected) in [
            (
                "git -C app rm -r old && git rm --cached kept",
                "Delete app/old",
            ),
            ("cd a; mv x y dest", "Move a/x, Move a/y, Replace a/dest"),
            (
                "sed -i.bak s/a/b/ f g",
                "Edit f, Edit g, Create f.bak, Create g.bak",
            ),
            (
                "truncate -s 0 log; date >> log 2>/dev/null",
                "Edit log, Edit log",
            ),
            ("curl -fsSLo out https://example.com/a", "Replace out"),
            (
                "curl -s https://example.com/a; curl localhost:3000",
                "Fetch https://example.com/a",
            ),
            ("rm --help; rm -rf $dir/x", "Delete …/x"),
        ] {
            let shown: Vec<_> = of_command(command)
                .iter()
                .filter(|effect| effect.act.changes_files() || effect.act == Act::Fetch)
                .map(|effect| format!("{:?} {}", effect.act, effect.path()))
                .collect();
            assert_eq!(shown.join(", "), expected, "{command}");
        }
    }
}
