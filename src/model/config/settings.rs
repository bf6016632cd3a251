//! Turns one hook's raw settings into checked ones.

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::data::Config;
use crate::base::diagnostic::Diagnostic;
use crate::base::{json, text};

/// Reads a hook's settings. A wrong value is noted and reads as unset, so the hook still runs.
pub struct Settings<'a> {
    config: &'a Config,
    /// The dotted path of `entry`, for messages.
    location: String,
    entry: &'a Value,
    known: Vec<&'static str>,
    problems: Vec<Diagnostic>,
}

impl<'a> Settings<'a> {
    /// The settings in `entry`, whose dotted path in the config is `location`.
    pub fn new(config: &'a Config, location: String, entry: &'a Value) -> Self {
        Self {
            config,
            location,
            entry,
            known: Vec::new(),
            problems: Vec::new(),
        }
    }

    /// The settings in `hooks.internal.entries.<key>`.
    pub fn of_entry(config: &'a Config, key: &str) -> Self {
        Self::new(
            config,
            format!("hooks.internal.entries.{key}"),
            config.entry(key),
        )
    }

    /// The whole config.
    pub fn config(&self) -> &'a Config {
        self.config
    }

    /// One setting. `wanted` ends the sentence "it must be …".
    pub fn get<T: DeserializeOwned>(&mut self, name: &'static str, wanted: &str) -> Option<T> {
        self.known.push(name);
        let value = Some(json::member(self.entry, name)).filter(|value| !value.is_null())?;
        // `${VAR}` can only give text, so "15" counts as what it spells.
        let spelled = || serde_json::from_str(&value.as_str()?.to_lowercase()).ok();
        // JavaScript does not tell 15.0 from 15.
        let whole = || {
            T::deserialize(Value::from(
                value.as_f64().filter(|number| number.fract() == 0.0)? as i64,
            ))
            .ok()
        };
        let checked = T::deserialize(value).ok().or_else(spelled).or_else(whole);
        if checked.is_none() {
            self.refuse(name, wanted);
        }
        checked
    }

    /// A true or false setting.
    pub fn flag(&mut self, name: &'static str) -> Option<bool> {
        let value: Value = self.get(name, "")?;
        let flag = json::boolean(&value);
        if flag.is_none() {
            self.refuse(name, "true or false");
        }
        flag
    }

    /// A whole number above zero.
    pub fn count(&mut self, name: &'static str) -> Option<usize> {
        self.get(name, "a whole number above 0")
            .map(std::num::NonZeroUsize::get)
    }

    /// A time above zero, in milliseconds.
    pub fn duration(&mut self, name: &'static str) -> Option<std::time::Duration> {
        self.count(name)
            .map(|ms| std::time::Duration::from_millis(ms as u64))
    }

    /// A list of strings, or one string. Blank ones are left out.
    pub fn strings(&mut self, name: &'static str) -> Vec<String> {
        let written = match self.get(name, "") {
            None => Vec::new(),
            Some(Value::Array(items)) => items,
            Some(one) => vec![one],
        };
        if !written.iter().all(Value::is_string) {
            self.refuse(name, "a list of strings");
        }
        written
            .iter()
            .filter_map(Value::as_str)
            .map(str::trim)
            .filter(|item| !item.is_empty())
            .map(Into::into)
            .collect()
    }

    /// Notes that a setting's value cannot be used.
    pub fn refuse(&mut self, name: &str, wanted: &str) {
        let value = json::member(self.entry, name).to_string();
        let message = format!(
            "is {}, which is ignored",
            text::clip(&crate::base::redact::mask(&value), 80)
        );
        self.problems.push(
            self.config
                .problem(&format!("{}.{name}", self.location), message)
                .fix(format!("it must be {wanted}")),
        );
    }

    /// Notes that one item of a list cannot be used.
    pub fn refuse_item(&mut self, name: &str, item: &str, wanted: &str) {
        let message = format!(
            "has {}, which is ignored",
            text::quoted(&text::clip(item, 80))
        );
        let problem = self
            .config
            .problem(&format!("{}.{name}", self.location), message);
        self.problems
            .push(problem.fix(format!("it must be {wanted}")));
    }

    /// The wrong values. With `only_ours`, also each setting that nothing has read; without it the
    /// hook may have settings of its own, so only near misses of ours count.
    pub fn problems(mut self, only_ours: bool) -> Vec<Diagnostic> {
        for name in self
            .entry
            .as_object()
            .into_iter()
            .flat_map(|entry| entry.keys())
        {
            if self
                .known
                .iter()
                .any(|known| known.eq_ignore_ascii_case(name))
            {
                continue;
            }
            let known = self.known.iter().copied();
            let meant = if only_ours {
                text::closest(name, known)
            } else {
                text::near_miss(name, known)
            };
            let fix = match meant {
                Some(meant) => text::did_you_mean(meant),
                None if only_ours => {
                    format!("remove it; this hook takes {}", self.known.join(", "))
                }
                None => continue,
            };
            self.problems.push(
                self.config
                    .problem(&format!("{}.{name}", self.location), "does nothing")
                    .fix(fix),
            );
        }
        self.problems
    }
}
