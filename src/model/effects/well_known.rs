//! Files whose change is a harm in itself, such as `~/.claude/settings.json` and `MEMORY.md`.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use super::disk::Disk;
use super::effect::Effect;
use super::harms::{self, Harm, names_path};
use super::pattern::is_like;
use crate::base::files::file_name;
use crate::base::files::has_wildcard;

const SECRET_NAMES: [&str; 16] = [
    ".envrc",
    ".dev.vars",
    ".netrc",
    ".npmrc",
    ".pypirc",
    ".pgpass",
    ".git-credentials",
    "credentials",
    "credentials.json",
    "secrets.yaml",
    "secrets.yml",
    "secrets.json",
    "secrets.toml",
    "id_rsa",
    "id_ecdsa",
    "id_ed25519",
];
const SECRET_ENDINGS: [&str; 3] = [".env", ".pem", ".key"];
const EXAMPLE_WORDS: [&str; 6] = [
    "example", "sample", "template", "dist", "defaults", "schema",
];

/// Whether its name says that it holds secrets.
pub fn is_secret_file(path: &Path) -> bool {
    let name = file_name(path).to_ascii_lowercase();
    let is_secret = SECRET_NAMES.contains(&name.as_str())
        || name.starts_with(".env.")
        || SECRET_ENDINGS.iter().any(|ending| name.ends_with(ending));
    let mut words = name.split(['.', '-', '_']);
    is_secret && !words.any(|word| EXAMPLE_WORDS.contains(&word))
}

/// Knows a file by its real path, by the path that the call spells, and by a link that leads to it.
pub struct WellKnown<'a> {
    disk: &'a Disk<'a>,
    linked_settings: OnceCell<Vec<PathBuf>>,
}

impl<'a> WellKnown<'a> {
    pub fn new(disk: &'a Disk<'a>) -> Self {
        Self {
            disk,
            linked_settings: OnceCell::new(),
        }
    }

    pub fn is_agent_setting(&self, path: &Path, effect: &Effect) -> bool {
        let is_linked = |real: &PathBuf| {
            real.parent() == path.parent() && is_like(file_name(real), file_name(path))
        };
        self.is_among(harms::AGENT_SETTINGS.changes, path, effect)
            || (!effect.is_remote() && self.linked_settings().iter().any(is_linked))
    }

    pub fn harm_of_overwrite(&self, path: &Path, effect: &Effect) -> Option<&'static Harm> {
        let mut harms = Harm::all().filter(|harm| !harm.overwrites.is_empty());
        harms.find(|harm| self.is_among(harm.overwrites, path, effect))
    }

    fn is_among(&self, patterns: &str, path: &Path, effect: &Effect) -> bool {
        names_path(patterns, path)
            || names_path(patterns, effect.site.join(&effect.written).as_ref())
    }

    /// People keep their settings in a repository of dotfiles, and link to the files or to their folder.
    fn linked_settings(&self) -> &[PathBuf] {
        self.linked_settings.get_or_init(|| {
            if !self.disk.can_look() {
                return Vec::new();
            }
            let patterns = || harms::AGENT_SETTINGS.changes.split_ascii_whitespace();
            let places = self
                .disk
                .anchors()
                .flat_map(|base| patterns().map(|pattern| base.join(pattern)));
            places.flat_map(|place| behind_links(&place)).collect()
        })
    }
}

/// Where a place's links lead. Its last name may have wildcards.
fn behind_links(place: &Path) -> Vec<PathBuf> {
    let (folder, name) = (place.parent().unwrap_or(place), file_name(place));
    let mut links = vec![place.to_owned()];
    if has_wildcard(name) {
        let entries = folder.read_dir().into_iter().flatten().flatten();
        links = entries.map(|entry| entry.path()).collect();
        links.retain(|path| is_like(name, file_name(path)));
    }
    links.retain(|path| path.is_symlink());
    let mut real: Vec<_> = links
        .iter()
        .filter_map(|link| link.canonicalize().ok())
        .collect();
    if folder.is_symlink() {
        real.extend(folder.canonicalize().map(|folder| folder.join(name)));
    }
    real
}
