//! A project is a repository with all its worktrees and submodules, or a plain folder. Each is an agent, which both
//! coding hosts share. Its workspace is in our state folder, so nothing is written into the repository.

mod adopt;
mod folder;
mod identity;
mod settle;

pub use folder::{Project, agent_id};
