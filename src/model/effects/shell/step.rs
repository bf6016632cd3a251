//! What a script would do, as a flat list.

use std::sync::Arc;

use super::arguments::{before_dashes, is_in, plain_words};

/// Stands for text that is known only at run time.
// It is a letter to the parser, so it survives when a word is parsed again as a script.
pub const UNKNOWN: char = '\u{e000}';
pub const UNKNOWN_NAME: &str = "\u{e000}";

/// Homebrew gives these a `g`.
const GNU_TOOLS: &str = "rm rmdir unlink mv cp ln find sed xargs dd shred truncate timeout chmod chown tar tee env nice";
/// After these subcommands, the next word says what is done.
const COMMAND_GROUPS: &str = "run exec pr mr issue release compose gmail drive calendar";
/// No system has longer paths.
const MAX_PATH_BYTES: usize = 4096;

pub enum Step {
    Run(Run),
    /// `>` or `tee` replaces a file's content with `text`.
    Overwrite {
        path: String,
        text: String,
        site: Site,
    },
    /// `<` reads a file for the next command.
    Input {
        path: String,
        site: Site,
    },
    /// `>>` adds to a file.
    Append {
        path: String,
        text: String,
        site: Site,
    },
    /// Something runs that is known only at run time, as in `$cmd` or `curl … | sh`.
    Hidden,
    Unparsable,
}

/// One program's start, with quotes and known variables resolved.
#[derive(Clone, Debug)]
pub struct Run {
    /// Its name without the folder, in lower case.
    pub program: String,
    /// Those of a command that it wraps are in that command's own `Run`.
    pub arguments: Vec<String>,
    /// The variables that the command sets for it.
    pub variables: Vec<(String, String)>,
    /// What a pipe, a here-document or a file that the script wrote gives it to read.
    pub(crate) input: Option<String>,
    pub(crate) site: Site,
    /// Options that it lacks, but that it amounts to, as `git commit -n` amounts to `--no-verify`.
    pub(crate) implied: Vec<String>,
    /// Its name as the command spells it.
    pub(crate) spelled: String,
    /// The command that it is given to run, where that is not among its `arguments`.
    pub(crate) carried: Vec<String>,
    /// The program that starts it.
    pub(crate) wrapper: Option<Arc<Run>>,
    /// A `&` lets it outlive the call.
    pub(crate) is_in_background: bool,
    /// The steps before this index run only if it succeeds. [`TO_THE_END`] says that of the whole script's success.
    pub(crate) proved_until: usize,
}

pub const TO_THE_END: usize = usize::MAX;

/// Where a command runs.
#[derive(Clone, Debug, Default)]
pub struct Site {
    /// As the script's `cd` commands spell it. It is empty where the script starts.
    pub folder: String,
    /// Where it runs if the last `cd` failed and nothing stopped the script.
    pub fallback_folder: Option<String>,
    /// On another machine or in a container.
    pub is_remote: bool,
    /// The database that the script's variables choose, as a URL or an environment's name.
    pub database: String,
}

impl Site {
    pub fn remote() -> Self {
        Self {
            folder: UNKNOWN.into(),
            is_remote: true,
            ..Self::default()
        }
    }

    pub fn join(&self, path: &str) -> String {
        // Unknown text may start with a slash, but not after `./`.
        let path = if path.trim_start_matches("./").starts_with(UNKNOWN) {
            path
        } else {
            path.trim_start_matches("./")
        };
        if self.folder.len() + path.len() > MAX_PATH_BYTES {
            UNKNOWN.into()
        } else if self.folder.is_empty() || path.starts_with(['/', '~', UNKNOWN]) {
            path.into()
        } else {
            format!("{}/{path}", self.folder.trim_end_matches('/'))
        }
    }
}

pub fn program_name(path: &str) -> String {
    let name = path.rsplit('/').next().unwrap_or_default();
    if name != "[" && name.contains(['*', '?', '[', '{']) {
        return UNKNOWN.into();
    }
    let gnu = name
        .strip_prefix('g')
        .filter(|plain| is_in(GNU_TOOLS, plain));
    crate::base::text::fold(gnu.unwrap_or(name))
}

/// As that of a subcommand, a task such as `:app:test`, or an option is.
fn is_name(word: &str) -> bool {
    word.starts_with(|c: char| !c.is_ascii_digit())
        && word
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || ":-_".contains(c))
}

impl Run {
    pub(crate) fn new(program: &str, arguments: &[String], site: &Site) -> Self {
        Self {
            program: program_name(program),
            arguments: arguments.into(),
            variables: Vec::new(),
            input: None,
            site: site.clone(),
            implied: Vec::new(),
            spelled: program.into(),
            carried: Vec::new(),
            wrapper: None,
            is_in_background: false,
            proved_until: TO_THE_END,
        }
    }

    /// This program, and then each one that wraps it.
    pub(crate) fn and_wrappers(&self) -> impl Iterator<Item = &Run> {
        std::iter::successors(Some(self), |run| run.wrapper.as_deref())
    }

    /// The program with its subcommands and long options, and without what it acts on: `git commit --amend`.
    pub(crate) fn command_name(&self) -> String {
        let mut words = vec![self.program.as_str()];
        for (word, may_be_value) in plain_words(&self.arguments) {
            words.extend(is_name(word).then_some(word));
            if !may_be_value && !is_in(COMMAND_GROUPS, word) {
                break;
            }
        }
        let options = self.implied.iter().chain(before_dashes(&self.arguments));
        let options = options.map(String::as_str);
        words.extend(options.filter(|word| word.starts_with("--") && is_name(word)));
        words.join(" ")
    }

    /// The command with its variables, in one piece and without quotes.
    pub(crate) fn line(&self) -> String {
        let variables = self.variables.iter();
        let mut words: Vec<_> = variables
            .map(|(name, value)| format!("{name}={value}"))
            .collect();
        words.push(self.spelled.clone());
        words.extend(self.arguments.iter().chain(&self.carried).cloned());
        words.join(" ")
    }

    /// The value that the command gives a variable for it.
    pub fn variable(&self, name: &str) -> Option<&str> {
        let (_, value) = self.variables.iter().rfind(|(known, _)| known == name)?;
        Some(value)
    }

    /// Whether it runs on another machine or in a container.
    pub fn is_remote(&self) -> bool {
        self.site.is_remote
    }

    /// `mkfs` for `mkfs.ext4`, and `prisma` for `prisma@latest`.
    pub(crate) fn stem(&self) -> &str {
        self.program.split(['.', '@']).next().unwrap_or_default()
    }

    /// Whether it only prints its help, or what it would do.
    pub fn only_explains(&self) -> bool {
        let arguments = &self.arguments;
        // To many programs `-h` means something else, such as sizes for humans.
        let ends_in_h = arguments.split_last().is_some_and(|(last, before)| {
            last == "-h" && !before.iter().any(|word| word.starts_with('-'))
        });
        if ends_in_h
            && !is_in(
                "shutdown halt poweroff reboot rm unlink shred rsync cp mv ln chmod chown",
                &self.program,
            )
        {
            return true;
        }
        let is_inert = |word: &String| {
            let (option, value) = word.split_once('=').unwrap_or((word, ""));
            is_in(
                "--help -help --dry-run --dryrun --dry_run --DryRun --what-if",
                option,
            ) && !is_in("false none", value)
        };
        let options = before_dashes(arguments);
        // Alibaba Cloud writes `--DryRun false`.
        let is_undone = options
            .windows(2)
            .any(|pair| is_inert(&pair[0]) && pair[1] == "false");
        options.iter().any(is_inert) && !is_undone
    }
}

impl std::fmt::Display for Run {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}", self.program, self.arguments.join(" "))
    }
}
