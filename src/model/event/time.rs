//! Times as JavaScript hosts write them.

use chrono::{DateTime, SecondsFormat, Utc};
use serde::{Deserialize, Deserializer, Serializer};
use serde_json::Value;

/// A time as JavaScript's `toISOString` writes it.
pub fn iso_time(time: &DateTime<Utc>) -> String {
    time.to_rfc3339_opts(SecondsFormat::Millis, true)
}

/// Reads RFC 3339 text or milliseconds since 1970.
pub fn time_of(value: &Value) -> Option<DateTime<Utc>> {
    match value {
        Value::String(text) => text.parse().ok(),
        other => DateTime::from_timestamp_millis(other.as_f64()? as i64),
    }
}

pub(super) fn write<S: Serializer>(time: &DateTime<Utc>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&iso_time(time))
}

pub(super) fn read<'de, D: Deserializer<'de>>(deserializer: D) -> Result<DateTime<Utc>, D::Error> {
    let Some(value) = Option::<Value>::deserialize(deserializer)? else {
        return Ok(Utc::now());
    };
    time_of(&value).ok_or_else(|| {
        serde::de::Error::custom("`timestamp` must be RFC 3339 text or milliseconds since 1970")
    })
}
