//! What a command hook's exit code and output mean.

use serde_json::{Map, Value};

use super::runner::Finished;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::json;
use crate::model::event::{Event, Stage};
use crate::model::hook::Flow;
use crate::scripts::handler::exchange::{self, Edits};

/// Makes the program's edits to the event, and gives its verdict.
pub fn apply(hook: &str, finished: &Finished, event: &mut Event) -> Result<Flow> {
    let can_block = event.stage().is_some_and(Stage::can_block);
    if finished.objects() && can_block {
        return Ok(exchange::block(hook, &finished.stderr));
    }
    if !finished.status.success() {
        return Err(finished.failure());
    }
    let printed = finished.stdout.trim();
    let answer = match json::parse(printed) {
        Ok(Value::Object(answer)) => answer,
        _ if printed.is_empty() => return Ok(Flow::Continue),
        // Taking it for a message would let through what a guard meant to stop.
        _ if can_block
            && printed
                .lines()
                .any(|line| line.trim_start().starts_with('{')) =>
        {
            let problem = Diagnostic::new("its output has JSON in it, but is not one JSON object");
            return Err(
                problem.fix("print only the answer on standard output, and logs on standard error")
            );
        }
        _ => {
            let key = if event.stage() == Some(Stage::BeforePromptBuild) {
                "inject"
            } else {
                "messages"
            };
            Map::from_iter([(key.into(), printed.into())])
        }
    };
    exchange::apply(hook, edits(answer, event)?, event)
}

fn edits(mut answer: Map<String, Value>, event: &Event) -> Result<Edits> {
    if answer.contains_key("hookSpecificOutput") || answer.contains_key("decision") {
        let problem = Diagnostic::new("it answered in Claude Code's format");
        return Err(problem.fix(r#"run it from a hooks.json, or print {"block": "the reason"}"#));
    }
    let mut messages: Vec<Value> = event
        .messages
        .iter()
        .map(|text| text.as_str().into())
        .collect();
    match answer.remove("messages") {
        None | Some(Value::Null) => {}
        Some(Value::Array(more)) => messages.extend(more),
        Some(one) => messages.push(one),
    }
    let mut edits = Edits {
        messages: messages.into(),
        ..Edits::default()
    };
    let context = match answer.remove("context") {
        None | Some(Value::Null) => Map::new(),
        Some(Value::Object(context)) => context,
        Some(_) => {
            let problem = Diagnostic::new("`context` must be an object with the fields to change");
            return Err(problem.fix("to give the model text, use `inject`"));
        }
    };
    for (name, value) in context {
        if event.context.get(&name) == Some(&value) {
            continue;
        }
        if value.is_null() {
            edits.removed.push(name);
        } else {
            edits.changed.insert(name, value);
        }
    }
    edits.result = answer.into();
    Ok(edits)
}
