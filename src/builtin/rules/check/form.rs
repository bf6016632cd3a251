//! A check as data.

use serde::{Deserialize, Serialize};

use super::acts::{ActName, Group};
use super::text_pattern::TextPattern;

/// It is written with the keys that people use. What they write comes in through [`Check::parse`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Check {
    /// The rule's own words.
    pub says: String,
    #[serde(flatten)]
    pub when: Conditions,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub except: Vec<Conditions>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub needs: Vec<String>,
    #[serde(default, skip_serializing_if = "Then::is_ask")]
    pub then: Then,
}

/// All must hold for one subject. In a list, any item will do, and an empty one sets no condition.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Conditions {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub act: Vec<ActName>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub run: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tool: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub path: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub branch: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<TextPattern>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lacks: Option<TextPattern>,
}

/// What happens to a call that breaks it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Then {
    #[default]
    Ask,
    Redirect,
}

impl Then {
    fn is_ask(&self) -> bool {
        *self == Self::Ask
    }
}

impl Check {
    pub fn reminder(says: impl Into<String>) -> Self {
        Self {
            says: says.into(),
            ..Self::default()
        }
    }

    pub fn is_reminder(&self) -> bool {
        self.when.is_empty()
    }

    pub fn is_on_finish(&self) -> bool {
        self.when.act.contains(&ActName::Group(Group::Finish))
    }
}

impl Conditions {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Whether it names acts, and nothing that narrows them.
    pub fn has_only_acts(&self) -> bool {
        *self
            == Self {
                act: self.act.clone(),
                ..Self::default()
            }
    }
}
