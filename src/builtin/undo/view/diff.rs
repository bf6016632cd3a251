//! What a restore would change, line by line.

use std::time::Duration;

use super::shown;
use crate::base::text;
use crate::builtin::undo::entry::{Content, Stat};
use crate::builtin::undo::{Choice, Copies, Entry};

const MAX_BYTES: u64 = 4 << 20;
const PATIENCE: Duration = Duration::from_secs(2);

/// From the files as they are now to the files as they would be.
pub fn diff(copies: &Copies, choice: &Choice) -> String {
    let mut all = String::new();
    for entry in copies.plan(choice).steps {
        let (now, name) = (
            Stat::of(entry.path()),
            shown(entry.path(), choice.work.root()),
        );
        if entry.is_folder() || now.is_folder() {
            continue;
        }
        let Some((present, restored)) = texts(copies, &entry, &now) else {
            all += &format!("{name} differs, and is too large or no text\n");
            continue;
        };
        let side = |exists, side| {
            if exists {
                format!("{side}/{name}")
            } else {
                "/dev/null".into()
            }
        };
        let changes = similar::TextDiff::configure()
            .timeout(PATIENCE)
            .diff_lines(&present, &restored);
        let changes = changes
            .unified_diff()
            .header(
                &side(now.exists(), "now"),
                &side(!entry.is_new(), "restored"),
            )
            .to_string();
        all += &if changes.is_empty() {
            format!("{name} differs in no line\n")
        } else {
            changes
        };
    }
    text::printable(&all).into()
}

fn texts(copies: &Copies, entry: &Entry, now: &Stat) -> Option<(String, String)> {
    if now.size.max(entry.before.size) > MAX_BYTES {
        return None;
    }
    let as_link =
        |target: &std::path::Path| format!("a link to {}\n", target.display()).into_bytes();
    let present = match entry.path().read_link() {
        Ok(target) => as_link(&target),
        Err(_) if now.kind().is_file() => std::fs::read(entry.path()).ok()?,
        Err(_) => Vec::new(),
    };
    let mut restored = Vec::new();
    match &entry.content {
        Content::Link(target) => restored = as_link(target.get()),
        _ => copies.objects.write(entry, &mut restored).ok()?,
    }
    let as_text = |bytes| {
        String::from_utf8(bytes)
            .ok()
            .filter(|text| !text.contains('\0'))
    };
    as_text(present).zip(as_text(restored))
}
