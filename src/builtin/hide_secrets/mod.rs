//! hide-secrets: lets a call run, and hides the secrets in its result.

mod calls;
mod known;
mod settings;
mod values;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use calls::{PLACEHOLDER_START, Replaces};
use known::Known;
use serde::{Deserialize, Serialize};
use serde_json::Value;
pub use settings::HideSecretsSettings;

use crate::base::diagnostic::Result;
use crate::base::{redact, text};
use crate::builtin::declaration::Builtin;
use crate::model::event::{Event, Stage, StoppedBy};
use crate::model::hook::{Context, Flow, Hook, HookError};
use crate::model::manifest::{Activation, Manifest};
use crate::model::store::{Scope, Stored};

const ADVICE: &str = "[clawhooks] Secrets in tool results are replaced by `[hidden: NAME]`. The real values are still in place. \
    Refer to one by its variable, as in `$NAME`, and never write the placeholder into a file.";

pub(crate) static BUILTIN: Builtin = Builtin {
    is_recommended: true,
    activation: Activation::ByName,
    ..Builtin::new(
        "hide-secrets",
        include_str!("../../../bundled/hide-secrets/HOOK.md"),
        |settings| Arc::new(HideSecrets::new(HideSecretsSettings::read(settings))),
    )
};

/// The session's model has been told what a placeholder is.
#[derive(Serialize, Deserialize)]
struct Advised {}

impl Stored for Advised {
    const NAME: &str = "secrets-advised";
    const VERSION: u32 = 1;
    const KEPT_FOR: Option<Duration> = Some(Duration::from_secs(24 * 3600));
    const IS_DISPOSABLE: bool = true;
}

/// Keeps secrets out of what the model reads, and out of commits.
pub struct HideSecrets {
    manifest: Manifest,
    settings: Arc<HideSecretsSettings>,
}

impl HideSecrets {
    /// The hook with these settings.
    pub fn new(settings: HideSecretsSettings) -> Self {
        let mut manifest = BUILTIN.manifest();
        manifest.sees_final_call = true;
        manifest.leaves_results_alone = false;
        Self {
            manifest,
            settings: settings.into(),
        }
    }
}

impl Hook for HideSecrets {
    fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    async fn handle(&self, event: &mut Event, cx: &Context) -> Result<Flow, HookError> {
        let settings = self.settings.clone();
        let flow = cx.blocking(event, move |event, cx| match event.stage() {
            Some(Stage::BeforeToolCall) => Ok(before_call(event, cx, &settings)),
            Some(Stage::AfterToolCall) => after_call(event, cx, &settings).map(|()| None),
            _ => before_saving(event, cx, &settings).map(|()| None),
        });
        Ok(flow.await?.unwrap_or(Flow::Continue))
    }
}

/// Other hooks are about to store the conversation, which may quote a secret.
fn before_saving(event: &mut Event, cx: &Context, settings: &HideSecretsSettings) -> Result<()> {
    let mut noted = Ok(());
    if event.stage() == Some(Stage::BeforePromptBuild) {
        noted = known::look_for_nested_files(event, cx);
    }
    Known::around(None, event, cx, settings);
    noted
}

fn before_call(event: &mut Event, cx: &Context, settings: &HideSecretsSettings) -> Option<Flow> {
    let call = cx.call(event).filter(|call| !call.tool().is_wrapper())?;
    let arguments = call.tool().params.to_string();
    if !calls::may_matter(&call, &arguments) {
        return None;
    }
    let known = Known::around(Some(&call), event, cx, settings);
    if let Some(reason) = calls::redirect(&call, &arguments, &known) {
        event.attach(StoppedBy {
            is_redirect: true,
            ..StoppedBy::default()
        });
        return Some(Flow::Block(reason));
    }
    let replaces = match event.context.str("replacesResults") {
        Some("all") => Replaces::All,
        Some("successes") => Replaces::Successes,
        _ => Replaces::None,
    };
    let reason = calls::question(&call, &arguments, replaces, &known, cx.language(event))?;
    let shown = call
        .tool()
        .commands()
        .next()
        .map(text::fold_ids)
        .map(String::from);
    let shown = shown.unwrap_or_else(|| {
        let people = call.effects().filter(|effect| effect.act.reaches_people());
        people.fold(call.tool().name.clone(), |shown, effect| {
            format!("{shown} {}", effect.target)
        })
    });
    Some(Flow::Confirm(format!(
        "{}

{reason}",
        text::printable(&redact::mask(shown.trim()))
    )))
}

fn after_call(event: &mut Event, cx: &Context, settings: &HideSecretsSettings) -> Result<()> {
    let Some(call) = cx.call(event) else {
        return Ok(());
    };
    let known = Known::around(Some(&call), event, cx, settings);
    let mut files = call.effects().map(|effect| effect.file());
    if call.effects().next().is_some()
        && files.all(|path| path.is_some_and(|path| known.is_allowed(path)))
    {
        return Ok(());
    }
    let mut names = BTreeSet::new();
    // The model reads the last of these. The others are what later hooks see and log.
    for field in ["params", "error", "output", "result"] {
        names.clear();
        if let Some(mut value) = event.context.get(field).cloned() {
            hide(&mut value, &known, &mut names);
            // Without an id, a call is known by its arguments.
            if !names.is_empty() && (field != "params" || event.context.contains("toolCallId")) {
                event.context.set(field, value);
            }
        }
    }
    if names.is_empty() {
        return Ok(());
    }
    event.raise(
        Event::new("audit:secret_hidden", "").with("note", Vec::from_iter(names).join(", ")),
    );
    let (store, key) = (cx.store(event), event.session_key.clone());
    if store.load::<Advised>(Scope::Session(&key))?.is_none() {
        event.inject(ADVICE);
        store.save(Scope::Session(&key), Advised {})?;
    }
    Ok(())
}

/// Adds the name of each that it hides.
fn hide(value: &mut Value, known: &Known, names: &mut BTreeSet<String>) {
    match value {
        Value::String(text) => {
            if let Cow::Owned(hidden) = hide_in_text(text, known, names) {
                *text = hidden;
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| hide(item, known, names)),
        Value::Object(members) => {
            let is_picture = members.contains_key("base64")
                || members.get("type").is_some_and(|kind| kind == "image");
            for (name, member) in members.iter_mut() {
                // A picture's bytes may look like anything.
                if !(is_picture && matches!(name.as_str(), "base64" | "data" | "source")) {
                    hide(member, known, names);
                }
            }
            redact::rename_members(members, |name| hide_in_text(name, known, names));
        }
        _ => {}
    }
}

fn hide_in_text<'a>(text: &'a str, known: &Known, names: &mut BTreeSet<String>) -> Cow<'a, str> {
    let (mut hidden, mut done) = (String::new(), 0);
    for (range, name) in known.find(text) {
        hidden += &format!("{}{PLACEHOLDER_START}{name}]", &text[done..range.start]);
        names.insert(name.into());
        done = range.end;
    }
    if done == 0 {
        return Cow::Borrowed(text);
    }
    Cow::Owned(hidden + &text[done..])
}
