//! What a runtime is made from. It stays the same from one generation to the next.

use std::sync::Arc;

use crate::base::diagnostic::Result;
use crate::base::files::Stamp;
use crate::model::config::Config;
use crate::model::hook::{Adapter, DynHook, DynHost};

/// Gives the config, and a stamp of each file that it tried to read, also when it fails.
pub type ConfigLoader = Box<dyn Fn(&mut Vec<Stamp>) -> Result<Config> + Send + Sync>;

pub struct Setup {
    pub load_config: ConfigLoader,
    pub adapter: Arc<dyn Adapter>,
    pub host: Option<Arc<dyn DynHost>>,
    pub own_hooks: Vec<Arc<dyn DynHook>>,
    /// The host runs each hook folder itself on its own events, unless a stand-in has taken the hook's name.
    pub beside_host_hooks: bool,
    pub dry_run: Option<DryRun>,
}

/// A dry run of one hook, for `emit --hook`. The runtime records no state.
pub struct DryRun {
    pub hook: String,
    pub agent_id: String,
}
