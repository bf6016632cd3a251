//! Values that are known to be secrets, whatever they look like. They are held in memory only.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{PoisonError, RwLock};

/// A gateway runs for months, and keys are replaced. The oldest go first.
const MAX_VALUES: usize = 1000;

static VALUES: RwLock<VecDeque<String>> = RwLock::new(VecDeque::new());

/// From now on, this process masks these wherever it masks anything.
pub(crate) fn also_mask<'v>(secrets: impl Iterator<Item = &'v str>) {
    let mut values = VALUES.write().unwrap_or_else(PoisonError::into_inner);
    for secret in secrets {
        if !values.iter().any(|value| value == secret) {
            values.push_front(secret.into());
        }
    }
    values.truncate(MAX_VALUES);
}

pub fn find(text: &str) -> Vec<Range<usize>> {
    let values = VALUES.read().unwrap_or_else(PoisonError::into_inner);
    let mut found = Vec::new();
    for value in values.iter().filter(|value| value.len() <= text.len()) {
        let starts = memchr::memmem::find_iter(text.as_bytes(), value);
        found.extend(starts.map(|start| start..start + value.len()));
    }
    found
}
