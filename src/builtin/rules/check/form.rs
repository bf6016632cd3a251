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

    /// Whether it plainly stops all that the other does.
    pub fn covers(&self, other: &Self) -> bool {
        let (own, others) = (&self.when, &other.when);
        let has_all = |own: &[String], others: &[String]| {
            own.is_empty() || (!others.is_empty() && others.iter().all(|item| own.contains(item)))
        };
        let is_covered = |name: &ActName| {
            own.act.contains(name)
                || matches!(name, ActName::One(act) if own.act.iter().any(|wide| wide.covers(*act)))
        };
        !self.is_reminder()
            && (own.act.is_empty() || (!others.act.is_empty() && others.act.iter().all(is_covered)))
            && [
                (&own.run, &others.run),
                (&own.tool, &others.tool),
                (&own.path, &others.path),
                (&own.branch, &others.branch),
            ]
            .into_iter()
            .all(|(own, others)| has_all(own, others))
            && [(&own.text, &others.text), (&own.lacks, &others.lacks)]
                .into_iter()
                .all(|(own, others)| own.is_none() || own == others)
            && self
                .except
                .iter()
                .all(|exception| other.except.contains(exception))
            && (self.needs.is_empty() || self.needs == other.needs)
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
