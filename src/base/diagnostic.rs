//! A problem, where it is, and how to fix it.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// The result of anything that can fail with a [`Diagnostic`].
pub type Result<T, E = Diagnostic> = std::result::Result<T, E>;

/// A problem that a person can act on. It prints as `file:line:column: message`, then a `hint:` line.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diagnostic {
    /// What is wrong.
    pub message: String,
    /// The file that it is wrong in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<PathBuf>,
    /// The line, counted from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    /// The column, counted from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<usize>,
    /// What to do about it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
}

impl Diagnostic {
    /// A problem with no place or fix yet.
    pub fn new(message: impl fmt::Display) -> Self {
        Self {
            message: message.to_string(),
            ..Self::default()
        }
    }

    /// Names the file.
    pub fn in_file(self, file: impl AsRef<Path>) -> Self {
        Self {
            file: Some(file.as_ref().into()),
            ..self
        }
    }

    /// Names the place in the file.
    pub fn at(self, line: usize, column: usize) -> Self {
        Self {
            line: Some(line),
            column: Some(column),
            ..self
        }
    }

    /// Says what to do.
    pub fn fix(self, fix: impl fmt::Display) -> Self {
        Self {
            fix: Some(fix.to_string()),
            ..self
        }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = &self.file {
            write!(f, "{}", file.display())?;
            for number in [self.line, self.column].into_iter().flatten() {
                write!(f, ":{number}")?;
            }
            write!(f, ": ")?;
        }
        write!(f, "{}", self.message)?;
        self.fix
            .iter()
            .try_for_each(|fix| write!(f, "\nhint: {fix}"))
    }
}

impl Diagnostic {
    /// Rewords the message. The place and the fix stay.
    pub fn reworded(self, reword: impl FnOnce(&str) -> String) -> Self {
        Self {
            message: reword(&self.message),
            ..self
        }
    }
}

impl std::error::Error for Diagnostic {}

impl From<std::io::Error> for Diagnostic {
    fn from(error: std::io::Error) -> Self {
        use std::io::ErrorKind::*;
        let fix = match error.kind() {
            PermissionDenied | ReadOnlyFilesystem => Some("give this user access to that path"),
            StorageFull | QuotaExceeded => Some("free some disk space"),
            _ => None,
        };
        Self {
            fix: fix.map(Into::into),
            ..Self::new(error)
        }
    }
}

/// Turns a failure into a [`Diagnostic`] about one file.
pub(crate) trait InFile<T> {
    fn in_file(self, file: impl AsRef<Path>) -> Result<T>;
}

impl<T, E: Into<Diagnostic>> InFile<T> for Result<T, E> {
    fn in_file(self, file: impl AsRef<Path>) -> Result<T> {
        self.map_err(|error| error.into().in_file(file))
    }
}
