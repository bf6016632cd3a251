//! The native hooks.
//!
//! The config switches them on, or a Rust host adds them with typed settings:
//!
//! ```
//! use clawhooks::builtin::{SessionMemory, SessionMemorySettings};
//! use clawhooks::{Config, Places, Runtime};
//!
//! # let state_dir = tempfile::tempdir()?;
//! let mut settings = SessionMemorySettings::default();
//! settings.recall = false;
//! let config = Config::new(Places::new(&state_dir));
//! let runtime = Runtime::with_config(config).hook(SessionMemory::new(settings)).build()?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// A module imports only from the groups above its own.
mod declaration;
mod off_record;

mod boot_md;
pub(crate) mod bootstrap_extra_files;
mod compaction_notifier;
pub(crate) mod rules;
pub mod undo;

pub mod guard;
pub(crate) mod memory;

pub mod audit;
mod hide_secrets;

pub use audit::hook::{CommandLogger, CommandLoggerSettings};
pub use boot_md::{BootMd, BootMdSettings, BootMode};
pub use bootstrap_extra_files::{BootstrapExtraFiles, BootstrapExtraFilesSettings};
pub use compaction_notifier::CompactionNotifier;
pub(crate) use declaration::Builtin;
pub use declaration::{Details, Table};
pub use guard::hook::{RequireConfirmation, RequireConfirmationSettings};
pub use hide_secrets::{HideSecrets, HideSecretsSettings};
pub use memory::hook::{SessionMemory, SessionMemorySettings};
pub use rules::guardian::{CompactGuardian, CompactGuardianSettings};
pub use undo::hook::Undo;

/// Every native hook, in the order in which they are listed.
pub(crate) static ALL: &[&Builtin] = &[
    &boot_md::BUILTIN,
    &bootstrap_extra_files::BUILTIN,
    &audit::hook::BUILTIN,
    &rules::guardian::BUILTIN,
    &compaction_notifier::BUILTIN,
    &memory::hook::BUILTIN,
    &guard::hook::BUILTIN,
    &undo::hook::BUILTIN,
    &hide_secrets::BUILTIN,
];
