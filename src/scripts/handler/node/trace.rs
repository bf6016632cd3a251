//! Makes Node's stack traces point into the person's own files.

use regex::Captures;

use super::program::Program;
use crate::base::diagnostic::Diagnostic;

regex!(FRAME = r"(?m)^ +at (?:[^/\n]*[ (])?(/.*):([0-9]{1,9}):([0-9]{1,9})");

/// The place that a frame stands for, if it is in one of the hook's files.
fn locate(program: &Program, frame: &Captures) -> Option<Diagnostic> {
    let file = program
        .loaded()
        .into_iter()
        .find(|file| file.path.as_os_str() == &frame[1])?;
    let (line, column) = file
        .source()
        .ok()?
        .origin((frame[2].parse().ok()?, frame[3].parse().ok()?));
    Some(Diagnostic::default().in_file(&file.path).at(line, column))
}

/// Corrects the line and column of every frame in a text.
pub fn correct(program: &Program, text: &str) -> String {
    if !text.contains("    at ") {
        return text.into();
    }
    let corrected = FRAME.replace_all(text, |frame: &Captures| match locate(program, frame) {
        Some(Diagnostic {
            line: Some(line),
            column: Some(column),
            ..
        }) => {
            format!(
                "{}{line}:{column}",
                &text[frame.get_match().start()..frame.get(2).expect("not optional").start()]
            )
        }
        _ => frame[0].to_owned(),
    });
    corrected.into()
}

/// An error without its stack, placed at the innermost frame that is in the hook's files.
pub fn summarize(program: &Program, error: &str) -> Diagnostic {
    let mut message = error
        .split("\n    at ")
        .next()
        .unwrap_or_default()
        .to_owned();
    // Node's `fetch failed` says nothing without its cause.
    let causes = error
        .lines()
        .filter_map(|line| line.trim_start().strip_prefix("[cause]: "));
    message.extend(causes.map(|cause| format!("; caused by {cause}")));
    let place = FRAME
        .captures_iter(error)
        .find_map(|frame| locate(program, &frame));
    Diagnostic {
        message,
        ..place.unwrap_or_else(|| Diagnostic::default().in_file(&program.handler))
    }
}
