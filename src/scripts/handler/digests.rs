//! Digests of a hook's files.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::base::files::{self, file_name};
use crate::base::platform;

/// The digest of each file or folder.
pub type Digests = BTreeMap<PathBuf, String>;

/// The digest of a file, or of a folder's [`own_files`].
pub fn digest_tree(root: &Path) -> String {
    let mut hash = Sha256::new();
    let mut chunk = vec![0; 64 << 10];
    for path in own_files(root) {
        hash.update(
            path.strip_prefix(root)
                .unwrap_or(&path)
                .as_os_str()
                .as_encoded_bytes(),
        );
        // A file that cannot be read cannot be loaded either.
        let Ok(mut file) = platform::open_for_reading(&path) else {
            continue;
        };
        hash.update(
            file.metadata()
                .map_or(0, |metadata| metadata.len())
                .to_le_bytes(),
        );
        while let Ok(length @ 1..) = file.read(&mut chunk) {
            hash.update(&chunk[..length]);
        }
    }
    const_hex::encode(&hash.finalize()[..16])
}

/// The files at or under a path, without hidden folders, linked folders and `node_modules`.
pub fn own_files(root: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let mut pending = if root.is_dir() {
        files::list_dir(root).unwrap_or_default()
    } else {
        vec![root.into()]
    };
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
    now.keys()
        .chain(approved.keys())
        .find(|path| approved.get(*path) != now.get(*path))
}
