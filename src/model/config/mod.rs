//! The configuration as hooks see it. A host's loader fills it in.

mod data;
mod places;
mod settings;
mod time_zone;

pub use data::Config;
pub(crate) use data::{
    Agent, Agents, CONFIRMATION_KEY, INTERNAL, entry_path, folder_safe, is_variable, stage_keys,
};
pub use places::Places;
pub use settings::Settings;
pub use time_zone::Zone;
