//! Finds Node, and puts the worker's files where it can run them.

use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use crate::base::diagnostic::{Diagnostic, InFile, Result};
use crate::base::files::{self};
use crate::base::text;
use crate::model::config::Places;

const OLDEST_VERSION: u32 = 20;
const CHOICE: &str = "CLAWHOOKS_NODE";
/// The first is the one to run.
const WORKER_FILES: [(&str, &str); 5] = [
    (
        "worker.cjs",
        include_str!("../../../../bundled/node/worker.cjs"),
    ),
    (
        "channel.cjs",
        include_str!("../../../../bundled/node/channel.cjs"),
    ),
    (
        "running.cjs",
        include_str!("../../../../bundled/node/running.cjs"),
    ),
    (
        "modules.cjs",
        include_str!("../../../../bundled/node/modules.cjs"),
    ),
    (
        "helpers.cjs",
        include_str!("../../../../bundled/node/helpers.cjs"),
    ),
];

fn needs_node(problem: String) -> Diagnostic {
    Diagnostic::new(problem).fix(format!(
        "install Node {OLDEST_VERSION} or later, or set {CHOICE} to its path"
    ))
}

/// The Node that runs script hooks.
pub fn find() -> Result<PathBuf> {
    match std::env::var_os(CHOICE).filter(|name| !name.is_empty()) {
        Some(name) => which::which(&name)
            .map_err(|_| format!("{CHOICE} names {}, which is no program", name.display())),
        None => which::which("node")
            .map_err(|_| "script hooks need Node, and there is no `node` on PATH".into()),
    }
    .map_err(needs_node)
}

/// Checks that Node is there and new enough. It runs `node --version`.
pub fn verify() -> Result<()> {
    let node = find()?;
    let printed = Command::new(&node)
        .arg("--version")
        .output()
        .in_file(&node)?
        .stdout;
    let version = String::from_utf8_lossy(&printed);
    match version
        .trim_start_matches('v')
        .split('.')
        .next()
        .and_then(|major| major.parse().ok())
    {
        Some(OLDEST_VERSION..) => Ok(()),
        Some(_) => Err(needs_node(format!(
            "Node {} is too old for script hooks",
            version.trim()
        ))
        .in_file(node)),
        None => Err(needs_node("does not answer `--version` as Node does".into()).in_file(node)),
    }
}

/// The program and arguments that start a worker.
pub fn worker_command(places: &Places) -> Result<[PathBuf; 3]> {
    // A folder for each version, since an older clawhooks may be running on the same state.
    static VERSION: LazyLock<String> =
        LazyLock::new(|| text::digest(WORKER_FILES.map(|(_, text)| text).concat()));
    let node = find()?;
    let dir = places.own("node").join(&VERSION[..12]);
    for (name, text) in WORKER_FILES {
        let path = dir.join(name);
        if !files::holds(&path, text) {
            files::write_private(&path, text.as_bytes())?;
        }
    }
    Ok([
        node,
        "--experimental-vm-modules".into(),
        dir.join(WORKER_FILES[0].0),
    ])
}
