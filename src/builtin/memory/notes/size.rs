//! The size limits of a note and of one message.

use std::borrow::Cow;

/// A conversation with more goes on in another note. This leaves room within 2 MiB for the header.
pub const MAX_NOTE_BYTES: usize = (2 << 20) - (16 << 10);
pub const MAX_MESSAGE_CHARS: usize = 64_000;

/// The start and the end of a text, which is where people write around what they paste.
pub fn shorten(text: &str, limit: usize) -> Cow<'_, str> {
    const GAP: &str = "\n[… shortened …]\n";
    let length = text.chars().count();
    if length <= limit {
        return text.into();
    }
    let kept = limit.saturating_sub(GAP.chars().count());
    let start: String = text.chars().take(kept * 2 / 3).collect();
    let end: String = text.chars().skip(length - kept / 3).collect();
    format!("{start}{GAP}{end}").into()
}
