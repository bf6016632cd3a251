//! The bans that hold in a session: those of the owner's rules, of the instruction files, and of the task at hand.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::bans::{Ban, Origin, bans_in, bans_in_file};
use super::rule::Rule;
use super::rule_store::RuleStore;
use super::rulebook::Rulebook;
use super::wording;
use crate::base::diagnostic::Result;
use crate::base::files::{self, Stamp, file_name, user_path};
use crate::base::language::Phrase;

use crate::base::redact;
use crate::base::text::digest;
use crate::model::store::Stored;

const MAX_FILE_BYTES: u64 = 4 << 20;
const MAX_FILES: usize = 100;

/// Reading wording is slow, so it is done only when a file has changed.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Enforced {
    /// A digest of how the files looked.
    signature: String,
    /// The files that the instruction files bring in with `@path`.
    imports: Vec<PathBuf>,
    standing: Vec<Ban>,
    pub limits: Vec<Ban>,
}

impl Stored for Enforced {
    const NAME: &str = "enforced";
    const VERSION: u32 = 1;
    const KEPT_FOR: Option<Duration> = Some(Duration::from_secs(30 * 24 * 3600));
    const IS_DISPOSABLE: bool = true;
    const QUOTES_CONVERSATION: bool = true;

    fn forget(&mut self, is_forgotten: &dyn Fn(&str) -> bool) -> usize {
        let lists = [&mut self.standing, &mut self.limits];
        lists
            .into_iter()
            .map(|bans| bans.extract_if(.., |ban| is_forgotten(&ban.text)).count())
            .sum()
    }
}

impl Enforced {
    pub fn all(&self) -> impl Iterator<Item = &Ban> {
        self.standing.iter().chain(&self.limits)
    }

    pub fn is_current(&self, rule_store: &RuleStore, instruction_files: &[PathBuf]) -> bool {
        self.signature == self.signature_of(rule_store, instruction_files)
    }

    /// Reads the rules and the files anew. A file that cannot be read is an error, once the others are read.
    pub fn refresh(&mut self, rule_store: &RuleStore, instruction_files: &[PathBuf]) -> Result<()> {
        let book = rule_store.load();
        self.standing = book.as_ref().map(bans_of).unwrap_or_default();
        let mut result = book.map(drop);
        let mut paths = instruction_files.to_vec();
        let mut index = 0;
        while let Some(path) = paths.get(index).cloned() {
            index += 1;
            let text = files::read_text(&path, MAX_FILE_BYTES)
                .inspect_err(|problem| result = Err(problem.clone()))
                .ok()
                .flatten()
                .unwrap_or_default();
            self.standing.extend(
                bans_in_file(file_name(&path), &text)
                    .into_iter()
                    .map(|ban| Ban {
                        text: redact::mask(&ban.text).into(),
                        ..ban
                    }),
            );
            for import in imports_in(&text, &path) {
                if !paths.contains(&import) && paths.len() < MAX_FILES {
                    paths.push(import);
                }
            }
        }
        self.imports = paths.split_off(instruction_files.len());
        self.signature = self.signature_of(rule_store, instruction_files);
        result
    }

    /// Empty if there is no file, so that such a session needs no record.
    fn signature_of(&self, rule_store: &RuleStore, instruction_files: &[PathBuf]) -> String {
        let books = rule_store.files();
        let stamps: Vec<_> = books
            .iter()
            .chain(instruction_files)
            .chain(&self.imports)
            .map(Stamp::of)
            .filter(Stamp::exists)
            .collect();
        if stamps.is_empty() {
            String::new()
        } else {
            digest(format!("{} {stamps:?}", env!("CARGO_PKG_VERSION")))
        }
    }
}

/// The bans of a book's rules, leaving out the rules that the owner has since withdrawn.
pub fn bans_of(book: &Rulebook) -> Vec<Ban> {
    let withdraws =
        |later: &Rule| wording::is_permission(&later.text) || Phrase::TakesBack.is_in(&later.text);
    let stands = |rule: &Rule| {
        rule.lasts()
            && (rule.pinned
                || !book
                    .rules
                    .iter()
                    .any(|later| later.amends.contains(&rule.id) && withdraws(later)))
    };
    let rules = book
        .numbered()
        .into_iter()
        .enumerate()
        .filter(|(_, rule)| stands(rule));
    rules
        .flat_map(|(index, rule)| {
            bans_in(
                &rule.text,
                &Origin::Rule {
                    number: index + 1,
                    said_at: rule.said_at,
                    is_shared: rule.is_shared,
                },
            )
        })
        .collect()
}

fn imports_in(text: &str, file: &Path) -> Vec<PathBuf> {
    let names = text
        .split_whitespace()
        .filter_map(|word| word.strip_prefix('@'))
        .filter(|name| name.ends_with(".md"));
    names
        .map(|name| user_path(name, file.parent().unwrap_or(file)))
        .collect()
}
