//! Notices when a go-ahead is asked for.

use std::sync::LazyLock;

use regex::{Match, Regex};
use serde::{Deserialize, Serialize};

use super::task::excerpt;
use crate::text;

/// A question mostly stands within this many bytes of either end of a text.
const EDGE_BYTES: usize = 600;
/// How much of a long reply's ending is searched for a plain question, which a list may follow.
const THOROUGH_BYTES: usize = 16 << 10;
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

pub fn pattern(alternatives: &[&str]) -> Regex {
    // ASCII word boundaries keep the regex on its fast path in Chinese text.
    let alternatives = alternatives.join("|").replace(r"\b", r"(?-u:\b)");
    Regex::new(&alternatives).expect("valid")
}

pub static WAITING: LazyLock<Regex> = LazyLock::new(|| {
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

/// The part of a reply that asks for a go-ahead. A `thorough` search also reads the middle of a long one.
pub fn asked_in(reply: &str, thorough: bool) -> Option<Approval> {
    let quote = |part: &str, start: usize, kind| {
        // The sentence before the question mostly says what it is about.
        approval(&part[sentence_start(part, sentence_start(part, start).saturating_sub(4))..], kind)
    };
    let at_end = || {
        let ending = text::ending(reply, EDGE_BYTES);
        let lower = ending.to_ascii_lowercase();
        let question = ASKING.find(&lower).or_else(|| WAITING.find(&lower));
        let start = question.or_else(|| OFFERING.find(&lower))?.start();
        let is_question = question.is_some() || CONSEQUENTIAL.is_match(&lower[start..]);
        Some(quote(ending, start, if is_question { Kind::Question } else { Kind::Offer }))
    };
    let earlier = || {
        let part = if thorough { text::ending(reply, THOROUGH_BYTES) } else { start_of(reply) };
        let lower = Some(part).filter(|_| reply.len() > EDGE_BYTES)?.to_ascii_lowercase();
        let has_consequences = |offer: &Match| CONSEQUENTIAL.is_match(sentence_from(&lower, offer.start()));
        let question = ASKING.find(&lower).or_else(|| OFFERING.find_iter(&lower).find(has_consequences))?;
        Some(quote(part, question.start(), Kind::Question))
    };
    match at_end() {
        Some(question) if question.kind == Kind::Question => Some(question),
        offer => earlier().or(offer),
    }
}

/// The sentence in which the user says that a review is still to come.
pub fn awaited_in(words: &str) -> Option<Approval> {
    let parts = [Some(text::ending(words, EDGE_BYTES)), (words.len() > EDGE_BYTES).then(|| start_of(words))];
    parts.into_iter().flatten().find_map(|part| {
        let lower = part.to_ascii_lowercase();
        let found = WAITING.find(&lower)?;
        let is_gate = ["my ", "我"].iter().any(|own| found.as_str().contains(own));
        (!is_gate).then(|| approval(sentence_from(part, sentence_start(part, found.start())), Kind::Review))
    })
}

pub fn approval(text: &str, kind: Kind) -> Approval {
    Approval { text: excerpt(text, APPROVAL_CHARS), kind, passed_over: false, outlived: Vec::new() }
}

fn start_of(text: &str) -> &str {
    &text[..text.floor_char_boundary(EDGE_BYTES)]
}

fn sentence_from(text: &str, start: usize) -> &str {
    start_of(&text[start..]).split_inclusive(['\n', '。', '?', '？']).next().unwrap_or_default()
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

    fn asked_in(reply: &str) -> Option<Approval> {
        super::asked_in(reply, true)
    }

    #[test]
    fn a_long_list_hides_no_question() {
        let list = "- a mail from 2019 about the old flat\n".repeat(40);
        let asked = asked_in(&format!("{list}Shall I delete these?\n{list}Want me to explain?")).unwrap();
        assert!(asked.kind == Kind::Question && asked.text.contains("Shall I delete these?"), "{asked:?}");
        let review = "The plan is still waiting for legal review.\n";
        assert_eq!(awaited_in(&format!("{review}{list}")).unwrap().text, review.trim());
    }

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
}
