//! Finds secrets in a pasted table, where a column's heading is the label: CSV, TSV and Markdown.

use std::ops::Range;

use super::labels::{Label, labels};
use super::values;

const LONGEST_HEADING: usize = 32;

pub fn find(text: &str) -> Vec<Range<usize>> {
    let mut secrets = Vec::new();
    if !text.contains('\n') || labels(text).next().is_none() {
        return secrets;
    }
    let mut table: Option<Table> = None;
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        match table.as_ref().and_then(|table| table.secrets_in(line)) {
            Some(found) => secrets.extend(
                found
                    .into_iter()
                    .map(|cell| start + cell.start..start + cell.end),
            ),
            None => table = Table::headed_by(line),
        }
        start += line.len();
    }
    secrets
}

struct Table {
    separator: char,
    /// For each column, whether it holds secrets.
    is_secret: Vec<bool>,
}

impl Table {
    fn headed_by(line: &str) -> Option<Self> {
        let separator = ['\t', '|', ',']
            .into_iter()
            .find(|mark| line.contains(*mark))?;
        // Prose and code put a space after a comma, or end a line with one.
        if separator == ',' && (line.contains(", ") || line.trim_end().ends_with(',')) {
            return None;
        }
        let is_secret = |heading: &str| {
            heading.len() <= LONGEST_HEADING
                && Label::ending(heading).is_some_and(|label| !label.has_suffix)
        };
        let is_secret: Vec<_> = cells(line, separator)
            .into_iter()
            .map(|cell| is_secret(&line[cell]))
            .collect();
        is_secret.contains(&true).then_some(Self {
            separator,
            is_secret,
        })
    }

    /// `None` if the line is no row of this table.
    fn secrets_in(&self, line: &str) -> Option<Vec<Range<usize>>> {
        let cells = cells(line, self.separator);
        if cells.len() != self.is_secret.len() {
            return None;
        }
        let mut secrets = Vec::new();
        for (cell, is_secret) in cells.into_iter().zip(&self.is_secret) {
            let value = &line[cell.clone()];
            let is_value =
                value.len() >= 4 && value.is_ascii() && value.contains(char::is_alphanumeric);
            // A table of fields has the label in a row, above the names of other fields.
            let is_word = self.separator == '|' && (!values::is_odd(value) || value.contains(' '));
            if *is_secret
                && is_value
                && !is_word
                && !values::is_placeholder(value)
                && !values::is_common_word(value)
            {
                secrets.push(cell);
            }
        }
        Some(secrets)
    }
}

/// Where each cell's text is, without its padding and quotes.
fn cells(line: &str, separator: char) -> Vec<Range<usize>> {
    let is_padding = |c: char| c.is_whitespace() || matches!(c, '"' | '`' | '\u{feff}');
    let mut in_quotes = false;
    let ends_cell = |c: char| {
        in_quotes ^= c == '"';
        c == separator && !in_quotes
    };
    let mut cells = Vec::new();
    let mut start = 0;
    for cell in line.split(ends_cell) {
        let from = start + cell.len() - cell.trim_start_matches(is_padding).len();
        cells.push(from..from + cell.trim_matches(is_padding).len());
        start += cell.len() + 1;
    }
    cells
}
