//! At the owner's prompt: has the instruction files read where the host lends its model, and elsewhere says how.

use std::time::Duration;

use super::add::add;
use super::answer::items_in;
use super::request::{Asked, Request};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::files::file_name;
use crate::base::language::Text;
use crate::base::{json, redact, text};
use crate::builtin::rules::in_force::InForce;
use crate::model::config::Config;
use crate::model::event::Event;
use crate::model::hook::Context;
use crate::model::store::Scope;

const TIMEOUT: Duration = Duration::from_secs(300);
/// Small models have room for this too.
const MAX_CHARS: usize = 60_000;
const FOR_AGENT: &str = "[clawhooks] When the user states a rule that should outlast this task, or corrects you on a way of \
    working, record it once with `clawhooks rules add` (see its --help), in their own words. A condition of the task at hand is no rule.";

const ASKED_TO_LEARN: &str = "[clawhooks] The user asks you to turn this project's instruction files into checks. Run \
    `clawhooks rules learn --request`, by itself and with no pipe, and do what it says. Mend any check that is then called faulty.";

/// Whether the host lends its model here, and `llmReview` is not off for either hook that would use it.
pub fn may_call_model(event: &Event, cx: &Context) -> bool {
    let is_off = |config: &Config, hook| {
        json::boolean(json::member(config.entry(hook), "llmReview")) == Some(false)
    };
    event.context.get("canComplete") == Some(&true.into())
        && cx.has_host()
        && !["compact-guardian", "require-confirmation"]
            .iter()
            .any(|hook| is_off(cx.config(), hook))
}

pub fn at_prompt(all: &InForce, event: &mut Event, cx: &Context) -> Result<()> {
    let session = cx.session(event);
    if !session.speaker.leads() || session.in_group || session.is_scripted {
        return Ok(());
    }
    if session.in_project {
        event.inject_lasting(FOR_AGENT);
        if event
            .content()
            .is_some_and(|words| words.trim().eq_ignore_ascii_case("/rules learn"))
        {
            event.inject(ASKED_TO_LEARN);
            return Ok(());
        }
        return if event.content().is_some() {
            tell_of_unread(all, event, cx)
        } else {
            Ok(())
        };
    }
    // A call that is under way, or has failed, is not made again for some hours.
    let is_asked = || {
        all.store
            .get::<Asked>(Scope::Agent(&all.agent))
            .is_ok_and(|asked| asked != Asked::default())
    };
    if all.files.iter().all(|file| file.reading.unread == 0)
        || !may_call_model(event, cx)
        || is_asked()
    {
        return Ok(());
    }
    start_reading(all, event, cx).map(drop)
}

/// Says whether there was anything to read.
pub fn start_reading(all: &InForce, event: &Event, cx: &Context) -> Result<bool> {
    let Some(request) = Request::of(all, MAX_CHARS, false) else {
        return Ok(false);
    };
    request.note_as_asked(all)?;
    cx.spawn(read_files(request, event.clone(), cx.clone()));
    Ok(true)
}

async fn read_files(request: Request, mut event: Event, cx: Context) {
    let answer = cx.complete(cx.request(&event, request.text, TIMEOUT)).await;
    let answer = answer.map_err(|error| Diagnostic::new(redact::excerpt(&error.to_string(), 200)));
    let take_in = move |event: &mut Event, cx: &Context| {
        add(
            &items_in(&answer?)?,
            true,
            &InForce::of(event, cx, &[]),
            event,
            cx,
        )
    };
    let (language, command) = (cx.language(&event), cx.command("rules"));
    let notices = match cx.blocking(&mut event, take_in).await {
        Ok(added) => {
            added
                .problems
                .iter()
                .for_each(|problem| tracing::warn!("a model's {problem}"));
            added.notices(language, &command)
        }
        Err(problem) => {
            vec![language.fill(Text::FilesNotLearned, &[&text::one_line(&problem.message)])]
        }
    };
    cx.tell_now(&event, notices).await;
}

/// Once for each file, until a model has read it.
fn tell_of_unread(all: &InForce, event: &mut Event, cx: &Context) -> Result<()> {
    // The agent's own memory changes all the time.
    let unread = all
        .unread_files()
        .filter(|name| file_name(name) != "MEMORY.md");
    let unread: Vec<_> = unread.map(|name| name.display().to_string()).collect();
    let new: Vec<_> = unread
        .iter()
        .filter(|name| !all.choices.told_unread.contains(name))
        .map(String::as_str)
        .collect();
    if !new.is_empty() {
        let names = text::one_line(&text::clip(&new.join(", "), 100)).into_owned();
        event.tell(
            cx.language(event)
                .fill(Text::FilesUnread, &[&names, &cx.command("rules")]),
        );
    }
    // Another host may load other files in this project.
    let is_read = |name: &String| {
        !unread.contains(name)
            && all
                .files
                .iter()
                .any(|file| all.shown(&file.path).as_os_str() == name.as_str())
    };
    if new.is_empty() && !all.choices.told_unread.iter().any(is_read) {
        return Ok(());
    }
    let new: Vec<String> = new.into_iter().map(Into::into).collect();
    all.choose(|choices| {
        choices.told_unread.retain(|name| !is_read(name));
        choices.told_unread.extend(new);
    })
}
