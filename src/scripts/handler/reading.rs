//! Shows a script what its event's tool call does.

use serde_json::{Value, json};

use crate::model::effects::{Call, Effect, Run, Target, UNKNOWN};
use crate::model::event::{Event, Stage};
use crate::model::hook::Context;

/// Adds `effects` and `programs` to the context.
pub async fn add_to(event: &mut Event, cx: &Context) {
    if !matches!(
        event.stage(),
        Some(Stage::BeforeToolCall | Stage::AfterToolCall)
    ) {
        return;
    }
    let add = |event: &mut Event, cx: &Context| {
        if let Some(call) = cx.call(event) {
            event.context.set(
                "effects",
                Value::from_iter(call.effects().map(effect_as_json)),
            );
            event.context.set(
                "programs",
                Value::from_iter(call.programs().map(|run| run_as_json(run, &call))),
            );
        }
    };
    cx.blocking(event, add).await;
}

fn effect_as_json(effect: &Effect) -> Value {
    let target = (effect.target != Target::None).then(|| effect.target.to_string());
    json!({"act": effect.act, "target": target, "remote": effect.is_remote()})
}

fn run_as_json(run: &Run, call: &Call) -> Value {
    let shown = |text: &str| text.replace(UNKNOWN, "…");
    json!({
        "name": shown(&run.program),
        "arguments": Value::from_iter(run.arguments.iter().map(|word| shown(word))),
        "folder": shown(&call.folder_of(run).to_string_lossy()),
        "remote": run.is_remote(),
    })
}
