//! The checks that a model has written for instruction files.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::builtin::rules::check::Check;
use crate::model::store::Stored;

/// A project has one for its own files, and the installation one for the files outside any project.
/// It knows passages and not files, so every worktree and every copy of a line shares them.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Learned {
    pub checks: Vec<LearnedCheck>,
    /// The ids of the passages that a model has read, whether or not they had a rule.
    pub read: BTreeSet<String>,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct LearnedCheck {
    /// The ids of the passages that its `says` is in.
    pub passages: Vec<String>,
    pub check: Check,
}

impl Stored for Learned {
    const NAME: &str = "learned";
    const VERSION: u32 = 1;
}
