//! Decides which files are worth a question, and says what would be lost. It only reads, and for a bounded time.

mod disk;
mod git;
mod loss;
mod names;
mod paths;
mod repository;
mod worth;

pub use disk::{Disk, Surroundings};
pub use git::{Commit, State, dropped_commits};
pub use names::NAMES;
pub use paths::has_wildcard;
pub use repository::after_git_options;
