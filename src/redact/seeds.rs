//! Finds a wallet's seed phrase: by its label, or as twelve words in a row from the BIP-39 list.

use std::ops::Range;

use bip39::Language;

const SHORTEST_PHRASE: usize = 12;
/// Spaces, commas, quotes and the numbers of a list.
const GAP: &str = r"(?:[\s,.)\d\x22'-]|(?u:[，、\u{3000}]))+";
/// Twelve words of three bytes, and the gaps between them.
const SHORTEST_PHRASE_BYTES: usize = 12 * 3 + 11;

ascii_regex!(HINT = "(?i:mnemonic|seed|phrase|words)|(?u:助记词|助記詞|短语)");

pub fn find(text: &str) -> Vec<Range<usize>> {
    if text.len() < SHORTEST_PHRASE_BYTES {
        return Vec::new();
    }
    let mut secrets = listed_words(text);
    secrets.extend(labelled(text));
    secrets
}

/// After a label any words count: wallets have other lists, and people mistype.
fn labelled(text: &str) -> Vec<Range<usize>> {
    ascii_regex!(
        PHRASE = {
            let label = r"(?i:mnemonic|seed|(?:recovery|backup|secret|wallet)[ _-]?(?:phrase|words))|(?u:助记词|助記詞|恢复短语|种子短语)";
            let link = r"(?u:[^\n:：=是]{0,24})(?:[:=]| is| are|(?u:：|是：?))[\s\d.)\x22'`\[*]*";
            let english = format!(r"[A-Za-z]{{3,}}(?:{GAP}[a-z]{{3,}}){{11,24}}");
            let chinese = r"(?u:\p{Han}(?:[ ，、]\p{Han}){11,23})";
            format!("(?:{label}){link}({english}|{chinese})")
        }
    );

    if !HINT.is_match(text) {
        return Vec::new();
    }
    let is_prose = |phrase: &str| {
        phrase
            .split(' ')
            .any(|word| matches!(word, "the" | "and" | "for" | "with" | "your"))
    };
    let phrases = PHRASE.captures_iter(text).filter_map(|found| found.get(1));
    phrases
        .filter(|phrase| !is_prose(phrase.as_str()))
        .map(|phrase| phrase.range())
        .collect()
}

/// The list has no "the", "a", "to", "of" or "and", so no sentence has twelve of its words in a row.
/// People mistype one of them, and near a label more may be wrong.
fn listed_words(text: &str) -> Vec<Range<usize>> {
    ascii_regex!(WORDS = format!(r"\b[A-Za-z]{{2,10}}(?:{GAP}[A-Za-z]{{2,10}}\b){{11,}}"));
    ascii_regex!(WORD = "[A-Za-z]+");
    let mut secrets = Vec::new();
    for run in WORDS.find_iter(text) {
        let words: Vec<_> = WORD.find_iter(run.as_str()).collect();
        let is_listed: Vec<_> = words
            .iter()
            .map(|word| {
                Language::English
                    .find_word(&word.as_str().to_ascii_lowercase())
                    .is_some()
            })
            .collect();
        for (index, phrase) in words.windows(SHORTEST_PHRASE).enumerate() {
            let (start, end) = (
                run.start() + phrase[0].start(),
                run.start() + phrase[SHORTEST_PHRASE - 1].end(),
            );
            let listed = &is_listed[index..index + SHORTEST_PHRASE];
            let typos = listed.iter().filter(|is_listed| !**is_listed).count();
            // The usual test phrase repeats one word, but so does filler text.
            let varies = phrase
                .iter()
                .any(|word| word.as_str() != phrase[0].as_str());
            let is_labelled = || HINT.is_match(crate::text::ending(&text[..start], 200));
            let has_typo_inside = typos == 1 && listed[0] && listed[SHORTEST_PHRASE - 1];
            if varies && (typos == 0 || has_typo_inside || (typos <= 2 && is_labelled())) {
                secrets.push(start..end);
            }
        }
    }
    secrets
}
