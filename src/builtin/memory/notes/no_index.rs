//! A build without SQLite has no index, and so no recall.

use std::time::Duration;

use super::audience::Reader;
use super::found::{Recalled, SearchHit};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::model::config::Config;
use crate::model::event::Event;

pub struct Indexes;

impl Indexes {
    pub fn new(_: Duration) -> Self {
        Self
    }

    pub fn recall(
        &self,
        _: &mut Event,
        _: &Config,
        _: &str,
        _: &Reader,
        _: &dyn Fn(&str) -> bool,
    ) -> Result<Option<Recalled>> {
        Ok(None)
    }

    pub fn search(&self, _: &mut Event, _: &Config, _: &str, _: &Reader) -> Result<Vec<SearchHit>> {
        Err(Diagnostic::new("this build of clawhooks has no index")
            .fix("build it with the feature `sqlite`"))
    }
}
