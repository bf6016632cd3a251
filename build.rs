//! Turns the guard's YAML into JSON, which a process that lives for one event reads ten times as fast.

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

fn read(name: &str) -> Value {
    let path = format!("{FOLDER}/{name}.yaml");
    println!("cargo::rerun-if-changed={path}");
    let text = std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{path}: {error}"));
    serde_saphyr::from_str(&text).unwrap_or_else(|error| panic!("{path}: {error}"))
}

fn main() -> std::io::Result<()> {
    let out = PathBuf::from(std::env::var_os("OUT_DIR").expect("Cargo sets it"));
    let rules = RULE_FILES.iter().flat_map(|name| {
        read(&format!("rules/{name}"))
            .as_array()
            .cloned()
            .unwrap_or_default()
    });
    std::fs::write(out.join("rules.json"), rules.collect::<Value>().to_string())?;
    std::fs::write(out.join("disposable.json"), read("disposable").to_string())
}
