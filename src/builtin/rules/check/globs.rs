//! The globs of `path` and `branch`.

use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern, PatternError};

use crate::base::files::has_wildcard;
use crate::model::effects::disk::brace_choices;

/// The folders that globs start in.
#[derive(Clone, Copy)]
pub struct Bases<'a> {
    pub root: &'a Path,
    pub home: Option<&'a Path>,
    /// Whether `**/name` also matches outside the root.
    pub is_open: bool,
}

pub fn validate(glob: &str) -> Result<(), PatternError> {
    brace_choices(glob)
        .iter()
        .try_for_each(|choice| Pattern::new(choice).map(drop))
}

pub fn matches_branch(glob: &str, branch: &str) -> bool {
    let matches =
        |choice: &String| Pattern::new(choice).is_ok_and(|pattern| pattern.matches(branch));
    glob == branch || brace_choices(glob).iter().any(matches)
}

impl Bases<'_> {
    /// A glob that ends in a folder's name matches all that is in it.
    pub fn matches(&self, glob: &str, path: &Path) -> bool {
        let Some((base, glob)) = self.base_of(glob) else {
            return false;
        };
        let relative = match path.strip_prefix(base) {
            Ok(relative) => relative,
            Err(_) if self.is_open && glob.starts_with("**/") => {
                path.strip_prefix("/").unwrap_or(path)
            }
            Err(_) => return false,
        };
        if glob.contains('{') {
            return brace_choices(glob)
                .iter()
                .any(|choice| matches_relative(choice, relative));
        }
        matches_relative(glob, relative)
    }

    /// The folders that hold all that the glob matches. The root itself is left out.
    pub fn fixed_folders(&self, glob: &str) -> Vec<PathBuf> {
        let Some((base, glob)) = self.base_of(glob) else {
            return Vec::new();
        };
        let fixed = |choice: &String| {
            choice
                .split('/')
                .take_while(|name| !has_wildcard(name))
                .collect::<PathBuf>()
        };
        let folders = brace_choices(glob)
            .iter()
            .map(fixed)
            .collect::<Vec<_>>()
            .into_iter();
        folders
            .filter(|folder| folder != Path::new(""))
            .map(|folder| base.join(folder))
            .collect()
    }

    fn base_of<'g>(&self, glob: &'g str) -> Option<(&Path, &'g str)> {
        match glob.split_once('/') {
            _ if glob == "~" => Some((self.home?, "**")),
            Some(("~", rest)) => Some((self.home?, rest)),
            Some((".", rest)) => Some((self.root, rest)),
            Some(("", rest)) => {
                // As in `.gitignore`, people write `/dist` for the project's own.
                let first = rest.split('/').next().unwrap_or_default();
                let is_absolute =
                    Path::new("/").join(first).exists() && !self.root.join(first).exists();
                Some((
                    if is_absolute {
                        Path::new("/")
                    } else {
                        self.root
                    },
                    rest,
                ))
            }
            _ => Some((self.root, glob)),
        }
    }
}

fn matches_relative(glob: &str, path: &Path) -> bool {
    let folder = glob.strip_suffix("/**").or(glob.strip_suffix('/'));
    let named = folder.unwrap_or(glob);
    // Brackets may be a part of the name, as in `app/[id]`.
    if path.starts_with(named) {
        return true;
    }
    if !may_match(named, path) {
        return false;
    }
    let Ok(pattern) = Pattern::new(named) else {
        return false;
    };
    let ends_in_wildcard = has_wildcard(named.rsplit('/').next().unwrap_or(named));
    let is_folder = folder.is_some() || !ends_in_wildcard;
    // `*/**` is for what lies in folders, and `README.md` is none.
    let skips_file = folder.is_some() && ends_in_wildcard && path.extension().is_some();
    let options = MatchOptions {
        // A set such as `[A-Z]` is there to tell the cases apart.
        case_sensitive: named.contains('['),
        require_literal_separator: true,
        require_literal_leading_dot: false,
    };
    let places = path
        .ancestors()
        .skip(usize::from(skips_file))
        .take(if is_folder { usize::MAX } else { 1 });
    places
        .filter(|place| *place != Path::new(""))
        .any(|place| pattern.matches_path_with(place, options))
}

/// Most globs are for other files, which their plain letters show with nothing compiled.
fn may_match(glob: &str, path: &Path) -> bool {
    let (before_sets, _) = glob.split_once('[').unwrap_or((glob, ""));
    let path = path.as_os_str().as_encoded_bytes();
    let pieces = before_sets.as_bytes().split(|byte| b"*?/".contains(byte));
    pieces.filter(|piece| !piece.is_empty()).all(|piece| {
        path.windows(piece.len())
            .any(|found| found.eq_ignore_ascii_case(piece))
    })
}
