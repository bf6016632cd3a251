//! What code that is not shell does: SQL and inline scripts.

mod outline;
pub mod script;
pub mod sql;
