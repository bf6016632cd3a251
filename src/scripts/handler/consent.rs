//! The operator's consent to a workspace hook's code, which the agent can edit.
//!
//! `enable` records a digest of each file, and the code runs only while those are right.

use std::path::{Path, PathBuf};

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::digests::{Digests, first_difference};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::files::{self, real_path};
use crate::base::text;
use crate::model::config::Places;
use crate::model::manifest::{self, Manifest};
use crate::model::store::{Stored, format};

/// The digests of one version of a hook.
#[derive(Default, Serialize, Deserialize)]
pub struct Code {
    /// `HOOK.md`, the handler, and what it is known to load.
    pub files: Digests,
    /// All the code in its folder, for imports by a computed name.
    pub folder: Digests,
    pub packages: Digests,
}

/// What the operator enabled. Paths start from the hook's folder, so that a workspace can move.
#[derive(Serialize, Deserialize)]
struct Record {
    hook: String,
    time: DateTime<Utc>,
    events: Vec<String>,
    export: Option<String>,
    matcher: Option<String>,
    #[serde(flatten)]
    code: Code,
}

impl Stored for Record {
    const NAME: &str = "approved";
    const VERSION: u32 = 1;
}

/// Digests the code on disk, given the hook's folder and its handler.
type ReadCode = fn(&Path, &Path) -> Code;

/// Grants and checks consent for one workspace hook.
#[derive(Clone)]
pub struct Consent {
    file: PathBuf,
    manifest: Manifest,
    dir: PathBuf,
    pub(super) handler: PathBuf,
    read_code: ReadCode,
}

impl Consent {
    /// The record belongs to the hook's config entry, so that no edit to its name or folder starts afresh.
    pub(super) fn new(
        places: &Places,
        manifest: &Manifest,
        dir: &Path,
        handler: &Path,
        read_code: ReadCode,
    ) -> Self {
        let file = places.own(Record::NAME).join(text::digest(manifest.key()));
        Self {
            file,
            manifest: manifest.clone(),
            dir: dir.into(),
            handler: handler.into(),
            read_code,
        }
    }

    /// The file that [`Self::grant`] rewrites.
    pub fn file(&self) -> &Path {
        &self.file
    }

    /// Records the code that is on disk now as the code to run.
    pub fn grant(&self) -> Result<()> {
        let Code {
            files,
            folder,
            packages,
        } = (self.read_code)(&self.dir, &self.handler);
        let record = Record {
            hook: self.manifest.name.clone(),
            code: Code {
                files: self.relative(self.with_manifest(files)?),
                folder: self.relative(folder),
                packages: self.relative(packages),
            },
            events: self.manifest.events.clone(),
            export: self.manifest.export.clone(),
            matcher: self.manifest.matcher.clone(),
            time: Utc::now(),
        };
        files::write_private(&self.file, format::to_json(&record, None)?.as_bytes())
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
        if matches!(self.record(), Ok(None)) {
            None
        } else {
            self.verify().err()
        }
    }

    /// Fails unless the code on disk is what the operator enabled.
    pub(super) fn verify(&self) -> Result<()> {
        let now = (self.read_code)(&self.dir, &self.handler);
        let (approved, _) = self.approved(now.files)?;
        self.compare(&approved.packages, &now.packages)
    }

    /// What the operator enabled and when, if it has these [`Code::files`].
    pub(super) fn approved(&self, files: Digests) -> Result<(Code, DateTime<Utc>)> {
        let Some(Record { code, time, .. }) = self.record()? else {
            let problem = Diagnostic::new("this workspace hook's code has not been approved")
                .in_file(&self.handler);
            return Err(problem.fix(self.enable_again()));
        };
        let code = Code {
            files: self.absolute(code.files),
            folder: self.absolute(code.folder),
            packages: self.absolute(code.packages),
        };
        self.compare(&code.files, &self.with_manifest(files)?)?;
        Ok((code, time))
    }

    /// Puts back what the hook listened to when it was enabled. Without that, an edit could make a guard deaf.
    pub(super) fn restore(&self, manifest: &mut Manifest) {
        if let Ok(Some(record)) = self.record() {
            manifest.events = record.events;
            manifest.export = record.export;
            manifest.matcher = record.matcher;
        }
    }

    fn record(&self) -> Result<Option<Record>> {
        // Release 0.1 wrote only the hook's name.
        if files::holds(&self.file, &self.manifest.name) {
            return Ok(None);
        }
        let read = || {
            format::read_json::<Record>(&self.file)?
                .map(|json| format::parse(&json, &self.file))
                .transpose()
        };
        read().map_err(|problem| problem.fix(self.enable_again()))
    }

    fn enable_again(&self) -> String {
        format!(
            "review the hook, then run `clawhooks enable {}`",
            self.manifest.name
        )
    }

    fn compare(&self, approved: &Digests, now: &Digests) -> Result<()> {
        match first_difference(approved, now) {
            Some(path) => Err(changed(path).fix(self.enable_again())),
            None => Ok(()),
        }
    }

    fn with_manifest(&self, mut digests: Digests) -> Result<Digests> {
        if let Some(path) = files::find_named(&files::list_dir(&real_path(&self.dir))?, "HOOK.md") {
            let text = files::read_text(path, manifest::MAX_BYTES)?.unwrap_or_default();
            digests.insert(path.clone(), text::digest(text));
        }
        Ok(digests)
    }

    fn relative(&self, digests: Digests) -> Digests {
        let dir = real_path(&self.dir);
        let mut relative = Digests::new();
        for (path, digest) in digests {
            let shared = dir
                .iter()
                .zip(&path)
                .take_while(|(ours, its)| ours == its)
                .count();
            let up: PathBuf = dir.iter().skip(shared).map(|_| "..").collect();
            relative.insert(up.iter().chain(path.iter().skip(shared)).collect(), digest);
        }
        relative
    }

    fn absolute(&self, digests: Digests) -> Digests {
        let dir = real_path(&self.dir);
        digests
            .into_iter()
            .map(|(path, digest)| (files::user_path(dir.join(path), &dir), digest))
            .collect()
    }
}

/// The problem with code that the operator has not agreed to.
pub fn changed(path: &Path) -> Diagnostic {
    Diagnostic::new("has changed since this workspace hook was enabled")
        .in_file(path)
        .fix("review it, then run `clawhooks enable` for the hook again")
}
