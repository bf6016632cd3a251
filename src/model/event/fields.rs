//! An event's context: open JSON that is cheap to copy and is parsed only where it is read.

use std::fmt;
use std::sync::{Arc, OnceLock};

use indexmap::IndexMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

/// The fields of an event's context, in their order.
#[derive(Clone, Default)]
pub struct Fields(Arc<IndexMap<String, Arc<Field>>>);

/// One of the two forms is set from the start, and the other is made on demand.
#[derive(Default)]
struct Field {
    json: OnceLock<Box<RawValue>>,
    value: OnceLock<Option<Value>>,
}

impl Field {
    fn value(&self) -> Option<&Value> {
        self.value
            .get_or_init(|| crate::base::json::parse(self.json.get()?.get()).ok())
            .as_ref()
    }

    fn json(&self) -> &RawValue {
        self.json.get_or_init(|| {
            serde_json::value::to_raw_value(&self.value()).expect("a JSON value serializes")
        })
    }
}

impl Fields {
    /// A field's value. One nested more than 128 deep reads as absent.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.0.get(name)?.value()
    }

    /// A field that is a string.
    pub fn str(&self, name: &str) -> Option<&str> {
        self.get(name)?.as_str()
    }

    /// A field's JSON text, which is the cheap way to read a large one.
    pub fn json(&self, name: &str) -> Option<&RawValue> {
        Some(self.0.get(name)?.json())
    }

    /// Whether the field is there.
    pub fn contains(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// Adds or replaces a field.
    pub fn set(&mut self, name: &str, value: impl Into<Value>) {
        let field = Field {
            value: Some(value.into()).into(),
            ..Field::default()
        };
        Arc::make_mut(&mut self.0).insert(name.into(), Arc::new(field));
    }

    /// Removes a field.
    pub fn remove(&mut self, name: &str) {
        Arc::make_mut(&mut self.0).shift_remove(name);
    }

    pub(super) fn agrees_on(&self, name: &str, other: &Self) -> bool {
        match (self.0.get(name), other.0.get(name)) {
            (Some(own), Some(others)) => Arc::ptr_eq(own, others) || own.value() == others.value(),
            (own, others) => own.is_none() && others.is_none(),
        }
    }

    /// The fields that differ from `before`. A removed one is `null`.
    pub(crate) fn changes_since(&self, before: &Self) -> Map<String, Value> {
        if Arc::ptr_eq(&self.0, &before.0) {
            return Map::new();
        }
        let changed = self
            .0
            .iter()
            .filter(|(name, _)| !self.agrees_on(name, before));
        let removed = before.0.keys().filter(|name| !self.contains(name));
        changed
            .map(|(name, field)| (name.clone(), field.value().cloned().unwrap_or_default()))
            .chain(removed.map(|name| (name.clone(), Value::Null)))
            .collect()
    }
}

impl Serialize for Fields {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, field)| (name, field.json())))
    }
}

impl<'de> Deserialize<'de> for Fields {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        IndexMap::deserialize(deserializer).map(|fields| Self(Arc::new(fields)))
    }
}

impl<'de> Deserialize<'de> for Field {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut json = Box::<RawValue>::deserialize(deserializer)?;
        // The text is passed on in one line. In JSON, a line break can only stand between tokens.
        if memchr::memchr2(b'\n', b'\r', json.get().as_bytes()).is_some() {
            json = RawValue::from_string(json.get().replace(['\n', '\r'], " "))
                .map_err(serde::de::Error::custom)?;
        }
        Ok(Self {
            json: json.into(),
            ..Self::default()
        })
    }
}

impl fmt::Debug for Fields {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map()
            .entries(
                self.0
                    .iter()
                    .map(|(name, field)| (name, field.json().get())),
            )
            .finish()
    }
}
