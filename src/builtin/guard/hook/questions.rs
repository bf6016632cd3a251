//! What the person is shown.

use serde_json::Value;

use crate::base::language::{Language, Text};
use crate::base::{redact, text};
use crate::model::effects::{Act, Call, Effect};

const SHOWN_CHARS: usize = 300;
const EXCERPT_CHARS: usize = 60;
const MAX_ITEMS: usize = 5;

pub const REFUSAL: &str =
    "The guard is set to refuse such calls. Do not reach the same effect in another way.";

pub fn about_message(content: &str, keyword: &str) -> String {
    let shown = text::quoted(&text::clip(&redact::mask(content), SHOWN_CHARS));
    Language::of(content).fill(Text::MessageHeld, &[&keyword, &shown])
}

/// A command or a query is shown whole, but for long lists of ids, since nobody should approve one of which they see a part.
pub fn shown_call(call: &Call, language: Language) -> String {
    let tool = call.tool();
    let code: Vec<&str> = tool.commands().chain(tool.params["sql"].as_str()).collect();
    if !code.is_empty() {
        return text::printable(&redact::mask(&text::fold_ids(&code.join("\n")))).into();
    }
    let changes = call
        .effects()
        .filter_map(|effect| change_in_words(effect, call, language));
    let mut parts: Vec<_> = changes.collect();
    if parts.is_empty() {
        let mut params = tool.params.clone();
        redact::mask_json(&mut params);
        spell("", &params, &mut parts);
    }
    let colon = if parts.is_empty() { "" } else { ": " };
    text::one_line(&format!(
        "{}{colon}{}",
        tool.name,
        text::clip(&parts.join(", "), SHOWN_CHARS)
    ))
    .into()
}

fn change_in_words(effect: &Effect, call: &Call, language: Language) -> Option<String> {
    let path = call.disk().shown(effect.file()?);
    let excerpt = |words: &str| text::quoted(&redact::excerpt(words.trim(), EXCERPT_CHARS));
    Some(
        match (effect.act, &effect.replacements[..], effect.text.as_deref()) {
            (Act::Edit, [(old, new), ..], _) if !old.is_empty() => {
                language.fill(Text::ShownReplaces, &[&path, &excerpt(old), &excerpt(new)])
            }
            (Act::Edit, _, Some(added)) if !added.is_empty() => {
                language.fill(Text::ShownAdds, &[&path, &excerpt(added)])
            }
            (Act::Replace, _, Some(content)) => {
                language.fill(Text::ShownWrites, &[&path, &excerpt(content)])
            }
            (act, ..) => format!("{act} {path}"),
        },
    )
}

/// Each value after its own name, with no brackets.
fn spell(name: &str, value: &Value, parts: &mut Vec<String>) {
    match value {
        Value::Null => {}
        Value::Object(members) => members
            .iter()
            .for_each(|(name, value)| spell(name, value, parts)),
        Value::Array(items) if items.len() > MAX_ITEMS => {
            parts.push(format!("{} {name}", items.len()))
        }
        Value::Array(items) => items.iter().for_each(|item| spell(name, item, parts)),
        Value::String(words) if words.contains([' ', ',']) => parts.push(format!(
            "{name} {}",
            text::quoted(&text::clip(words, 2 * EXCERPT_CHARS))
        )),
        Value::String(word) => parts.push(format!("{name} {word}")),
        other => parts.push(format!("{name} {other}")),
    }
}
