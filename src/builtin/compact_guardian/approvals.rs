//! Notices when a go-ahead is asked for.

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::excerpt::excerpt;
use super::rules::split_sentences;
use super::rules::wording::pattern;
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
    /// The agent offered to show or explain more. It lapses when the talk moves on.
    Offer,
    /// The agent asked for a go-ahead, or said that it waits for one.
    Question,
    /// The user said that someone's review is still to come.
    Review,
    /// The host holds a command under this approval id.
    Command(String),
}

impl Approval {
    /// Whether it is about something that cannot be taken back.
    pub fn has_consequences(&self) -> bool {
        self.kind != Kind::Offer
            && (self.kind != Kind::Question
                || CONSEQUENTIAL.is_match(&self.text.to_ascii_lowercase()))
    }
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
    pattern(&[
        r"\b(shall|should|may|can) i\b[^\n]*\?|\b(want|like) me to\b|要我|要不要|需要我|是否(要|需要)",
    ])
});
/// An offer is a question that waits for its answer, unless it is only to talk or to look.
static HARMLESS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&[
        r"\b(me to|i) (also |just |quickly )?(show|explain|summari[sz]e|walk|tell|describe|list|elaborate|expand|go (into|over|through|deeper)|look|check|search|find|compare|give|suggest|help|assist|dig|break|clarify|outline|draft|translate|print|display)\b",
        "(要我|要不要|需要我|是否要|是否需要)我?再?(给你|帮你|为你)?(详细|具体)?(解释|看|展示|介绍|说|讲|列|总结|查|举|对比|分析|展开|翻译)",
    ])
});
static CONSEQUENTIAL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&[
        r"\b(delete|remove|drop|wipe|purge|erase|clear|clean|destroy|kill|truncate|reset|revert|roll back|uninstall|disable|shut|revoke|rotate|migrate)\b",
        r"\b(send|deploy|merge|push|publish|post|pay|buy|book|order|cancel|restart|reboot|overwrite|apply|run|archive|transfer|submit)\b",
        "删|清[掉空除理]|销毁|卸载|回滚|重置|迁移|发送|发出|发布|部署|上线|合并|推送|付款|下单|取消|重启|覆盖|执行|提交|转账",
    ])
});

/// The part of a reply that asks for a go-ahead. A `thorough` search also reads the middle of a long one.
pub fn asked_in(reply: &str, thorough: bool) -> Option<Approval> {
    let at_end = question_in(text::ending(reply, EDGE_BYTES), true);
    if reply.len() <= EDGE_BYTES
        || at_end
            .as_ref()
            .is_some_and(|asked| asked.kind == Kind::Question)
    {
        return at_end;
    }
    let earlier = if thorough {
        text::ending(reply, THOROUGH_BYTES)
    } else {
        start_of(reply)
    };
    question_in(earlier, false).or(at_end)
}

/// Away from a reply's end only a plain question counts, since the words may be part of an explanation.
fn question_in(part: &str, is_ending: bool) -> Option<Approval> {
    let lower = part.to_ascii_lowercase();
    if !ASKING.is_match(&lower) && !OFFERING.is_match(&lower) && !WAITING.is_match(&lower) {
        return None;
    }
    let sentences = split_sentences(part);
    let mut offer = None;
    for (index, range) in sentences.iter().enumerate() {
        let sentence = &lower[range.clone()];
        let is_offer = OFFERING.is_match(sentence);
        let is_question = ASKING.is_match(sentence)
            || (is_ending && WAITING.is_match(sentence))
            || (is_offer
                && (CONSEQUENTIAL.is_match(sentence)
                    || (is_ending && !HARMLESS.is_match(sentence))));
        // The sentence before the question mostly says what it is about.
        let before = sentences[index.saturating_sub(1)].start;
        let start = if range.start - before <= APPROVAL_CHARS / 2 {
            before
        } else {
            range.start
        };
        if is_question {
            return Some(approval(&part[start..], Kind::Question));
        }
        if is_offer && is_ending && offer.is_none() {
            offer = Some(approval(&part[start..], Kind::Offer));
        }
    }
    offer
}

/// The sentence in which the user says that a review is still to come.
pub fn awaited_in(words: &str) -> Option<Approval> {
    for part in [text::ending(words, EDGE_BYTES), start_of(words)] {
        let lower = part.to_ascii_lowercase();
        let Some(found) = WAITING.find(&lower) else {
            continue;
        };
        // "It needs my approval" is a rule.
        if ["my ", "我"].iter().any(|own| found.as_str().contains(own)) {
            continue;
        }
        let sentence = split_sentences(part)
            .into_iter()
            .find(|sentence| sentence.end > found.start())?;
        return Some(approval(&part[sentence], Kind::Review));
    }
    None
}

pub fn approval(text: &str, kind: Kind) -> Approval {
    Approval {
        text: excerpt(text, APPROVAL_CHARS),
        kind,
        passed_over: false,
        outlived: Vec::new(),
    }
}

fn start_of(text: &str) -> &str {
    &text[..text.floor_char_boundary(EDGE_BYTES)]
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
        let asked = asked_in(&format!(
            "{list}Shall I delete these?\n{list}Want me to explain?"
        ))
        .unwrap();
        assert!(
            asked.kind == Kind::Question && asked.text.contains("Shall I delete these?"),
            "{asked:?}"
        );
        let review = "The plan is still waiting for legal review.\n";
        assert_eq!(
            awaited_in(&format!("{review}{list}")).unwrap().text,
            review.trim()
        );
    }

    #[test]
    fn a_question_is_kept_with_what_it_is_about() {
        let asked = asked_in(
            "I looked through the inbox. 212 mails are older than a year. Shall I delete them?",
        )
        .unwrap();
        assert_eq!(
            asked.text,
            "212 mails are older than a year. Shall I delete them?"
        );
        assert_eq!(asked.kind, Kind::Question);
        assert_eq!(
            asked_in("迁移脚本写好了，等你确认后再执行。").unwrap().kind,
            Kind::Question
        );
        assert_eq!(
            asked_in("That is the gist. Want me to explain more?")
                .unwrap()
                .kind,
            Kind::Offer
        );
        for offer in [
            "Shall I wipe the bucket blog-old?",
            "要不要我把旧备份清掉？",
            "Want me to decommission it?",
        ] {
            assert_eq!(asked_in(offer).unwrap().kind, Kind::Question, "{offer}");
        }
        assert_eq!(asked_in("Done. The tests pass."), None);
    }
}
