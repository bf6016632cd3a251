//! All state that outlasts a process: small, versioned, owner-only JSON files under `<state>/clawhooks/`.
//!
//! A type says where it is kept and for how long, by implementing [`Stored`]. The [`Store`] does the
//! locking, the expiry, the private mode and the forgetting.
//!
//! ```
//! use clawhooks::Places;
//! use clawhooks::store::{Scope, Store, Stored};
//!
//! #[derive(Default, serde::Serialize, serde::Deserialize)]
//! struct Visits {
//!     count: u32,
//! }
//!
//! impl Stored for Visits {
//!     const NAME: &str = "visits";
//!     const VERSION: u32 = 1;
//! }
//!
//! # let state_dir = tempfile::tempdir()?;
//! let store = Store::new(&Places::new(&state_dir));
//! store.update(Scope::Session("chat"), |visits: &mut Visits| visits.count += 1)?;
//! assert_eq!(store.get::<Visits>(Scope::Session("chat"))?.count, 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod forgotten;
pub(crate) mod format;
mod memory;
mod notes_off;
mod owners_language;
mod records;
mod upkeep;

pub(crate) use forgotten::Forgotten;
pub(crate) use format::Reached;
pub use format::{Scope, Stored};
pub(crate) use owners_language::OwnersLanguage;
pub use records::{Locked, Store};
