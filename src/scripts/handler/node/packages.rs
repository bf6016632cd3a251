//! The packages that a hook imports. Node loads them from disk, so they are checked, not held.

use std::path::{Path, PathBuf};

use super::source::{is_builtin, json_at};
use crate::base::files::{file_name, real_path};
use crate::scripts::handler::digests::{Digests, digest_tree};

/// The package that a specifier names, if it names one.
pub fn name(specifier: &str) -> Option<&str> {
    let slashes_in_name = usize::from(specifier.starts_with('@'));
    let name = match specifier.match_indices('/').nth(slashes_in_name) {
        Some((end, _)) => &specifier[..end],
        None => specifier,
    };
    let is_other =
        name.is_empty() || name.starts_with(['.', '#']) || name.contains(':') || is_builtin(name);
    if is_other { None } else { Some(name) }
}

/// The package's folder, as Node finds it from this file.
pub fn find(name: &str, importer: &Path) -> Option<PathBuf> {
    importer
        .ancestors()
        .skip(1)
        .map(|dir| dir.join("node_modules").join(name))
        .find(|dir| dir.exists())
}

/// The folder of the package that a path lies in.
pub fn around(path: &Path) -> Option<&Path> {
    let is_package = |dir: &&Path| {
        let mut parents = dir
            .ancestors()
            .skip(1)
            .map(file_name)
            .skip_while(|name| name.starts_with('@'));
        parents.next() == Some("node_modules")
    };
    path.ancestors().find(is_package)
}

/// Digests these files and folders, and the packages that their `package.json` depends on.
pub fn digests(mut pending: Vec<PathBuf>) -> Digests {
    let mut digests = Digests::new();
    while let Some(path) = pending.pop() {
        let path = real_path(&path);
        if digests.contains_key(&path) {
            continue;
        }
        let manifest_file = path.join("package.json");
        let manifest = json_at(&manifest_file).unwrap_or_default();
        for list in ["dependencies", "optionalDependencies", "peerDependencies"] {
            let names = manifest[list]
                .as_object()
                .into_iter()
                .flat_map(|list| list.keys());
            pending.extend(names.filter_map(|name| find(name, &manifest_file)));
        }
        let digest = digest_tree(&path);
        digests.insert(path, digest);
    }
    digests
}
