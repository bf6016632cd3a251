//! One file of a hook: its text made ready for Node, and what can be told from reading it.

#[cfg(feature = "typescript")]
mod compile;
#[cfg(feature = "typescript")]
mod exports;
#[cfg(feature = "typescript")]
mod namespaces;
#[cfg(not(feature = "typescript"))]
mod plain;
#[cfg(feature = "typescript")]
mod promises;
#[cfg(feature = "typescript")]
mod survey;

use std::path::Path;

use serde::Serialize;
use serde_json::Value;

#[cfg(feature = "typescript")]
use compile::compile;
#[cfg(not(feature = "typescript"))]
use plain::compile;

use crate::diagnostic::{Diagnostic, InFile, Result};
use crate::{files, json};

pub const MAX_BYTES: u64 = 8 << 20;
/// In the order in which they are tried for an import that has none.
pub const EXTENSIONS: [&str; 7] = ["ts", "js", "mts", "mjs", "cts", "cjs", "json"];

/// A line and a column, counted from 1.
pub type Place = (usize, usize);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    #[default]
    Module,
    CommonJs,
    Json,
}

#[derive(Debug, Default)]
pub struct Source {
    pub format: Format,
    /// JavaScript or JSON.
    pub code: String,
    pub imports: Vec<Import>,
    /// The CommonJS variables that an ES module uses without declaring them.
    pub borrowed: Vec<&'static str>,
    pub needs_helpers: bool,
    /// Each way into the exports, such as `["default", "handler"]`, that may lead to a function.
    /// `None` if reading the file does not tell.
    pub callable: Option<Vec<Vec<String>>>,
    pub unawaited: Vec<Place>,
    /// Forms that Node cannot load by itself, each with what to write instead.
    pub only_ours: Vec<Diagnostic>,
    /// Places in `code`, rising, with the places in the file that they came from.
    origins: Vec<(Place, Place)>,
}

#[derive(Debug)]
pub struct Import {
    pub specifier: String,
    pub kind: ImportKind,
    pub place: Place,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(not(feature = "typescript"), allow(dead_code))]
pub enum ImportKind {
    Static,
    Dynamic,
    Require,
}

impl Source {
    /// `in_module_package` says whether the nearest `package.json` has `"type": "module"`.
    pub fn new(path: &Path, text: &str, in_module_package: bool) -> Result<Self> {
        if extension(path) == "json" {
            let invalid = |error: serde_json::Error| Diagnostic::new("not valid JSON").at(error.line(), error.column());
            serde_json::from_str::<serde::de::IgnoredAny>(text).map_err(invalid).in_file(path)?;
            return Ok(Self { format: Format::Json, code: text.into(), ..Self::default() });
        }
        // The worker may put a line above it, where `#!` would no longer be a comment.
        let text = text.strip_prefix("#!").map_or_else(|| text.into(), |rest| format!("//{rest}"));
        compile(path, text, in_module_package).in_file(path)
    }

    /// Where a place in `code` is in the person's file.
    pub fn origin(&self, place: Place) -> Place {
        let after = self.origins.partition_point(|(generated, _)| *generated <= place);
        after.checked_sub(1).map_or(place, |index| self.origins[index].1)
    }
}

pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn is_typescript(path: &Path) -> bool {
    extension(path).ends_with("ts")
}

/// The `type` in the nearest `package.json`.
pub fn package_type(file: &Path) -> Option<String> {
    nearest_json(file, "package.json")["type"].as_str().map(Into::into)
}

/// The `main` of a folder's own `package.json`.
pub fn package_main(dir: &Path) -> Option<String> {
    json_at(&dir.join("package.json"))?["main"].as_str().map(Into::into)
}

/// The content of the first file of this name in the folders above `file`, or `null`.
fn nearest_json(file: &Path, name: &str) -> Value {
    file.ancestors().skip(1).find_map(|dir| json_at(&dir.join(name))).unwrap_or_default()
}

/// `None` if there is no such file to read, and `null` if it is not JSON.
fn json_at(path: &Path) -> Option<Value> {
    Some(json::parse_json5(&files::read_text(path, MAX_BYTES).ok()??).unwrap_or_default())
}

/// A file's syntax outranks its name and its package, so that a mislabelled file still runs.
fn format_of(path: &Path, in_module_package: bool, has_module_syntax: bool, assigns_exports: bool) -> Format {
    let is_labelled_module = match extension(path).as_str() {
        "mjs" | "mts" => true,
        "cjs" | "cts" => false,
        _ => in_module_package,
    };
    if has_module_syntax || (is_labelled_module && !assigns_exports) { Format::Module } else { Format::CommonJs }
}
