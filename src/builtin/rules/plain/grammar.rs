//! Matches text against the sections of `forms.txt`. It compiles nothing, so a short-lived process can afford it.

use std::sync::LazyLock;

use crate::base::text::is_han;

const FORMS: &str = include_str!("forms.txt");
/// A longer sentence is not plain.
const MAX_BYTES: usize = 240;
const MAX_FREE_WORDS: usize = 6;
const USUAL_BRANCHES: [&str; 8] = [
    "main",
    "master",
    "develop",
    "dev",
    "trunk",
    "production",
    "staging",
    "release",
];

/// Something that a line has noted: an act, a mark, or what a slot took.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Note<'t> {
    Act(&'static str),
    Mark(&'static str),
    Branch(&'t str),
    Path(&'t str),
    Command(&'t str),
    Flag(&'t str),
    Person(&'t str),
    Word(&'t str),
}

/// What is left of the text, and what has been noted before that.
type Progress<'t> = (&'t str, Vec<Note<'t>>);

/// The notes of a section that accounts for the whole sentence.
pub fn whole<'t>(section: &str, sentence: &'t str) -> Option<Vec<Note<'t>>> {
    if sentence.len() > MAX_BYTES {
        return None;
    }
    let ways = section_at(section, &(sentence, Vec::new()));
    ways.into_iter()
        .find(|(rest, _)| rest.trim().is_empty())
        .map(|(_, notes)| notes)
}

/// What follows a section with which the text starts.
pub fn after<'t>(section: &str, text: &'t str) -> Option<&'t str> {
    let start = &text[..text.floor_char_boundary(MAX_BYTES)];
    let left = section_at(section, &(start, Vec::new()))
        .into_iter()
        .map(|(rest, _)| rest.len())
        .min()?;
    Some(&text[start.len() - left..])
}

/// Whether one of a section's single words stands anywhere in the text.
pub fn has_word_of(section: &str, text: &str) -> bool {
    let text = text.to_lowercase();
    let stands_alone = |word: &str| {
        let is_start = |at: usize| !word.is_ascii() || !text[..at].ends_with(is_word_char);
        text.match_indices(word)
            .any(|(at, _)| is_start(at) && literal(word, &text[at..]).is_some())
    };
    lines_of(section)
        .iter()
        .flat_map(|line| line.split('|'))
        .any(stands_alone)
}

fn lines_of(section: &str) -> &'static [&'static str] {
    static SECTIONS: LazyLock<Vec<(&str, Vec<&str>)>> = LazyLock::new(|| {
        let named = FORMS
            .split("\n[")
            .filter_map(|section| section.split_once("]\n"));
        let is_form = |line: &&str| !line.is_empty() && !line.starts_with('#');
        named
            .map(|(name, body)| (name, body.lines().filter(is_form).collect()))
            .collect()
    });
    let found = SECTIONS.iter().find(|(name, _)| *name == section);
    &found.expect("the tests read every form").1
}

fn section_at<'t>(section: &str, start: &Progress<'t>) -> Vec<Progress<'t>> {
    let mut ends = Vec::new();
    for line in lines_of(section) {
        let mut pieces = line.split(' ');
        let mut ways = vec![start.clone()];
        while !ways.is_empty()
            && let Some(piece) = pieces.next().filter(|piece| *piece != "=>")
        {
            ways = ways.iter().flat_map(|way| piece_at(piece, way)).collect();
        }
        for (_, notes) in &mut ways {
            notes.extend(
                pieces
                    .clone()
                    .map(|word| word.strip_prefix('+').map_or(Note::Act(word), Note::Mark)),
            );
        }
        ends.append(&mut ways);
    }
    // Of the ways that end in one place, the first counts. That keeps repeats from multiplying.
    let mut seen = Vec::new();
    ends.retain(|(rest, _)| {
        !seen.contains(&rest.len()) && {
            seen.push(rest.len());
            true
        }
    });
    ends
}

fn piece_at<'t>(piece: &str, way: &Progress<'t>) -> Vec<Progress<'t>> {
    if let Some(once) = piece.strip_suffix('?') {
        return [piece_at(once, way), vec![way.clone()]].concat();
    }
    if let Some(once) = piece.strip_suffix('*') {
        let mut ways = vec![way.clone()];
        let mut next = 0;
        while let Some(way) = ways.get(next) {
            let mut further = piece_at(once, way);
            further.retain(|(rest, _)| ways.iter().all(|(known, _)| known.len() != rest.len()));
            ways.append(&mut further);
            next += 1;
        }
        return ways;
    }
    let (text, notes) = (way.0.trim_start(), &way.1);
    let with = |rest, note: Option<Note<'t>>| (rest, notes.iter().copied().chain(note).collect());
    match piece
        .strip_prefix('{')
        .and_then(|piece| piece.strip_suffix('}'))
    {
        Some("$words") => free_words(text).map(|rest| with(rest, None)).collect(),
        Some(name) if name.starts_with('$') => {
            Vec::from_iter(slot(&name[1..], text).map(|(note, rest)| with(rest, Some(note))))
        }
        Some(name) => section_at(name, way),
        None => piece
            .split('|')
            .filter_map(|word| literal(word, text))
            .map(|rest| with(rest, None))
            .collect(),
    }
}

fn is_word_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_-'".contains(c)
}

/// What follows these words at the start of the text. "Ask before" is followed by verbs that end in -ing.
fn literal<'t>(words: &str, text: &'t str) -> Option<&'t str> {
    let is_same = |(wanted, found): (u8, u8)| {
        wanted == found.to_ascii_lowercase() || (wanted, found) == (b'_', b' ')
    };
    let same = words
        .bytes()
        .zip(text.bytes())
        .take_while(|pair| is_same(*pair))
        .count();
    let mut rest = text.get(same..)?;
    let is_whole = same == words.len();
    if is_whole && !words.ends_with(|c: char| c.is_ascii_alphanumeric()) {
        return Some(rest);
    }
    if same > 2 && (is_whole || &words.as_bytes()[same..] == b"e") {
        let ending = rest
            .strip_prefix("ting")
            .or(rest.strip_prefix("ning"))
            .or(rest.strip_prefix("ing"));
        rest = ending.or(is_whole.then_some(rest))?;
    } else if !is_whole {
        return None;
    }
    let goes_on = rest.starts_with(is_word_char)
        || rest
            .strip_prefix('.')
            .is_some_and(|more| more.starts_with(is_word_char));
    (!goes_on).then_some(rest)
}

fn free_words(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices(' ')
        .take(MAX_FREE_WORDS)
        .map(|(at, _)| &text[at..])
}

/// The text in backticks or quotes at the start, or else the first word; and what follows.
fn token(text: &str) -> Option<(&str, bool, &str)> {
    if let Some(quote) = text.chars().next().filter(|c| "`\"".contains(*c)) {
        let (inside, rest) = text[1..].split_once(quote)?;
        return Some((inside.trim(), true, rest)).filter(|_| !inside.trim().is_empty());
    }
    let end = text
        .find(|c: char| !c.is_ascii_graphic() || ",;:`\"()".contains(c))
        .unwrap_or(text.len());
    (end > 0).then(|| (&text[..end], false, &text[end..]))
}

fn slot<'t>(kind: &str, text: &'t str) -> Option<(Note<'t>, &'t str)> {
    if kind == "name" && text.starts_with(is_han) {
        let end = text
            .find(|c: char| !is_han(c) || "发了吧".contains(c))
            .unwrap_or(text.len());
        return (2..=4)
            .contains(&text[..end].chars().count())
            .then(|| (Note::Person(&text[..end]), &text[end..]));
    }
    let (word, is_quoted, rest) = token(text)?;
    let is_one_word = !word.contains(' ');
    let is_command = || {
        word.starts_with(|c: char| c.is_ascii_lowercase() || c == '.')
            && !word.contains(|c: char| "*?[<>|&;$(){'\"…".contains(c))
    };
    let is_program = || after("program", word).is_some();
    let note = match kind {
        "usual-branch" if is_one_word && (is_quoted || USUAL_BRANCHES.contains(&word)) => {
            Note::Branch(word)
        }
        "branch" if is_one_word => Note::Branch(word),
        "path" if is_one_word && is_path(word) => Note::Path(word),
        "command" if is_quoted && is_command() => Note::Command(word),
        "known-command" if is_command() && is_program() => Note::Command(word),
        "program" if whole("package-manager", word).is_some() => Note::Command(word),
        "flag" if is_one_word && word.len() > 4 && word.starts_with("--") => Note::Flag(word),
        "address" if is_one_word && word.contains('@') => Note::Person(word),
        "name"
            if word.len() > 1
                && word.starts_with(char::is_uppercase)
                && word[1..].chars().all(char::is_lowercase) =>
        {
            Note::Person(word)
        }
        "word" if is_one_word => Note::Word(word),
        "usual-branch" | "branch" | "path" | "command" | "known-command" | "program" | "flag"
        | "address" | "name" | "word" => return None,
        other => unreachable!("forms.txt has the unknown slot {other}"),
    };
    Some((note, rest))
}

/// "and/or" is no path, and `.ts` is a kind of file.
fn is_path(word: &str) -> bool {
    let name = word.rsplit('/').next().unwrap_or_default();
    let has_extension = name.rsplit_once('.').is_some_and(|(stem, extension)| {
        !extension.is_empty() && (!stem.is_empty() || extension.len() > 2)
    });
    let is_in_folder = word.contains('/')
        && (name.is_empty()
            || name.contains('*')
            || word.starts_with(['.', '/', '~'])
            || word.matches('/').count() > 1);
    (has_extension || is_in_folder) && !word.contains(['<', '(', '$', '@', '[', '{'])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::builtin::rules::check::ActName;

    #[test]
    fn every_form_names_known_sections_slots_and_acts() {
        let forms = FORMS.lines().filter(|line| !line.starts_with(['#', '[']));
        for (pieces, notes) in forms.map(|line| line.split_once(" => ").unwrap_or((line, ""))) {
            for piece in pieces.split_whitespace() {
                assert!(piece_at(piece, &("§", Vec::new())).len() <= 1, "{piece}");
                piece_at(piece, &("x y", Vec::new()));
            }
            for act in notes
                .split_whitespace()
                .filter(|word| !word.starts_with('+'))
            {
                assert!(ActName::try_from(act.to_owned()).is_ok(), "{act}");
            }
        }
    }
}
