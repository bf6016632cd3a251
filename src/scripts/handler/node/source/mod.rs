//! One file of a hook: its text made ready for Node, and what can be told from reading it.

mod builtins;
#[cfg(feature = "typescript")]
mod compile;
mod compiled;
#[cfg(feature = "typescript")]
mod exports;
#[cfg(feature = "typescript")]
mod lines;
#[cfg(feature = "typescript")]
mod namespaces;
#[cfg(not(feature = "typescript"))]
mod plain;
mod project;
#[cfg(feature = "typescript")]
mod promises;
#[cfg(feature = "typescript")]
mod survey;

use std::path::Path;

pub use builtins::is_builtin;
#[cfg(feature = "typescript")]
use compile::compile;
pub use compiled::{Format, Import, ImportKind, Source};
#[cfg(not(feature = "typescript"))]
use plain::compile;
pub use project::{EXTENSIONS, MAX_BYTES, extension, json_at, package_main, package_type};

use crate::base::diagnostic::{Diagnostic, InFile, Result};

/// `in_module_package` says whether the nearest `package.json` has `"type": "module"`.
pub fn prepare(path: &Path, text: &str, in_module_package: bool) -> Result<Source> {
    if extension(path) == "json" {
        let invalid = |error: serde_json::Error| {
            Diagnostic::new("not valid JSON").at(error.line(), error.column())
        };
        serde_json::from_str::<serde::de::IgnoredAny>(text)
            .map_err(invalid)
            .in_file(path)?;
        return Ok(Source {
            format: Format::Json,
            code: text.into(),
            ..Source::default()
        });
    }
    // The worker may put a line above it, where `#!` would no longer be a comment.
    let text = text
        .strip_prefix("#!")
        .map_or_else(|| text.into(), |rest| format!("//{rest}"));
    compile(path, text, in_module_package).in_file(path)
}
