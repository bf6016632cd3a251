//! One thing that a call does.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::act::Act;
use super::shell::{Site, UNKNOWN};

/// An act, and what it is done to.
#[derive(Clone, Debug)]
pub struct Effect {
    /// What is done.
    pub act: Act,
    /// To what.
    pub target: Target,
    /// The target as the call spells it.
    pub(crate) written: String,
    pub(crate) site: Site,
    /// For [`Act::Replace`] the new content, and for [`Act::Edit`] the lines that are added, if the call shows them.
    pub(crate) text: Option<Arc<str>>,
    /// For [`Act::Edit`]: each piece of old text with what takes its place, if the call shows them. An empty one is the file's end.
    pub(crate) replacements: Vec<(String, String)>,
    /// For [`Act::Replace`]: the files that are copied or moved here, as the call spells them.
    pub(crate) sources: Vec<String>,
    /// For [`Act::Replace`]: the archive whose files are all unpacked here.
    pub(crate) archive: Option<String>,
    /// For mail: how many the call names.
    pub(crate) count: Option<usize>,
}

/// What an act is done to. A part that is known only at run time is [`UNKNOWN`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// The call does not say, or the act needs nothing.
    None,
    /// A file or a folder, by its absolute path. It may have wildcards. For a change, links are followed.
    File(PathBuf),
    /// A git branch. `*` may be any.
    Branch(String),
    /// A link, or the people that something is sent to.
    Name(String),
}

impl Effect {
    /// The reader resolves its target.
    pub(super) fn new(act: Act, written: impl Into<String>, site: &Site) -> Self {
        Self {
            act,
            target: Target::None,
            written: written.into(),
            site: site.clone(),
            text: None,
            replacements: Vec::new(),
            sources: Vec::new(),
            archive: None,
            count: None,
        }
    }

    /// The effects of copying or moving one file.
    pub(super) fn copy(from: &str, to: &str, moves: bool, site: &Site) -> Vec<Self> {
        let mut effects = Vec::from_iter(moves.then(|| Self::new(Act::Move, from, site)));
        effects.push(Self {
            sources: vec![from.into()],
            ..Self::new(Act::Replace, to, site)
        });
        effects
    }

    pub(super) fn with_text(self, text: Option<&str>) -> Self {
        Self {
            text: text.map(Into::into),
            ..self
        }
    }

    pub(super) fn appending(path: impl Into<String>, text: &str, site: &Site) -> Self {
        Self {
            replacements: vec![(String::new(), text.into())],
            ..Self::new(Act::Edit, path, site).with_text(Some(text))
        }
    }

    /// What a file with this content would hold afterwards, if the call shows that.
    pub(crate) fn content_after(&self, before: &str) -> Option<String> {
        if self.act == Act::Replace {
            return self
                .text
                .as_deref()
                .filter(|text| !text.contains(UNKNOWN))
                .map(Into::into);
        }
        let mut content = before.replace("\r\n", "\n");
        for (old, new) in &self.replacements {
            if old.is_empty() {
                content += new;
            } else if content.contains(old) {
                content = content.replace(old, new);
            } else {
                return None;
            }
        }
        (!self.replacements.is_empty()).then_some(content)
    }

    /// The file or folder that it reads or changes.
    pub fn file(&self) -> Option<&Path> {
        match &self.target {
            Target::File(path) => Some(path),
            _ => None,
        }
    }

    /// The target as the call spells it, from the session's folder. Parts that are known only at run time are `…`.
    pub fn path(&self) -> String {
        self.site.join(&self.written).replace(UNKNOWN, "…")
    }

    /// Whether it happens on another machine or in a container.
    pub fn is_remote(&self) -> bool {
        self.site.is_remote
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = match self {
            Self::None => "".into(),
            Self::File(path) => path.to_string_lossy(),
            Self::Branch(name) | Self::Name(name) => name.into(),
        };
        f.write_str(&text.replace(UNKNOWN, "…"))
    }
}
