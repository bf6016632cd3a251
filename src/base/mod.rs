//! Helpers that know nothing of hooks: text, files, JSON, the platform, language and the masker.

// A module imports only from the groups above its own.
#[macro_use]
pub mod pattern;

pub mod diagnostic;
pub mod parallel;
pub mod platform;
pub mod text;

pub mod json;
pub mod yaml;

pub mod files;
pub mod json5;
pub mod redact;

pub mod language;

#[cfg(test)]
pub mod testing;
