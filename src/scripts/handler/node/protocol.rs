//! The lines that pass between clawhooks and `bundled/node/worker.cjs`.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::program::Program;
use super::resolve::Wanted;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::model::event::Event;
use crate::scripts::handler::exchange::{Edits, MAX_ANSWER_BYTES};

/// The id under which the worker says whether the hook has loaded.
pub const LOADING: u64 = 0;
pub const PING: &[u8] = b"\"ping\"\n";

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Call<'a> {
    pub id: u64,
    pub event: &'a Event,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cfg: Option<&'a Value>,
    pub lists_cfg: bool,
    pub wants_result: bool,
}

/// Anything that the worker says.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Message {
    /// It asks for [`setup`].
    Setup,
    /// It asks for the [`source`] that an import means.
    Import {
        specifier: String,
        from: PathBuf,
    },
    /// From now on, the code on its thread belongs to this call.
    Running(u64),
    /// That code has started another program.
    StartedProgram,
    Pong,
    /// An error that nothing caught.
    Uncaught(String),
    Answer(Box<WorkerAnswer>),
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct WorkerAnswer {
    pub id: u64,
    pub error: Option<String>,
    pub oversized: bool,
    /// The hook's exports, when none of them can be called.
    pub unusable: Option<Vec<String>>,
    pub changed: Map<String, Value>,
    pub removed: Vec<String>,
    pub messages: Value,
    pub result: Value,
}

impl From<WorkerAnswer> for Edits {
    fn from(
        WorkerAnswer {
            changed,
            removed,
            messages,
            result,
            ..
        }: WorkerAnswer,
    ) -> Self {
        Self {
            changed,
            removed,
            messages,
            result,
        }
    }
}

impl Message {
    /// An answer that cannot be read, such as one that nests too deep, fails only its own call.
    pub fn parse(line: &str) -> serde_json::Result<Self> {
        #[derive(Deserialize)]
        struct Envelope {
            answer: OnlyId,
        }
        #[derive(Deserialize)]
        struct OnlyId {
            id: u64,
        }
        crate::base::json::parse(line).or_else(|error| {
            let Envelope { answer } = serde_json::from_str(line)?;
            let error = Some(format!("its result cannot be read: {error}"));
            Ok(Self::Answer(
                WorkerAnswer {
                    id: answer.id,
                    error,
                    ..WorkerAnswer::default()
                }
                .into(),
            ))
        })
    }
}

pub fn line(message: &impl Serialize) -> Vec<u8> {
    let mut line = serde_json::to_vec(message).expect("all keys are strings");
    line.push(b'\n');
    line
}

/// Where in a module's exports the handler may be, best first. `default` is also `module.exports`.
pub fn export_paths(export: Option<&str>) -> Vec<Vec<&str>> {
    match export.filter(|name| *name != "default") {
        Some(name) => vec![vec![name], vec!["default", name]],
        None => vec![
            vec!["default"],
            vec!["default", "default"],
            vec!["handler"],
            vec!["default", "handler"],
        ],
    }
}

/// The problem of a handler file in which none of the [`export_paths`] leads to a function.
pub fn unusable_export(handler: &Path, export: Option<&str>, exported: &[String]) -> Diagnostic {
    let wanted = export.unwrap_or("default");
    let others: Vec<_> = exported
        .iter()
        .map(String::as_str)
        .filter(|name| ![wanted, "default"].contains(name))
        .collect();
    let fix = match (wanted, others.is_empty()) {
        ("default", true) => "write `export default async function (event) { … }`".into(),
        (_, true) => format!("export a function named `{wanted}`, or remove the `export` setting"),
        (_, false) => format!(
            "export one, or set `export` beside the hook's events to one of: {}",
            others.join(", ")
        ),
    };
    Diagnostic::new(format!(
        "no usable export: the `{wanted}` export is missing or is not a function"
    ))
    .in_file(handler)
    .fix(fix)
}

pub fn setup(program: &Program, export: Option<&str>) -> Vec<u8> {
    line(&json!({
        "handler": program.handler.to_string_lossy(),
        "exports": export_paths(export),
        "maxAnswerBytes": MAX_ANSWER_BYTES,
    }))
}

/// The hook's own file that an import means. `null` leaves the import to Node.
pub fn source(program: &Program, specifier: &str, from: &Path) -> Vec<u8> {
    match describe_source(program, &Wanted::new(specifier, from)) {
        Ok(source) => line(&json!({"source": source})),
        Err(problem) => line(&json!({"error": problem.to_string()})),
    }
}

fn describe_source(program: &Program, wanted: &Wanted) -> Result<Value> {
    let Some(file) = program.find(wanted)? else {
        return Ok(Value::Null);
    };
    let source = file.source()?;
    let required = program.required_modules(&file);
    Ok(json!({
        "path": file.path.to_string_lossy(),
        "format": source.format,
        "code": source.code,
        "borrowed": source.borrowed,
        "required": required.iter().map(|path| path.to_string_lossy()).collect::<Vec<_>>(),
        "needsHelpers": source.needs_helpers,
    }))
}
