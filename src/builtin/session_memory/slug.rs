//! Names a note after what the conversation was about.

use unicode_normalization::UnicodeNormalization;

use super::excerpt::{Excerpt, Role};
use crate::redact;
use crate::text::is_han;

const MAX_WORDS: usize = 5;
/// A Chinese character counts as two.
const MAX_WIDTH: usize = 40;
const ENOUGH_WIDTH: usize = 14;
const SCANNED_CHARS: usize = 400;

const FILLER: &str = "a about am an and any are as at be been but by can could d did do does for from had has have hello \
    help hey hi how i if in is it its just let lets like ll m me my need no not now of ok okay on or our please re s \
    should so some t tell thank thanks that the their them then there these this to us ve want was we were what when \
    where which who why will with would yes you your";
const CHINESE_FILLER: [&str; 9] = ["请你", "请问", "麻烦", "帮我", "帮忙", "一下", "谢谢", "我想", "能不能"];

/// The first telling words of the user's messages, or else of the replies.
pub fn from_excerpt(excerpt: &Excerpt) -> Option<String> {
    let mut words = Vec::new();
    for role in [Role::User, Role::Assistant] {
        for line in excerpt.lines.iter().filter(|line| line.role == role) {
            words.extend(split(&line.text).into_iter().filter(|word| !FILLER.split(' ').any(|filler| filler == word)));
            if words.iter().map(|word| width(word)).sum::<usize>() >= ENOUGH_WIDTH {
                break;
            }
        }
        if !words.is_empty() {
            break;
        }
    }
    join(words)
}

/// A model's answer, which may hold anything, as a safe file name.
pub fn from_answer(answer: &str) -> Option<String> {
    join(split(&redact::mask(answer.trim().lines().next()?)))
}

fn split(text: &str) -> Vec<String> {
    let start: String = text[..text.floor_char_boundary(SCANNED_CHARS * 4)]
        .replace(redact::MARKER, " ")
        .nfkc()
        .take(SCANNED_CHARS)
        .collect();
    let spaced = CHINESE_FILLER.iter().fold(start.to_lowercase(), |text, filler| text.replace(filler, " "));
    spaced.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(Into::into).collect()
}

fn width(word: &str) -> usize {
    word.chars().map(|c| if is_han(c) { 2 } else { 1 }).sum()
}

fn join(words: Vec<String>) -> Option<String> {
    let mut kept: Vec<String> = Vec::new();
    for mut word in words {
        let used: usize = kept.iter().map(|word| width(word) + 1).sum();
        if kept.len() == MAX_WORDS || (used >= ENOUGH_WIDTH && used + width(&word) > MAX_WIDTH) {
            break;
        }
        // Chinese has no spaces to stop at.
        while used + width(&word) > MAX_WIDTH && word.pop().is_some() {}
        if !kept.contains(&word) {
            kept.push(word);
        }
    }
    (!kept.is_empty()).then(|| kept.join("-"))
}

#[cfg(test)]
mod tests {
    use super::from_answer;

    #[test]
    fn any_answer_gives_a_safe_name() {
        assert_eq!(from_answer("\"../../API Design\"\nIt fits because…").unwrap(), "api-design");
        assert_eq!(from_answer("帮我看一下数据库迁移，ＯＫ").unwrap(), "看-数据库迁移-ok");
        assert_eq!(from_answer(&"长".repeat(500)).unwrap().chars().count(), 20);
        assert_eq!(from_answer("🎉 ..."), None);
    }
}
