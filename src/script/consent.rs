//! The operator's consent to a workspace hook's code, which the agent can edit.
//!
//! `enable` records a digest of each file. [`Consent::load`] compares those with the text that it
//! holds in memory, and workers get that same text, so no edit fits between check and load.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::file::File;
use super::packages::{Digests, first_difference};
use super::pin::{Pin, changed};
use super::program::Program;
use crate::config::Places;
use crate::diagnostic::{Diagnostic, Result};
use crate::files::stored::{self, Stored};
use crate::files::{self, real_path};
use crate::manifest::{self, Manifest};

/// What the operator enabled. Paths start from the hook's folder, so that a workspace can move.
#[derive(Serialize, Deserialize)]
struct Record {
    hook: String,
    time: DateTime<Utc>,
    events: Vec<String>,
    export: Option<String>,
    /// `HOOK.md`, the handler, and what it imports by name.
    files: Digests,
    /// All the code in its folder, for imports by a computed name.
    folder: Digests,
    packages: Digests,
}

impl Stored for Record {
    const VERSION: u32 = 1;
}

/// Grants and checks consent for one workspace hook.
#[derive(Clone)]
pub struct Consent {
    file: PathBuf,
    manifest: Manifest,
    dir: PathBuf,
    handler: PathBuf,
}

impl Consent {
    /// The record belongs to the hook's config entry, so that no edit to its name or folder starts afresh.
    pub fn of(places: &Places, manifest: &Manifest, dir: &Path, handler: &Path) -> Self {
        let file = places.own("approved").join(stored::digest(manifest.key()));
        Self { file, manifest: manifest.clone(), dir: dir.into(), handler: handler.into() }
    }

    /// The file that [`Self::grant`] rewrites.
    pub fn file(&self) -> &Path {
        &self.file
    }

    /// Records the code that is on disk now as the code to run.
    pub fn grant(&self) -> Result<()> {
        let program = Program::read(&self.handler);
        let record = Record {
            hook: self.manifest.name.clone(),
            files: self.relative(self.imported_digests(&program)?),
            folder: self.relative(digests(&program.hold_folder())),
            packages: self.relative(program.package_digests()),
            events: self.manifest.events.clone(),
            export: self.manifest.export.clone(),
            time: Utc::now(),
        };
        record.save(&self.file)
    }

    /// Like [`Self::grant`], for a hook that was enabled in the config or by release 0.1, and so has no record.
    pub fn grant_if_new(&self) -> Result<()> {
        match self.record()? {
            Some(_) => Ok(()),
            None => self.grant(),
        }
    }

    /// Why the code on disk may not run, if it may not. Writes nothing.
    pub fn problem(&self) -> Option<Diagnostic> {
        let check = || {
            let Some(record) = self.record()? else { return Ok(()) };
            let program = Program::read(&self.handler);
            self.compare(record, &program)?.check_packages(&program.package_digests())
        };
        check().err()
    }

    /// Reads the code, if it is what the operator enabled.
    pub(super) fn load(&self) -> Result<Program> {
        let Some(record) = self.record()? else {
            let problem = Diagnostic::new("this workspace hook's code has not been approved").in_file(&self.handler);
            return Err(problem.fix(self.enable_again()));
        };
        let mut program = Program::read(&self.handler);
        let pin = self.compare(record, &program)?;
        program.pin(pin);
        Ok(program)
    }

    /// Puts back the events and the export that were enabled. Without that, an edit could make a guard deaf.
    pub(super) fn restore(&self, manifest: &mut Manifest) {
        if let Ok(Some(record)) = self.record() {
            manifest.events = record.events;
            manifest.export = record.export;
        }
    }

    fn record(&self) -> Result<Option<Record>> {
        // Release 0.1 wrote only the hook's name.
        if files::holds(&self.file, &self.manifest.name) {
            return Ok(None);
        }
        Record::load(&self.file).map_err(|problem| problem.fix(self.enable_again()))
    }

    fn enable_again(&self) -> String {
        format!("review the hook, then run `clawhooks enable {}`", self.manifest.name)
    }

    fn compare(&self, record: Record, program: &Program) -> Result<Pin> {
        let approved = self.absolute(record.files);
        if let Some(path) = first_difference(&approved, &self.imported_digests(program)?) {
            return Err(changed(path).fix(self.enable_again()));
        }
        let approved = self.absolute(record.folder);
        let mut folder = digests(&program.hold_folder());
        folder.retain(|path, digest| approved.get(path) != Some(digest));
        Ok(Pin {
            since: record.time.into(),
            refused: folder.into_keys().collect(),
            packages: self.absolute(record.packages),
        })
    }

    fn imported_digests(&self, program: &Program) -> Result<Digests> {
        let mut digests = digests(&program.loaded());
        if let Some(path) = files::find_named(&files::list_dir(&real_path(&self.dir))?, "HOOK.md") {
            let text = files::read_text(path, manifest::MAX_BYTES)?.unwrap_or_default();
            digests.insert(path.clone(), stored::digest(text));
        }
        Ok(digests)
    }

    fn relative(&self, digests: Digests) -> Digests {
        let dir = real_path(&self.dir);
        let mut relative = Digests::new();
        for (path, digest) in digests {
            let shared = dir.iter().zip(&path).take_while(|(ours, its)| ours == its).count();
            let up: PathBuf = dir.iter().skip(shared).map(|_| "..").collect();
            relative.insert(up.iter().chain(path.iter().skip(shared)).collect(), digest);
        }
        relative
    }

    fn absolute(&self, digests: Digests) -> Digests {
        let dir = real_path(&self.dir);
        digests.into_iter().map(|(path, digest)| (files::user_path(dir.join(path), &dir), digest)).collect()
    }
}

fn digests(files: &[Arc<File>]) -> Digests {
    files.iter().map(|file| (file.path.clone(), stored::digest(&file.text))).collect()
}
