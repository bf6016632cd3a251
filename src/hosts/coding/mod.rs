//! What Claude Code and Codex share: both start `clawhooks hook HOST` for each event, and speak
//! Claude Code's hook protocol. A [`Profile`] and an [`Adapter`](crate::Adapter) say where one differs.

mod answer;
pub mod attach;
mod entries;
mod events;
mod exchange;
mod fail_closed;
mod lifetime;
mod process;
mod profile;
mod session;
mod status;
mod succession;
pub mod transcript;

pub use events::EVENT_KEYS;
pub use process::answer_one_event;
pub use profile::Profile;
pub use session::describe as describe_session;
pub use status::HostStatus;
