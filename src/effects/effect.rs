//! One thing that a call does.

use super::shell::{Site, UNKNOWN};

/// A kind of effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Act {
    /// Reads a file.
    Read,
    /// Makes a file or a folder, and leaves alone one that is there.
    Create,
    /// Gives a file a whole new content.
    Replace,
    /// Changes a part of a file, or adds to it.
    Edit,
    /// Deletes a file or a folder.
    Delete,
    /// Moves a file or a folder away.
    Move,
    /// Reads from the web.
    Fetch,
}

/// An act, and what it is done to.
#[derive(Clone, Debug)]
pub struct Effect {
    /// What is done.
    pub act: Act,
    /// To what, as the call spells it. Empty if the act needs nothing.
    pub(crate) target: String,
    pub(crate) site: Site,
    /// For [`Act::Replace`]: the new content, as far as the call shows it.
    pub(crate) content: Option<String>,
    /// For [`Act::Replace`]: the files that are copied or moved here.
    pub(crate) sources: Vec<String>,
}

impl Effect {
    pub(super) fn new(act: Act, target: impl Into<String>, site: &Site) -> Self {
        Self {
            act,
            target: target.into(),
            site: site.clone(),
            content: None,
            sources: Vec::new(),
        }
    }

    /// The target as a path from the session's folder. Parts that are known only at run time are `…`.
    pub fn path(&self) -> String {
        self.site.join(&self.target).replace(UNKNOWN, "…")
    }

    /// Whether it happens on another machine or in a container.
    pub fn is_remote(&self) -> bool {
        self.site.is_remote
    }
}
