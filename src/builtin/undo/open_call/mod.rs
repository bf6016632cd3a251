//! A call between its start and the host's word that it is over.

mod begin;
mod end;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

pub use begin::Start;
pub use end::Ending;

use super::record::LostWork;
use crate::model::store::Stored;

/// Its key is that of the host's call.
#[derive(Clone, Serialize, Deserialize)]
pub struct OpenCall {
    /// Its entries are the files that the call names, as they were.
    #[serde(flatten)]
    pub work: LostWork,
    /// The object with the project as it was.
    pub checkpoint: Option<String>,
    #[serde(default)]
    pub progress: Progress,
    /// It destroys these on purpose, so their copies must go too.
    #[serde(default)]
    pub shreds: Vec<PathBuf>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Progress {
    /// It waits for an answer, is running, was refused, or its host has died.
    #[default]
    Unreported,
    /// The next prompt came first, so it was most likely refused.
    Overtaken,
    InBackground,
}

impl Stored for OpenCall {
    const NAME: &str = "undo/open";
    const VERSION: u32 = 2;
    const IS_DISPOSABLE: bool = true;
    const MAX_BYTES: u64 = LostWork::MAX_BYTES;
}
