//! Where a rule holds.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::globs::Bases;
use super::subject::Subject;
use crate::model::effects::git::{main_checkout, superproject};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Territory {
    /// The folder that its globs start in, with links followed.
    pub root: PathBuf,
    pub reach: Reach,
    /// If there are any, it holds only for what these globs match.
    pub paths: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Reach {
    /// Wherever the agent acts.
    #[default]
    Everywhere,
    /// The same, but not in another repository.
    Project,
    /// Only under its root.
    Inside,
}

impl Territory {
    pub fn new(root: &Path, reach: Reach) -> Self {
        Self {
            root: root.into(),
            reach,
            paths: Vec::new(),
        }
    }

    /// Where the globs start for this subject, if the rule holds for it. One that `names_paths` says itself where it holds.
    pub(super) fn bases_for<'a>(
        &'a self,
        subject: &Subject<'a>,
        names_paths: bool,
    ) -> Option<Bases<'a>> {
        let root = match self.reach {
            Reach::Everywhere => &self.root,
            Reach::Inside if subject.place().starts_with(&self.root) => &self.root,
            Reach::Inside => return None,
            Reach::Project => match subject.checkout() {
                // A home folder under git is no other project, and a plain folder's project is all that it holds.
                Some(other)
                    if !self.root.starts_with(other) && !self.is_plain_folder_around(other) =>
                {
                    let other = superproject(other).unwrap_or(other);
                    if main_checkout(other) == main_checkout(&self.root) {
                        other
                    } else if names_paths {
                        &self.root
                    } else {
                        return None;
                    }
                }
                // In a replay, the other repository may be gone.
                None if self.is_left_by(subject) => return None,
                _ => &self.root,
            },
        };
        let bases = Bases {
            root,
            home: subject.home(),
            is_open: self.reach == Reach::Everywhere,
        };
        let is_covered = self.paths.is_empty()
            || self
                .paths
                .iter()
                .any(|glob| bases.matches(glob, subject.place()));
        is_covered.then_some(bases)
    }

    /// Whether it works on a branch, in a folder outside the root.
    fn is_left_by(&self, subject: &Subject) -> bool {
        let folder = &subject.step.place().path;
        !subject.step.call.surroundings().may_look
            && subject.step.acts.iter().any(|act| act.is_on_branch())
            && folder.is_absolute()
            && !folder.starts_with(&self.root)
    }

    fn is_plain_folder_around(&self, checkout: &Path) -> bool {
        checkout.starts_with(&self.root) && !self.root.join(".git").exists()
    }
}
