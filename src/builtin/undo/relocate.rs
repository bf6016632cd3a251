//! Lets the copies follow a project that has another name or another folder now.

use std::path::Path;

use super::checkpoint::Latest;
use super::copies::Copies;
use super::entry::{self, Content, ExactPath};
use super::open_call::OpenCall;
use super::record::LostWork;
use crate::base::diagnostic::Result;
use crate::base::files;

impl Copies {
    /// Gives all that is `former`'s to `agent`. With `moved`, what was in its first folder is put back into the second.
    /// A record changes in one write, so this can be done again after a kill.
    pub(crate) fn hand_over(
        &self,
        former: &str,
        agent: &str,
        moved: Option<(&Path, &Path)>,
    ) -> Result<()> {
        let follow = |work: &mut LostWork| {
            let is_formers = work.agent == former;
            if is_formers {
                work.agent = agent.into();
                if let Some((old, new)) = moved {
                    work.move_paths(old, new);
                }
            }
            is_formers
        };
        for (_, work) in self.records::<LostWork>() {
            if let Ok(mut work) = work
                && follow(&mut work)
            {
                self.save(&work)?;
            }
        }
        self.store.change_each(|open: &mut OpenCall| {
            // What is at the checkpoint's paths now is not this call's doing.
            open.checkpoint.take_if(|_| open.work.agent == former);
            follow(&mut open.work)
        })?;
        for (file, latest) in self.records::<Latest>() {
            if latest.is_ok_and(|latest| latest.agent == former) {
                files::remove(&file)?;
            }
        }
        Ok(())
    }
}

impl LostWork {
    fn move_paths(&mut self, old: &Path, new: &Path) {
        let moved = |path: &Path| match path.strip_prefix(old) {
            Ok(rest) => new.iter().chain(rest).collect(),
            Err(_) => path.to_owned(),
        };
        let follow = |path: &mut ExactPath| *path = ExactPath::new(moved(path.get()));
        self.root.iter_mut().for_each(follow);
        for entry in &mut self.entries {
            follow(&mut entry.path);
            if let Content::Blob(repository, _) = &mut entry.content {
                follow(repository);
            }
        }
        for commit in &mut self.commits {
            commit.repository = moved(&commit.repository);
        }
        entry::put_in_order(&mut self.entries);
    }
}
