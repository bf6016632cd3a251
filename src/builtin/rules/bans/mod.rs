//! Reads from a rule's wording which effects it forbids, and tells when a call has one. It needs no model.

mod acts;
mod ban;
mod breach;
mod instructions;
mod objects;
mod orders;
mod parse;
#[cfg(test)]
mod tests;

pub use ban::{Ban, Origin};
pub use breach::CallFacts;
pub use instructions::bans_in_file;
pub use orders::Order;
pub use parse::bans_in;
