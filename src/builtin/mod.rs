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

mod boot_md;
mod bootstrap_extra_files;
mod command_logger;
pub(crate) mod compact_guardian;
mod compaction_notifier;
mod declaration;
mod off_record;
pub(crate) mod require_confirmation;
pub(crate) mod session_memory;
pub(crate) mod undo;

pub use boot_md::{BootMd, BootMdSettings, BootMode};
pub use bootstrap_extra_files::{BootstrapExtraFiles, BootstrapExtraFilesSettings};
pub use command_logger::{CommandLogger, CommandLoggerSettings};
pub use compact_guardian::{CompactGuardian, CompactGuardianSettings};
pub use compaction_notifier::CompactionNotifier;
pub(crate) use declaration::Builtin;
pub use declaration::{Details, Table};
pub use require_confirmation::{RequireConfirmation, RequireConfirmationSettings};
pub use session_memory::{SessionMemory, SessionMemorySettings};
pub use undo::Undo;

/// Every native hook, in the order in which they are listed.
pub(crate) static ALL: &[&Builtin] = &[
    &boot_md::BUILTIN,
    &bootstrap_extra_files::BUILTIN,
    &command_logger::BUILTIN,
    &compact_guardian::BUILTIN,
    &compaction_notifier::BUILTIN,
    &session_memory::BUILTIN,
    &require_confirmation::BUILTIN,
    &undo::BUILTIN,
];
