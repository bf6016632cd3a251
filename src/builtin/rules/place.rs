//! Which rules hold where an event happens, and how they are shown to the owner.

use crate::base::language::Text;
use crate::base::text::{clip, one_line};
use crate::builtin::rules::RuleStore;
use crate::model::conversation::Speaker;
use crate::model::event::Event;
use crate::model::hook::Context;

const RULE_CHARS: usize = 200;
const MAX_LISTED: usize = 10;

/// The agent's rules hold when the owner speaks, and when the host runs a job in the owner's place.
pub fn rule_store_of(event: &Event, cx: &Context) -> RuleStore {
    let session = cx.session(event);
    let is_owners_job = session.speaker == Speaker::Host
        && session.has_owner
        && !session.in_group
        && !session.in_subagent;
    let sees_agents_rules =
        session.speaker == Speaker::Owner || is_owners_job || session.in_project;
    RuleStore {
        store: cx.store(event),
        session_key: if session.in_project {
            event.chat_key()
        } else {
            &event.session_key
        }
        .into(),
        agent: sees_agents_rules.then(|| cx.config().agent_of(event)),
        in_project: session.in_project,
        is_scripted: session.is_scripted,
    }
}

/// A rule's words in one short line.
pub fn shown(words: &str) -> String {
    one_line(&clip(&words.replace('\n', " "), RULE_CHARS)).into()
}

/// The text with this name, about these rules. `None` if there are none.
pub fn notice(
    heading: Text,
    rules: &[impl AsRef<str>],
    event: &Event,
    cx: &Context,
) -> Option<String> {
    let mut list: String = rules
        .iter()
        .take(MAX_LISTED)
        .map(|rule| format!("\n- {}", shown(rule.as_ref())))
        .collect();
    if rules.len() > MAX_LISTED {
        list += &format!("\n- … (+{})", rules.len() - MAX_LISTED);
    }
    (!rules.is_empty()).then(|| {
        cx.language(event)
            .fill(heading, &[&list, &cx.command("rules")])
    })
}
