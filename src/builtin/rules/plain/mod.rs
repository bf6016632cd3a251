//! Reads a ban or an order without a model, but only from a whole sentence in one of the forms of `forms.txt`.

mod bans;
mod deeds;
mod grammar;
mod orders;
#[cfg(test)]
mod tests;

pub use bans::{Ban, Term, checks_in, is_conditional};
pub use orders::Orders;
