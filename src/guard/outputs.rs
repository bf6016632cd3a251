//! The files that common programs make, so that a script may delete its own again.

use super::shell::Run;
use super::shell::arguments::{has_flag, operands, values_of};

/// The files that a program replaces with a download or a link.
pub fn replaced(run: &Run) -> Vec<&str> {
    let arguments = &run.arguments;
    match run.program.as_str() {
        "curl" => {
            let mut files = named_outputs(arguments, 'o', "--output");
            if arguments
                .iter()
                .any(|word| after_switches(word).is_some_and(|rest| rest.starts_with('O')))
            {
                files.extend(downloaded_names(run));
            }
            files
        }
        "wget" => named_outputs(arguments, 'O', "--output-document"),
        "ln" if has_flag(arguments, 'f') => operands(arguments).into_iter().skip(1).collect(),
        _ => Vec::new(),
    }
}

/// The files and folders that a program makes.
pub fn created(run: &Run) -> Vec<String> {
    let arguments = &run.arguments;
    let names = match run.program.as_str() {
        "mkdir" | "touch" => operands(arguments),
        "go" | "cc" | "gcc" | "g++" | "clang" | "clang++" | "rustc" | "swiftc" | "pandoc" => {
            values_of(arguments, "-o").collect()
        }
        "wget" if !has_flag(arguments, 'O') && !has_flag(arguments, 'P') => downloaded_names(run),
        "zip" => operands(arguments).into_iter().take(1).collect(),
        "tar" => match arguments.as_slice() {
            [mode, archive, ..]
                if mode.trim_start_matches('-').starts_with('c') && mode.ends_with('f') =>
            {
                vec![archive.as_str()]
            }
            _ => Vec::new(),
        },
        "git" if arguments.first().is_some_and(|verb| verb == "clone") => {
            let last = arguments.last().map_or("", String::as_str);
            let is_url = last.contains(':');
            vec![if is_url {
                last_name(last).trim_end_matches(".git")
            } else {
                last
            }]
        }
        "sed" => return backups_of_sed(run),
        _ => Vec::new(),
    };
    names.into_iter().map(String::from).collect()
}

/// The rest of a cluster such as `-fsSLo`, after the options that take no value. The `O` in `-XPOST` is no option.
fn after_switches(word: &str) -> Option<&str> {
    Some(
        word.strip_prefix('-')?
            .trim_start_matches(['f', 's', 'S', 'L', 'k', 'v', 'q', 'J', '#']),
    )
}

fn named_outputs<'w>(arguments: &'w [String], letter: char, long_option: &'w str) -> Vec<&'w str> {
    let mut files: Vec<_> = values_of(arguments, long_option).collect();
    for (index, word) in arguments.iter().enumerate() {
        match after_switches(word).and_then(|rest| rest.strip_prefix(letter)) {
            Some("") => files.extend(arguments.get(index + 1).map(String::as_str)),
            Some(file) => files.push(file),
            None => {}
        }
    }
    files
}

fn downloaded_names(run: &Run) -> Vec<&str> {
    let urls = run.arguments.iter().filter(|word| word.contains("://"));
    urls.map(|url| last_name(url))
        .filter(|name| !name.is_empty())
        .collect()
}

fn last_name(url: &str) -> &str {
    let address = url.split('?').next().unwrap_or_default();
    address.rsplit('/').next().unwrap_or_default()
}

fn backups_of_sed(run: &Run) -> Vec<String> {
    let Some(suffix) = run
        .arguments
        .iter()
        .find_map(|word| word.strip_prefix("-i."))
    else {
        return Vec::new();
    };
    operands(&run.arguments)
        .iter()
        .skip(1)
        .map(|file| format!("{file}.{suffix}"))
        .collect()
}
