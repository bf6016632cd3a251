//! What the person is shown.

use crate::base::language::{Language, Text};
use crate::base::{redact, text};
use crate::model::conversation::ToolCall;

const SHOWN_CHARS: usize = 300;

pub const REFUSAL: &str =
    "The guard is set to refuse such calls. Do not reach the same effect in another way.";

pub fn about_message(content: &str, keyword: &str) -> String {
    let shown = text::quoted(&text::clip(&redact::mask(content), SHOWN_CHARS));
    Language::of(content).fill(Text::MessageHeld, &[&keyword, &shown])
}

/// A command or a query is shown whole, but for long lists of ids, since nobody should approve one of which they see a part.
pub fn shown_call(call: &ToolCall) -> String {
    let code: Vec<&str> = call.commands().chain(call.params["sql"].as_str()).collect();
    if !code.is_empty() {
        return text::printable(&redact::mask(&text::fold_ids(&code.join("\n")))).into();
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
