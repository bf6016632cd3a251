//! The ways in which a program's arguments name what it acts on.

use super::shell::arguments::{has_flag, is_in, operands_beside, values_of};
use super::shell::{self, Run, UNKNOWN};

const TARGET_FOLDER_OPTIONS: &str = "-t --target-directory";

/// A program's arguments, from its subcommand on.
pub struct Arguments<'r> {
    run: &'r Run,
    words: &'r [String],
    /// Without the subcommand and the options' values.
    operands: Vec<&'r str>,
}

impl<'r> Arguments<'r> {
    /// `valued` options take a value, and the first `verbs` operands are the subcommand.
    pub fn new(run: &'r Run, words: &'r [String], valued: &str, verbs: usize) -> Self {
        let mut operands = operands_beside(words, valued);
        operands.drain(..verbs.min(operands.len()));
        Self {
            run,
            words,
            operands,
        }
    }

    fn values(&self, options: &'r str) -> Vec<&'r str> {
        values_of(self.words, options).collect()
    }

    /// What `cp -t FOLDER` names.
    fn target_folder(&self) -> Option<&'r str> {
        let has_option = is_in("cp mv install ln", &self.run.program);
        values_of(
            self.words,
            if has_option {
                TARGET_FOLDER_OPTIONS
            } else {
                ""
            },
        )
        .next()
    }

    fn sources(&self) -> &[&'r str] {
        let destinations = usize::from(self.target_folder().is_none());
        &self.operands[..self.operands.len().saturating_sub(destinations)]
    }
}

/// The targets that a row of `programs.txt` selects.
pub fn select(selector: &'static str, arguments: &Arguments) -> Vec<String> {
    let (kind, options) = selector.split_once(' ').unwrap_or((selector, ""));
    let Arguments {
        run,
        words,
        operands,
    } = arguments;
    let targets = match kind {
        "" => vec![""],
        "files" => operands.clone(),
        "first" => Vec::from_iter(operands.first().copied()),
        "second" => Vec::from_iter(operands.get(1).copied()),
        "last" => Vec::from_iter(operands.last().copied()),
        "rest" => operands.iter().skip(1).copied().collect(),
        "sources" => arguments.sources().into(),
        "destination" => return Vec::from_iter(destination(arguments)),
        "option" => arguments.values(options),
        "of=" => operands
            .iter()
            .filter_map(|word| word.strip_prefix("of="))
            .collect(),
        "scripted" => scripted(arguments),
        "backups" => return backups(words, &scripted(arguments)),
        "branches" => return pushed_branches(words),
        "any-branch" => vec!["*"],
        "found" => return shell::found_paths(run),
        "archive" => Vec::from_iter(new_archive(arguments)),
        "packed" => packed(arguments),
        "unpacked" => return unpacked(arguments, options),
        "clone" => Vec::from_iter(operands.last().map(|last| cloned_folder(last))),
        "downloads" => downloads(run, options),
        "url-names" => url_names(words),
        "urls" => operands
            .iter()
            .copied()
            .filter(|word| is_web_address(word))
            .collect(),
        "people" => return vec![people(arguments)],
        other => unreachable!("programs.txt has the unknown target {other}"),
    };
    targets.into_iter().map(String::from).collect()
}

/// What is copied to the destination. A folder whose content is meant ends in `/.`.
pub fn copied(arguments: &Arguments) -> Vec<String> {
    let spelled = |source: &&str| {
        let is_content = arguments.run.program == "rsync" && source.ends_with('/');
        format!("{source}{}", if is_content { "." } else { "" })
    };
    arguments.sources().iter().map(spelled).collect()
}

fn destination(arguments: &Arguments) -> Option<String> {
    match (arguments.target_folder(), &arguments.operands[..]) {
        (Some(folder), _) => Some(format!("{}/", folder.trim_end_matches('/'))),
        (None, [_, .., last]) => Some(last.to_string()),
        _ => None,
    }
}

/// The files after a script, which is the first operand unless an option gives it.
fn scripted<'r>(arguments: &Arguments<'r>) -> Vec<&'r str> {
    let has_script_option = !arguments.values("-e -f --expression --file").is_empty()
        || (arguments.run.program == "perl" && has_flag(arguments.words, 'E'));
    // On macOS an empty operand follows `-i`.
    let operands = arguments.operands.iter().filter(|word| !word.is_empty());
    operands
        .skip(usize::from(!has_script_option))
        .copied()
        .collect()
}

fn cloned_folder(last: &str) -> &str {
    if last.contains(':') {
        last_name(last).trim_end_matches(".git")
    } else {
        last
    }
}

/// Whom mail or a message goes to, or who is given access.
fn people(arguments: &Arguments) -> String {
    let mut people = arguments.values("--to --cc --bcc --target --recipient --email --chat");
    let is_address =
        |word: &&str| word.contains('@') && !word.contains(' ') && !word.starts_with('-');
    if people.is_empty() {
        people.extend(arguments.operands.iter().copied().filter(is_address));
    }
    // A loop's variable stands as all of its values, one after the other.
    for pair in arguments.words.windows(2) {
        let (last, next) = (pair[0].as_str(), pair[1].as_str());
        if people.contains(&last) && !people.contains(&next) && is_address(&next) {
            people.push(next);
        }
    }
    people.join(", ")
}

/// The branches on the remote that `git push` changes. An empty name is the current one.
fn pushed_branches(arguments: &[String]) -> Vec<String> {
    let words = operands_beside(arguments, "-o --push-option --repo");
    let specs = words.iter().skip_while(|word| **word != "push").skip(2);
    let branch = |spec: &&str| {
        spec.rsplit([':', '+'])
            .next()
            .unwrap_or_default()
            .trim_start_matches("refs/heads/")
            .replace("HEAD", "")
    };
    let mut branches: Vec<_> = specs.map(branch).collect();
    if arguments
        .iter()
        .any(|word| word == "--all" || word == "--mirror")
    {
        branches.push("*".into());
    }
    if branches.is_empty() && !arguments.iter().any(|word| word == "--tags") {
        branches.push(String::new());
    }
    if branches.is_empty() {
        branches.push("tags".into());
    }
    branches
}

fn backups(arguments: &[String], files: &[&str]) -> Vec<String> {
    let suffix = arguments.iter().find_map(|word| word.strip_prefix("-i."));
    files
        .iter()
        .filter_map(|file| Some(format!("{file}.{}", suffix?)))
        .collect()
}

/// Whether tar has this mode, which may also stand in its first word with no dash.
fn has_mode(arguments: &Arguments, letter: char, option: &str) -> bool {
    let first = arguments.words.first().map_or("", String::as_str);
    has_flag(arguments.words, letter)
        || (!first.starts_with('-') && first.contains(letter))
        || arguments.words.iter().any(|word| word == option)
}

/// The archive and the files that tar is given.
fn tar_operands<'r>(arguments: &Arguments<'r>) -> (Option<&'r str>, Vec<&'r str>) {
    let mut operands = arguments.operands.iter().copied();
    let mut archive = arguments.values("-f --file").first().copied();
    let has_bare_mode = arguments
        .words
        .first()
        .is_some_and(|word| !word.starts_with('-'));
    if has_bare_mode && operands.next().is_some_and(|mode| mode.contains('f')) {
        archive = operands.next();
    }
    (archive, operands.collect())
}

fn new_archive<'r>(arguments: &Arguments<'r>) -> Option<&'r str> {
    if has_mode(arguments, 'c', "--create") {
        tar_operands(arguments).0
    } else {
        None
    }
}

fn packed<'r>(arguments: &Arguments<'r>) -> Vec<&'r str> {
    tar_operands(arguments).1
}

/// The archive that is unpacked, if its files go where their names say and replace what is there.
pub fn whole_archive<'r>(arguments: &Arguments<'r>) -> Option<&'r str> {
    let (archive, members) = match arguments.run.program.as_str() {
        "unzip" if has_flag(arguments.words, 'o') => (
            arguments.operands.first().copied(),
            arguments.operands.len().saturating_sub(1),
        ),
        "unzip" => return None,
        _ => (tar_operands(arguments).0, packed(arguments).len()),
    };
    let changes_that = |word: &String| {
        ["--strip", "--keep", "--skip", "--transform"]
            .iter()
            .any(|start| word.starts_with(start))
    };
    if members > 0 || has_flag(arguments.words, 'k') || arguments.words.iter().any(changes_that) {
        return None;
    }
    archive
}

/// The members that are named, or else any file in the folder. `options` name that folder.
fn unpacked(arguments: &Arguments, options: &'static str) -> Vec<String> {
    let members = match arguments.run.program.as_str() {
        "unzip" => arguments.operands.iter().skip(1).copied().collect(),
        _ if has_mode(arguments, 'x', "--extract") => packed(arguments),
        _ => return Vec::new(),
    };
    let folder = arguments.values(options).first().copied().unwrap_or(".");
    if members.is_empty() {
        return vec![format!("{folder}/{UNKNOWN}")];
    }
    members
        .iter()
        .map(|member| format!("{folder}/{member}"))
        .collect()
}

/// `options` are the short and the long option that name the file.
fn downloads<'r>(run: &'r Run, options: &'static str) -> Vec<&'r str> {
    let (short, long) = options.split_once(' ').unwrap_or_default();
    let mut files: Vec<_> = values_of(&run.arguments, long).collect();
    for (index, word) in run.arguments.iter().enumerate() {
        // The rest of a cluster such as `-fsSLo`, after the options that take no value. The `O` in `-XPOST` is no option.
        let rest = word
            .strip_prefix('-')
            .unwrap_or_default()
            .trim_start_matches(['f', 's', 'S', 'L', 'k', 'v', 'q', 'J', '#']);
        match rest.strip_prefix(&short[1..]) {
            Some("") => files.extend(run.arguments.get(index + 1).map(String::as_str)),
            Some(file) => files.push(file),
            None if rest.starts_with('O') => files.extend(url_names(&run.arguments)),
            None => {}
        }
    }
    files
}

fn url_names(arguments: &[String]) -> Vec<&str> {
    let urls = arguments.iter().filter(|word| word.contains("://"));
    urls.map(|url| last_name(url))
        .filter(|name| !name.is_empty())
        .collect()
}

fn last_name(url: &str) -> &str {
    let address = url.split('?').next().unwrap_or_default();
    address.rsplit('/').next().unwrap_or_default()
}

/// Whether the text is a link to another machine.
pub fn is_web_address(text: &str) -> bool {
    let host = text
        .strip_prefix("https://")
        .or(text.strip_prefix("http://"));
    host.is_some_and(|host| {
        !["localhost", "127.", "0.0.0.0", "[::1]"]
            .iter()
            .any(|own| host.starts_with(own))
    })
}
