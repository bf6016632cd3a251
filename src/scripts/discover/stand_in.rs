//! Recognises a folder that `attach` wrote. It stands in for a hook, and is none itself.

use std::path::Path;

use crate::base::files::{self, file_name};
use crate::base::text::digest;
use crate::model::manifest::MAX_BYTES;

/// Holds the name of the hook that the folder stands in for.
pub const MARKER: &str = ".clawhooks-shim";
/// The handler is this and a path.
pub const HANDLER: &str = "// Written by `clawhooks attach`, and removed by `clawhooks detach`.\nexport { forward as default } from ";
/// In the order of removal: the marker claims the folder to the last.
pub const FILES: [&str; 4] = ["HOOK.md", "handler.js", "package.json", MARKER];

/// How a shim's folder ends where it cannot simply have its hook's name.
pub fn suffix(hook: &str) -> String {
    format!(".clawhooks-{}", &digest(hook)[..6])
}

/// The hook that the folder stands in for. A shim that someone has copied or put code in is their own hook.
pub fn stands_for(dir: &Path) -> Option<String> {
    let hook = files::read_text(&dir.join(MARKER), MAX_BYTES).ok()??;
    let handler = files::read_text(&dir.join("handler.js"), MAX_BYTES).ok()?;
    let is_ours = |code: String| {
        code.strip_prefix(HANDLER)
            .is_some_and(|path| path.lines().count() == 1)
    };
    let is_untouched = handler.is_none_or(is_ours) && !dir.join("handler.ts").exists();
    (is_untouched && (file_name(dir) == hook || file_name(dir).ends_with(&suffix(&hook))))
        .then_some(hook)
}
