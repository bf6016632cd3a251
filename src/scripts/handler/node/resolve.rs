//! Which of a hook's own files an import means. The worker asks, so `check` and a run agree.

use std::path::{Path, PathBuf};

use super::source::{EXTENSIONS, Import, ImportKind, extension, package_main};
use crate::base::files::user_path;

/// An import of a path.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Wanted {
    /// The path as it is spelt, made absolute.
    pub path: PathBuf,
    first_choice: Option<PathBuf>,
}

impl Wanted {
    /// `specifier` is a plain path, not a URL.
    pub fn new(specifier: &str, importer: &Path) -> Self {
        let path = user_path(specifier, importer.parent().unwrap_or(importer));
        // As in Node, a trailing slash means the folder, and JavaScript prefers JavaScript.
        let first_choice = if matches!(specifier.rsplit('/').next(), Some("" | "." | "..")) {
            Some(path.join("index"))
        } else if extension(importer).ends_with("js") && path.extension().is_none() {
            Some(path.with_extension("js"))
        } else {
            None
        };
        Self { path, first_choice }
    }

    /// `None` for a package, and for a URL that only Node can decode.
    pub fn of(import: &Import, importer: &Path) -> Option<Self> {
        let mut specifier = import.specifier.as_str();
        if !matches!(specifier.split('/').next(), Some("" | "." | "..")) {
            return None;
        }
        if import.kind != ImportKind::Require {
            specifier = specifier
                .split(['?', '#'])
                .next()
                .filter(|path| !path.contains('%'))?;
        }
        Some(Self::new(specifier, importer))
    }

    /// The files that it may mean, best first.
    pub fn candidates(&self) -> Vec<PathBuf> {
        self.first_choice
            .iter()
            .chain([&self.path])
            .flat_map(|path| candidates(path))
            .collect()
    }
}

/// The path itself, the TypeScript that it would be compiled from, itself with an extension, its
/// package's `main`, and its index file.
fn candidates(path: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    let given = extension(path);
    if EXTENSIONS.contains(&given.as_str()) {
        found.push(path.to_owned());
    }
    if let Some(kind) = given.strip_suffix("js") {
        found.push(path.with_extension(format!("{kind}ts")));
    }
    found.extend(EXTENSIONS.map(|extension| path.with_added_extension(extension)));
    if let Some(main) = package_main(path).map(|main| user_path(main, path))
        && main.starts_with(path)
        && main != path
    {
        found.extend(candidates(&main));
    }
    found.extend(EXTENSIONS.map(|extension| path.join("index").with_extension(extension)));
    found
}
