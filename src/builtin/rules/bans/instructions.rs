//! Finds the bans in an instruction file, such as `CLAUDE.md`.

use super::ban::{Ban, Origin};
use super::parse::bans_in;
use crate::base::language::Phrase;

/// Code blocks, comments, quotations and examples have none.
pub fn bans_in_file(name: &str, text: &str) -> Vec<Ban> {
    let text = text
        .replace("\r\n", "\n")
        .replace('\r', "\n")
        .replace('\u{a0}', " ");
    let mut bans = Vec::new();
    // The mark that ends the block that we are in.
    let mut closing: Option<&str> = None;
    let (mut heading, mut in_examples) = ("", false);
    for (index, line) in text.lines().map(str::trim).enumerate() {
        if let Some(mark) = closing {
            closing = closing.filter(|_| !line.contains(mark));
            continue;
        }
        if let Some((opening, mark)) = [
            ("```", "```"),
            ("~~~", "~~~"),
            ("<!--", "-->"),
            ("<example", "</example"),
        ]
        .into_iter()
        .find(|(opening, _)| line.starts_with(opening))
        {
            closing = Some(mark).filter(|mark| !line[opening.len()..].contains(mark));
            continue;
        }
        let words = line.trim_start_matches(|c: char| {
            c.is_ascii_digit()
                || "#-*+>.)[] ".contains(c)
                || (!c.is_alphanumeric() && !c.is_ascii())
        });

        let is_item = line.starts_with(['-', '+'])
            || line.starts_with("* ")
            || line.starts_with(|c: char| c.is_ascii_digit());
        if !is_item && !line.is_empty() {
            heading = if Phrase::BanHeading.is_in(words) {
                words.trim_end_matches([':', '：', '*'])
            } else {
                ""
            };
            in_examples = (line.starts_with('#') || line.ends_with(':'))
                && Phrase::Example.is_in(words)
                || (in_examples && !line.starts_with('#') && !line.ends_with(':'));
        }
        let origin = Origin::File(format!("{name}:{}", index + 1));
        let words = words
            .split_at(
                Phrase::Example
                    .regex()
                    .find(words)
                    .map_or(words.len(), |example| example.start()),
            )
            .0;
        let own = bans_in(words, &origin);
        if !in_examples {
            bans.extend(if own.is_empty() && is_item && !heading.is_empty() {
                bans_in(&format!("{heading} {words}"), &origin)
            } else {
                own
            });
        }
    }
    bans
}
