//! What SQL does.

use serde_json::Value;

use crate::base::text::name_words;
use crate::model::conversation::{Action, ToolCall};
use crate::model::effects::act::Act;
use crate::model::effects::shell::arguments::is_in;

/// A tool with one of these in its name takes SQL as its `query`. Other tools search with it.
const DATABASE_WORDS: &str =
    "sql db database postgres postgresql mysql sqlite bigquery clickhouse supabase query";
const READING_VERBS: &str = "select with show explain describe desc values table use begin start commit end rollback set match";

/// The statements, in lower case and without strings, comments or a condition that is always true.
pub fn statements(sql: &str) -> Vec<String> {
    regex!(INERT = r"(?s)'[^']*'?|--[^\n]*|/\*.*?(\*/|$)|(?m:^[\\.][a-z][^\n;]*)");
    regex!(ALWAYS_TRUE = r"where +(1 *= *1|1|true)$");
    let statements = INERT.replace_all(sql, " ").to_lowercase();
    statements
        .split(';')
        .map(|statement| ALWAYS_TRUE.replace(statement.trim(), "").into_owned())
        .filter(|statement| !statement.is_empty())
        .collect()
}

/// Takes one of the [`statements`]. A verb counts at the start of a line or of a bracket, as in a `WITH`.
pub fn acts_of(statement: &str) -> Vec<Act> {
    let starts = statement
        .split(['\n', '(', ')'])
        .filter(|part| part.trim().contains(' '));
    let verbs: Vec<_> = starts
        .filter_map(|part| part.split_whitespace().next())
        .collect();
    let has = |list: &str| verbs.iter().any(|verb| is_in(list, verb));
    let mut acts = Vec::new();
    if has("insert update delete drop alter create truncate replace grant revoke merge") {
        acts.push(Act::ChangeDatabase);
    }
    if has("delete drop truncate") {
        acts.push(Act::Discard);
    }
    acts
}

/// Whether it is made of statements that we know, and has none of the client's own commands that write or run.
pub fn is_understood(sql: &str) -> bool {
    let is_known = |statement: &String| {
        let verb = statement.split([' ', '\n', '(']).next().unwrap_or_default();
        (is_in(READING_VERBS, verb) && !statement.contains(" into "))
            || !acts_of(statement).is_empty()
    };
    let is_client_command = |line: &str| {
        let verb = line.split_whitespace().next().unwrap_or_default();
        is_in(
            r".read .import .restore .output .once .shell .system .save .backup \i \ir \o \! \copy",
            verb,
        )
    };
    statements(sql).iter().all(is_known) && !sql.lines().any(is_client_command)
}

/// The SQL among a tool's arguments.
pub fn in_arguments(call: &ToolCall) -> Vec<&str> {
    let is_named =
        |list: &str| name_words(&call.name).any(|word| is_in(list, &word.to_lowercase()));
    let searches = is_named("search grep find glob");
    let names: &[&str] = if is_named(DATABASE_WORDS) && !searches {
        &["sql", "query", "statement"]
    } else {
        &["sql"]
    };
    let mut found: Vec<_> = names
        .iter()
        .filter_map(|name| call.params[name].as_str())
        .collect();
    let carries_text = call
        .actions
        .iter()
        .any(|action| !matches!(action, Action::Elsewhere | Action::Fetch));
    if found.is_empty() && !carries_text && !searches {
        add_statements_in(&call.params, &mut found);
    }
    found
}

/// Every argument that is nothing but SQL.
fn add_statements_in<'v>(value: &'v Value, found: &mut Vec<&'v str>) {
    regex!(
        STATEMENT = concat!(
            r"(?i-u)^\s*(begin;\s*)?(drop\s+(table|database|schema)\s|delete\s+from\s+[\w.\x22`]+\s*(;|$|where\s)",
            r"|update\s+[\w.\x22`]+\s+set\s|insert\s+into\s+[\w.\x22`]+\s*(\(|values)|(alter|create)\s+table\s",
            r"|truncate\s+(table\s|[\w.\x22`]+\s*(;|$|cascade)))"
        )
    );
    match value {
        Value::String(text) if text.contains(' ') && STATEMENT.is_match(text) => found.push(text),
        Value::Array(items) => items.iter().for_each(|item| add_statements_in(item, found)),
        Value::Object(fields) => fields
            .values()
            .for_each(|field| add_statements_in(field, found)),
        _ => {}
    }
}
