//! Finds a wallet's seed phrase: by its label, or as twelve words in a row from the BIP-39 list.

use std::ops::Range;
use std::sync::LazyLock;

use bip39::Language;

use super::cues::may_match;

const SHORTEST_PHRASE: usize = 12;
/// A listed word has at most eight letters, and a mistyped one may have more.
const LONGEST_WORD: usize = 10;
/// Spaces, commas, quotes and the numbers of a list.
const GAP: &str = r"(?:[\s,.)\d\x22'-]|(?u:[，、\u{3000}]))+";
/// Twelve words of three bytes, and the gaps between them.
const SHORTEST_PHRASE_BYTES: usize = 12 * 3 + 11;

fn has_hint(text: &str) -> bool {
    const WORDS: &str = "mnemonic|seed|phrase|words";
    ascii_regex!(HINT = format!("(?i:{WORDS})|(?u:助记词|助記詞|短语)"));
    may_match(text, WORDS) && HINT.is_match(text)
}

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

    if !has_hint(text) {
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
    let mut secrets = Vec::new();
    let words = words_in(text);
    let is_gap = |c: char| {
        c.is_ascii_whitespace() || c.is_ascii_digit() || ",.)\"'-，、\u{3000}".contains(c)
    };
    let runs = words.chunk_by(|one, next| text[one.end..next.start].chars().all(is_gap));
    for run in runs.filter(|run| run.len() >= SHORTEST_PHRASE) {
        let is_listed: Vec<_> = run
            .iter()
            .map(|word| is_listed(&text[word.clone()]))
            .collect();
        for (phrase, listed) in run
            .windows(SHORTEST_PHRASE)
            .zip(is_listed.windows(SHORTEST_PHRASE))
        {
            let (first, last) = (&phrase[0], &phrase[SHORTEST_PHRASE - 1]);
            let is_phrase = match listed.iter().filter(|is_listed| !**is_listed).count() {
                0 => true,
                1 if listed[0] && listed[SHORTEST_PHRASE - 1] => true,
                1 | 2 => has_hint(crate::base::text::ending(&text[..first.start], 200)),
                _ => false,
            };
            // The usual test phrase repeats one word, but so does filler text.
            if is_phrase
                && phrase
                    .iter()
                    .any(|word| text[word.clone()] != text[first.clone()])
            {
                secrets.push(first.start..last.end);
            }
        }
    }
    secrets
}

/// The runs of letters that are about as long as a listed word.
fn words_in(text: &str) -> Vec<Range<usize>> {
    let mut words = Vec::new();
    let mut start = 0;
    for letters in text.as_bytes().split(|byte| !byte.is_ascii_alphabetic()) {
        if (2..=LONGEST_WORD).contains(&letters.len()) {
            words.push(start..start + letters.len());
        }
        start += letters.len() + 1;
    }
    words
}

fn is_listed(word: &str) -> bool {
    static LIST: LazyLock<foldhash::HashSet<u64>> = LazyLock::new(|| {
        Language::English
            .word_list()
            .iter()
            .map(|word| as_number(word))
            .collect()
    });
    LIST.contains(&as_number(word))
}

/// Five bits for each letter, whatever its case.
fn as_number(word: &str) -> u64 {
    word.bytes()
        .fold(0, |number, letter| number << 5 | u64::from(letter & 31))
}
