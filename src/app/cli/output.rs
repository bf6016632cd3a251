//! The one way to the terminal. Whatever text passes through here cannot drive it.

use std::fmt::Display;
use std::io::{self, Write};

use comfy_table::{ContentArrangement, Table, presets};
use dialoguer::console::Term;
use serde::Serialize;

use crate::base::diagnostic::Diagnostic;
use crate::base::{platform, text};

/// Prints a line or several.
pub fn say(message: impl Display) {
    write(format!("{}\n", text::printable(&message.to_string())).as_bytes());
}

/// Like [`say`], broken between words to fit a terminal.
pub fn prose(message: impl Display) {
    let terminal = Term::stdout();
    if !terminal.is_term() {
        return say(message);
    }
    let (_, columns) = terminal.size();
    say(wrapped(&message.to_string(), columns.into()));
}

/// Breaks lines between words. The rest of an indented line or a list item stays under its start.
pub fn wrapped(text: &str, columns: usize) -> String {
    let mut lines = Vec::new();
    for line in text.split('\n') {
        let indent = " ".repeat(line.len() - line.trim_start_matches([' ', '-', '>']).len());
        let options = textwrap::Options::new(columns)
            .subsequent_indent(&indent)
            .break_words(false)
            .word_separator(textwrap::WordSeparator::AsciiSpace)
            .word_splitter(textwrap::WordSplitter::NoHyphenation);
        lines.push(textwrap::fill(line, options));
    }
    lines.join("\n")
}

/// Prints a value as indented JSON.
pub fn json(value: &impl Serialize) {
    match serde_json::to_string_pretty(value) {
        Ok(json) => say(json),
        Err(problem) => error(&Diagnostic::new(problem)),
    }
}

/// Prints bytes as they are. A closed pipe ends the program quietly.
pub fn write(bytes: &[u8]) {
    let mut stdout = io::stdout().lock();
    if let Err(problem) = stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        let reader_left = problem.kind() == io::ErrorKind::BrokenPipe;
        if !reader_left {
            error(&problem.into());
        }
        std::process::exit(i32::from(!reader_left));
    }
}

/// Prints rows under a header, wrapped to the terminal's width.
pub fn table(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) {
    let mut table = Table::new();
    table
        .load_style(presets::NOTHING)
        .set_content_arrangement(ContentArrangement::Dynamic)
        .set_header(header);
    for row in rows {
        table.add_row(row.iter().map(|cell| text::one_line(cell)));
    }
    for column in table.column_iter_mut() {
        column.set_padding((0, 2));
    }
    say(table.trim_fmt());
}

/// A problem as a list item, its hint included.
pub fn problem(label: &str, problem: &impl Display) {
    say(format!(
        "{label}: {}",
        problem.to_string().replace('\n', "\n  ")
    ));
}

/// Prints the error that ends a command.
pub fn error(problem: &Diagnostic) {
    aside(format!("error: {problem}"));
}

/// Like [`say`], on standard error.
pub fn aside(message: impl Display) {
    let _ = writeln!(io::stderr(), "{}", text::printable(&message.to_string()));
}

/// Sends the library's warnings to standard error.
pub fn log_to_stderr() {
    let format = tracing_subscriber::fmt()
        .without_time()
        .with_target(false)
        .with_max_level(tracing::Level::WARN);
    format.with_writer(|| LogLine).init();
}

/// Drops a line rather than wait: a client that never reads our standard error must not stop its hooks.
struct LogLine;

impl Write for LogLine {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let line = format!(
            "{}\n",
            text::clip(&text::one_line(String::from_utf8_lossy(bytes).trim()), 1000)
        );
        if platform::can_write_now(io::stderr(), line.len()) {
            let _ = io::stderr().write_all(line.as_bytes());
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
