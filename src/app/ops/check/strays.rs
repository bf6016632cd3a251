//! Hooks that lie where nothing looks for them.

use std::collections::{HashSet, VecDeque};
use std::path::{Path, PathBuf};

use crate::base::diagnostic::Diagnostic;
use crate::base::files::{self, file_name, find_named, real_path};
use crate::model::config::Config;
use crate::model::manifest::{self, Manifest};
use crate::scripts::discover::{Found, Inventory, looks_like_hook, stand_in};

/// Deep enough for `skills/<skill>/hooks/<hook>`.
const MAX_DEPTH: usize = 4;
const MAX_FOLDERS: usize = 5000;
/// In the state folder, these hold no hooks of the operator's.
const NOT_SEARCHED: [&str; 5] = ["agents", "clawhooks", "extensions", "npm", "sandboxes"];

pub fn problems(config: &Config, inventory: &Inventory) -> Vec<Diagnostic> {
    let (state, workspace) = (config.places().state(), inventory.workspace.as_path());
    let installed: Vec<&Found> = inventory
        .hooks
        .iter()
        .map(|hook| &hook.found)
        .chain(&inventory.shadowed)
        .collect();
    let collections = [config.places().managed_hooks(), workspace.join("hooks")];
    let mut passed_over: HashSet<PathBuf> =
        (installed.iter().filter_map(|found| found.dir.clone()))
            .chain(config.agent_ids().iter().map(|id| config.workspace(id)))
            .chain(NOT_SEARCHED.map(|name| state.join(name)))
            .map(|dir| real_path(&dir))
            .collect();

    let mut problems: Vec<_> = collections
        .iter()
        .flat_map(|dir| loose_files(dir, &installed))
        .collect();
    let mut pending = VecDeque::from([(state.to_owned(), 0), (workspace.to_owned(), 0)]);
    for _ in 0..MAX_FOLDERS {
        let Some((dir, depth)) = pending.pop_front() else {
            break;
        };
        let listing = files::list_dir(&dir).unwrap_or_default();
        let in_collection = collections
            .iter()
            .find(|collection| dir.starts_with(collection));
        let manifest_file = find_named(&listing, "HOOK.md");
        // Any project may have a handler.js, so without HOOK.md it counts only where hooks are expected.
        let has_handler = || {
            listing
                .iter()
                .any(|path| path.file_stem().is_some_and(|stem| stem == "handler"))
        };
        let is_hook = manifest_file.is_some()
            || ((depth == 1 || in_collection.is_some()) && has_handler() && looks_like_hook(&dir));
        if stand_in::stands_for(&dir).is_some() {
            continue;
        }
        if is_hook && depth > 0 && !collections.contains(&dir) {
            let home =
                in_collection.unwrap_or(&collections[usize::from(dir.starts_with(workspace))]);
            let is_a_copys_source =
                depth > 1 && manifest_file.is_some_and(|file| is_installed(file, &installed));
            if !is_a_copys_source {
                problems.push(stray(&dir, home));
            }
        } else if depth < MAX_DEPTH {
            let is_searched = |path: &PathBuf| {
                let name = file_name(path);
                let is_hidden =
                    name == "node_modules" || (name.starts_with('.') && name != ".openclaw");
                !is_hidden
                    && !path.is_symlink()
                    && path.is_dir()
                    && passed_over.insert(real_path(path))
            };
            pending.extend(
                listing
                    .into_iter()
                    .filter(is_searched)
                    .map(|path| (path, depth + 1)),
            );
        }
    }
    problems
}

/// An `AGENTS.md` in an agent's own folder, which looks like its place but is not its workspace.
pub fn unread_rule_files(config: &Config) -> Vec<Diagnostic> {
    let mut problems = Vec::new();
    for id in config.agent_ids() {
        let workspace = config.workspace(&id);
        let agent_dir = config.places().state().join("agents").join(&id);
        let chosen = config
            .agent_setting(&id, "agentDir")
            .as_str()
            .map(|dir| config.places().resolve(dir));
        for dir in [chosen.unwrap_or_else(|| agent_dir.join("agent")), agent_dir] {
            let listing = files::list_dir(&dir).unwrap_or_default();
            if let Some(file) = find_named(&listing, "AGENTS.md")
                && real_path(file) != real_path(&workspace.join("AGENTS.md"))
            {
                let problem = Diagnostic::new(
                    "nothing loads this file: the agent's folder is not its workspace",
                );
                problems.push(problem.in_file(file).fix(format!(
                    "move its text to {}",
                    workspace.join("AGENTS.md").display()
                )));
            }
        }
    }
    problems
}

/// Skills ship a hook for the operator to copy into place.
fn is_installed(manifest_file: &Path, installed: &[&Found]) -> bool {
    let text = files::read_text(manifest_file, manifest::MAX_BYTES)
        .ok()
        .flatten()
        .unwrap_or_default();
    Manifest::parse(&text, manifest_file).is_ok_and(|manifest| {
        installed
            .iter()
            .any(|found| found.dir.is_some() && found.name() == manifest.name)
    })
}

fn stray(dir: &Path, collection: &Path) -> Diagnostic {
    Diagnostic::new("this hook is never loaded, because its folder is not directly inside `hooks/`")
        .in_file(dir)
        .fix(format!(
            "move it to {}",
            collection.join(file_name(dir)).display()
        ))
}

fn loose_files(collection: &Path, installed: &[&Found]) -> Vec<Diagnostic> {
    let is_loose = |path: &PathBuf| {
        let is_script = path
            .extension()
            .is_some_and(|extension| ["js", "ts", "mjs", "cjs"].iter().any(|e| extension == *e));
        let is_stage_script = installed
            .iter()
            .any(|found| found.handler_file() == Some(path));
        (["HOOK.md", "hooks.json"]
            .iter()
            .any(|name| file_name(path).eq_ignore_ascii_case(name))
            || (is_script && !is_stage_script && !is_imported(path, installed)))
            && path.is_file()
    };
    let problem = |path: PathBuf| {
        let fix = "give the hook a folder of its own there, with HOOK.md and handler.js; `clawhooks new` makes one";
        Diagnostic::new("a file directly in `hooks/` is never loaded")
            .in_file(path)
            .fix(fix)
    };
    files::list_dir(collection)
        .unwrap_or_default()
        .into_iter()
        .filter(is_loose)
        .map(problem)
        .collect()
}

fn is_imported(path: &Path, installed: &[&Found]) -> bool {
    let mut handlers = installed.iter().filter_map(|found| found.module());
    handlers.any(|handler| {
        crate::scripts::handler::node::inspect(handler, None)
            .files
            .contains(&real_path(path))
    })
}
