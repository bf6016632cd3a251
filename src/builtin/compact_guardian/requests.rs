//! Tells a turn that gives a task from a side question or a "go on".

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::rules::{Certainty, Line, Topics, wording::pattern};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    pub text: String,
    /// Who sent it, in a group.
    pub from: Option<String>,
    pub is_owners: bool,
}

/// Whether the turn only tells the agent to go on.
pub fn resumes(words: &str) -> bool {
    static RESUME: LazyLock<Regex> = LazyLock::new(|| {
        let lead = r"^((ok|okay|good|great|thanks|now|please|anyway|right|好的?|嗯|行|谢谢|那|请|你)[\s,.!，。！]*)*";
        let english = r"(continue|carry on|go on|keep going|resume|proceed|next|back to (it|work|the \w+))( please| where you left off| with (it|that|the \w+))?";
        pattern(&[&format!(
            r"{lead}({english}|(继续|繼續|接着)(做|干|来|刚才的?(任务|工作)?)?吧?)[\s.!。！]*$"
        )])
    });
    words.len() <= 80 && RESUME.is_match(&words.to_ascii_lowercase())
}

/// Whether the turn sets the agent new work. `led_to_work` says that the agent then called a tool.
pub fn gives_a_task(lines: &[Line], led_to_work: bool) -> bool {
    static ASIDE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(&[
            r"^(btw|by the way|quick question|side question|unrelated|one question|out of curiosity|顺便|对了|插一句|问一下|话说)",
        ])
    });
    static QUESTION: LazyLock<Regex> = LazyLock::new(|| {
        pattern(&[
            r"[?？]$|^((and|also|wait|so|hmm|oh),? )?(what|what's|why|how|when|where|who|which|is|are|does|did|explain|tell me)\b",
            "[吗呢]$|什么|为啥|怎么|多少|几点|哪|是不是",
        ])
    });
    static POLITE_ORDER: LazyLock<Regex> = LazyLock::new(|| {
        pattern(&[
            r"\b(can|could|would|will) (you|we)\b|\bplease\b",
            "帮我|帮忙|麻烦|能不能|请[^问]",
        ])
    });
    static FOR_AN_ANSWER: LazyLock<Regex> =
        LazyLock::new(|| pattern(&[r"\b(explain|tell me|remind me wh)", "解释|告诉我"]));

    if lines
        .first()
        .is_some_and(|first| ASIDE.is_match(&first.text.to_ascii_lowercase()))
    {
        return false;
    }
    let mut topics = 0;
    for line in lines
        .iter()
        .filter(|line| line.certainty < Certainty::Likely)
        .take(20)
    {
        let lower = line.text.to_ascii_lowercase();
        if !QUESTION.is_match(&lower)
            || (POLITE_ORDER.is_match(&lower) && !FOR_AN_ANSWER.is_match(&lower))
        {
            topics += Topics::of(&lower).len();
        }
    }
    topics >= 3 || (topics > 0 && led_to_work)
}
