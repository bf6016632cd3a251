//! Notices when a go-ahead is given or refused, and for what.

use std::sync::LazyLock;

use regex::Regex;

use super::approvals::{Approval, Kind, WAITING};
use super::rules::Topics;
use super::rules::wording::pattern;
use crate::files::stored::digest;

#[derive(Debug, PartialEq)]
pub enum Answer {
    /// "yes" or "no", which answers only what was just asked.
    Bare,
    /// It answers nothing, and asks for nothing new.
    Thanks,
    /// "approved" or "go ahead", which may also answer an earlier question.
    Explicit(Decision),
}

#[derive(Debug, PartialEq)]
pub struct Decision {
    /// A digest of its text.
    pub digest: String,
    /// What it speaks of besides the go-ahead.
    topics: Topics,
    form: Form,
}

#[derive(Debug, PartialEq)]
enum Form {
    /// "Approved, but keep a backup": the go-ahead is a clause of its own, and comes first.
    Leading,
    /// "Ann approved the migration"
    Within,
    /// "Don't delete them", which repeats the question's words.
    Echo,
}

impl Answer {
    /// Whether the turn says nothing else.
    pub fn is_all_of(&self, words: &str) -> bool {
        match self {
            Self::Explicit(decision) => !decision.has_topics(),
            Self::Bare | Self::Thanks => {
                Topics::of(&BARE.replace(&words.to_ascii_lowercase(), "")).is_empty()
            }
        }
    }
}

impl Decision {
    pub fn has_topics(&self) -> bool {
        !self.topics.is_empty()
    }

    /// "My leave was approved" answers no question about mail. In doubt, a question stays open.
    pub fn settles(&self, approval: &Approval) -> bool {
        let shared = self.topics.shared_with(&Topics::of(&approval.text));
        let fits = match self.form {
            Form::Echo => shared > 0 && shared == self.topics.len(),
            Form::Leading if !approval.passed_over && approval.kind != Kind::Review => true,
            _ => shared > 0 || self.topics.is_empty(),
        };
        fits && !approval.outlived.contains(&self.digest)
    }
}

static EXPLICIT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&[
        r"\b(approved|i approve|go ahead|go for it|lgtm|ship it|do it|proceed|signed off|denied|rejected)\b",
        r"^(confirmed|通过了)|(审核|审批|评审|复核|review) ?(已经?)?通过",
        "批准了|同意|批了|发吧|删吧|做吧|执行吧|驳回",
    ])
});
static BARE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&[
        r"^(y|yes|yep|yeah|yup|ok|okay|sure|fine|no|nope|nah|continue|carry on|go on)\b[\s.!]*(please|thanks)?[\s.!]*$",
        r"^(yes|yep|yeah|no|nope)[,.!]",
        r"^(好|好的|行|可以|是|是的|对|嗯|确认|继续|不|不行|不用|不要|算了)([，。！]|$)",
    ])
});
static ECHO: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&[
        r"^(yes|yeah|yep|sure|ok|okay|no|nope|don't|do not)\b",
        r"^(确认|可以|不要|不用|别)|吧[。！]?$",
    ])
});
static THANKS: LazyLock<Regex> =
    LazyLock::new(|| pattern(&[r"^(thanks|thank you|thx|谢谢|多谢)[\s.!。！]*$"]));
static UNDECIDED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&[
        r"[?？]|\b(not yet|wait|hold|later|let me|until|unless|once|if|before|haven't|hasn't|isn't)\b|等|先|还没|再说|想想",
    ])
});

/// Whether a short turn settles a question, either way.
pub fn answer_in(words: &str) -> Option<Answer> {
    let lower = Some(words)
        .filter(|words| words.len() <= 200)?
        .to_ascii_lowercase();
    let decision = |rest: &str, form| {
        Answer::Explicit(Decision {
            digest: digest(words),
            topics: Topics::of(rest),
            form,
        })
    };
    let answer = if let Some(found) = EXPLICIT.find(&lower) {
        let leads = Topics::of(&lower[..found.start()]).is_empty()
            && lower[found.end()..].starts_with([',', '.', '!', '，', '。', '！']);
        decision(
            &EXPLICIT.replace_all(&lower, " "),
            if leads { Form::Leading } else { Form::Within },
        )
    } else if BARE.is_match(&lower) {
        Answer::Bare
    } else if ECHO.is_match(&lower) {
        decision(&ECHO.replace_all(&lower, " "), Form::Echo)
    } else {
        THANKS.is_match(&lower).then_some(Answer::Thanks)?
    };
    (!UNDECIDED.is_match(&lower) && !WAITING.is_match(&lower)).then_some(answer)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::builtin::compact_guardian::approvals::approval;

    #[test]
    fn a_remark_on_something_else_settles_nothing() {
        let settles = |question: &str, words| match answer_in(words) {
            Some(Answer::Explicit(decision)) => {
                decision.settles(&approval(question, Kind::Question))
            }
            _ => false,
        };
        let (english, chinese) = (
            "Shall I run the migration?",
            "迁移脚本写好了，等你确认后再执行。",
        );
        for words in [
            "My flight is confirmed",
            "My leave was approved",
            "Update the changelog too, go ahead",
            "Go ahead and book my flight",
            "ok, explain the migration",
            "thanks",
        ] {
            assert!(!settles(english, words), "{words}");
        }
        assert!(!settles(chinese, "单元测试通过了") && !settles(chinese, "同意休假申请"));
        assert!(
            ["确认删除", "删除吧", "可以删", "不要删"]
                .iter()
                .all(|words| settles("要我删除吗？", words))
        );
        for words in [
            "ok, go ahead",
            "Ann approved the migration",
            "Approved, but keep a backup",
            "yes run it",
            "Don't run it",
        ] {
            assert!(settles(english, words), "{words}");
        }
        assert!(settles(chinese, "好的，我同意") && settles(chinese, "迁移的审批通过了"));
    }

    #[test]
    fn an_answer_alone_is_told_from_one_with_a_rule() {
        let is_alone = |words| answer_in(words).is_some_and(|answer| answer.is_all_of(words));
        for words in ["不要", "No.", "Yes, go ahead", "好的，删吧"] {
            assert!(is_alone(words), "{words}");
        }
        for words in [
            "No, never push to main.",
            "不要删邮件",
            "Don't touch the invoices",
        ] {
            assert!(!is_alone(words), "{words}");
        }
    }

    #[test]
    fn only_a_clear_answer_counts() {
        for text in [
            "yes",
            "Yes, delete them",
            "no.",
            "approved",
            "ok go ahead",
            "可以，发吧",
        ] {
            assert!(answer_in(text).is_some(), "{text}");
        }
        for text in [
            "ok, what's the weather?",
            "not yet",
            "is it approved?",
            "it's not approved",
            "好，等我想想",
            "note this",
        ] {
            assert_eq!(answer_in(text), None, "{text}");
        }
    }
}
