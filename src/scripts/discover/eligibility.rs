//! Whether this machine and config meet a hook's requirements.

use serde_json::Value;

use crate::base::platform;
use crate::model::config::Config;
use crate::model::manifest::{Manifest, Requirements};

/// The requirements that are not met. `always` waives all but the operating system.
pub fn missing(manifest: &Manifest, config: &Config, entry: &Value) -> Requirements {
    let needs = &manifest.requires;
    let each_unmet = |names: &[String], met: &dyn Fn(&str) -> bool| {
        names
            .iter()
            .filter(|name| !manifest.always && !met(name))
            .cloned()
            .collect::<Vec<_>>()
    };
    let on_path = |bin: &str| which::which(bin).is_ok();
    let is_set = |name: &str| {
        let values = [
            std::env::var(name).ok(),
            config.variables().get(name).cloned(),
            entry["env"][name].as_str().map(Into::into),
        ];
        // A variable that the config could not expand stays as written.
        values.into_iter().flatten().any(|value| {
            !(value.trim().is_empty() || (value.starts_with("${") && value.ends_with('}')))
        })
    };
    let all_or_none =
        |names: &[String], any_met: bool| if any_met { Vec::new() } else { names.to_vec() };
    Requirements {
        bins: each_unmet(&needs.bins, &on_path),
        any_bins: all_or_none(
            &needs.any_bins,
            manifest.always || needs.any_bins.iter().any(|bin| on_path(bin)),
        ),
        env: each_unmet(&needs.env, &is_set),
        config: each_unmet(&needs.config, &|path| config_is_truthy(config, path)),
        os: all_or_none(
            &needs.os,
            needs.os.iter().any(|os| os == platform::node_name()),
        ),
    }
}

/// Whether the value at a dotted path counts as set.
pub fn config_is_truthy(config: &Config, path: &str) -> bool {
    const TRUE_WHEN_UNSET: [&str; 3] = [
        "workspace.dir",
        "browser.enabled",
        "browser.evaluateEnabled",
    ];
    match config.get(&path.split('.').collect::<Vec<_>>()) {
        Value::Null => TRUE_WHEN_UNSET.contains(&path),
        Value::Bool(value) => *value,
        Value::Number(number) => number.as_f64() != Some(0.0),
        Value::String(text) => !text.trim().is_empty(),
        Value::Array(_) | Value::Object(_) => true,
    }
}
