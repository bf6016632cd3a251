//! Gathers what each finder takes for a secret, and replaces it.

use std::borrow::Cow;
use std::ops::Range;

use super::{exact, labelled, numbers, seeds, shapes, tables};

/// What stands in a secret's place.
pub const MARKER: &str = "[secret redacted]";

/// The text with every secret replaced by [`MARKER`].
pub fn mask(text: &str) -> Cow<'_, str> {
    replace(text, secrets_in(text))
}

/// Where the secrets are, by their starts. They may overlap.
pub fn secrets_in(text: &str) -> Vec<Range<usize>> {
    let mut secrets = shapes::find(text);
    secrets.extend(labelled::find(text));
    secrets.extend(tables::find(text));
    secrets.extend(numbers::find(text));
    secrets.extend(seeds::find(text));
    secrets.extend(exact::find(text));
    secrets.sort_by_key(|secret| secret.start);
    secrets
}

pub fn replace(text: &str, secrets: Vec<Range<usize>>) -> Cow<'_, str> {
    if secrets.is_empty() {
        return text.into();
    }
    let (mut masked, mut done) = (String::with_capacity(text.len()), 0);
    for secret in secrets {
        if secret.start >= done {
            masked.push_str(&text[done..secret.start]);
            masked.push_str(MARKER);
        }
        done = done.max(secret.end);
    }
    (masked + &text[done..]).into()
}

/// The start of a text, masked before it is cut so that no secret is cut out of recognition.
pub fn excerpt(text: &str, chars: usize) -> String {
    let text = text.trim();
    let start = &text[..text.floor_char_boundary(chars.saturating_mul(4).saturating_add(4096))];
    crate::base::text::clip(&mask(start), chars).into()
}
