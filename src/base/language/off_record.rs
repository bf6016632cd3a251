//! Tells when a person asks that something not be saved.

use super::phrases::Phrase;
use super::topics::Topics;
use crate::base::text;

/// A request stands at the start or end of a message, not inside what was pasted.
const SCANNED_BYTES: usize = 2000;
/// A longer message is itself what should not be saved, and points at no other.
const POINTER_CHARS: usize = 100;

/// Which turns a request covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    ThisTurn,
    /// As in "don't save what I just said".
    AlsoPrevious,
    /// As in "can I tell you something off the record?".
    AlsoNext,
}

/// The request in a person's words, such as "off the record" or "别记下来".
pub fn request_in(words: &str) -> Option<Extent> {
    let start = text::fold(&words[..words.floor_char_boundary(SCANNED_BYTES)]);
    let is_at_end =
        || words.len() > SCANNED_BYTES && asks(&text::fold(text::ending(words, SCANNED_BYTES)));
    if !asks(&start) && !is_at_end() {
        return None;
    }
    if words.chars().count() >= POINTER_CHARS {
        return Some(Extent::ThisTurn);
    }
    // "Forget what I said about emojis" ends a rule, and asks for no privacy.
    if start
        .split_once("forget what i said about")
        .is_some_and(|(_, subject)| !Topics::of(subject).is_empty())
    {
        return None;
    }
    let has_content = start.trim_end_matches(':').contains(':');
    Some(if Phrase::PointsBack.is_in(&start) {
        Extent::AlsoPrevious
    } else if !has_content && Phrase::PointsAhead.is_in(&start) {
        Extent::AlsoNext
    } else {
        Extent::ThisTurn
    })
}

fn asks(folded: &str) -> bool {
    Phrase::OffTheRecord.is_in(folded)
        && Phrase::OffTheRecord.is_in(&Phrase::NotOffTheRecord.replaced(folded, " "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_request_is_told_from_an_order_about_files() {
        for words in [
            "Off the record, please don't save this: my biopsy came back",
            "I'm thinking of quitting. Don’t write this down.",
            "DO NOT REMEMBER THIS but I owe Sam money",
            "dont put this in your notes",
            "Keep this out of memory: we're expecting",
            "I'd rather you didn't record this conversation",
            "I don't want this saved. I failed the exam",
            "别记下来，我下个月要辞职",
            "这个别记：我下个月要辞职",
            "Keep this between us: I am leaving",
            "Just between you and me, Sam is ill",
            "Don't store the following: my test was positive",
            "这件事不要记录：我在看心理医生",
            "不要把这个写进笔记",
            "请勿保存这条消息",
            "別記下來 我想離婚",
        ] {
            assert!(request_in(words).is_some(), "{words}");
        }
        for words in [
            "Don't save this file yet",
            "do not log this error twice",
            "I don't remember the port",
            "I don't remember what I named the bucket",
            "I don't remember that.",
            "Don't store it in git",
            "For the record, we chose Postgres",
            "不要保存文件",
            "Don't store the following in git: dumps. Never push to main.",
            "Don't log this message to the console",
            "Split the work between us two teams evenly",
            "个别记录。",
            "Forget what I said about emojis",
            "别记错时间",
            "不用记录日志",
            "日志里别记下来用户的密码",
            "Add an 'off the record' toggle to the chat",
            "分别记录。",
            "别忘了记下来",
        ] {
            assert!(request_in(words).is_none(), "{words}");
        }

        for (words, reach) in [
            ("Please don't save what I just said", Extent::AlsoPrevious),
            ("刚才那句别记下来", Extent::AlsoPrevious),
            ("Can I tell you something off the record?", Extent::AlsoNext),
            ("Off the record: I am ill", Extent::ThisTurn),
        ] {
            assert_eq!(request_in(words), Some(reach), "{words}");
        }
    }
}
