//! What people and the model are told about a hold.

use crate::conversation::ToolCall;
use crate::{redact, text};

pub fn cancelled(held: &str) -> &'static str {
    if text::is_chinese(held) {
        "之前待确认的指令已取消。"
    } else {
        "The held instruction was cancelled."
    }
}

pub fn secret_is_gone(held: &str) -> &'static str {
    if text::is_chinese(held) {
        "待确认的指令含有密钥，重启后未能保留，请重新发送。"
    } else {
        "The held instruction had a secret in it, which was not kept through a restart. Please send it again."
    }
}

pub fn attachments_are_not_held(held: &str) -> &'static str {
    if text::is_chinese(held) {
        "只保留了文字。附件、转发或引用的内容请在确认后重新发送。"
    } else {
        "Only the text is held. Send any attachment, forward or quotation again after you confirm."
    }
}

/// The question with the whole command, which nobody should approve unseen.
pub fn ask_in_chat(question: &str, call: &ToolCall) -> String {
    let mut parts: Vec<String> = call
        .commands()
        .map(|command| text::printable(&redact::mask(command)).into())
        .collect();
    parts.retain(|command| !question.contains(command));
    parts.push(question.into());
    format!(
        "⚠️ {}\n\nReply \"yes\" within 5 minutes to allow it once. 5 分钟内回复“是”即可执行一次。",
        parts.join("\n\n")
    )
}

pub fn refusal_for_model(asked_in_chat: &str) -> String {
    format!(
        "Not run: this call needs the owner's approval. Do not reach the same effect in another way. End your turn by \
         asking them the following, and if they answer yes, make exactly the same call again.\n\n{asked_in_chat}"
    )
}

pub fn approval_for_model(call: &ToolCall) -> String {
    let call = format!("{} {}", call.name, call.params);
    format!(
        "[clawhooks approval] The owner has approved the call that was refused. Make exactly that call again, once: {}",
        text::for_model(&text::clip(&call, 2000))
    )
}
