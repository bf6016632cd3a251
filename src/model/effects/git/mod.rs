//! What a git command does and throws away. Git is only asked, and runs nothing that a repository configures.

mod command;
mod commits;
mod discards;
mod process;
mod status;

pub use command::GitCommand;
pub use commits::Commit;
pub use discards::{Earlier, discards};
pub use status::{FileState, Repository, Status, current_branch};
