//! One version of a hook's code: its handler and the files that it imports, held in memory.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::time::SystemTime;

use super::resolve::{candidates, package_dirs, package_name, written_path};
use super::source::{self, EXTENSIONS, Format, Import, ImportKind, Source};
use crate::diagnostic::{Diagnostic, Result};
use crate::files::{self, Stamp, file_name, real_path};
use crate::platform;

/// How much of a pinned hook's folder is held in case the hook imports it by a computed name.
const MAX_SPARE_ENTRIES: usize = 2000;
const MAX_SPARE_BYTES: u64 = 32 << 20;

pub struct Program {
    pub handler: PathBuf,
    /// For a pinned hook, the time after which no edit counts.
    pinned_at: Option<SystemTime>,
    held: Mutex<Held>,
}

#[derive(Default)]
struct Held {
    files: HashMap<PathBuf, Arc<File>>,
    /// What each written path was found to mean.
    links: HashMap<PathBuf, Arc<File>>,
    stamps: Vec<Stamp>,
}

pub struct File {
    pub path: PathBuf,
    pub text: String,
    pub package_type: Option<String>,
    source: OnceLock<Result<Source>>,
}

impl File {
    pub fn source(&self) -> Result<&Source> {
        let compile = || Source::new(&self.path, &self.text, self.package_type.as_deref() == Some("module"));
        self.source.get_or_init(compile).as_ref().map_err(Clone::clone)
    }

    /// A problem with one of its imports.
    pub fn problem(&self, import: &Import, message: String) -> Diagnostic {
        Diagnostic::new(message).in_file(&self.path).at(import.place.0, import.place.1)
    }
}

impl Program {
    /// Reads the handler and all that it imports by name. [`Self::files`] tells of any problem.
    pub fn read(handler: &Path, pinned: bool) -> Self {
        let mut program = Self { handler: handler.into(), pinned_at: None, held: Mutex::default() };
        let _ = program.files();
        if pinned {
            program.hold_folder();
            program.pinned_at = Some(SystemTime::now());
        }
        program
    }

    fn held(&self) -> MutexGuard<'_, Held> {
        self.held.lock().expect("not poisoned")
    }

    /// Whether this is still the code to run.
    pub fn is_current(&self) -> bool {
        self.pinned_at.is_some() || self.held().stamps.iter().all(Stamp::is_current)
    }

    /// The handler, then every file of its own that it imports by name, or the first reason that they cannot be loaded.
    pub fn files(&self) -> Result<Vec<Arc<File>>> {
        let missing = || {
            Diagnostic::new("the handler file is gone").in_file(&self.handler).fix("put it back, or disable the hook")
        };
        let mut files = vec![self.find(&self.handler)?.ok_or_else(missing)?];
        let mut seen = HashSet::from([files[0].path.clone()]);
        let mut next = 0;
        while let Some(file) = files.get(next).cloned() {
            next += 1;
            for import in &file.source()?.imports {
                files.extend(self.imported(&file, import)?.filter(|found| seen.insert(found.path.clone())));
            }
        }
        Ok(files)
    }

    /// The hook's own file that an import means. Only a static import must be there, since the others may be guarded.
    pub fn imported(&self, importer: &File, import: &Import) -> Result<Option<Arc<File>>> {
        if package_name(&import.specifier).is_some() {
            // Installing a package that was missing is an edit too.
            self.watch(importer.path.with_file_name("node_modules"));
        }
        let Some(written) = written_path(&import.specifier, &importer.path) else { return Ok(None) };
        match self.find(&written) {
            Ok(None) if import.kind == ImportKind::Static && !written.exists() => {
                let problem = importer.problem(import, format!("cannot find `{}`", import.specifier));
                Err(problem.fix(format!("correct the path, or add {}", written.display())))
            }
            Err(_) if import.kind != ImportKind::Static => Ok(None),
            found => found,
        }
    }

    /// The hook's own file at a written path. `None` leaves the import to Node.
    pub fn find(&self, written: &Path) -> Result<Option<Arc<File>>> {
        if let Some(file) = self.held().links.get(written) {
            return Ok(Some(file.clone()));
        }
        let packages_deep = |path: &Path| path.iter().filter(|part| *part == "node_modules").count();
        if packages_deep(written) > packages_deep(&self.handler) {
            return Ok(None);
        }
        let candidates = if written == self.handler { vec![written.into()] } else { candidates(written) };
        let held = candidates.iter().find_map(|path| self.held().files.get(path).cloned());
        let file = match (held.filter(|_| self.pinned_at.is_some()), candidates.iter().find(|path| path.is_file())) {
            (Some(file), _) => file,
            (None, Some(path)) => self.hold(path)?,
            (None, None) => {
                candidates.into_iter().for_each(|path| self.watch(path));
                return Ok(None);
            }
        };
        self.held().links.insert(written.into(), file.clone());
        Ok(Some(file))
    }

    fn watch(&self, path: PathBuf) {
        let (stamp, mut held) = (Stamp::of(path), self.held());
        if !held.stamps.contains(&stamp) {
            held.stamps.push(stamp);
        }
    }

    fn hold(&self, path: &Path) -> Result<Arc<File>> {
        let real = real_path(path);
        self.watch(path.into());
        if let Some(file) = self.held().files.get(&real) {
            return Ok(file.clone());
        }
        let text = files::read_text(&real, source::MAX_BYTES)?.unwrap_or_default();
        self.refuse_if_newer(path)?;
        self.refuse_if_newer(&real)?;
        let file =
            File { text, package_type: source::package_type(&real), path: real.clone(), source: OnceLock::new() };
        Ok(self.held().files.entry(real).or_insert(file.into()).clone())
    }

    fn refuse_if_newer(&self, path: &Path) -> Result<()> {
        let Some(pinned_at) = self.pinned_at else { return Ok(()) };
        if platform::changed_since(&fs_err::symlink_metadata(path)?, pinned_at) {
            let problem = Diagnostic::new("has changed since this workspace hook was loaded").in_file(path);
            return Err(problem.fix("review it, then run `clawhooks enable` for the hook again"));
        }
        Ok(())
    }

    fn hold_folder(&self) {
        let is_own = |dir: &Path| !file_name(dir).starts_with('.') && file_name(dir) != "node_modules";
        let mut room = MAX_SPARE_BYTES;
        for path in walk(real_path(&self.handler).with_file_name(""), is_own).take(MAX_SPARE_ENTRIES) {
            let size = path.metadata().map_or(u64::MAX, |metadata| metadata.len());
            if EXTENSIONS.contains(&source::extension(&path).as_str()) && size <= room {
                room -= size;
                // One that cannot be read fails when it is imported.
                let _ = self.hold(&path);
            }
        }
    }

    /// Packages are too large to hold, so a pinned hook starts only while those that the agent could edit are as they were.
    pub fn verify_packages(&self, workspace: &Path) -> Result<()> {
        let files = self.files()?;
        let uses_packages = |file: &Arc<File>| {
            file.source()
                .is_ok_and(|source| source.imports.iter().any(|import| package_name(&import.specifier).is_some()))
        };
        if self.pinned_at.is_none() || !files.iter().any(uses_packages) {
            return Ok(());
        }
        let (handler, workspace) = (&files[0].path, real_path(workspace));
        let in_reach = |(depth, dir): &(usize, PathBuf)| *depth == 0 || dir.starts_with(&workspace);
        let dirs = package_dirs(handler).enumerate().filter(in_reach);
        let is_code = |path: &Path| file_name(path) != ".cache";
        let entries = dirs.flat_map(|(_, dir)| walk(dir, is_code));
        entries.filter(|path| is_code(path)).try_for_each(|path| self.refuse_if_newer(&path))
    }

    /// The ES modules that a file may `require`, itself or through CommonJS files.
    pub fn required_modules(&self, file: &Arc<File>) -> Vec<PathBuf> {
        let (mut modules, mut pending, mut seen) = (Vec::new(), vec![file.clone()], HashSet::new());
        while let Some(file) = pending.pop() {
            let imports = file.source().into_iter().flat_map(|source| &source.imports);
            let requires = imports.filter(|import| import.kind == ImportKind::Require);
            for found in requires.filter_map(|import| self.imported(&file, import).ok()?) {
                match found.source().map(|source| source.format) {
                    _ if !seen.insert(found.path.clone()) => {}
                    Ok(Format::Module) => modules.push(found.path.clone()),
                    _ => pending.push(found),
                }
            }
        }
        modules
    }

    /// The files that have been read so far.
    pub fn loaded(&self) -> Vec<Arc<File>> {
        self.held().links.values().cloned().collect()
    }
}

/// Everything under a folder, entering only the subfolders that `enter` accepts, and no links.
fn walk(root: PathBuf, enter: impl Fn(&Path) -> bool) -> impl Iterator<Item = PathBuf> {
    let mut pending = files::list_dir(&root).unwrap_or_default();
    std::iter::from_fn(move || {
        let path = pending.pop()?;
        if path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir()) && enter(&path) {
            pending.extend(files::list_dir(&path).unwrap_or_default());
        }
        Some(path)
    })
}
