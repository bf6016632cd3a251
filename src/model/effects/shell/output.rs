//! What the simplest programs print or change, where the script itself shows it.

use super::arguments::{has_flag, operands, values_of};
use super::parser::Parsed;
use super::step::{Run, UNKNOWN};
use super::walker::Walker;

pub fn of_data_program(walker: &mut Walker, run: &Run) -> Parsed<String> {
    let operands = operands(&run.arguments);
    let input = || run.input.clone().unwrap_or(UNKNOWN.into());
    Ok(match run.program.as_str() {
        "echo" | "printf" => {
            let words = run
                .arguments
                .iter()
                .skip_while(|word| word.starts_with(['-', '%']) && !word.contains(' '));
            let line = words.map(String::as_str).collect::<Vec<_>>().join(" ");
            line.replace("\\n", "\n") + "\n"
        }
        "cat" => match operands.as_slice() {
            [] => input(),
            ["/dev/null"] => String::new(),
            [path] => walker.written_file(path)?.unwrap_or(UNKNOWN.into()),
            _ => UNKNOWN.into(),
        },
        "tee" => {
            let appends = has_flag(&run.arguments, 'a')
                || run.arguments.iter().any(|word| word == "--append");
            for path in operands {
                walker.write_file(path, &input(), appends)?;
            }
            input()
        }
        "cd" | "pushd" | "popd" => {
            let folder = match (run.program.as_str(), operands.first()) {
                ("cd", None) => "~".into(),
                (_, None | Some(&"-")) => UNKNOWN.into(),
                (_, Some(folder)) => walker.site.join(folder),
            };
            let before = std::mem::replace(&mut walker.site.folder, folder);
            walker.folder_before_cd.get_or_insert(before);
            String::new()
        }
        "read" | "unset" | "mapfile" => {
            for name in operands {
                walker.assign(name, vec![input()]);
            }
            String::new()
        }
        "set" => {
            walker.stops_at_failure |= has_flag(&run.arguments, 'e');
            walker.stops_at_failure &= !operands.contains(&"+e");
            if operands.contains(&"pipefail") {
                walker.pipes_pass_failure = !operands.contains(&"+o");
            }
            String::new()
        }
        "pwd" => walker.current_folder(),
        "mktemp" => {
            let folder = values_of(&run.arguments, "-p").next().unwrap_or("/tmp");
            format!("{folder}/{NEW_TEMPORARY_NAME}")
        }
        // Rules can then tell whose processes `kill $(pgrep nginx)` ends.
        "pgrep" | "pidof" | "grep" if !has_flag(&run.arguments, 'v') => {
            let name = operands
                .last()
                .unwrap_or(&"")
                .replace(|c: char| !c.is_alphanumeric(), "");
            format!("{UNKNOWN}{name}")
        }
        "grep" | "head" | "tail" | "sort" | "uniq" if operands.len() <= 1 => input(),
        ":" | "true" => String::new(),
        _ => UNKNOWN.into(),
    })
}

/// Stands for the name that `mktemp` makes up.
pub const NEW_TEMPORARY_NAME: &str = "tmp.XXXXXXXXXX";
