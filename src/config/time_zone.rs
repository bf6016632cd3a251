//! The user's clock.

use chrono::{DateTime, FixedOffset, Local, Utc};

/// A time zone. The default is the system's.
#[derive(Clone, Debug, Default)]
pub struct Zone(Option<(&'static str, tz::TimeZone)>);

impl Zone {
    /// The zone with this IANA name, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        let rules = tz::TimeZone::from_tz_data(tzdb::raw_tz_by_name(name)?).ok()?;
        let name = tzdb::TZ_NAMES
            .iter()
            .find(|known| known.eq_ignore_ascii_case(name))?;
        Some(Self(Some((name, rules))))
    }

    /// Its IANA name, unless it is the system's.
    pub fn name(&self) -> Option<&str> {
        self.0.as_ref().map(|(name, _)| *name)
    }

    /// What the user's clock shows at this time.
    pub fn local(&self, time: DateTime<Utc>) -> DateTime<FixedOffset> {
        match self.offset_at(time) {
            Some(offset) => time.with_timezone(&offset),
            None => time.with_timezone(&Local).fixed_offset(),
        }
    }

    fn offset_at(&self, time: DateTime<Utc>) -> Option<FixedOffset> {
        let (_, rules) = self.0.as_ref()?;
        FixedOffset::east_opt(
            rules
                .find_local_time_type(time.timestamp())
                .ok()?
                .ut_offset(),
        )
    }
}
