//! command-logger's settings.

use std::time::Duration;

use chrono::NaiveTime;

use crate::builtin::audit::LogSettings;
use crate::model::config::Settings;

/// How command-logger works.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CommandLoggerSettings {
    /// When files are rotated and deleted.
    pub log: LogSettings,
    /// The local time of the daily review, if there is to be one.
    pub daily_at: Option<NaiveTime>,
    /// Who gets it, as `channel:id`. By default the owner does.
    pub daily_to: Option<String>,
}

impl CommandLoggerSettings {
    pub(super) fn read(settings: &mut Settings) -> Self {
        const TIME: &str = r#"a time of day, such as "08:00""#;
        let mut read = Self::default();
        if let Some(bytes) = settings.count("maxBytes") {
            read.log.max_bytes = bytes as u64;
        }
        read.log.keep_files = settings.count("keepFiles");
        read.log.keep_for = settings
            .count("keepDays")
            .map(|days| Duration::from_secs((days as u64).saturating_mul(86_400)));
        if let Some(written) = settings.get::<String>("dailyAt", TIME) {
            read.daily_at = written.trim().replace('：', ":").parse().ok();
            if read.daily_at.is_none() {
                settings.refuse("dailyAt", TIME);
            }
        }
        read.daily_to = settings.get("dailyTo", r#"a channel and an id, such as "telegram:1001""#);
        read
    }
}
