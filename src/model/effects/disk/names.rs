//! What a file's name says about its worth, from `disposable.yaml`.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde::Deserialize;

use crate::model::effects::pattern::is_like;

pub static NAMES: LazyLock<Names> = LazyLock::new(|| {
    let file = include_str!(concat!(env!("OUT_DIR"), "/disposable.json"));
    serde_json::from_str(file).expect("the tests read this file")
});

#[derive(Deserialize)]
pub struct Names {
    temporary_folders: String,
    pub generated: List,
    pub also_peoples: List,
    pub by_products: List,
    pub output: List,
    build_files: String,
    pub scratch: List,
    pub test_database_words: List,
    pub kept_folders: List,
    project_files: String,
    pub throwaway_words: List,
}

#[derive(Deserialize)]
pub struct List(String);

impl List {
    pub fn has(&self, name: &std::ffi::OsStr) -> bool {
        name.to_str().is_some_and(|name| {
            self.0
                .split_whitespace()
                .any(|listed| is_like(listed, name))
        })
    }

    pub fn has_part_of(&self, path: &Path) -> bool {
        path.iter().any(|name| self.has(name))
    }
}

impl Names {
    /// The temporary folder that `path` lies under.
    pub fn temporary_folder_of(&self, path: &Path) -> Option<PathBuf> {
        let mut folders = self.temporary_folders.split_whitespace().map(PathBuf::from);
        folders.find(|folder| path.starts_with(folder) && path != folder)
    }

    pub fn is_temporary_folder(&self, path: &Path) -> bool {
        self.temporary_folders
            .split_whitespace()
            .any(|folder| path == Path::new(folder))
    }

    pub fn marks_project(&self, file: &Path) -> bool {
        self.project_files
            .split_whitespace()
            .any(|name| file.ends_with(name))
    }

    pub fn has_build_file(&self, folder: &Path) -> bool {
        self.build_files
            .split_whitespace()
            .any(|name| folder.join(name).exists())
    }

    pub fn is_project(&self, folder: &Path) -> bool {
        self.project_files
            .split_whitespace()
            .any(|name| folder.join(name).exists())
    }
}
