//! The guard's YAML.

use serde_json::Value;

use crate::source;

const FOLDER: &str = "bundled/require-confirmation";
/// A command meets the first rule that matches it, so the order counts.
const RULE_FILES: [&str; 7] = [
    "git",
    "files",
    "databases",
    "containers",
    "clouds",
    "machine",
    "tools",
];

const TEXT_FIELDS: &str = "commands tools overwrites changes sql code unless asks quiet";

fn read(name: &str) -> Value {
    let path = format!("{FOLDER}/{name}.yaml");
    let text = source::read(&path);
    serde_saphyr::from_str(&text).unwrap_or_else(|error| panic!("{path}: {error}"))
}

fn variant(name: &Value) -> String {
    source::variant(name.as_str().unwrap_or_default())
}

/// A `GuardRule`. The compiler refuses a field or a variant that does not exist.
fn rule_in_rust(rule: &Value) -> String {
    let mut fields = rule.as_object().expect("a rule is a mapping").clone();
    let acts = fields.remove("acts").unwrap_or_default();
    let acts: String = acts
        .as_array()
        .into_iter()
        .flatten()
        .map(|act| format!("Act::{},", variant(act)))
        .collect();
    let loses = fields.remove("loses").map_or("None".into(), |loss| {
        format!("Some(Loss::{})", variant(&loss))
    });
    for name in TEXT_FIELDS.split(' ') {
        fields.entry(name).or_insert("".into());
    }
    let mut source =
        format!("GuardRule {{ acts: &[{acts}], loses: {loses}, regex: OnceLock::new(),");
    for (name, value) in fields {
        let text = value
            .as_str()
            .unwrap_or_else(|| panic!("`{name}` must be text in {rule}"));
        let is_example = name == "asks" || name == "quiet";
        source += &format!(
            "{} {name}: {text:?},",
            if is_example { "#[cfg(test)]" } else { "" }
        );
    }
    source + "},\n"
}

pub fn catalogue() -> String {
    let files = RULE_FILES.map(|name| read(&format!("rules/{name}")));
    let rules: Vec<_> = files
        .iter()
        .filter_map(Value::as_array)
        .flatten()
        .map(rule_in_rust)
        .collect();
    format!(
        "pub static BUNDLED: [GuardRule; {}] = [{}];",
        rules.len(),
        rules.concat()
    )
}

pub fn disposable() -> String {
    read("disposable").to_string()
}
