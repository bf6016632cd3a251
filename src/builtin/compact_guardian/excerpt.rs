//! Cuts conversation text down for a snapshot without letting a secret through.

use std::borrow::Cow;

use crate::{redact, text};

/// The start of a text, masked before it is cut so that no secret is cut out of recognition.
pub fn excerpt(text: &str, chars: usize) -> String {
    let text = text.trim();
    let start = &text[..text.floor_char_boundary(chars * 4 + 4096)];
    text::clip(&redact::mask(start), chars).into()
}

/// What `pick` takes from the text once that is masked as a whole, since a secret's label may stand
/// outside the part that is taken. Most texts give nothing, and are never masked.
pub fn from_masked<T>(text: &str, pick: impl Fn(&str) -> Option<T>) -> Option<T> {
    let picked = pick(text)?;
    match redact::mask(text) {
        Cow::Borrowed(_) => Some(picked),
        Cow::Owned(masked) => pick(&masked),
    }
}
