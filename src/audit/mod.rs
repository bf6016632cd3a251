//! The audit log, `<state>/logs/commands.log`.

use std::io::Write;
use std::path::PathBuf;

use serde_json::{Map, Value};

use crate::config::Settings;
use crate::diagnostic::{InFile, Result};
use crate::event::{Event, iso_time};
use crate::{files, platform};

/// One line of the log: OpenClaw's five fields, then any others.
pub struct Record(Map<String, Value>);

impl Record {
    /// A record of `action` in the event's session.
    pub fn of(event: &Event, action: &str) -> Self {
        let source = ["commandSource", "channel", "channelId"].into_iter().find_map(|field| event.context.str(field));
        Self(Map::new())
            .with("timestamp", iso_time(&event.timestamp))
            .with("action", action)
            .with("sessionKey", &*event.session_key)
            .with("senderId", event.sender_id().unwrap_or_else(|| "unknown".into()))
            .with("source", source.unwrap_or("unknown"))
    }

    /// Adds a field.
    pub fn with(mut self, field: &str, value: impl Into<Value>) -> Self {
        self.0.insert(field.into(), value.into());
        self
    }
}

/// The log's writing end.
pub struct Log {
    path: PathBuf,
}

impl Log {
    /// Takes command-logger's settings. The file is opened by the first record.
    pub fn new(settings: &mut Settings) -> Self {
        Self { path: settings.config().places().state().join("logs/commands.log") }
    }

    pub fn append(&self, record: &Record) -> Result<()> {
        self.path.parent().map_or(Ok(()), files::create_dir)?;
        let mut file = platform::private_options().create(true).append(true).open(&self.path).in_file(&self.path)?;
        file.write_all(format!("{}\n", Value::from(record.0.clone())).as_bytes()).in_file(&self.path)
    }
}
