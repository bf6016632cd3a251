//! Decides whether a shell command would run something that a keyword names.

use super::finder::Keywords;
use crate::base::language::{Language, Text};
use crate::base::text::{fold, name_words};
use crate::model::effects::shell::arguments::{has_flag, is_in, values_of};
use crate::model::effects::shell::programs::{self, CodeLanguage, Kind};
use crate::model::effects::{Call, Run, Source, Surroundings};

/// A keyword's later words are looked for among so many arguments after a subcommand.
const MAX_FOLLOWING: usize = 64;

/// Why a call is asked about.
#[derive(Debug, PartialEq)]
pub enum Concern<'a> {
    /// Its command would run this keyword.
    Keyword(&'a str),
    /// A tool that is no shell says what it does in its name or `action`.
    ToolKeyword(&'a str),
    Unparsable,
    Hidden,
}

impl Concern<'_> {
    pub fn keyword(&self) -> Option<&str> {
        match self {
            Self::Keyword(keyword) | Self::ToolKeyword(keyword) => Some(keyword),
            Self::Unparsable | Self::Hidden => None,
        }
    }

    pub fn sentence(&self, language: Language) -> String {
        match self {
            Self::Keyword(keyword) => language.fill(Text::CommandHasKeyword, &[keyword]),
            Self::ToolKeyword(keyword) => language.fill(Text::ToolHasKeyword, &[keyword]),
            Self::Unparsable => language.say(Text::CommandUnparsable),
            Self::Hidden => language.say(Text::CommandHidden),
        }
    }
}

impl Keywords {
    /// Why to ask about a shell command, if there is a reason: it would run a keyword, or cannot be checked.
    pub fn about_command(&self, command: &str) -> Option<String> {
        let concern = self.concern(&Call::of_command(command, &Surroundings::default()))?;
        Some(concern.sentence(Language::En).trim_end_matches('.').into())
    }

    pub(crate) fn concern(&self, call: &Call) -> Option<Concern<'_>> {
        // Inline code is searched as text, with the program that is given it.
        let mut in_shell = call
            .operations()
            .iter()
            .filter(|operation| operation.parent.is_none());
        let concern = in_shell.find_map(|operation| match &operation.source {
            Source::Program(run) => in_run(self, run).map(Concern::Keyword),
            Source::Hidden => Some(Concern::Hidden),
            Source::Unparsable => Some(Concern::Unparsable),
            Source::Redirect | Source::Tool | Source::Code(_) => None,
        });
        let tool = call.tool();
        concern.or_else(|| {
            self.in_name(&tool.name)
                .or_else(|| self.in_name(tool.action_word()?))
                .or_else(|| self.in_text(tool.params["sql"].as_str()?))
                .map(Concern::ToolKeyword)
        })
    }
}

fn in_run<'a>(keywords: &'a Keywords, run: &Run) -> Option<&'a str> {
    let Run {
        program, arguments, ..
    } = run;
    // `mkfs.ext4` and `restart.sh` are what `mkfs` and `restart` mean.
    let stem = run.stem();
    if let Some(keyword) =
        phrase(keywords, program, arguments).or_else(|| phrase(keywords, stem, arguments))
    {
        return Some(keyword);
    }
    match programs::kind(program) {
        Kind::Data | Kind::Wrapper { .. } | Kind::Joiner { .. } | Kind::Queue => None,
        Kind::Shell | Kind::Terminal => in_subcommands(keywords, program, arguments),
        Kind::Files | Kind::Finder => in_options(keywords, arguments),
        Kind::Interpreter { language, .. } => {
            // In SQL, `is_delete` is a column, where in other code `delete_all` is an action.
            let in_code = |code| {
                if language == CodeLanguage::Sql {
                    keywords.in_text(code)
                } else {
                    keywords.in_name(code)
                }
            };
            programs::code_of(run)
                .into_iter()
                .find_map(in_code)
                .or_else(|| in_subcommands(keywords, program, arguments))
        }
        Kind::Awk => {
            let calls = arguments
                .iter()
                .flat_map(|word| word.split("system").skip(1));
            calls
                .filter(|call| call.trim_start().starts_with('('))
                .find_map(|call| keywords.in_text(call))
        }
        Kind::Other => in_subcommands(keywords, program, programs::before_reader(arguments)),
    }
}

/// The keyword whose first word is in `name`, and whose other words are among the `following` ones.
fn phrase<'a>(keywords: &'a Keywords, name: &str, following: &[String]) -> Option<&'a str> {
    let folded = fold(name);
    for (keyword, mut words) in keywords.phrases() {
        let first = words.next().unwrap_or_default();
        // `delete-bucket` and `DeleteInstance` are subcommands, and `delete.txt` is a file.
        let is_part = !name.contains(['.', '/'])
            && (folded.split(['-', ':', '_']).any(|part| part == first)
                || (name.starts_with(char::is_uppercase)
                    && name_words(name)
                        .next()
                        .is_some_and(|verb| verb.eq_ignore_ascii_case(first))));
        if (folded == first || is_part) && has_words(following, words) {
            return Some(keyword);
        }
    }
    None
}

/// Short options match in any order and company, so `rm -rf` finds `rm -f -vR`. Other words keep their order.
fn has_words<'w>(arguments: &[String], mut words: impl Iterator<Item = &'w str>) -> bool {
    let mut unread = arguments.iter();
    words.all(|word| {
        match word
            .strip_prefix('-')
            .filter(|letters| !letters.starts_with('-') && !letters.is_empty())
        {
            Some(letters) => letters
                .chars()
                .all(|c| has_flag(arguments, c) || has_flag(arguments, c.to_ascii_uppercase())),
            None => unread.any(|argument| fold(argument) == word),
        }
    })
}

/// Options that are themselves an action, such as `-delete` and `--delete-after`.
fn in_options<'a>(keywords: &'a Keywords, arguments: &[String]) -> Option<&'a str> {
    let options = arguments
        .iter()
        .filter(|word| word.starts_with('-') && !is_harmless_option(word));
    let names = options.map(|option| {
        option
            .trim_start_matches('-')
            .split('=')
            .next()
            .unwrap_or_default()
    });
    names
        .filter(|name| name.len() > 2)
        .find_map(|name| phrase(keywords, name, &[]))
}

fn in_subcommands<'a>(
    keywords: &'a Keywords,
    program: &str,
    arguments: &[String],
) -> Option<&'a str> {
    let mut before = "";
    let mut is_first = true;
    for (index, word) in arguments.iter().enumerate() {
        let is_plain = !word.starts_with('-') && !word.contains(['=', ' ']);
        if is_plain && !programs::takes_data(program, before) {
            let following = &arguments[index + 1..];
            if let Some(keyword) = phrase(
                keywords,
                word,
                &following[..following.len().min(MAX_FOLLOWING)],
            ) {
                return Some(keyword);
            }
            // In `kubectl -n logs delete …` the word is an option's value.
            if !before.starts_with('-') || before.contains('=') || is_harmless_option(before) {
                if is_first && ends_subcommands(program, word) {
                    break;
                }
                is_first &= matches!(word.as_str(), "compose" | "pr" | "issue");
            }
        }
        before = word;
    }
    let in_method = values_of(arguments, "-X --request --method")
        .find_map(|method| phrase(keywords, method, &[]));
    in_method.or_else(|| in_options(keywords, arguments))
}

/// Whether all that follows this first subcommand is only text and names.
fn ends_subcommands(program: &str, word: &str) -> bool {
    let harmless = match program {
        "git" => {
            "add blame branch checkout cherry-pick clone commit diff fetch log ls-files merge mv pull push rebase reset \
             restore revert show status switch tag"
        }
        "cargo" | "npm" | "pnpm" | "yarn" | "pip" | "go" | "apt" | "brew" => {
            "add download info install search show test view"
        }
        "docker" | "docker-compose" | "podman" | "kubectl" | "helm" | "systemctl" | "pm2"
        | "gh" => "checkout describe diff inspect list logs search status view",
        _ => "",
    };
    is_in("grep help", word) || is_in(harmless, word)
}

/// Options that contain an action's name without doing it.
fn is_harmless_option(option: &str) -> bool {
    option.starts_with("--no-") || option.split('=').next() == Some("--restart")
}
