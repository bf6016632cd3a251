//! The regular expressions of `text` and `lacks`.

use std::collections::BTreeMap;
use std::sync::Arc;

use fancy_regex::{Expr, LookAround, Regex, RegexBuilder};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

/// Look-around backtracks, so a search of one line gives up after this many steps.
const MAX_STEPS: usize = 200_000;
const MAX_COMPILED_BYTES: usize = 2 << 20;
const MAX_KEPT: usize = 1000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct TextPattern(String);

impl TextPattern {
    pub fn new(source: &str) -> Result<Self, fancy_regex::Error> {
        let pattern = Self(source.into());
        pattern.compiled().map(|_| pattern)
    }

    /// Finds these words as they are, in any letter case.
    pub fn words(words: &str) -> Self {
        Self(format!("(?i){}", fancy_regex::escape(words)))
    }

    /// Finds this person among the recipients. One who is given by a number alone may be anybody.
    pub fn recipient(name: &str) -> Self {
        Self(format!(
            r"(?i)^to: (.*{}|[-+0-9 ]+$)",
            fancy_regex::escape(name)
        ))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether a line of the text matches. `None` means that the search gave up.
    pub fn is_in(&self, text: &str) -> Option<bool> {
        // Compiling takes a hundred times as long as this look.
        let needed = Expr::parse_tree(&self.0)
            .ok()
            .and_then(|tree| needed_by(&tree.expr));
        let may_match = |text: &str| {
            needed
                .as_ref()
                .is_none_or(|needed| needed.iter().any(|piece| piece.is_in(text)))
        };
        if !may_match(text) {
            return Some(false);
        }
        let regex = self.compiled().ok()?;
        if self.spans_lines() && regex.is_match(text).ok()? {
            return Some(true);
        }
        for line in text.lines().filter(|line| may_match(line)) {
            if regex.is_match(line).ok()? {
                return Some(true);
            }
        }
        Some(false)
    }

    fn spans_lines(&self) -> bool {
        let source = self.0.replace(r"[^\n]", "");
        [r"\n", r"[\s\S]", "(?s", "(?is"]
            .iter()
            .any(|mark| source.contains(mark))
    }

    /// Whether it looks for what stands between programs, such as a pipe.
    pub fn is_about_shell_syntax(&self) -> bool {
        [r"\|", "[|]", "&&", ">", "<<", r"\$\("]
            .iter()
            .any(|mark| self.0.contains(mark))
    }

    fn compiled(&self) -> Result<Arc<Regex>, fancy_regex::Error> {
        static KEPT: Mutex<BTreeMap<String, Arc<Regex>>> = Mutex::new(BTreeMap::new());
        if let Some(regex) = KEPT.lock().get(&self.0) {
            return Ok(regex.clone());
        }
        let mut builder = RegexBuilder::new(&self.0);
        builder
            .backtrack_limit(MAX_STEPS)
            .delegate_size_limit(MAX_COMPILED_BYTES);
        let regex = Arc::new(builder.build()?);
        let mut kept = KEPT.lock();
        if kept.len() == MAX_KEPT {
            kept.clear();
        }
        kept.insert(self.0.clone(), regex.clone());
        Ok(regex)
    }
}

/// Literal text in a pattern.
#[derive(Default)]
struct Piece {
    text: String,
    ignores_case: bool,
}

impl Piece {
    fn is_in(&self, text: &str) -> bool {
        if !self.ignores_case {
            return text.contains(&self.text);
        }
        let wanted = self.text.as_bytes();
        let (lower, upper) = (
            wanted[0].to_ascii_lowercase(),
            wanted[0].to_ascii_uppercase(),
        );
        memchr::memchr2_iter(lower, upper, text.as_bytes())
            .filter_map(|start| text.as_bytes().get(start..start + wanted.len()))
            .any(|found| found.eq_ignore_ascii_case(wanted))
    }
}

/// Pieces of which every match has one. `None` if there are no such.
fn needed_by(expr: &Expr) -> Option<Vec<Piece>> {
    match expr {
        Expr::Literal { .. } => needed_in_sequence(std::slice::from_ref(expr)),
        Expr::Concat(parts) => needed_in_sequence(parts),
        Expr::Alt(choices) => Some(
            choices
                .iter()
                .map(needed_by)
                .collect::<Option<Vec<_>>>()?
                .into_iter()
                .flatten()
                .collect(),
        ),
        Expr::Group(inner) => needed_by(inner),
        Expr::LookAround(inner, LookAround::LookAhead | LookAround::LookBehind) => needed_by(inner),
        Expr::Repeat { child, lo: 1.., .. } => needed_by(child),
        _ => None,
    }
}

fn needed_in_sequence(parts: &[Expr]) -> Option<Vec<Piece>> {
    let mut candidates = Vec::new();
    let mut piece = Piece::default();
    for part in parts {
        match part {
            Expr::Literal { val, casei }
                if !casei || val.is_ascii() || val.to_uppercase() == val.to_lowercase() =>
            {
                piece.text += val;
                piece.ignores_case |= casei;
            }
            Expr::Literal { .. } => candidates.push(vec![std::mem::take(&mut piece)]),
            other => {
                candidates.push(vec![std::mem::take(&mut piece)]);
                candidates.extend(needed_by(other));
            }
        }
    }
    candidates.push(vec![piece]);
    let shortest = |pieces: &Vec<Piece>| {
        pieces
            .iter()
            .map(|piece| piece.text.len())
            .min()
            .unwrap_or(0)
    };
    candidates
        .into_iter()
        .max_by_key(shortest)
        .filter(|pieces| shortest(pieces) > 0)
}
