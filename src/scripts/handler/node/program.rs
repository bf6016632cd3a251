//! One version of a hook's code: its handler and the files that it imports, held in memory.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use parking_lot::{Mutex, MutexGuard};

use super::file::File;
use super::packages;
use super::pin::Pin;
use super::resolve::Wanted;
use super::source::{self, EXTENSIONS, Format, Import, ImportKind};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::files::{Stamp, real_path};
use crate::scripts::handler::digests::{Digests, own_files};

/// How much of a hook's folder is held in case the hook imports it by a computed name.
const MAX_SPARE_FILES: usize = 2000;
const MAX_SPARE_BYTES: u64 = 32 << 20;

pub struct Program {
    pub handler: PathBuf,
    /// With a pin, no edit counts.
    pin: Option<Pin>,
    held: Mutex<Held>,
}

#[derive(Default)]
struct Held {
    files: HashMap<PathBuf, Arc<File>>,
    /// What each import was found to mean.
    resolved: IndexMap<Wanted, Arc<File>>,
    stamps: Vec<Stamp>,
}

impl Program {
    /// Reads the handler and all that it imports by name. [`Self::files`] tells of any problem.
    pub fn read(handler: &Path) -> Self {
        let program = Self {
            handler: handler.into(),
            pin: None,
            held: Mutex::default(),
        };
        let _ = program.files();
        program
    }

    fn held(&self) -> MutexGuard<'_, Held> {
        self.held.lock()
    }

    pub fn pin(&mut self, pin: Pin) {
        self.pin = Some(pin);
    }

    pub fn is_pinned(&self) -> bool {
        self.pin.is_some()
    }

    /// Whether the files on disk are still those that were read.
    pub fn is_current(&self) -> bool {
        self.held().stamps.iter().all(Stamp::is_current)
    }

    /// Whether a worker may start with this code.
    pub fn verify(&self) -> Result<()> {
        self.files()?;
        self.pin
            .as_ref()
            .map_or(Ok(()), |pin| pin.check_packages(&self.package_digests()))
    }

    /// The handler, then every file of its own that it imports by name, or the first reason that they cannot be loaded.
    pub fn files(&self) -> Result<Vec<Arc<File>>> {
        let Some(handler) =
            self.find(&Wanted::new(&self.handler.to_string_lossy(), &self.handler))?
        else {
            let problem = Diagnostic::new("the handler file is gone").in_file(&self.handler);
            return Err(problem.fix("put it back, or disable the hook"));
        };
        let mut seen = HashSet::from([handler.path.clone()]);
        let mut files = vec![handler];
        let mut next = 0;
        while let Some(file) = files.get(next).cloned() {
            next += 1;
            for import in &file.source()?.imports {
                if let Some(found) = self.imported(&file, import)?
                    && seen.insert(found.path.clone())
                {
                    files.push(found);
                }
            }
        }
        Ok(files)
    }

    /// The hook's own file that an import means. Only a static import must be there, since the others may be guarded.
    pub fn imported(&self, importer: &File, import: &Import) -> Result<Option<Arc<File>>> {
        if packages::name(&import.specifier).is_some() {
            // Installing a package that was missing is an edit too.
            self.watch(importer.path.with_file_name("node_modules"));
        }
        let Some(wanted) = Wanted::of(import, &importer.path) else {
            return Ok(None);
        };
        match self.find(&wanted) {
            Ok(None) if import.kind == ImportKind::Static && !wanted.path.exists() => {
                let problem =
                    importer.problem(import, format!("cannot find `{}`", import.specifier));
                Err(problem.fix(format!(
                    "correct the path, or add {}",
                    wanted.path.display()
                )))
            }
            Err(_) if import.kind != ImportKind::Static => Ok(None),
            found => found,
        }
    }

    /// The hook's own file at a path. `None` leaves the import to Node.
    pub fn find(&self, wanted: &Wanted) -> Result<Option<Arc<File>>> {
        if let Some(file) = self.held().resolved.get(wanted) {
            return Ok(Some(file.clone()));
        }
        if self.is_in_package(&wanted.path) {
            return Ok(None);
        }
        let candidates = if wanted.path == self.handler {
            vec![wanted.path.clone()]
        } else {
            wanted.candidates()
        };
        let is_held = |path: &&PathBuf| self.is_pinned() && self.held().files.contains_key(*path);
        let Some(path) = candidates
            .iter()
            .find(is_held)
            .or_else(|| candidates.iter().find(|path| path.is_file()))
        else {
            for path in candidates {
                self.watch(path);
            }
            return Ok(None);
        };
        let file = self.hold(path)?;
        if let Some(pin) = &self.pin {
            pin.check_held(&file.path)?;
        }
        self.held().resolved.insert(wanted.clone(), file.clone());
        Ok(Some(file))
    }

    fn is_in_package(&self, path: &Path) -> bool {
        let depth = |path: &Path| path.iter().filter(|part| *part == "node_modules").count();
        depth(path) > depth(&self.handler)
    }

    fn watch(&self, path: PathBuf) {
        let stamp = Stamp::of(path);
        let mut held = self.held();
        if !held.stamps.contains(&stamp) {
            held.stamps.push(stamp);
        }
    }

    fn hold(&self, path: &Path) -> Result<Arc<File>> {
        let real = real_path(path);
        if !self.is_pinned() {
            self.watch(path.into());
        }
        if let Some(file) = self.held().files.get(&real) {
            return Ok(file.clone());
        }
        let file = File::read(real.clone())?;
        if let Some(pin) = &self.pin {
            pin.check_age(path)?;
            pin.check_age(&real)?;
        }
        Ok(self.held().files.entry(real).or_insert(file.into()).clone())
    }

    /// Reads the rest of the code in the handler's folder, and gives all that is held.
    pub fn hold_folder(&self) -> Vec<Arc<File>> {
        let mut room = MAX_SPARE_BYTES;
        for path in own_files(&real_path(&self.handler).with_file_name("")).take(MAX_SPARE_FILES) {
            let size = path.metadata().map_or(u64::MAX, |metadata| metadata.len());
            if EXTENSIONS.contains(&source::extension(&path).as_str()) && size <= room {
                room -= size;
                // One that cannot be read fails when it is imported.
                let _ = self.hold(&path);
            }
        }
        self.held().files.values().cloned().collect()
    }

    /// Digests what the code imports by name and Node reads from disk: packages, for the most part.
    pub fn package_digests(&self) -> Digests {
        let mut paths = Vec::new();
        for file in self.files().unwrap_or_default() {
            paths.extend(
                file.imports()
                    .iter()
                    .filter_map(|import| self.left_to_node(&file, import)),
            );
        }
        packages::digests(paths)
    }

    fn left_to_node(&self, importer: &File, import: &Import) -> Option<PathBuf> {
        if let Some(name) = packages::name(&import.specifier) {
            return packages::find(name, &importer.path);
        }
        if import.specifier.starts_with('#') {
            // `imports` in package.json may point anywhere in its folder.
            return importer
                .path
                .ancestors()
                .find(|dir| dir.join("package.json").is_file())
                .map(Into::into);
        }
        let wanted = Wanted::of(import, &importer.path)?;
        if self.is_in_package(&wanted.path) {
            return packages::around(&wanted.path).map(Into::into);
        }
        let is_foreign = matches!(self.find(&wanted), Ok(None)) && wanted.path.is_file();
        is_foreign.then_some(wanted.path)
    }

    /// The ES modules that a file may `require`, itself or through CommonJS files.
    pub fn required_modules(&self, file: &Arc<File>) -> Vec<PathBuf> {
        let mut modules = Vec::new();
        let mut pending = vec![file.clone()];
        let mut seen = HashSet::new();
        while let Some(file) = pending.pop() {
            let requires = file
                .imports()
                .iter()
                .filter(|import| import.kind == ImportKind::Require);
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

    /// The files that imports have led to so far, the handler first.
    pub fn loaded(&self) -> Vec<Arc<File>> {
        self.held().resolved.values().cloned().collect()
    }
}
