//! `/audit`: the digest in a chat.

use std::collections::HashMap;

use chrono::{DateTime, TimeDelta, Utc};

use super::records::rule_id;
use crate::base::diagnostic::Result;
use crate::base::language::{Language, Text};
use crate::base::redact;
use crate::builtin::audit::review::{Digest, DigestRequest, Filter, Snapshot, Verification, times};
use crate::builtin::rules::InForce;
use crate::model::config::Zone;
use crate::model::consent::Refused;
use crate::model::conversation::Speaker;
use crate::model::event::Event;
use crate::model::hook::Context;
use crate::model::store::Scope;

const LINES_IN_PART: usize = 6;

/// How far back to look.
pub enum Period {
    Last(TimeDelta),
    Since(DateTime<Utc>),
}

/// Answers `/audit`, `/audit 7d`, `/audit yesterday` and `/audit head`.
pub fn answer(event: &mut Event, cx: &Context) -> Result<String> {
    let language = cx.language(event);
    if cx.session(event).speaker != Speaker::Owner {
        return Ok(language.say(Text::AuditOwnerOnly));
    }
    cx.config().time_zone().unwrap_or_default().show();
    let (_, arguments) = event.chat_command().unwrap_or_default();
    let (heads, words): (Vec<_>, Vec<_>) = arguments
        .split_whitespace()
        .partition(|word| word.eq_ignore_ascii_case("head"));
    let written = words.join(" ");
    let period = match (times::age_of(&written), times::parse_time(&written)) {
        _ if written.is_empty() => Period::Last(TimeDelta::days(1)),
        (Some(age), Ok(_)) if age.num_seconds() % 3600 == 0 => Period::Last(age),
        (_, Ok(span)) => Period::Since(*span.start()),
        (_, Err(_)) => return Ok(language.fill(Text::AuditUsage, &[&cx.command("audit")])),
    };
    text(event, cx, period, !heads.is_empty())
}

/// `with_head` adds the chain's head, which shows later whether the log was cut short.
pub fn text(event: &Event, cx: &Context, period: Period, with_head: bool) -> Result<String> {
    let (session, language, agent) = (
        cx.session(event),
        cx.language(event),
        cx.config().agent_of(event),
    );
    let (since, period) = match period {
        Period::Since(time) => (
            time,
            language.fill(
                Text::AuditSince,
                &[&Zone::shown().local(time).format("%m-%d %H:%M")],
            ),
        ),
        Period::Last(age) => {
            let length = match age.num_hours() as usize {
                hours if hours > 24 && hours % 24 == 0 => language.count(Text::Days, hours / 24),
                hours => language.count(Text::Hours, hours),
            };
            (
                event.timestamp - age,
                language.fill(Text::AuditLast, &[&length]),
            )
        }
    };
    let mut request = DigestRequest {
        filter: Filter {
            since: Some(since),
            agents: Vec::from_iter(session.in_project.then(|| agent.clone())),
            ..Filter::default()
        },
        chat: session.in_group.then(|| event.chat_key()),
        language,
        now: event.timestamp,
        waiting: Vec::new(),
        said_rules: HashMap::new(),
        limit: LINES_IN_PART,
    };
    // Guests read what is said in a group.
    if !session.in_group {
        request.said_rules = said_rules(&InForce::of(event, cx, &[]));
        request.waiting =
            cx.store(event)
                .update(Scope::Agent(&agent), |refused: &mut Refused| {
                    refused.show(event.timestamp, |_| true);
                    waiting_lines(refused, language)
                })?;
    }
    let log = Snapshot::take(cx.config().places())?;
    let digest = Digest::of(&log, &request)?;
    let calls = language.count(Text::ToolCalls, digest.calls);
    let mut lines = vec![language.fill(Text::AuditPeriod, &[&period, &calls])];
    lines.extend(digest.lines(language));
    lines.extend(
        (!request.waiting.is_empty())
            .then(|| format!("\n{}", language.say(Text::AuditHowToAnswer))),
    );
    let verification = Verification::of(&log, None, &|_| {})?;
    lines.extend((!verification.ok).then(|| language.say(Text::AuditChanged)));
    let head = verification.head.filter(|_| with_head);
    lines.extend(
        head.map(|head| language.fill(Text::AuditHead, &[&verification.last_record, &head])),
    );
    Ok(lines.join("\n"))
}

pub fn said_rules(all: &InForce) -> HashMap<String, String> {
    let with_id = |words: &String| (rule_id(words), redact::mask(words).into());
    all.rules.iter().map(|rule| with_id(&rule.words)).collect()
}

/// Oldest first.
pub fn waiting_lines(refused: &Refused, language: Language) -> Vec<String> {
    let calls = refused.waiting();
    calls
        .map(|call| {
            format!(
                "`{}` ({})",
                call.hold.subject().replace('`', "'"),
                call.job.in_words(language)
            )
        })
        .collect()
}
