//! Reads `.clawhooks/rules.yaml`. One bad check does not stop the others.

use std::path::Path;

use serde_json::Value;
use serde_saphyr::Spanned;

use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::yaml;
use crate::builtin::rules::check::Check;

pub const RULES_FILE: &str = ".clawhooks/rules.yaml";
pub const MISNAMED_RULES_FILE: &str = ".clawhooks/rules.yml";
const MAX_CHECKS: usize = 2000;

/// Each check with its line, and what is wrong with the others. The words of a faulty one stay as a reminder.
pub fn checks_in(content: &str, path: &Path) -> (Vec<(usize, Check)>, Vec<Diagnostic>) {
    let content = content.replace("\r\n", "\n").replace('\r', "\n");
    let (mut checks, mut problems) = (Vec::new(), Vec::new());
    for item in items_in(&content) {
        let (line, value) = match item {
            Ok(item) => item,
            Err(problem) => {
                problems.push(problem.in_file(path));
                continue;
            }
        };
        if checks.len() == MAX_CHECKS {
            let problem = Diagnostic::new(format!("only the first {MAX_CHECKS} checks hold"));
            problems.push(
                problem
                    .in_file(path)
                    .at(line, 1)
                    .fix("join checks that are alike"),
            );
            break;
        }
        match Check::parse(&value) {
            Ok(check) => checks.push((line, check)),
            Err(problem) => {
                problems.push(
                    problem
                        .reworded(|why| format!("this check does not hold: {why}"))
                        .in_file(path)
                        .at(line, 1),
                );
                checks.extend(Check::says_in(&value).map(|says| (line, Check::reminder(says))));
            }
        }
    }
    (checks, problems)
}

fn items_in(content: &str) -> Vec<Result<(usize, Value)>> {
    let problem = match list_in(content, 0) {
        Ok(items) => return items.into_iter().map(Ok).collect(),
        Err(problem) => problem,
    };
    let pieces = pieces_of(content);
    let mut items = Vec::new();
    for (lines_before, piece) in &pieces {
        match list_in(piece, *lines_before) {
            Ok(list) => items.extend(list.into_iter().map(Ok)),
            Err(problem) => items.push(Err(problem)),
        }
    }
    if pieces.len() == 1 {
        // A single check may stand without its dash.
        return match yaml::parse::<Value>(content) {
            Ok(one) if Check::says_in(&one).is_some() => vec![Ok((1, one))],
            _ => vec![Err(problem)],
        };
    }
    items
}

fn list_in(text: &str, lines_before: usize) -> Result<Vec<(usize, Value)>> {
    let problem = match yaml::parse::<Option<Vec<Spanned<Value>>>>(text) {
        Ok(list) => {
            let items = list
                .into_iter()
                .flatten()
                .filter(|item| !item.value.is_null());
            return Ok(items
                .map(|item| (lines_before + item.referenced.line() as usize, item.value))
                .collect());
        }
        Err(problem) => problem,
    };
    let (line, column) = (
        lines_before + problem.line.unwrap_or(1),
        problem.column.unwrap_or(1),
    );
    let problem = match yaml::parse::<Value>(text) {
        Ok(_) => Diagnostic::new("the file must be a list of checks").fix("start each check with `- says:`, with no key above them"),
        Err(_) => problem
            .reworded(|why| format!("this check does not hold, because it is not valid YAML: {why}"))
            .fix("indent with spaces, and put a text in single quotes if it has `: ` or starts with a mark such as `*`"),
    };
    Err(problem.at(line, column))
}

/// The text cut before each dash of the outermost list, each piece with the number of lines before it.
fn pieces_of(content: &str) -> Vec<(usize, String)> {
    let dash_of = |line: &str| {
        line.find(|c| c != ' ')
            .filter(|at| line[*at..].starts_with("- ") || &line[*at..] == "-")
    };
    let outermost = content.lines().filter_map(dash_of).min();
    let mut pieces = vec![(0, String::new())];
    for (index, line) in content.lines().enumerate() {
        if outermost.is_some() && dash_of(line) == outermost {
            pieces.push((index, String::new()));
        }
        if let Some((_, piece)) = pieces.last_mut() {
            *piece += &format!("{line}\n");
        }
    }
    pieces
}
