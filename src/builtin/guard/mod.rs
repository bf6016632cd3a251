//! Decides which of a call's [losses](crate::effects::Call::losses) are worth a question. It runs nothing of the call.
//!
//! ```
//! use clawhooks::guard::{Guard, Surroundings};
//!
//! let (guard, anywhere) = (Guard::default(), Surroundings::default());
//! assert_eq!(guard.check_command("ssh db 'dropdb shop'", &anywhere)[0].rule, "database-drop");
//! assert!(guard.check_command("rm -rf node_modules", &anywhere).is_empty());
//! ```

mod describe;
pub(crate) mod hook;
mod judge;
mod keywords;
mod overwrite;
mod own_work;
mod policy;
mod risk;
#[cfg(test)]
mod tests;
mod worth;

pub use judge::Guard;
pub use keywords::Keywords;
pub(crate) use own_work::OwnWork;
pub use policy::Policy;
pub use risk::Risk;

#[doc(no_inline)]
pub use crate::model::effects::Surroundings;
