//! Turns the guard's YAML into Rust and JSON, so that a process that lives for one event parses no YAML.

use std::path::PathBuf;

use serde_json::Value;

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
    println!("cargo::rerun-if-changed={path}");
    let text = std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{path}: {error}"));
    serde_saphyr::from_str(&text).unwrap_or_else(|error| panic!("{path}: {error}"))
}

/// `NamedFiles` for `named-files`.
fn variant(name: &Value) -> String {
    let words = name.as_str().unwrap_or_default().split('-');
    words
        .map(|word| word[..1].to_uppercase() + &word[1..])
        .collect()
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

fn main() -> std::io::Result<()> {
    let out = PathBuf::from(std::env::var_os("OUT_DIR").expect("Cargo sets it"));
    let files = RULE_FILES.map(|name| read(&format!("rules/{name}")));
    let rules: Vec<_> = files
        .iter()
        .filter_map(Value::as_array)
        .flatten()
        .map(rule_in_rust)
        .collect();
    let source = format!(
        "pub static BUNDLED: [GuardRule; {}] = [{}];",
        rules.len(),
        rules.concat()
    );
    std::fs::write(out.join("rules.rs"), source)?;
    std::fs::write(out.join("disposable.json"), read("disposable").to_string())
}
