//! session-memory: keeps each conversation as a note, and gives the model what bears on a message.
//!
//! The notes themselves are in [`crate::builtin::memory::notes`].

mod catch_up;
mod chat;
mod events;
mod handoff;
mod import;
mod model;
mod reader;
mod recall;
mod save;
mod settings;

mod transcript;

pub(crate) use events::BUILTIN;
pub use events::SessionMemory;
pub use import::Importer;
pub use settings::SessionMemorySettings;
