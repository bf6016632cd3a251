//! The names that a check's `act` takes. `acts.txt` has each with its words for people.

use std::fmt;

use serde::de::value::{Error, StrDeserializer};
use serde::{Deserialize, Serialize};

use crate::base::language::Language;
use crate::model::effects::Act;

const TABLE: &str = include_str!("acts.txt");

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged, try_from = "String")]
pub enum ActName {
    One(Act),
    Group(Group),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Group {
    ChangeFile,
    ChangeRemote,
    Anything,
    /// No call does this. It is the end of a turn that changed files.
    Finish,
}

impl ActName {
    /// Each name, with its words in English and in Chinese.
    pub fn table() -> impl Iterator<Item = (&'static str, &'static str, &'static str)> {
        TABLE.lines().filter_map(|line| {
            let (name, words) = line.split_once(" | ")?;
            let (english, chinese) = words.split_once(" | ")?;
            Some((name, english, chinese))
        })
    }

    pub fn in_words(self, language: Language) -> &'static str {
        let own = self.to_string();
        let (_, english, chinese) = Self::table()
            .find(|(name, ..)| *name == own)
            .unwrap_or_default();
        if language == Language::Zh {
            chinese
        } else {
            english
        }
    }

    pub fn covers(self, act: Act) -> bool {
        match self {
            Self::One(own) => own == act || (own, act) == (Act::Push, Act::ForcePush),
            Self::Group(Group::ChangeFile) => act.changes_files(),
            Self::Group(Group::ChangeRemote) => act.changes_remote(),
            Self::Group(Group::Anything) => !act.only_reads(),
            Self::Group(Group::Finish) => false,
        }
    }

    pub(super) fn may_be_done_to_files(self) -> bool {
        self.is_on_files()
            || matches!(
                self,
                Self::One(Act::PrintSecret) | Self::Group(Group::Anything | Group::ChangeRemote)
            )
    }

    /// Whether it is done to a file.
    pub fn is_on_files(self) -> bool {
        match self {
            Self::One(act) => act.changes_files() || act == Act::Read,
            Self::Group(group) => group == Group::ChangeFile,
        }
    }
}

impl TryFrom<String> for ActName {
    type Error = Error;

    fn try_from(name: String) -> Result<Self, Error> {
        let reader = || StrDeserializer::new(&name);
        // The other order would word an error, with every act in it, for each group.
        Group::deserialize(reader())
            .map(Self::Group)
            .or_else(|_: Error| Act::deserialize(reader()).map(Self::One))
    }
}

impl fmt::Display for ActName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
