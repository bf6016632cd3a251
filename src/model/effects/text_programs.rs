//! The little languages of sed and awk, which can write files and run commands too.

use super::shell::arguments::{operands_beside, values_of};
use super::shell::programs::{Kind, kind};
use super::shell::{Run, UNKNOWN};

/// `valued` are the program's options that take a value.
pub fn may_write_or_run(run: &Run, valued: &str) -> bool {
    let only_prints = match kind(&run.program) {
        Kind::Awk => awk_only_prints,
        _ if run.program == "sed" => sed_only_prints,
        _ => return false,
    };
    let mut scripts: Vec<_> = values_of(&run.arguments, "-e --expression --source").collect();
    if scripts.is_empty() {
        // On macOS an empty operand follows `-i`.
        scripts.extend(
            operands_beside(&run.arguments, valued)
                .into_iter()
                .find(|word| !word.is_empty()),
        );
    }
    let is_in_file = values_of(&run.arguments, "-f --file").next().is_some();
    is_in_file || !scripts.into_iter().all(only_prints)
}

/// `>` also compares, but not after `print`.
fn awk_only_prints(script: &str) -> bool {
    let redirects = |statement: &str| {
        statement
            .split_once("print")
            .is_some_and(|(_, rest)| rest.contains(['>', '|']))
    };
    let outside_strings: String = script.split('"').step_by(2).collect();
    !script.contains("system")
        && !script.contains("getline")
        && script != UNKNOWN.to_string()
        && !outside_strings.split([';', '}', '\n']).any(redirects)
}

/// The commands `w`, `W` and `e` do more, and so do the flags `w` and `e` of `s`.
fn sed_only_prints(script: &str) -> bool {
    let mut chars = script.chars();
    while let Some(c) = chars.next() {
        match c {
            'w' | 'W' | 'e' => return false,
            '/' => skip_to('/', &mut chars),
            's' | 'y' => {
                let delimiter = chars.next().unwrap_or('/');
                skip_to(delimiter, &mut chars);
                skip_to(delimiter, &mut chars);
            }
            'a' | 'c' | 'i' | 'r' | '#' => skip_to('\n', &mut chars),
            ':' | 'b' | 't' => drop(chars.find(|c| matches!(c, ';' | '\n'))),
            _ => {}
        }
    }
    script != UNKNOWN.to_string()
}

fn skip_to(end: char, chars: &mut std::str::Chars) {
    while let Some(c) = chars.next().filter(|c| *c != end) {
        if c == '\\' {
            chars.next();
        }
    }
}
