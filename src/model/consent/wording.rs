//! What people and the model are told about a hold.

use super::hold::Hold;
use super::job::Job;
use super::refused::RefusedCall;
use crate::base::language::{Language, Text};
use crate::base::{redact, text};
use crate::model::conversation::{Session, Speaker, ToolCall};
use crate::model::event::{Event, SessionKey};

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
    let mut call = format!("{} {}", call.name, call.params);
    // The model would send the mask in the secret's place.
    if call.contains(redact::MARKER) {
        call = "the one with a secret, as you made it before".into();
    }
    format!(
        "[clawhooks approval] The owner has approved the call that was refused. Make exactly that call again, once: {}",
        text::for_model(&text::clip(&call, 2000))
    )
}

/// Who asked and where, unless it is the owner in a chat of their own.
pub fn who_asked(event: &Event, session: &Session, language: Language) -> Option<String> {
    let name = event
        .context
        .str("senderName")
        .map(|name| text::quoted(&text::clip(name, 40)));
    let sender = name
        .into_iter()
        .chain(event.sender_id().map(|id| text::one_line(&id).into()));
    let who = match session.speaker {
        Speaker::Guest => language.fill(Text::WhoGuest, &[&sender.collect::<Vec<_>>().join(" ")]),
        _ if session.in_subagent => language.say(Text::WhoSubagent),
        _ => return None,
    };
    let group = SessionKey(event.chat_key())
        .parts()
        .skip_while(|part| !matches!(*part, "group" | "channel"))
        .nth(1);
    Some(match group.filter(|_| session.in_group) {
        Some(group) => language.fill(Text::AskedByInGroup, &[&who, &text::one_line(group)]),
        None => language.fill(Text::AskedBy, &[&who]),
    })
}

pub fn unattended_for_model(question: &str) -> String {
    format!(
        "[clawhooks] Not run: this call needs the owner's approval, and nobody can be asked in this run. The owner is told, \
         and can allow it with a \"yes\". Do not reach the same effect in another way. Go on with the rest of the task, and say \
         in your last message what was left undone. They would have been asked:\n\n{question}"
    )
}

pub fn about_refusal(job: &Job, hold: &Hold, language: Language) -> String {
    language.fill(Text::JobRefused, &[&job.in_words(language), &hold.question])
}

/// They are oldest first, and a yes is for the newest.
pub fn about_refusals(calls: &[RefusedCall], language: Language) -> String {
    const SHOWN: usize = 3;
    let (older, shown) = calls.split_at(calls.len().saturating_sub(SHOWN));
    let mut parts = Vec::from_iter(
        (!older.is_empty()).then(|| language.fill(Text::JobMoreRefused, &[&older.len()])),
    );
    parts.extend(
        shown
            .iter()
            .map(|call| about_refusal(&call.job, &call.hold, language)),
    );
    parts.push(language.say(Text::JobHowToAnswer));
    parts.join("\n\n")
}

pub fn answered_for_model(outcome: &str) -> String {
    format!(
        "[clawhooks] The user's message answers our question about an unattended run, and none of yours. It is settled, so \
         make no call for it: {}",
        text::for_model(outcome)
    )
}
