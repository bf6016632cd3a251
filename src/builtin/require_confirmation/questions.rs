//! What the person is shown.

use crate::conversation::ToolCall;
use crate::{redact, text};

const SHOWN_CHARS: usize = 300;

pub const REFUSAL: &str =
    "The guard is set to refuse such calls. Do not reach the same effect in another way.";

pub fn about_message(content: &str, keyword: &str) -> String {
    let shown = text::quoted(&text::clip(&redact::mask(content), SHOWN_CHARS));
    if text::is_chinese(content) {
        format!(
            "⚠️ 这条指令包含“{keyword}”，尚未执行：\n{shown}\n请在 5 分钟内回复“是”或“确认”（yes）以继续，回复其他内容将取消。"
        )
    } else {
        format!(
            "⚠️ This mentions \"{keyword}\", so it is on hold:\n{shown}\nReply \"yes\" within 5 minutes to go ahead. Anything else cancels it."
        )
    }
}

/// A command or a query is shown whole, since nobody should approve one of which they see a part.
pub fn shown_call(call: &ToolCall) -> String {
    let code: Vec<&str> = call.commands().chain(call.params["sql"].as_str()).collect();
    if !code.is_empty() {
        return text::printable(&redact::mask(&code.join("\n"))).into();
    }
    if call.params.is_null() {
        return text::one_line(&call.name).into();
    }
    let mut params = call.params.clone();
    redact::mask_json(&mut params);
    text::one_line(&format!(
        "{} {}",
        call.name,
        text::clip(&params.to_string(), SHOWN_CHARS)
    ))
    .into()
}
