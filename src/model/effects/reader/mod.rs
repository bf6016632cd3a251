//! Lists what a call would do, in order.

mod inline;
mod list;
mod script;
mod tool;

pub use tool::{read, site_of};
