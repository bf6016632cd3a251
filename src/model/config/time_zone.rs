//! The owner's clock.

use std::ops::RangeInclusive;
use std::sync::{Arc, LazyLock};

use chrono::{DateTime, FixedOffset, NaiveDateTime, Offset, TimeDelta, Utc};
use parking_lot::RwLock;

static SYSTEM: LazyLock<tz::TimeZone> = LazyLock::new(|| {
    let of_variable =
        |name: String| Zone::rules_of(&name).or_else(|| tz::TimeZone::from_posix_tz(&name).ok());
    std::env::var("TZ")
        .ok()
        .and_then(of_variable)
        .or_else(|| tz::TimeZone::local().ok())
        .unwrap_or_else(tz::TimeZone::utc)
});
static SHOWN: RwLock<Zone> = RwLock::new(Zone(None));

/// A time zone. The default is the system's.
#[derive(Clone, Debug, Default)]
pub struct Zone(Option<(&'static str, Arc<tz::TimeZone>)>);

impl Zone {
    /// The zone with this IANA name, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        let known = tzdb::TZ_NAMES
            .iter()
            .find(|known| known.eq_ignore_ascii_case(name))?;
        Some(Self(Some((known, Arc::new(Self::rules_of(name)?)))))
    }

    fn rules_of(name: &str) -> Option<tz::TimeZone> {
        tz::TimeZone::from_tz_data(tzdb::raw_tz_by_name(name)?).ok()
    }

    /// The zone in which this process shows and reads times, such as those of the audit log.
    pub fn shown() -> Self {
        SHOWN.read().clone()
    }

    /// Makes it the [`shown`](Self::shown) one.
    pub fn show(self) {
        *SHOWN.write() = self;
    }

    /// Its IANA name, unless it is the system's.
    pub fn name(&self) -> Option<&str> {
        self.0.as_ref().map(|(name, _)| *name)
    }

    /// What the user's clock shows at this time.
    pub fn local(&self, time: DateTime<Utc>) -> DateTime<FixedOffset> {
        let rules = self.0.as_ref().map_or_else(|| &*SYSTEM, |(_, rules)| rules);
        let offset = rules
            .find_local_time_type(time.timestamp())
            .ok()
            .and_then(|found| FixedOffset::east_opt(found.ut_offset()));
        time.with_timezone(&offset.unwrap_or(Utc.fix()))
    }

    /// The first and last moment at which its clocks show this time. When they change, it happens twice
    /// or is skipped; a skipped one is read as by a clock that was not put forward yet.
    pub fn moments_at(&self, local: NaiveDateTime) -> RangeInclusive<DateTime<Utc>> {
        let with_offset_of = |days| {
            (local
                - *self
                    .local((local + TimeDelta::days(days)).and_utc())
                    .offset())
            .and_utc()
        };
        let (early, late) = (with_offset_of(-1), with_offset_of(1));
        match [early, late].map(|time| self.local(time).naive_local() == local) {
            [true, true] => early.min(late)..=early.max(late),
            [false, true] => late..=late,
            _ => early..=early,
        }
    }
}
