//! The packages that a hook imports. Node loads them from disk, so they are checked, not held.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::source::{is_builtin, json_at};
use crate::files::{self, file_name, real_path};
use crate::platform;

/// The digest of each file or folder.
pub type Digests = BTreeMap<PathBuf, String>;

/// The package that a specifier names, if it names one.
pub fn name(specifier: &str) -> Option<&str> {
    let slashes_in_name = usize::from(specifier.starts_with('@'));
    let name = match specifier.match_indices('/').nth(slashes_in_name) {
        Some((end, _)) => &specifier[..end],
        None => specifier,
    };
    let is_other = name.is_empty() || name.starts_with(['.', '#']) || name.contains(':') || is_builtin(name);
    if is_other { None } else { Some(name) }
}

/// The package's folder, as Node finds it from this file.
pub fn find(name: &str, importer: &Path) -> Option<PathBuf> {
    importer.ancestors().skip(1).map(|dir| dir.join("node_modules").join(name)).find(|dir| dir.exists())
}

/// The folder of the package that a path lies in.
pub fn around(path: &Path) -> Option<&Path> {
    let is_package = |dir: &&Path| {
        let mut parents = dir.ancestors().skip(1).map(file_name).skip_while(|name| name.starts_with('@'));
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
            let names = manifest[list].as_object().into_iter().flat_map(|list| list.keys());
            pending.extend(names.filter_map(|name| find(name, &manifest_file)));
        }
        let digest = digest_tree(&path);
        digests.insert(path, digest);
    }
    digests
}

fn digest_tree(root: &Path) -> String {
    let mut hash = Sha256::new();
    let mut chunk = vec![0; 64 << 10];
    for path in own_files(root) {
        hash.update(path.strip_prefix(root).unwrap_or(&path).as_os_str().as_encoded_bytes());
        // A file that cannot be read cannot be loaded either.
        let Ok(mut file) = platform::open_for_reading(&path) else { continue };
        hash.update(file.metadata().map_or(0, |metadata| metadata.len()).to_le_bytes());
        while let Ok(length @ 1..) = file.read(&mut chunk) {
            hash.update(&chunk[..length]);
        }
    }
    const_hex::encode(&hash.finalize()[..16])
}

/// The files at or under a path, without hidden folders, linked folders and `node_modules`.
pub fn own_files(root: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let mut pending = if root.is_dir() { files::list_dir(root).unwrap_or_default() } else { vec![root.into()] };
    std::iter::from_fn(move || {
        while let Some(path) = pending.pop() {
            if path.is_file() {
                return Some(path);
            }
            let name = file_name(&path);
            if !path.is_symlink() && !name.starts_with('.') && name != "node_modules" {
                pending.extend(files::list_dir(&path).unwrap_or_default());
            }
        }
        None
    })
}

/// A path that only one of the two has, or that they have with different digests.
pub fn first_difference<'d>(approved: &'d Digests, now: &'d Digests) -> Option<&'d PathBuf> {
    now.keys().chain(approved.keys()).find(|path| approved.get(*path) != now.get(*path))
}
