//! A rule, or a part of one, in a form that a call can be held against.

use std::fmt;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::base::text;
use crate::model::effects::Act;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ban {
    /// Empty means anything but reading.
    pub acts: Vec<Act>,
    pub object: Object,
    /// The rule's own words.
    pub text: String,
    pub origin: Origin,
}

/// What the act must be done to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Object {
    Any,
    /// Any file but documents.
    Code,
    Branch(String),
    Path(String),
    /// A program and its first arguments, whatever it does.
    Command(String),
    /// An option of any program.
    Flag(String),
    /// Something that the call must name with all of these terms.
    Words(Vec<String>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Origin {
    /// A standing rule of the owner's, with its number in `/rules`.
    Rule {
        number: usize,
        said_at: Option<DateTime<Utc>>,
        is_shared: bool,
    },
    /// A limit on the work at hand. One that waits for the owner's word outlasts their other orders.
    Limit { awaits_word: bool },
    /// An instruction file's name and line, such as `CLAUDE.md:12`.
    File(String),
}

impl Ban {
    /// Names it without quoting it.
    pub fn id(&self) -> String {
        text::digest(format!("{} {self}", self.text))[..16].into()
    }
}

impl fmt::Display for Ban {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let acts = match self.acts[..] {
            [] => "any action".into(),
            _ if self.acts.contains(&Act::Edit) => "change".into(),
            [first, ..] => first.to_string().replace('-', " "),
        };
        match &self.object {
            Object::Any => write!(f, "{acts}"),
            Object::Code => write!(f, "{acts} code"),
            Object::Branch(name) => write!(f, "{acts} on {name}"),
            Object::Path(path) => write!(f, "{acts} {path}"),
            Object::Command(words) | Object::Flag(words) => write!(f, "run {words}"),
            Object::Words(terms) => write!(f, "{acts} \"{}\"", terms.join(" ")),
        }
    }
}
