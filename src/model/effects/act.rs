//! The kinds of thing that a call can do.

use std::fmt;

use serde::de::value::{Error, StrDeserializer};
use serde::{Deserialize, Serialize};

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
    /// Makes a git commit on the target branch.
    Commit,
    /// Pushes to the target branch.
    Push,
    /// Likewise, by force.
    ForcePush,
    /// Merges into the target branch.
    Merge,
    /// Opens a pull request.
    OpenPullRequest,
    /// Makes the target branch.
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
    /// Pays, or places an order.
    Pay,
    /// Gives others access to a file or a document.
    Share,
    /// Adds, changes or cancels an event in a calendar.
    ChangeCalendar,
    /// Adds, changes or removes a scheduled job.
    Schedule,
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

    /// Whether it changes nothing.
    pub fn only_reads(self) -> bool {
        matches!(self, Self::Read | Self::Fetch | Self::PrintSecret)
    }

    /// Whether it runs code that may change files which the call does not name.
    pub fn runs_unknown_code(self) -> bool {
        matches!(
            self,
            Self::Run | Self::Build | Self::Test | Self::Install | Self::Start
        )
    }

    /// Whether it writes to another system.
    pub(crate) fn changes_remote(self) -> bool {
        self.reaches_people()
            || matches!(
                self,
                Self::Push
                    | Self::ForcePush
                    | Self::OpenPullRequest
                    | Self::Deploy
                    | Self::Publish
                    | Self::ChangeDatabase
                    | Self::DeleteMail
                    | Self::MoveMail
                    | Self::ChangeCalendar
                    | Self::Schedule
                    | Self::Discard
                    | Self::Change
            )
    }

    /// Whether others receive something, so that doing it twice is not the same as doing it once.
    pub(crate) fn reaches_people(self) -> bool {
        matches!(
            self,
            Self::SendMail | Self::SendMessage | Self::Post | Self::Pay | Self::Share
        )
    }

    pub(crate) fn is_on_branch(self) -> bool {
        matches!(
            self,
            Self::Commit
                | Self::Push
                | Self::ForcePush
                | Self::Merge
                | Self::CreateBranch
                | Self::SwitchBranch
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
