//! What is exempt.

use std::path::Path;

use crate::base::files::real_path;
use crate::builtin::rules::check::Bases;
use crate::model::config::Settings;

/// How hide-secrets works.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct HideSecretsSettings {
    /// Globs from the project's root or `~`, for files whose secrets are none.
    pub allow_files: Vec<String>,
    /// The variables whose values are no secret.
    pub allow_names: Vec<String>,
}

impl HideSecretsSettings {
    /// Reads the hook's entry.
    pub fn read(settings: &mut Settings) -> Self {
        Self {
            allow_files: settings.strings("allowFiles"),
            allow_names: settings.strings("allowNames"),
        }
    }

    pub(super) fn allows_file(&self, path: &Path, root: &Path) -> bool {
        self.allow_files.iter().any(|glob| {
            let (root, home) = (real_path(root), std::env::home_dir());
            let bases = Bases {
                root: &root,
                home: home.as_deref(),
                is_open: true,
            };
            bases.matches(glob, &real_path(path))
        })
    }
}
