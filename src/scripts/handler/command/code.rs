//! Which of a command hook's files the operator's consent covers.

use std::path::Path;

use crate::base::files::real_path;
use crate::base::platform;
use crate::scripts::handler::consent::Code;
use crate::scripts::handler::digests::{digest_tree, own_files};

const CODE_EXTENSIONS: [&str; 19] = [
    "py", "pyc", "sh", "bash", "zsh", "js", "mjs", "cjs", "ts", "mts", "cts", "rb", "pl", "pm",
    "php", "lua", "awk", "jq", "so",
];

/// We cannot tell what a program loads, so all the code in its folder counts. Its logs and data do not.
pub fn read_code(dir: &Path, handler: &Path) -> Code {
    let mut code = Code::default();
    for path in own_files(&real_path(dir))
        .filter(|path| is_code(path))
        .chain([real_path(handler)])
    {
        code.files
            .entry(path)
            .or_insert_with_key(|path| digest_tree(path));
    }
    code
}

fn is_code(path: &Path) -> bool {
    // The runner has Python keep its cache elsewhere, so what is here is never loaded.
    if path
        .parent()
        .is_some_and(|dir| dir.ends_with("__pycache__"))
    {
        return false;
    }
    let extension = path.extension().unwrap_or_default();
    CODE_EXTENSIONS
        .iter()
        .any(|known| extension.eq_ignore_ascii_case(known))
        || platform::is_executable(path)
}
