//! Decides whether a shell command would run something that a keyword names.

mod programs;
mod syntax;

use std::fmt;

use programs::Kind;
use syntax::{Command, Word};

use super::keywords::Keywords;
use crate::text::fold;

const MAX_BYTES: usize = 1 << 20;
/// How many shells and wrappers may be inside one another.
const MAX_DEPTH: usize = 16;

#[derive(Debug, PartialEq)]
pub enum Concern<'a> {
    Keyword(&'a str),
    Unparsable,
    /// What runs is known only at run time, as in `$cmd` or `curl … | sh`.
    Hidden,
}

impl fmt::Display for Concern<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Keyword(keyword) => write!(f, "This command involves \"{keyword}\""),
            Self::Unparsable => f.write_str("This command cannot be parsed, so it cannot be checked"),
            Self::Hidden => f.write_str("What this command runs is known only at run time"),
        }
    }
}

/// Why to ask about the script, if there is a reason.
pub fn concern<'a>(keywords: &'a Keywords, script: &str) -> Option<Concern<'a>> {
    Inspector { keywords, budget: MAX_BYTES.into() }.script(script, 0).err()
}

/// The first concern ends the inspection, so it travels as the error.
type Finding<'a> = Result<(), Concern<'a>>;

struct Inspector<'a> {
    keywords: &'a Keywords,
    /// Bytes left to parse, inner scripts included.
    budget: std::cell::Cell<usize>,
}

impl<'a> Inspector<'a> {
    fn script(&self, script: &str, depth: usize) -> Finding<'a> {
        self.budget.set(self.budget.get().checked_sub(script.len()).ok_or(Concern::Unparsable)?);
        let commands = syntax::commands(script).ok_or(Concern::Unparsable)?;
        commands.iter().try_for_each(|Command { words, input }| self.command(words, input.as_ref(), depth))
    }

    fn command(&self, words: &[Word], input: Option<&Word>, depth: usize) -> Finding<'a> {
        let Some((first, arguments)) = words.split_first() else { return Ok(()) };
        if depth > MAX_DEPTH {
            return Err(Concern::Unparsable);
        }
        let program = fold(first.text.rsplit('/').next().unwrap_or_default());
        if program.contains(syntax::UNKNOWN) {
            return Err(Concern::Hidden);
        }
        self.phrases(&program, arguments, true)?;
        let depth = depth + 1;
        match programs::kind(&program) {
            Kind::Data => Ok(()),
            Kind::Wrapper { valued, operands } => {
                if program == "command" && arguments.first().is_some_and(|flag| flag.text.eq_ignore_ascii_case("-v")) {
                    return Ok(());
                }
                self.option_scripts(arguments, programs::script_options(&program), depth)?;
                let wrapped = after_options(arguments, valued, operands);
                match wrapped {
                    [] if matches!(&*program, "sudo" | "doas") => self.input_script(input, depth),
                    _ => self.command(wrapped, input, depth),
                }
            }
            Kind::Joiner { valued, operands } => match after_options(arguments, valued, operands) {
                [] => self.input_script(input, depth),
                words => self.script(&words.iter().map(|word| &*word.text).collect::<Vec<_>>().join(" "), depth),
            },
            Kind::Shell => {
                let is_flag =
                    |word: &Word| word.text.starts_with('-') && !word.text.starts_with("--") && word.text.contains('c');
                match arguments.iter().position(|word| is_flag(word) || word.text == "--command") {
                    Some(flag) => after_options(&arguments[flag + 1..], "-o -O", 0)
                        .first()
                        .map_or(Ok(()), |script| self.script(&script.text, depth)),
                    None => match after_options(arguments, "-o -O", usize::from(program == "su")) {
                        [file, ..] if !arguments.iter().any(|word| word.text == "-s") && file.text != "/dev/stdin" => {
                            self.command(&[Word { text: file.text.clone() }], None, depth)?;
                            self.subcommands(&program, arguments)
                        }
                        _ => self.input_script(input, depth),
                    },
                }
            }
            Kind::Queue => self.input_script(input, depth),
            Kind::Terminal => {
                arguments
                    .iter()
                    .filter(|word| word.text.contains(' '))
                    .try_for_each(|line| self.script(&line.text, depth))?;
                self.subcommands(&program, arguments)
            }
            Kind::Files => {
                let is_exec = |word: &Word| {
                    matches!(
                        &*word.text,
                        "-exec" | "-execdir" | "-ok" | "-okdir" | "-x" | "-X" | "--exec" | "--exec-batch"
                    )
                };
                let mut parts = arguments.split(is_exec);
                self.options(parts.next().unwrap_or_default())?;
                parts.try_for_each(|part| {
                    let end = part.iter().position(|word| matches!(&*word.text, ";" | "+")).unwrap_or(part.len());
                    self.command(&part[..end], None, depth).and(self.options(&part[end..]))
                })
            }
            Kind::Interpreter { code } => {
                let given = arguments
                    .windows(2)
                    .filter(|pair| code.split(' ').any(|option| option == pair[0].text))
                    .map(|pair| &pair[1]);
                let statements = arguments.iter().filter(|_| code.is_empty());
                let keyword = given.chain(statements).chain(input).find_map(|code| self.keywords.in_name(&code.text));
                keyword.map_or_else(|| self.subcommands(&program, arguments), |keyword| Err(Concern::Keyword(keyword)))
            }
            Kind::Awk => {
                let mut calls = arguments.iter().filter_map(|word| word.text.split_once("system"));
                calls
                    .find_map(|(_, call)| self.keywords.in_text(call))
                    .map_or(Ok(()), |keyword| Err(Concern::Keyword(keyword)))
            }
            Kind::Other => {
                self.subcommands(&program, arguments)?;
                // `docker exec web sh -c …` and `kubectl exec pod -- sudo …` carry a command of their own.
                let starts_command =
                    |word: &Word| programs::runs_commands(word.text.rsplit('/').next().unwrap_or_default());
                arguments
                    .iter()
                    .position(starts_command)
                    .map_or(Ok(()), |start| self.command(&arguments[start..], input, depth))
            }
        }
    }

    /// A script that a shell reads from its standard input.
    fn input_script(&self, input: Option<&Word>, depth: usize) -> Finding<'a> {
        input.map_or(Ok(()), |script| self.script(&script.text, depth))
    }

    fn option_scripts(&self, arguments: &[Word], options: &[&str], depth: usize) -> Finding<'a> {
        let scripts = arguments.windows(2).filter(|pair| options.contains(&&*pair[0].text));
        scripts.into_iter().try_for_each(|pair| self.script(&pair[1].text, depth))
    }

    /// Matches a keyword's first word against `head`, and its other words, in order, against what follows.
    fn phrases(&self, head: &str, following: &[Word], is_program: bool) -> Finding<'a> {
        for (keyword, mut words) in self.keywords.phrases() {
            let first = words.next().unwrap_or_default();
            // `mkfs.ext4` and `restart.sh` are what `mkfs` and `restart` mean; `delete-bucket` is a subcommand.
            let names_it = head == first
                || (is_program && head.split_once('.').is_some_and(|(stem, _)| stem == first))
                || (!head.contains(['.', '/']) && head.split(['-', ':', '_']).any(|part| part == first));
            let mut following = following.iter();
            if names_it && words.all(|word| following.any(|argument| same_argument(word, &fold(&argument.text)))) {
                return Err(Concern::Keyword(keyword));
            }
        }
        Ok(())
    }

    /// Options that are themselves an action, such as `-delete` and `--delete-after`.
    fn options(&self, arguments: &[Word]) -> Finding<'a> {
        let names = arguments
            .iter()
            .filter_map(|word| word.text.strip_prefix('-'))
            .map(|name| name.split('=').next().unwrap_or_default());
        let mut actions = names
            .map(|name| name.trim_start_matches('-'))
            .filter(|name| name.len() > 2 && !programs::is_harmless_option(name));
        actions.try_for_each(|name| self.phrases(&fold(name), &[], false))
    }

    fn subcommands(&self, program: &str, arguments: &[Word]) -> Finding<'a> {
        let mut is_data = false;
        for (index, word) in arguments.iter().enumerate() {
            if programs::ends_subcommands(program, &word.text) && !is_data {
                return self.options(arguments).and_then(|()| self.phrases(&word.text, &arguments[index + 1..], false));
            }
            if !is_data && !word.text.starts_with('-') && !word.text.contains(['=', ' ']) {
                self.phrases(&fold(&word.text), &arguments[index + 1..], false)?;
            }
            is_data = programs::takes_data(program, &word.text);
        }
        // A method or statement may be glued to its option, as in `curl -XDELETE`.
        let glued = arguments
            .iter()
            .filter_map(|word| word.text.strip_prefix("-X").or_else(|| word.text.strip_prefix("--request=")));
        glued.into_iter().try_for_each(|method| self.phrases(&fold(method), &[], false))?;
        self.options(arguments)
    }
}

/// Short options match in any order and company, so `rm -rf` finds `rm -fvr`.
fn same_argument(wanted: &str, given: &str) -> bool {
    let letters = |word: &str| word.strip_prefix('-').filter(|letters| !letters.starts_with('-')).map(String::from);
    wanted == given
        || letters(wanted).zip(letters(given)).is_some_and(|(wanted, given)| wanted.chars().all(|c| given.contains(c)))
}

/// What is left after a wrapper's options, its variable assignments and its own `operands`.
fn after_options<'w>(mut words: &'w [Word], valued: &str, mut operands: usize) -> &'w [Word] {
    while let Some((word, rest)) = words.split_first() {
        let text = word.text.as_str();
        // In a cluster such as `-Eu`, the last letter may take the value.
        let takes_value = valued.split(' ').any(|option| {
            option == text
                || (option.len() == 2
                    && !text.starts_with("--")
                    && text.starts_with('-')
                    && text.find(&option[1..]) == Some(text.len() - 1))
        });
        words = match text {
            _ if takes_value && !text.is_empty() => rest.get(1..).unwrap_or_default(),
            _ if text.starts_with('-') || text.split_once('=').is_some_and(|(name, _)| !name.contains([' ', '/'])) => {
                rest
            }
            _ if operands > 0 => {
                operands -= 1;
                rest
            }
            _ => break,
        };
    }
    words
}

#[cfg(test)]
mod tests;
