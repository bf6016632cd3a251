//! One of a hook's own files, held in memory.

use std::path::PathBuf;
use std::sync::OnceLock;

use super::source::{self, Import, Source};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::files;

pub struct File {
    /// With links resolved.
    pub path: PathBuf,
    pub text: String,
    pub package_type: Option<String>,
    source: OnceLock<Result<Source>>,
}

impl File {
    pub fn read(path: PathBuf) -> Result<Self> {
        let text = files::read_text(&path, source::MAX_BYTES)?.unwrap_or_default();
        Ok(Self {
            text,
            package_type: source::package_type(&path),
            path,
            source: OnceLock::new(),
        })
    }

    /// Compiles it, the first time.
    pub fn source(&self) -> Result<&Source> {
        let compile = || {
            source::prepare(
                &self.path,
                &self.text,
                self.package_type.as_deref() == Some("module"),
            )
        };
        self.source
            .get_or_init(compile)
            .as_ref()
            .map_err(Clone::clone)
    }

    /// What it imports by name. Nothing, if it does not compile.
    pub fn imports(&self) -> &[Import] {
        self.source().map_or(&[], |source| &source.imports)
    }

    /// A problem with one of its imports.
    pub fn problem(&self, import: &Import, message: String) -> Diagnostic {
        Diagnostic::new(message)
            .in_file(&self.path)
            .at(import.place.0, import.place.1)
    }
}
