//! What people and the model are told about a hold.

use crate::base::language::{Language, Text};
use crate::base::{redact, text};
use crate::model::conversation::ToolCall;

/// The question with the whole command, which nobody should approve unseen.
pub fn with_command(question: &str, call: &ToolCall) -> String {
    let mut parts: Vec<String> = call
        .commands()
        .map(|command| text::printable(&redact::mask(&text::fold_ids(command))).into())
        .collect();
    parts.retain(|command| !question.contains(command));
    parts.push(question.into());
    parts.join("\n\n")
}

pub fn ask_in_chat(question: &str, offers_always: bool, language: Language) -> String {
    let once = format!("⚠️ {question}\n\n{}", language.say(Text::YesInChat));
    if offers_always {
        format!("{once} {}", language.say(Text::OrAlways))
    } else {
        once
    }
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
