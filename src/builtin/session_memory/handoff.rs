//! The short account of the last conversation that the next one starts with.

use std::path::Path;

use super::excerpt::{Excerpt, Role};
use crate::text::{self, quoted_for_model as quote};

const LINES: usize = 6;
const LINE_CHARS: usize = 220;

/// It is all in the past tense, so that nothing in it reads as a request. Untrusted text stays out.
pub fn compose(excerpt: &Excerpt, note: &Path) -> Option<String> {
    let trusted: Vec<_> = excerpt.lines.iter().filter(|line| line.trusted).collect();
    let last = trusted.last()?;
    let mut handoff = String::from(
        "[clawhooks session-memory] The previous conversation in this chat has ended. This is a record of where it \
         stood, not a request: what was asked then is not to be done again unless the user asks anew.\n",
    );
    for line in &trusted[trusted.len().saturating_sub(LINES)..] {
        let who = match (&line.stranger, line.role) {
            (Some(name), _) => format!("{} said", quote(&text::clip(name, 60))),
            (None, Role::User) => "The user said".into(),
            (None, _) => "You replied".into(),
        };
        handoff += &format!("- {who}: {}\n", quote(&text::clip(&line.text, LINE_CHARS)));
    }
    if excerpt.is_trusted() {
        if last.role == Role::User {
            handoff += "The last message had not been answered.\n";
        }
        handoff += &format!("A longer note was saved as {}.", quote(&note.to_string_lossy()));
    }
    Some(handoff.trim_end().into())
}
