//! Decides whether a shell command would run something that a keyword names.

mod arguments;
mod programs;
mod syntax;

use std::fmt;

use arguments::{after_options, is_option, same_argument, values_of};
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
                values_of(arguments, programs::script_options(&program))
                    .try_for_each(|line| self.script(line, depth))?;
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
                values_of(arguments, "--command").try_for_each(|line| self.script(line, depth))?;
                match arguments.iter().position(is_flag) {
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
            Kind::Files => self.options(arguments),
            Kind::Finder => {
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
                let statements = arguments.iter().filter(|_| code.is_empty()).chain(input).map(|word| &*word.text);
                let keyword = values_of(arguments, code).chain(statements).find_map(|code| self.keywords.in_name(code));
                keyword.map_or_else(|| self.subcommands(&program, arguments), |keyword| Err(Concern::Keyword(keyword)))
            }
            Kind::Awk => {
                let calls = arguments.iter().flat_map(|word| word.text.split("system").skip(1));
                let mut calls = calls.filter(|call| call.trim_start().starts_with('('));
                calls
                    .find_map(|call| self.keywords.in_text(call))
                    .map_or(Ok(()), |keyword| Err(Concern::Keyword(keyword)))
            }
            Kind::Other => {
                let reader = reader_start(arguments);
                self.subcommands(&program, &arguments[..reader])?;
                self.carried(&program, arguments, reader, input, depth)
            }
        }
    }

    /// `docker exec web sh -c …`, `kubectl exec pod -- …` and `adb shell '…'` carry a command of their own.
    fn carried(
        &self,
        program: &str,
        arguments: &[Word],
        reader: usize,
        input: Option<&Word>,
        depth: usize,
    ) -> Finding<'a> {
        // These may as well be prose, so only a keyword is a reason to ask.
        let keyword_in =
            |finding: Finding<'a>| if matches!(finding, Err(Concern::Keyword(_))) { finding } else { Ok(()) };
        let guess = |line: &str| keyword_in(self.script(line, depth));
        values_of(arguments, programs::COMMAND_OPTIONS).filter(|line| line.contains(' ')).try_for_each(guess)?;
        let (mut is_carrier, mut before) = (false, "");
        for (index, word) in arguments[..reader].iter().enumerate() {
            let text = word.text.as_str();
            if text.contains(' ') {
                if is_carrier && !programs::takes_data(program, before) {
                    guess(text)?;
                }
            } else if programs::starts_command(text) {
                // In `pygmentize -l bash` the word is an option's value.
                let input = input.filter(|_| is_carrier || !is_option(before));
                return self.command(&arguments[index..], input, depth);
            } else if is_carrier && !is_option(before) && text.starts_with(['/', '.', '~']) {
                return keyword_in(self.command(&arguments[index..], input, depth));
            }
            (is_carrier, before) = (is_carrier || programs::carries_command(text), text);
        }
        Ok(())
    }

    /// A script that a shell reads from its standard input.
    fn input_script(&self, input: Option<&Word>, depth: usize) -> Finding<'a> {
        input.map_or(Ok(()), |script| self.script(&script.text, depth))
    }

    /// Matches a keyword's first word against `head`, and its other words, in order, against what follows.
    fn phrases(&self, head: &str, following: &[Word], is_program: bool) -> Finding<'a> {
        let stem = head.split_once('.').filter(|_| is_program).map_or(head, |(stem, _)| stem);
        for (keyword, mut words) in self.keywords.phrases() {
            let first = words.next().unwrap_or_default();
            // `mkfs.ext4` and `restart.sh` are what `mkfs` and `restart` mean; `delete-bucket` is a subcommand.
            let names_it = head == first
                || stem == first
                || (!stem.contains(['.', '/']) && stem.split(['-', ':', '_']).any(|part| part == first));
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
        let (mut before, mut is_first) = ("", true);
        for (index, word) in arguments.iter().enumerate() {
            let is_plain = !word.text.starts_with('-') && !word.text.contains(['=', ' ']);
            if is_plain && !programs::takes_data(program, before) {
                self.phrases(&fold(&word.text), &arguments[index + 1..], false)?;
                // In `kubectl -n logs delete …` the word is an option's value.
                if !before.starts_with('-') || before.contains('=') || programs::is_harmless_option(before) {
                    if is_first && programs::ends_subcommands(program, &word.text) {
                        break;
                    }
                    is_first &= matches!(&*word.text, "compose" | "pr" | "issue");
                }
            }
            before = &word.text;
        }
        values_of(arguments, "-X --request --method").try_for_each(|method| self.phrases(&fold(method), &[], false))?;
        self.options(arguments)
    }
}

/// Where a carried command that only reads starts, as in `docker exec web grep delete app.log`, or else the end.
fn reader_start(arguments: &[Word]) -> usize {
    let carrier = arguments.iter().position(|word| programs::carries_command(&word.text));
    // The word right after the carrier names the container.
    let reader = carrier.and_then(|at| (at + 2..arguments.len()).find(|at| programs::only_reads(&arguments[*at].text)));
    reader.filter(|at| !is_option(&arguments[at - 1].text)).unwrap_or(arguments.len())
}

#[cfg(test)]
mod tests;
