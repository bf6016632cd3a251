//! What every hook works with: events, conversations, effects, config, the store and the `Hook` trait.

// A module imports only from the groups above its own.
pub mod conversation;

pub mod effects;

pub mod event;

pub mod claude_protocol;
pub mod config;
pub mod manifest;
pub mod report;

pub mod store;

pub mod consent;
pub mod pending;

pub mod hook;
