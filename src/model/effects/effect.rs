//! One thing that a call does.

use std::fmt;

use serde::de::value::{Error, StrDeserializer};
use serde::{Deserialize, Serialize};

use super::shell::{Site, UNKNOWN};

/// A kind of effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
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
    /// Runs a program whose effects we do not know.
    Run,
    /// Makes a git commit.
    Commit,
    /// Pushes to the target branch. An empty target is the current one, and `*` may be any.
    Push,
    /// Likewise, by force.
    ForcePush,
    /// Merges into the target branch, which is named in the same way.
    Merge,
    /// Opens a pull request.
    OpenPullRequest,
    /// Makes a branch.
    CreateBranch,
    /// Switches to the target branch.
    SwitchBranch,
    /// Amends, rebases or resets.
    RewriteHistory,
    /// Undoes changes, through git.
    Revert,
    /// Changes a repository in any way.
    ChangeGit,
    /// Installs packages.
    Install,
    /// Builds.
    Build,
    /// Runs tests.
    Test,
    /// Starts a server or a service.
    Start,
    /// Stops a process or a service.
    Stop,
    /// Deploys.
    Deploy,
    /// Releases a package, or makes something public.
    Publish,
    /// Changes a database.
    ChangeDatabase,
    /// Prints a secret.
    PrintSecret,
    /// Sends mail.
    SendMail,
    /// Trashes or deletes mail.
    DeleteMail,
    /// Archives, moves or labels mail.
    MoveMail,
    /// Sends a chat message to someone.
    SendMessage,
    /// Posts in public.
    Post,
    /// Deletes something other than a file.
    Discard,
    /// Changes something in another system.
    Change,
}

impl Act {
    /// Whether its target is a file or a folder that it changes.
    pub fn changes_files(self) -> bool {
        matches!(
            self,
            Self::Create | Self::Replace | Self::Edit | Self::Delete | Self::Move
        )
    }

    /// The act with this name in one of our tables.
    pub(crate) fn named(name: &str) -> Self {
        Self::deserialize(StrDeserializer::<Error>::new(name)).expect("the tests read every row")
    }
}

impl fmt::Display for Act {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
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
    /// For mail: how many the call names.
    pub(crate) count: Option<usize>,
}

impl Effect {
    pub(super) fn new(act: Act, target: impl Into<String>, site: &Site) -> Self {
        Self {
            act,
            target: target.into(),
            site: site.clone(),
            content: None,
            sources: Vec::new(),
            count: None,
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
