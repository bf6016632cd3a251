//! What a git command does and throws away. Git is only asked, and runs nothing that a repository configures.

mod checkout;
mod command;
mod commits;
mod committed;
mod discards;
mod process;
mod status;

pub use checkout::{checkout_of, current_branch, main_checkout};
pub use command::GitCommand;
pub use commits::Commit;
pub use committed::committed_files;
pub use discards::{Earlier, discards};
pub use status::{FileState, Repository, Status};
