//! `find` and `fd`: the paths that they may print, and the commands that they run on those.

use super::arguments::{operands, values_of};
use super::parser::Parsed;
use super::step::{Run, Step, UNKNOWN};
use super::walker::Walker;

const MAX_PATHS: usize = 64;

pub fn walk(walker: &mut Walker, mut run: Run) -> Parsed<String> {
    let starts_command = |word: &String| match run.program.as_str() {
        "find" => matches!(word.as_str(), "-exec" | "-execdir" | "-ok" | "-okdir"),
        _ => matches!(word.as_str(), "-x" | "-X" | "--exec" | "--exec-batch"),
    };
    let arguments = std::mem::take(&mut run.arguments);
    let mut parts = arguments.split(starts_command);
    let mut own = parts.next().unwrap_or_default().to_vec();
    let mut commands = Vec::new();
    for part in parts {
        let end = part
            .iter()
            .position(|word| word == ";" || word == "+")
            .unwrap_or(part.len());
        let mut command = part[..end].to_vec();
        if !command.iter().any(|word| word.contains("{}")) {
            command.push("{}".into());
        }
        commands.push(command);
        own.extend_from_slice(&part[end..]);
    }
    run.arguments = own;
    let paths = found_paths(&run);
    walker.steps.push(Step::Run(run));
    for command in commands {
        for path in &paths {
            walker.command_with(&command, "{}", path)?;
        }
    }
    Ok(paths.join("\n"))
}

/// Each as `ROOT/…/NAME`, with unknown text for what the tests leave open.
pub fn found_paths(run: &Run) -> Vec<String> {
    let arguments = &run.arguments;
    let mut roots = Vec::new();
    let mut names = Vec::new();
    if run.program == "find" {
        let words = arguments
            .iter()
            .map(String::as_str)
            .skip_while(|word| matches!(*word, "-L" | "-H" | "-P"));
        roots.extend(words.take_while(|word| !word.starts_with(['-', '(', '!'])));
        names = required_names(arguments);
    } else {
        roots.extend(
            operands(arguments)
                .into_iter()
                .filter(|word| word.starts_with(['/', '~'])),
        );
        names.extend(
            values_of(arguments, "-e --extension").map(|extension| format!("/*.{extension}")),
        );
    }
    if roots.is_empty() {
        roots.push(".");
    }
    if names.is_empty() {
        names.push(String::new());
    }
    if roots.len() * names.len() > MAX_PATHS {
        return vec![UNKNOWN.into()];
    }
    let mut paths = Vec::new();
    for root in roots {
        for name in &names {
            paths.push(format!("{}/{UNKNOWN}{name}", root.trim_end_matches('/')));
        }
    }
    paths
}

/// The names of which a found file has one. None if some alternative lets any name through.
fn required_names(arguments: &[String]) -> Vec<String> {
    let mut names = Vec::new();
    for alternative in arguments.split(|word| word == "-o" || word == "-or") {
        let acts = alternative
            .iter()
            .any(|word| matches!(word.as_str(), "-delete" | ";" | "+" | "-print" | "-print0"));
        if !acts
            && alternative.last().is_some_and(|word| word == "-prune")
            && alternative.len() < arguments.len()
        {
            continue;
        }
        let mut name = None;
        for (index, pair) in alternative.windows(2).enumerate() {
            let is_negated = index > 0 && matches!(alternative[index - 1].as_str(), "!" | "-not");
            if matches!(pair[0].as_str(), "-name" | "-iname") && !is_negated {
                name = Some(format!("/{}", pair[1]));
            }
        }
        let Some(name) = name else { return Vec::new() };
        names.push(name);
    }
    names
}
