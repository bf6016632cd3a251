//! Finds the passages that bear on a message.
//!
//! `store` keeps each note's `passage`s in SQLite's FTS5, which gives the passages that have a term.
//! `rank` scores those for a `query`, `relevance` decides whether to say anything, and `pack` fills the space.

mod index;
mod indexes;
mod intent;
mod pack;
mod passage;
mod query;
mod rank;
mod relevance;
mod speakers;
mod store;

pub use index::Index;
pub use indexes::Indexes;
