//! The native hooks.

pub mod boot_md;
pub mod bootstrap_extra_files;
mod command_logger;
pub mod compact_guardian;
mod compaction_notifier;
pub mod require_confirmation;
pub mod session_memory;

use std::path::Path;
use std::sync::Arc;

use crate::config::Settings;
use crate::hook::DynHook;
use crate::manifest::Manifest;

pub const COMMAND_LOGGER: &str = "command-logger";

/// A native hook before it has its settings.
pub struct Builtin {
    pub name: &'static str,
    /// Its `HOOK.md`.
    pub manual: &'static str,
    pub build: fn(Manifest, &mut Settings) -> Arc<dyn DynHook>,
}

macro_rules! builtin {
    ($name:literal, $new:path) => {
        Builtin {
            name: $name,
            manual: include_str!(concat!("../../bundled/", $name, "/HOOK.md")),
            build: |manifest, settings| Arc::new($new(manifest, settings)),
        }
    };
}

/// The hooks that an operator picks from, in OpenClaw's order.
pub static BUNDLED: [Builtin; 6] = [
    builtin!("boot-md", boot_md::BootMd::new),
    builtin!("bootstrap-extra-files", bootstrap_extra_files::BootstrapExtraFiles::new),
    builtin!("command-logger", command_logger::new),
    builtin!("compact-guardian", compact_guardian::CompactGuardian::new),
    builtin!("compaction-notifier", compaction_notifier::new),
    builtin!("session-memory", session_memory::SessionMemory::new),
];

/// The hook that exists while `security.requireConfirmation` is set.
pub static CONFIRMATION: Builtin = builtin!("require-confirmation", require_confirmation::RequireConfirmation::new);

impl Builtin {
    pub fn named(name: &str) -> Option<&'static Self> {
        BUNDLED.iter().chain([&CONFIRMATION]).find(|builtin| builtin.name == name)
    }

    pub fn manifest(&self) -> Manifest {
        Manifest::parse(self.manual, &Path::new(self.name).join("HOOK.md")).expect("bundled manifests are valid")
    }
}
