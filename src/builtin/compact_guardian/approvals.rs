//! Notices when a go-ahead is asked for, and when it is answered.

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::task::excerpt;
use crate::files::stored::digest;

/// A question comes at the end of a reply, so only this many bytes are searched.
const SEARCHED_BYTES: usize = 600;
const APPROVAL_CHARS: usize = 300;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Approval {
    pub text: String,
    pub kind: Kind,
    /// Whether the owner has since spoken of something else.
    pub passed_over: bool,
    /// The explicit answers that went to another question. Hosts show a turn more than once, and
    /// one "approved" must not settle a second question when it is read again.
    pub outlived: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Kind {
    /// The agent offered to do more. It lapses when the talk moves on.
    Offer,
    /// The agent asked for a go-ahead, or said that it waits for one.
    Question,
    /// The user said that someone's review is still to come.
    Review,
    /// The host holds a command under this approval id.
    Command(String),
}

#[derive(Debug, PartialEq)]
pub enum Answer {
    /// "yes" or "no", which answers only what was just asked.
    Bare,
    /// "approved" or "go ahead", which also answers an earlier question. With a digest of its text.
    Explicit(String),
}

fn pattern(alternatives: &[&str]) -> Regex {
    // ASCII word boundaries keep the regex on its fast path in Chinese text.
    let alternatives = alternatives.join("|").replace(r"\b", r"(?-u:\b)");
    Regex::new(&alternatives).expect("valid")
}

static WAITING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&[
        r"\b(waiting|wait|awaiting|pending|needs?|requires?)\b[^.!?\n]{0,40}\b(approval|review|sign-?off|confirmation|go-ahead|permission|ok|okay|green light)\b",
        r"\b(review|approval|sign-?off)\b[^.!?\n]{0,30}\b(pending|outstanding)\b",
        r"(n't|\bnot) (yet )?(been )?(approved|reviewed|signed off)",
        r"(等|待|需要)[^。！？\n]{0,10}(确认|批准|审批|审核|同意|点头)|(还没|尚未)(有)?(批|审|确认|通过)",
    ])
});
static ASKING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&[
        r"\b(please (confirm|approve|review)|(can|could|do|would) you (confirm|approve)|(ok|okay|good|ready|safe) to [^.!?\n]*\?)",
        r"\b(once|until|after|when) you (approve|confirm|say|give)|\b(proceed|go ahead|approve|confirm)\b[^.!?\n]*\?",
        r"请(你|您)?(确认|批准|审核)|(你|您)(确认|同意|批准)(后|了)|是否(继续|执行|确认)|(可以|确认|确定)[^。！？\n]{0,20}吗",
    ])
});
static OFFERING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&[r"\b(shall|should|may|can) i\b[^\n]*\?|\b(want|like) me to\b|要我|要不要|需要我|是否(要|需要)"])
});
static CONSEQUENTIAL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&[
        r"\b(delete|remove|drop|send|deploy|merge|push|publish|post|pay|buy|book|order|cancel|restart|overwrite|apply|run|archive|transfer|submit)\b",
        "删|发送|发出|发布|部署|上线|合并|推送|付款|下单|取消|重启|覆盖|执行|提交|转账",
    ])
});
static EXPLICIT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&[
        r"\b(approved|i approve|go ahead|go for it|lgtm|ship it|do it|proceed|confirmed|signed off|denied|rejected)\b",
        "批准了|同意|通过了|批了|发吧|删吧|做吧|执行吧|驳回",
    ])
});
static BARE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&[
        r"^(y|yes|yep|yeah|yup|ok|okay|sure|fine|no|nope|nah|continue|carry on|go on|thanks)\b[\s.!]*(please|thanks)?[\s.!]*$",
        r"^(yes|yep|yeah|no|nope)[,.!]",
        r"^(好|好的|行|可以|是的|对|嗯|确认|继续|不|不行|不用|不要|算了)([，。！]|$)",
    ])
});
static UNDECIDED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&[
        r"[?？]|\b(not yet|wait|hold|later|let me|until|unless|once|if|before|haven't|hasn't|isn't)\b|等|先|还没|再说|想想",
    ])
});

/// The end of a reply, if it asks for a go-ahead.
pub fn asked_in(reply: &str) -> Option<Approval> {
    let (ending, lower) = ending_of(reply);
    let offer = OFFERING.find(&lower);
    let question = ASKING.find(&lower).or_else(|| WAITING.find(&lower));
    let start = question.or(offer)?.start();
    let is_question = question.is_some() || CONSEQUENTIAL.is_match(&lower[start..]);
    // The sentence before the question mostly says what it is about.
    let start = sentence_start(ending, sentence_start(ending, start).saturating_sub(4));
    Some(approval(&reply[reply.len() - ending.len() + start..], if is_question { Kind::Question } else { Kind::Offer }))
}

/// The sentence in which the user says that a review is still to come.
pub fn awaited_in(words: &str) -> Option<Approval> {
    let (ending, lower) = ending_of(words);
    let found = WAITING.find(&lower).filter(|_| ending.len() == words.len())?;
    let sentence = ending[sentence_start(ending, found.start())..].split_inclusive(['\n', '。']).next()?;
    let is_gate = ["my ", "我"].iter().any(|own| found.as_str().contains(own));
    (!is_gate).then(|| approval(sentence, Kind::Review))
}

/// Whether a short turn settles a question, either way.
pub fn answer_in(words: &str) -> Option<Answer> {
    let lower = Some(words).filter(|words| words.len() <= 200)?.to_ascii_lowercase();
    let answer = if EXPLICIT.is_match(&lower) {
        Answer::Explicit(digest(words))
    } else {
        BARE.is_match(&lower).then_some(Answer::Bare)?
    };
    (!UNDECIDED.is_match(&lower) && !WAITING.is_match(&lower)).then_some(answer)
}

pub fn approval(text: &str, kind: Kind) -> Approval {
    Approval { text: excerpt(text, APPROVAL_CHARS), kind, passed_over: false, outlived: Vec::new() }
}

/// The part that is searched, and the same in lower case at the same offsets.
fn ending_of(text: &str) -> (&str, String) {
    let ending = &text[text.ceil_char_boundary(text.len().saturating_sub(SEARCHED_BYTES))..];
    (ending, ending.to_ascii_lowercase())
}

/// Where the sentence around `at` starts, going back no more than half an approval's length.
fn sentence_start(text: &str, at: usize) -> usize {
    let before = &text[..text.floor_char_boundary(at)];
    let ends = [". ", "! ", "? ", "\n", "。", "！", "？"];
    let start = ends.iter().filter_map(|end| Some(before.rfind(end)? + end.len())).max().unwrap_or(0);
    if at - start > APPROVAL_CHARS / 2 { before.len() } else { start }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_question_is_kept_with_what_it_is_about() {
        let asked =
            asked_in("I looked through the inbox. 212 mails are older than a year. Shall I delete them?").unwrap();
        assert_eq!(asked.text, "212 mails are older than a year. Shall I delete them?");
        assert_eq!(asked.kind, Kind::Question);
        assert_eq!(asked_in("迁移脚本写好了，等你确认后再执行。").unwrap().kind, Kind::Question);
        assert_eq!(asked_in("That is the gist. Want me to explain more?").unwrap().kind, Kind::Offer);
        assert_eq!(asked_in("Done. The tests pass."), None);
    }

    #[test]
    fn only_a_clear_answer_counts() {
        for text in ["yes", "Yes, delete them", "no.", "approved", "ok go ahead", "可以，发吧"] {
            assert!(answer_in(text).is_some(), "{text}");
        }
        for text in
            ["ok, what's the weather?", "not yet", "is it approved?", "it's not approved", "好，等我想想", "note this"]
        {
            assert_eq!(answer_in(text), None, "{text}");
        }
    }
}
