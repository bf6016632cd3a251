//! What must hold in OpenClaw, Claude Code and Codex alike. Each test runs once for each host.

mod assistant;
mod away;
mod calls;
mod chat;
mod checks;
mod consent;
mod enforcing;
mod forgetting;
mod growing;
mod import;
mod instruction_files;
mod learning;
mod losses;
mod moving;
mod phone;
mod privacy;
mod projects;
mod secrets;
mod speakers;
mod undo;
