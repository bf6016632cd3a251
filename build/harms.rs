//! Makes the list of harms, and a static for each, from their YAML.

use serde_json::{Map, Value};

use crate::source::{self, variant};

const FOLDER: &str = "src/model/effects";
/// A command's first harm is the one that a question names, so the order counts.
const FILES: [&str; 7] = [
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
    serde_saphyr::from_str(&source::read(&path)).unwrap_or_else(|error| panic!("{path}: {error}"))
}

pub fn catalogue() -> String {
    let files = FILES.map(|name| read(&format!("harms/{name}")));
    let harms: Vec<_> = files.iter().filter_map(Value::as_array).flatten().collect();
    let (mut items, mut statics) = (String::new(), String::new());
    for (index, harm) in harms.iter().enumerate() {
        let fields = harm.as_object().expect("a harm is a mapping");
        let name = text_of(&fields["name"]).to_uppercase().replace('-', "_");
        items += &harm_in_rust(fields.clone());
        statics += &format!("#[allow(dead_code)] pub static {name}: &Harm = &ALL[{index}];\n");
    }
    format!(
        "static ALL: [Harm; {}] = [{items}];\n{statics}",
        harms.len()
    )
}

pub fn disposable() -> String {
    read("disk/disposable").to_string()
}

/// The compiler refuses a field or a variant that does not exist.
fn harm_in_rust(mut fields: Map<String, Value>) -> String {
    let mut source = String::from("Harm { regex: OnceLock::new(),");
    for name in ["acts", "does"] {
        let list = fields.remove(name).unwrap_or_default();
        let acts = list.as_array().into_iter().flatten();
        let acts: String = acts
            .map(|act| format!("Act::{},", variant(text_of(act))))
            .collect();
        source += &format!("{name}: &[{acts}],");
    }
    source += &match fields.remove("loses") {
        Some(loses) => format!("loses: Some(Loses::{}),", variant(text_of(&loses))),
        None => "loses: None,".into(),
    };
    for name in TEXT_FIELDS.split(' ') {
        fields.entry(name).or_insert("".into());
    }
    for (name, value) in fields {
        if name == "asks" || name == "quiet" {
            source += "#[cfg(test)]";
        }
        source += &format!("{name}: {:?},", text_of(&value));
    }
    source + "},\n"
}

fn text_of(value: &Value) -> &str {
    value
        .as_str()
        .unwrap_or_else(|| panic!("{value} must be text"))
}
