//! What a git command does and throws away. Git runs nothing that a repository configures.

mod blobs;
mod checkout;
mod command;
mod commits;
mod committed;
mod discards;
mod process;
mod status;

pub use blobs::BlobReader;
pub use checkout::{checkout_of, current_branch, main_checkout, shared_git_folder, superproject};
pub use command::GitCommand;
pub use commits::{Commit, origins, tips, tips_mark};
pub use committed::{Committed, Visit, committed_files, read_commit};
pub use discards::{Earlier, discards};
pub use status::{FileState, Repository, Status};
