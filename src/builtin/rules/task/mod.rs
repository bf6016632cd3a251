//! Where the work stands, as a conversation's turns show it, and the text that tells the model.

pub mod plans;
mod snapshot;
mod state;
mod text;

pub use snapshot::{Phase, TaskSnapshot};
pub use state::Task;
pub use text::{TaskText, cost};
