//! What a file's name, and the `package.json` and `tsconfig.json` around it, say about it.

use std::path::Path;

use serde_json::Value;

use crate::base::{files, json5};

pub const MAX_BYTES: u64 = 8 << 20;
/// In the order in which they are tried for an import that has none.
pub const EXTENSIONS: [&str; 7] = ["ts", "js", "mts", "mjs", "cts", "cjs", "json"];

pub fn extension(path: &Path) -> String {
    path.extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase()
}

pub fn is_typescript(path: &Path) -> bool {
    extension(path).ends_with("ts")
}

/// The `type` in the nearest `package.json`.
pub fn package_type(file: &Path) -> Option<String> {
    nearest_json(file, "package.json")["type"]
        .as_str()
        .map(Into::into)
}

/// The `main` of a folder's own `package.json`.
pub fn package_main(dir: &Path) -> Option<String> {
    json_at(&dir.join("package.json"))?["main"]
        .as_str()
        .map(Into::into)
}

/// The content of the first file of this name in the folders above `file`, or `null`.
pub fn nearest_json(file: &Path, name: &str) -> Value {
    file.ancestors()
        .skip(1)
        .find_map(|dir| json_at(&dir.join(name)))
        .unwrap_or_default()
}

/// `None` if there is no such file to read, and `null` if it is not JSON.
pub fn json_at(path: &Path) -> Option<Value> {
    Some(json5::parse(&files::read_text(path, MAX_BYTES).ok()??).unwrap_or_default())
}
