//! Which file an import means.

use std::path::{Path, PathBuf};

use super::source::{EXTENSIONS, extension, package_main};
use crate::files::user_path;

const BUILTINS: &str = "assert async_hooks buffer child_process cluster console constants crypto dgram \
    diagnostics_channel dns domain events fs http http2 https inspector module net os path perf_hooks process punycode \
    querystring readline repl stream string_decoder sys timers tls trace_events tty url util v8 vm wasi worker_threads zlib";

/// The path that a specifier spells, unless it names a package or is a URL.
pub fn written_path(specifier: &str, importer: &Path) -> Option<PathBuf> {
    let is_path = matches!(specifier.split('/').next(), Some("" | "." | "..")) && !specifier.contains(['?', '#', '%']);
    is_path.then(|| user_path(specifier, importer.parent().unwrap_or(importer)))
}

/// The files that a written path may mean, best first: itself, the TypeScript that it would be
/// compiled from, itself with an extension, its package's `main`, and its index file.
pub fn candidates(written: &Path) -> Vec<PathBuf> {
    let given = extension(written);
    let itself = EXTENSIONS.contains(&given.as_str()).then(|| written.to_owned());
    let typescript = given.strip_suffix("js").map(|kind| written.with_extension(format!("{kind}ts")));
    let extended = |stem: &Path| EXTENSIONS.map(|extension| stem.with_added_extension(extension));
    let main = package_main(written)
        .map(|main| user_path(main, written))
        .filter(|main| main.starts_with(written) && main != written);
    let inside = main.iter().flat_map(|main| candidates(main)).chain(extended(&written.join("index")));
    itself.into_iter().chain(typescript).chain(extended(written)).chain(inside).collect()
}

/// Whether a specifier names one of Node's own modules.
pub fn is_builtin(specifier: &str) -> bool {
    specifier.starts_with("node:") || BUILTINS.split(' ').any(|name| specifier.split('/').next() == Some(name))
}

/// The package that a specifier names, if it names one.
pub fn package_name(specifier: &str) -> Option<&str> {
    let parts = if specifier.starts_with('@') { 2 } else { 1 };
    let name = specifier.match_indices('/').nth(parts - 1).map_or(specifier, |(end, _)| &specifier[..end]);
    let is_other = name.is_empty() || name.starts_with(['.', '#']) || name.contains(':') || is_builtin(name);
    (!is_other).then_some(name)
}

/// The `node_modules` folders that Node searches for a file's imports.
pub fn package_dirs(importer: &Path) -> impl Iterator<Item = PathBuf> {
    importer.ancestors().skip(1).map(|dir| dir.join("node_modules"))
}
