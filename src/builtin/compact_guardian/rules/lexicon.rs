//! The word classes of `lexicon.txt`, looked up by the hash of a word or phrase.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};
use std::sync::LazyLock;

use super::tokens::{Shape, Token, mix, tokens, word_hash};

/// A word class.
pub type Class = u8;

/// A set of classes, one bit each.
pub type Classes = u128;

/// Classes below this number stand for a token's [`Shape`], for words that are not listed.
const FIRST_LISTED: Class = Shape::Pause as Class;

pub static LEXICON: LazyLock<Lexicon> =
    LazyLock::new(|| Lexicon::parse(include_str!("lexicon.txt")));

pub struct Lexicon {
    phrases: HashMap<u64, Entry, BuildHasherDefault<AlreadyHashed>>,
    names: Vec<&'static str>,
}

#[derive(Clone, Copy, Default)]
struct Entry {
    class: Option<Class>,
    starts_longer_phrase: bool,
}

impl Lexicon {
    fn parse(source: &'static str) -> Self {
        let mut lexicon = Self {
            phrases: HashMap::default(),
            names: Vec::new(),
        };
        for line in source
            .lines()
            .filter(|line| !line.is_empty() && !line.starts_with('#'))
        {
            match line.strip_prefix('[') {
                Some(name) => lexicon.names.push(name.trim_end_matches(']')),
                None => line
                    .split(", ")
                    .for_each(|phrase| lexicon.list_in_last_class(phrase)),
            }
        }
        assert!(
            usize::from(FIRST_LISTED) + lexicon.names.len() <= 128,
            "too many word classes"
        );
        lexicon
    }

    fn list_in_last_class(&mut self, phrase: &str) {
        let class = FIRST_LISTED + self.names.len() as Class - 1;
        let mut words = tokens(phrase).map(|token| token.hash);
        let Some(mut hash) = words.next() else { return };
        for word in words {
            self.phrases.entry(hash).or_default().starts_longer_phrase = true;
            hash = mix(hash, word);
        }
        self.phrases
            .entry(hash)
            .or_default()
            .class
            .get_or_insert(class);
    }

    /// The set of the classes with these names, which are separated by spaces.
    pub fn set(&self, names: &str) -> Classes {
        let mut set = 0;
        for name in names.split_whitespace() {
            let index = self
                .names
                .iter()
                .position(|listed| *listed == name)
                .expect("the class is in lexicon.txt");
            set |= 1 << (usize::from(FIRST_LISTED) + index);
        }
        set
    }

    /// The class and token count of the longest phrase at the start of `tokens`.
    pub fn classify(&self, text: &str, tokens: &[Token]) -> (Class, usize) {
        let first = &tokens[0];
        let mut longest = None;
        let (mut hash, mut count) = (first.hash, 1);
        while let Some(entry) = self.phrases.get(&hash) {
            longest = entry.class.map(|class| (class, count)).or(longest);
            let Some(next) = tokens.get(count).filter(|_| entry.starts_longer_phrase) else {
                break;
            };
            hash = mix(hash, next.hash);
            count += 1;
        }
        longest.unwrap_or_else(|| {
            let inflected = matches!(first.shape, Shape::Word | Shape::Capitalised);
            let stem = inflected
                .then(|| self.class_of_stem(&text[first.range.clone()]))
                .flatten();
            (stem.unwrap_or(first.shape as Class), 1)
        })
    }

    fn class_of_stem(&self, word: &str) -> Option<Class> {
        let listed = |stem: &str, ending: &str| {
            let hash = word_hash(stem.bytes().chain(ending.bytes()));
            self.phrases.get(&hash)?.class.filter(|_| stem.len() >= 3)
        };
        if let Some(stem) = word.strip_suffix('s') {
            return listed(stem, "").or_else(|| listed(stem.strip_suffix('e')?, ""));
        }
        let stem = word
            .strip_suffix("ing")
            .or_else(|| word.strip_suffix("ed"))?;
        let undoubled = || listed(stem.get(..stem.len().checked_sub(1)?)?, "");
        listed(stem, "e")
            .or_else(|| listed(stem, ""))
            .or_else(undoubled)
    }
}

/// Whether a word of this class was found in the lexicon.
pub fn is_listed(class: Class) -> bool {
    class >= FIRST_LISTED
}

#[derive(Default)]
struct AlreadyHashed(u64);

impl Hasher for AlreadyHashed {
    fn write(&mut self, bytes: &[u8]) {
        self.0 = word_hash(bytes.iter().copied());
    }

    fn write_u64(&mut self, hash: u64) {
        self.0 = hash;
    }

    fn finish(&self) -> u64 {
        self.0
    }
}
