//! What a sentence is about, to tell whether a later one speaks of the same thing.

use std::collections::BTreeSet;

use crate::text::is_han;

/// Words that say how a thing is asked, allowed or taken back, and not what it is.
const FILLERS: &str = "yes yeah yep okay sure fine good great looks please thanks thank you your now then just and the was \
    has been have its that thats this them they are all with for from too also can alright dont not never always any \
    anything anymore longer again yet until unless without before first about what said told rule rules forget drop \
    scratch scrap ignore disregard actually mind may but should must ever there when into need want ill still let lets \
    ahead feel free back take after earlier instruction restriction ban shall would like will done right going";
const HAN_FILLERS: &str =
    "好的了吧行可以是对嗯我你那就都已经没问题谢请不要别先再把给这条吗呢啊在和也还";
/// Two words count as the same if so many of their first letters are.
const STEM_LETTERS: usize = 5;

/// Word stems, and pairs of Chinese characters.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Topics(BTreeSet<String>);

impl Topics {
    pub fn of(text: &str) -> Self {
        let lower = text.to_lowercase().replace(['\'', '’'], "");
        let mut topics = BTreeSet::new();
        for word in lower.split(|c: char| !c.is_alphanumeric() || is_han(c)) {
            if word.len() > 2 && !FILLERS.split(' ').any(|filler| filler == word) {
                topics.insert(stem(word));
            }
        }
        let mut chinese = lower;
        for phrase in [
            "规则", "规矩", "关于", "忘掉", "以后", "现在", "之前", "作废", "暂时",
        ] {
            chinese = chinese.replace(phrase, " ");
        }
        for run in chinese.split(|c| !is_han(c) || HAN_FILLERS.contains(c)) {
            let run: Vec<char> = run.chars().collect();
            topics.extend(run.windows(run.len().clamp(1, 2)).map(String::from_iter));
        }
        Self(topics)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// How many of these topics `other` has too. A lone Chinese character matches a pair that holds it.
    pub fn shared_with(&self, other: &Self) -> usize {
        let is_lone = |topic: &str| topic.starts_with(is_han) && topic.chars().count() == 1;
        let is_shared = |topic: &&String| {
            other.0.contains(*topic)
                || (is_lone(topic) && other.0.iter().any(|pair| pair.contains(topic.as_str())))
        };
        self.0.iter().filter(is_shared).count()
    }
}

fn stem(word: &str) -> String {
    let bare = ["ing", "ed", "es", "s", "e"]
        .iter()
        .find_map(|ending| word.strip_suffix(ending));
    let mut letters: Vec<char> = bare
        .filter(|bare| bare.len() >= 3)
        .unwrap_or(word)
        .chars()
        .collect();
    letters.dedup();
    letters.into_iter().take(STEM_LETTERS).collect()
}
