//! The ways in which a program's arguments name what it acts on.

use super::shell::arguments::{operands, values_of};
use super::shell::{self, Run};

/// The targets that a row of `programs.txt` selects. The first `verbs` operands are its subcommand.
pub fn select(
    selector: &'static str,
    run: &Run,
    arguments: &[String],
    verbs: usize,
) -> Vec<String> {
    let (kind, options) = selector.split_once(' ').unwrap_or((selector, ""));
    let mut files = operands(arguments);
    for value in values_of(arguments, options).take(4) {
        if let Some(index) = files.iter().position(|file| *file == value) {
            files.remove(index);
        }
    }
    let targets = match (kind, &files[verbs.min(files.len())..]) {
        ("", _) => vec![""],
        ("files", all) => all.into(),
        ("second", all) => Vec::from_iter(all.get(1).copied()),
        ("first", all) => Vec::from_iter(all.first().copied()),
        ("sources", [sources @ .., _]) => sources.into(),
        ("destination", [_, .., last]) => vec![*last],
        ("option", _) => values_of(arguments, options).collect(),
        ("of=", all) => all
            .iter()
            .filter_map(|word| word.strip_prefix("of="))
            .collect(),
        // The first operand is the script. On macOS an empty one comes before it.
        ("scripted", ["", _, files @ ..] | [_, files @ ..]) => files.into(),
        ("backups", [_, files @ ..]) => return backups(arguments, files),
        ("branches", _) => return pushed_branches(arguments),
        ("branch", [.., last]) => vec![*last],
        ("any-branch", _) => vec!["*"],
        ("found", _) => return shell::found_paths(run),
        ("archive", _) => archive(arguments),
        ("clone", [.., last]) if last.contains(':') => {
            vec![last_name(last).trim_end_matches(".git")]
        }
        ("clone", [.., last]) => vec![*last],
        ("downloads", _) => downloads(run, options),
        ("url-names", _) => url_names(arguments),
        ("urls", all) => all
            .iter()
            .copied()
            .filter(|word| is_web_address(word))
            .collect(),
        ("sources" | "destination" | "scripted" | "backups" | "clone" | "branch", _) => Vec::new(),
        (other, _) => unreachable!("programs.txt has the unknown target {other}"),
    };
    targets.into_iter().map(String::from).collect()
}

/// The branches on the remote that `git push` changes. An empty name is the current one.
fn pushed_branches(arguments: &[String]) -> Vec<String> {
    let words = operands(arguments);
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

fn archive(arguments: &[String]) -> Vec<&str> {
    match arguments {
        [mode, archive, ..]
            if mode.trim_start_matches('-').starts_with('c') && mode.ends_with('f') =>
        {
            vec![archive]
        }
        _ => Vec::new(),
    }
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
