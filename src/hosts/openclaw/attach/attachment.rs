//! What `attach` did: `<state>/clawhooks/attachment.json`.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::base::diagnostic::Result;
use crate::model::config::Places;
use crate::model::store::{Scope, Store, Stored};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Attachment {
    /// The program that the plugin starts.
    pub binary: PathBuf,
    /// The sections of the config that were not there before, dotted.
    pub(super) created: Vec<String>,
    /// Whether we made the Control UI's messages wait for the end of a run.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) set_queue_mode: bool,
}

impl Stored for Attachment {
    const NAME: &str = "attachment";
    const VERSION: u32 = 1;
}

impl Attachment {
    pub(super) fn save(&self, places: &Places) -> Result<()> {
        Store::new(places).save(Scope::Installation, self.clone())
    }

    pub fn read(places: &Places) -> Result<Option<Self>> {
        Store::new(places).load(Scope::Installation)
    }

    /// Notes the sections on the way to a setting that writing it will create.
    pub(super) fn note_new_sections(
        &mut self,
        config: &crate::model::config::Config,
        setting: &[&str],
    ) {
        for length in 1..setting.len() {
            let section = setting[..length].join(".");
            if config.get(&setting[..length]).is_null() && !self.created.contains(&section) {
                self.created.push(section);
            }
        }
    }
}
