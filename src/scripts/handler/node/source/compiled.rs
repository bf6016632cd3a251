//! What is known of a file once it has been compiled.

use std::path::Path;

use serde::Serialize;

use super::project::extension;
use crate::base::diagnostic::Diagnostic;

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
    pub(super) origins: Vec<(Place, Place)>,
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
    /// Where a place in `code` is in the person's file.
    pub fn origin(&self, place: Place) -> Place {
        let after = self
            .origins
            .partition_point(|(generated, _)| *generated <= place);
        after
            .checked_sub(1)
            .map_or(place, |index| self.origins[index].1)
    }
}

/// A file's syntax outranks its name and its package, so that a mislabelled file still runs.
pub fn format_of(
    path: &Path,
    in_module_package: bool,
    has_module_syntax: bool,
    assigns_exports: bool,
) -> Format {
    let is_labelled_module = match extension(path).as_str() {
        "mjs" | "mts" => true,
        "cjs" | "cts" => false,
        _ => in_module_package,
    };
    if has_module_syntax || (is_labelled_module && !assigns_exports) {
        Format::Module
    } else {
        Format::CommonJs
    }
}
