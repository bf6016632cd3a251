//! Looks through folders for hooks and hook packs.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::found::{Found, Source};
use super::{claude_format, guards, stand_in};
use crate::base::diagnostic::{Diagnostic, InFile, Result};
use crate::base::files::{self, Stamp, file_name, find_named, real_path};
use crate::base::{json5, platform};
use crate::model::config::{Config, INTERNAL, Settings};
use crate::model::event::EVERY_EVENT;
use crate::model::manifest::{self, Manifest};
use crate::scripts::handler::Handler;

/// The first that exists is the handler. OpenClaw knows only the first four.
const HANDLERS: [&str; 15] = [
    "handler.ts",
    "handler.js",
    "index.ts",
    "index.js",
    "handler.mts",
    "handler.mjs",
    "handler.cts",
    "handler.cjs",
    "index.mts",
    "index.mjs",
    "index.cts",
    "index.cjs",
    "handler.py",
    "handler.sh",
    "handler",
];
const OPENCLAW_HANDLERS: usize = 4;

/// What is in the hook folders, in rising precedence.
#[derive(Default)]
pub struct Scan {
    pub found: Vec<Found>,
    pub problems: Vec<Diagnostic>,
    /// The managed folders and files that were looked at, each with the hook folder that it is of.
    pub stamps: Vec<(PathBuf, Stamp)>,
    /// The names for which OpenClaw's gateway calls a shim, and so leaves the running to us.
    pub shimmed: HashSet<String>,
    seen: HashSet<(u64, u64)>,
}

impl Scan {
    /// Scans `load.extraDirs`, `<state>/hooks/` and `<workspace>/hooks/`.
    pub fn of(config: &Config, workspace: &Path) -> Self {
        let mut scan = Self::default();
        let mut load = Settings::new(
            config,
            "hooks.internal.load".into(),
            &config.get(&INTERNAL)["load"],
        );
        for written in load.strings("extraDirs") {
            let dir = config.places().resolve(&written);
            if !dir.is_dir() {
                let problem = config.problem(
                    "hooks.internal.load.extraDirs",
                    format!("names {written}, which is no folder"),
                );
                scan.problems
                    .push(problem.fix("correct the path or remove it"));
            }
            if looks_like_hook(&dir) {
                scan.folder(&dir, Source::Managed, true)
            } else {
                scan.collection(&dir, Source::Managed)
            }
        }
        scan.problems.extend(load.problems(true));
        scan.collection(&config.places().managed_hooks(), Source::Managed);
        scan.collection(&workspace.join("hooks"), Source::Workspace);
        scan
    }

    fn watch(&mut self, dir: &Path, path: &Path, source: Source) {
        if source == Source::Managed {
            self.stamps.push((dir.into(), Stamp::of(path)));
        }
    }

    fn note<T: Default>(&mut self, result: Result<T>) -> T {
        result.unwrap_or_else(|problem| {
            self.problems.push(problem);
            T::default()
        })
    }

    fn collection(&mut self, root: &Path, source: Source) {
        self.watch(root, root, source);
        for dir in self.note(files::list_dir(root)) {
            if !file_name(&dir).starts_with('.') && file_name(&dir) != "node_modules" {
                self.folder(&dir, source, true);
            }
        }
    }

    fn folder(&mut self, dir: &Path, source: Source, may_be_pack: bool) {
        let Some(metadata) = dir.metadata().ok().filter(|metadata| metadata.is_dir()) else {
            return;
        };
        let stamp = Stamp::of(dir);
        let listing = self.note(files::list_dir(dir));
        if let Some(name) =
            find_named(&listing, stand_in::MARKER).and_then(|_| stand_in::stands_for(dir))
        {
            if source == Source::Managed {
                self.shimmed.insert(name);
            }
            return;
        }
        if source == Source::Managed {
            self.stamps.push((dir.into(), stamp));
        }
        if let Some(package) = find_named(&listing, "package.json").filter(|_| may_be_pack) {
            self.watch(dir, package, source);
            if let Some(members) = self.note(pack_members(package)) {
                return members
                    .iter()
                    .for_each(|member| self.pack_member(dir, package, member, source));
            }
        }
        if self.seen.insert(platform::file_id(&metadata)) {
            let hooks_file = claude_format::find(&listing);
            for file in find_named(&listing, "HOOK.md")
                .into_iter()
                .chain(&hooks_file)
            {
                self.watch(dir, file, source);
            }
            let found = match (read_hook(dir, &listing, source), hooks_file) {
                (Some(found), _) if !found.is_partial() => found,
                (_, Some(file)) => claude_format::read(dir, file, source),
                (Some(partial), None) => partial,
                (None, None) => return,
            };
            if source == Source::Managed && !found.is_partial() && found.module().is_some() {
                self.shimmed.remove(found.name());
            }
            self.found.push(found);
        }
    }

    fn pack_member(&mut self, pack: &Path, package: &Path, member: &str, source: Source) {
        let dir = files::user_path(member, pack);
        let (why, fix) = if !dir.is_dir() {
            (
                "is no folder",
                "list the folder that holds HOOK.md and the handler",
            )
        } else if !real_path(&dir).starts_with(real_path(pack)) {
            ("is outside the pack", "move the hook into the pack")
        } else {
            return self.folder(&dir, source, false);
        };
        self.problems.push(
            Diagnostic::new(format!("`openclaw.hooks` lists {member}, which {why}"))
                .in_file(package)
                .fix(fix),
        );
    }
}

/// Whether a folder is itself a hook or a pack, rather than a collection of them.
pub fn looks_like_hook(dir: &Path) -> bool {
    let listing = files::list_dir(dir).unwrap_or_default();
    let is_pack = |package: &PathBuf| pack_members(package).is_ok_and(|members| members.is_some());
    let own_files = HANDLERS
        .into_iter()
        .filter(|name| name.starts_with("handler"))
        .chain(["HOOK.md"]);
    own_files
        .into_iter()
        .any(|name| find_named(&listing, name).is_some_and(|path| !path.is_dir()))
        || claude_format::find(&listing).is_some()
        || find_named(&listing, "package.json").is_some_and(is_pack)
}

/// The folders that a `package.json` declares, if it is a pack's.
fn pack_members(package: &Path) -> Result<Option<Vec<String>>> {
    let text = files::read_text(package, manifest::MAX_BYTES)?.unwrap_or_default();
    let parsed = json5::parse(&text).in_file(package)?;
    let members = parsed["openclaw"]["hooks"]
        .as_array()
        .filter(|members| !members.is_empty());
    Ok(members.map(|members| {
        members
            .iter()
            .filter_map(|member| Some(member.as_str()?.trim().into()))
            .collect()
    }))
}

fn read_hook(dir: &Path, listing: &[PathBuf], source: Source) -> Option<Found> {
    let manifest_file = find_named(listing, "HOOK.md").cloned();
    let handler = HANDLERS
        .into_iter()
        .find_map(|name| find_named(listing, name).filter(|path| !path.is_dir()))
        .cloned();
    let mut text = String::new();
    let parsed = match (&manifest_file, &handler) {
        (Some(file), _) => files::read_text(file, manifest::MAX_BYTES).and_then(|read| {
            text = read.unwrap_or_default();
            Manifest::parse(&text, file)
        }),
        (None, Some(_)) => Ok(Manifest::new(file_name(dir), [EVERY_EVENT])),
        (None, None) => return None,
    };
    let problem = parsed
        .as_ref()
        .err()
        .cloned()
        .or_else(|| handler_problem(dir, listing, handler.as_deref()));
    let mut manifest = parsed.unwrap_or_else(|_| {
        let written = text.lines().find_map(|line| line.strip_prefix("name:"));
        let name = written
            .map(|name| name.trim().trim_matches(['"', '\'']))
            .filter(|name| is_plain_name(name));
        Manifest {
            name: name.unwrap_or(file_name(dir)).into(),
            ..Manifest::default()
        }
    });
    let intended_stages = guards::intended_stages(&manifest, &text);

    let mut only_ours = |message: &str, file: &Path, fix: &str| {
        manifest
            .extensions
            .push(Diagnostic::new(message).in_file(file).fix(fix))
    };
    if manifest_file
        .as_deref()
        .is_none_or(|file| file_name(file) != "HOOK.md")
    {
        only_ours(
            "OpenClaw ignores a hook without a file named exactly HOOK.md",
            dir,
            "add one that lists the events",
        );
    }
    if let Some(handler) = handler
        .as_deref()
        .filter(|handler| !HANDLERS[..OPENCLAW_HANDLERS].contains(&file_name(handler)))
    {
        only_ours(
            "OpenClaw does not look for a handler of this name",
            handler,
            "rename it to handler.ts or handler.js",
        );
    }
    if dir.is_symlink() {
        only_ours(
            "OpenClaw ignores a hook folder that is a link",
            dir,
            "list its target in hooks.internal.load.extraDirs",
        );
    }
    Some(Found {
        dir: Some(dir.into()),
        manifest_file,
        handler: handler.map(Handler::of_file),
        problem,
        intended_stages,
        ..Found::new(manifest, source)
    })
}

fn is_plain_name(name: &str) -> bool {
    !name.is_empty()
        && name
            .chars()
            .all(|c| c.is_alphanumeric() || "-_".contains(c))
}

fn handler_problem(dir: &Path, listing: &[PathBuf], handler: Option<&Path>) -> Option<Diagnostic> {
    let Some(handler) = handler else {
        let near = listing.iter().map(|path| file_name(path)).find(|name| {
            name.starts_with("handler")
                || [".js", ".ts", ".py", ".sh"]
                    .iter()
                    .any(|end| name.ends_with(end))
        });
        let fix = match near.map(|near| (near, near.rsplit('.').next())) {
            Some((near, Some(end @ ("py" | "sh")))) => {
                format!("if {near} is the handler, name it handler.{end}")
            }
            Some((near, _)) => {
                format!("if {near} is the handler, name it handler.js or handler.ts")
            }
            None => "add handler.ts, handler.js, handler.py, handler.sh or an executable `handler`"
                .into(),
        };
        return Some(Diagnostic::new("no handler file").in_file(dir).fix(fix));
    };
    let escapes = handler.is_symlink() && !real_path(handler).starts_with(real_path(dir));
    escapes.then(|| {
        Diagnostic::new("the handler is a link out of its hook's folder")
            .in_file(handler)
            .fix("move the file into the folder")
    })
}
