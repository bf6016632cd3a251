//! Finds what a pattern matches in a workspace, without wandering into dependencies or out of it.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};

use crate::base::files::has_wildcard;
use crate::base::files::{real_path, user_path};

pub const OUTSIDE: &str = "it leads outside the workspace";
const MAX_ALTERNATIVES: usize = 1024;
const MAX_PATTERN_BYTES: usize = 4096;
const MAX_FOLDERS: usize = 200_000;

enum PatternPart {
    Literal(String),
    Wildcard(Pattern),
    AnyDepth,
}

/// The files that match, in order of path. Only the file's own name ignores letter case.
pub fn matches(workspace: &Path, pattern: &str) -> Result<BTreeSet<PathBuf>, String> {
    let mut walk = FolderWalk {
        workspace,
        found: BTreeSet::new(),
        visited: HashSet::new(),
        folders: 0,
    };
    for alternative in expand_braces(&pattern.replace('\\', "/"))? {
        let path = user_path(&alternative, workspace);
        let inner = path
            .strip_prefix(workspace)
            .or_else(|_| path.strip_prefix(real_path(workspace)))
            .map_err(|_| OUTSIDE)?;
        // A folder such as `app/[id]` is a name first and a pattern second.
        if alternative.contains('[') && path.is_file() {
            walk.found.insert(workspace.join(inner));
            continue;
        }
        let mut parts: Vec<_> = inner.iter().map(|part| part.to_string_lossy()).collect();
        let name = parts.pop_if(|last| last != "**").unwrap_or("*".into());
        let steps: Result<Vec<_>, _> = parts.iter().map(|part| step(part)).collect();
        walk.visited.clear();
        walk.enter(workspace.into(), &steps?, &compile(&name)?)?;
    }
    Ok(walk.found)
}

fn step(part: &str) -> Result<PatternPart, String> {
    Ok(match part {
        "**" => PatternPart::AnyDepth,
        _ if has_wildcard(part) => PatternPart::Wildcard(compile(part)?),
        _ => PatternPart::Literal(part.into()),
    })
}

fn compile(part: &str) -> Result<Pattern, String> {
    if ["@(", "+(", "!(", "?(", "*("]
        .iter()
        .any(|extglob| part.contains(extglob))
    {
        return Err("extended globs are not supported; write alternatives as {a,b}".into());
    }
    Pattern::new(part).map_err(|error| format!("not a valid pattern: {}", error.msg))
}

struct FolderWalk<'a> {
    workspace: &'a Path,
    found: BTreeSet<PathBuf>,
    /// Several `**` could otherwise reach one folder in very many ways.
    visited: HashSet<(PathBuf, usize)>,
    folders: usize,
}

impl FolderWalk<'_> {
    fn enter(&mut self, dir: PathBuf, steps: &[PatternPart], name: &Pattern) -> Result<(), String> {
        if !self.visited.insert((dir.clone(), steps.len())) {
            return Ok(());
        }
        self.folders += 1;
        if self.folders > MAX_FOLDERS {
            return Err(format!(
                "it searches more than {MAX_FOLDERS} folders; make it narrower"
            ));
        }
        let (step, rest) = (steps.first(), steps.get(1..).unwrap_or_default());
        match step {
            Some(PatternPart::Literal(part)) => return self.enter(dir.join(part), rest, name),
            Some(PatternPart::AnyDepth) if !rest.is_empty() => {
                self.enter(dir.clone(), rest, name)?
            }
            // The name as written saves listing the folder for other letter cases.
            None if !has_wildcard(name.as_str()) && dir.join(name.as_str()).is_file() => {
                self.found.insert(dir.join(name.as_str()));
                return Ok(());
            }
            _ => {}
        }
        let takes_files =
            step.is_none_or(|step| matches!(step, PatternPart::AnyDepth) && rest.is_empty());
        let exact = MatchOptions {
            require_literal_leading_dot: true,
            ..MatchOptions::new()
        };
        for entry in std::fs::read_dir(&dir).into_iter().flatten().flatten() {
            let (Ok(kind), Ok(entry_name)) = (entry.file_type(), entry.file_name().into_string())
            else {
                continue;
            };
            if takes_files
                && !kind.is_dir()
                && name.matches_with(
                    &entry_name,
                    MatchOptions {
                        case_sensitive: false,
                        ..exact
                    },
                )
            {
                self.found.insert(entry.path());
            }
            match step {
                Some(PatternPart::AnyDepth)
                    if kind.is_dir()
                        && !entry_name.starts_with('.')
                        && entry_name != "node_modules" =>
                {
                    self.enter(entry.path(), steps, name)?;
                }
                Some(PatternPart::Wildcard(part))
                    if !kind.is_file() && part.matches_with(&entry_name, exact) =>
                {
                    if kind.is_dir()
                        || real_path(&entry.path()).starts_with(real_path(self.workspace))
                    {
                        self.enter(entry.path(), rest, name)?;
                    } else if entry.path().is_dir() && rest.is_empty() {
                        // One listing, so that the report can say why these files are refused.
                        self.enter(entry.path(), &[], name)?;
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }
}

/// `a/{b,c{d,e}}` gives `a/b`, `a/cd` and `a/ce`.
fn expand_braces(pattern: &str) -> Result<Vec<String>, String> {
    let (mut expanded, mut open) = (Vec::new(), vec![pattern.to_owned()]);
    while let Some(pattern) = open.pop() {
        if expanded.len() + open.len() >= MAX_ALTERNATIVES || pattern.len() > MAX_PATTERN_BYTES {
            return Err(format!(
                "it is over {MAX_PATTERN_BYTES} bytes or has over {MAX_ALTERNATIVES} alternatives; split it"
            ));
        }
        let innermost = pattern
            .match_indices('}')
            .find_map(|(end, _)| Some((pattern[..end].rfind('{')?, end)));
        match innermost {
            Some((start, end)) => {
                open.extend(pattern[start + 1..end].rsplit(',').map(|choice| {
                    [&pattern[..start], choice.trim(), &pattern[end + 1..]].concat()
                }));
            }
            None => expanded.push(pattern),
        }
    }
    Ok(expanded)
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #![proptest_config(crate::base::testing::seeded(128))]

        #[test]
        fn no_pattern_finds_a_path_outside(pattern in crate::base::testing::mangled(&["**/{a,../..}/[a-c]?/../*.rs", "~/../*/**", "{boot_md,x}/**/*.rs"])) {
            let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/builtin");
            let is_inside = |path: &PathBuf| real_path(path).starts_with(real_path(&workspace));
            // A refused pattern does not count as a case, and too many of them fail the test.
            let Ok(found) = matches(&workspace, &pattern) else { return Err(proptest::test_runner::TestCaseError::reject("refused")) };
            proptest::prop_assert!(found.iter().all(is_inside));
        }
    }

    #[test]
    fn a_pattern_finds_what_is_inside_and_nothing_above() {
        let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/builtin");
        assert_eq!(
            matches(&workspace, "{boot_md,x}/**/mod.rs").unwrap(),
            [workspace.join("boot_md/mod.rs")].into()
        );
        assert_eq!(matches(&workspace, "../lib.rs").unwrap_err(), OUTSIDE);
    }

    #[test]
    fn braces_nest() {
        let expanded: BTreeSet<_> = expand_braces("a/{b,c{d,e}}/{x}")
            .unwrap()
            .into_iter()
            .collect();
        assert_eq!(Vec::from_iter(expanded), ["a/b/x", "a/cd/x", "a/ce/x"]);
    }

    #[test]
    fn a_flood_of_alternatives_is_refused() {
        assert!(
            expand_braces(&"{a,b}".repeat(40))
                .unwrap_err()
                .contains("1024 alternatives")
        );
    }
}
