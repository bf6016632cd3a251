//! The lines that pass between clawhooks and `bundled/node/worker.cjs`.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::program::Program;
use crate::diagnostic::{Diagnostic, Result};
use crate::event::Event;

pub const MAX_ANSWER_BYTES: usize = 16 << 20;
/// The id under which the worker says whether the hook has loaded.
pub const LOADING: u64 = 0;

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
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Said {
    /// It asks for [`setup`].
    pub setup: bool,
    /// It asks for the [`source`] at this path.
    pub find: Option<PathBuf>,
    /// An error that belongs to no call.
    pub stray: Option<String>,
    /// The call that the other fields answer.
    pub id: Option<u64>,
    pub error: Option<String>,
    pub oversized: bool,
    /// The hook's exports, when none of them can be called.
    pub unusable: Option<Vec<String>>,
    pub changed: Map<String, Value>,
    pub removed: Vec<String>,
    pub messages: Value,
    pub result: Value,
}

impl Said {
    /// An answer that cannot be read, such as one that nests too deep, fails only its own call.
    pub fn parse(line: &str) -> serde_json::Result<Self> {
        #[derive(Deserialize)]
        struct Answer {
            id: u64,
        }
        crate::json::parse(line).or_else(|error| {
            let Answer { id } = serde_json::from_str(line)?;
            Ok(Self { id: Some(id), error: Some(format!("its result cannot be read: {error}")), ..Self::default() })
        })
    }
}

pub fn line(message: &impl Serialize) -> serde_json::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    Ok(line)
}

/// Where in a module's exports the handler may be, best first. `default` is also `module.exports`.
pub fn export_paths(export: Option<&str>) -> Vec<Vec<&str>> {
    match export.filter(|name| *name != "default") {
        Some(name) => vec![vec![name], vec!["default", name]],
        None => vec![vec!["default"], vec!["default", "default"], vec!["handler"], vec!["default", "handler"]],
    }
}

/// The problem of a handler file in which none of the [`export_paths`] leads to a function.
pub fn unusable_export(handler: &Path, export: Option<&str>, exported: &[String]) -> Diagnostic {
    let wanted = export.unwrap_or("default");
    let others: Vec<_> =
        exported.iter().map(String::as_str).filter(|name| ![wanted, "default"].contains(name)).collect();
    let fix = match (wanted, others.is_empty()) {
        ("default", true) => "write `export default async function (event) { … }`".into(),
        (_, true) => format!("export a function named `{wanted}`, or remove the `export` setting"),
        (_, false) => format!("export one, or set `export` beside the hook's events to one of: {}", others.join(", ")),
    };
    Diagnostic::new(format!("no usable export: the `{wanted}` export is missing or is not a function"))
        .in_file(handler)
        .fix(fix)
}

pub fn setup(program: &Program, export: Option<&str>) -> Value {
    json!({"handler": program.handler.to_string_lossy(), "exports": export_paths(export), "maxAnswerBytes": MAX_ANSWER_BYTES})
}

pub fn source(program: &Program, written: &Path) -> Value {
    let describe = || -> Result<Value> {
        let Some(file) = program.find(written)? else { return Ok(Value::Null) };
        let (source, required) = (file.source()?, program.required_modules(&file));
        Ok(json!({
            "path": file.path.to_string_lossy(),
            "format": source.format,
            "code": source.code,
            "borrowed": source.borrowed,
            "required": required.iter().map(|path| path.to_string_lossy()).collect::<Vec<_>>(),
            "needsHelpers": source.needs_helpers,
        }))
    };
    describe().map_or_else(|problem| json!({"error": problem.to_string()}), |source| json!({"source": source}))
}
