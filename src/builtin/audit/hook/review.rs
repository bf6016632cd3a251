//! What the agent has done lately, in a few sentences for a chat.

use std::ops::ControlFlow;

use chrono::{DateTime, TimeDelta, Utc};
use indexmap::IndexMap;

use crate::base::diagnostic::Result;
use crate::base::language::{Language, Text};
use crate::base::text;
use crate::builtin::audit::impact::TOLD_ACTS;
use crate::builtin::audit::review::{Entry, Filter, Search, Snapshot, Stats, Verification};
use crate::model::config::Places;
use crate::model::conversation::Speaker;
use crate::model::event::Event;
use crate::model::hook::Context;

const SHOWN: usize = 4;
const NAME_CHARS: usize = 60;
/// Beyond this many different names under one heading, only the count grows.
const MAX_NAMES: usize = 10_000;
const HEADINGS: [Text; 6] = [
    Text::AuditDid,
    Text::AuditDeleted,
    Text::AuditWrote,
    Text::AuditRisky,
    Text::AuditFailed,
    Text::AuditAsked,
];

/// What is to be told.
pub struct Request {
    pub hours: u32,
    pub agent: Option<String>,
    pub language: Language,
    /// With the chain's head, which shows later whether the log was cut short.
    pub with_head: bool,
}

/// Answers `/audit`, `/audit 7d` and `/audit head`.
pub fn answer(event: &mut Event, cx: &Context) -> Result<String> {
    let (session, language) = (cx.session(event), cx.language(event));
    if session.speaker != Speaker::Owner {
        return Ok(language.say(Text::AuditOwnerOnly));
    }
    let mut request = Request {
        hours: 24,
        agent: session.in_project.then(|| cx.config().agent_of(event)),
        language,
        with_head: false,
    };
    for word in event
        .chat_command()
        .unwrap_or_default()
        .1
        .to_lowercase()
        .split_whitespace()
    {
        match hours_in(word) {
            Some(hours) => request.hours = hours,
            None if word == "head" => request.with_head = true,
            None => return Ok(language.say(Text::AuditUsage)),
        }
    }
    text(cx.config().places(), event.timestamp, request)
}

fn hours_in(word: &str) -> Option<u32> {
    let (number, unit) = word.split_at(word.find(|c: char| !c.is_ascii_digit())?);
    let hours = match unit {
        "h" | "小时" => 1,
        "d" | "天" => 24,
        "w" | "周" => 7 * 24,
        _ => return None,
    };
    Some(u32::from(number.parse::<u16>().ok()?) * hours)
}

pub fn last_day(log: &Snapshot, now: DateTime<Utc>) -> Result<Stats> {
    let filter = Filter {
        since: Some(now - TimeDelta::days(1)),
        ..Filter::default()
    };
    Ok(Stats::of(log, &filter, &|_| {})?.0)
}

pub fn text(
    places: &Places,
    now: DateTime<Utc>,
    Request {
        hours,
        agent,
        language,
        with_head,
    }: Request,
) -> Result<String> {
    let log = Snapshot::take(places)?;
    let filter = Filter {
        since: Some(now - TimeDelta::hours(hours.into())),
        agents: Vec::from_iter(agent),
        ..Filter::default()
    };
    let mut counts: IndexMap<Text, IndexMap<String, usize>> = IndexMap::new();
    let collect = |facts: &mut Vec<Fact>, entry: &Entry| facts.extend(facts_in(entry, language));
    Search::new(&log, filter, &|_| {})?.each(&log.blocks(), collect, |_, facts| {
        for (heading, name, count) in facts {
            let names = counts.entry(heading).or_default();
            let name = if names.len() < MAX_NAMES || names.contains_key(&name) {
                name
            } else {
                "…".into()
            };
            *names.entry(name).or_default() += count;
        }
        ControlFlow::Continue(())
    })?;
    let period = if hours > 24 && hours % 24 == 0 {
        language.count(Text::Days, hours as usize / 24)
    } else {
        language.count(Text::Hours, hours as usize)
    };
    let calls = counts
        .get(&Text::ToolCalls)
        .map_or(0, |calls| calls.values().sum());
    let mut lines = vec![language.fill(
        Text::AuditPeriod,
        &[&period, &language.count(Text::ToolCalls, calls)],
    )];
    lines.extend(
        HEADINGS
            .iter()
            .filter_map(|heading| Some(sentence(*heading, counts.get(heading)?, language))),
    );
    if lines.len() == 1 {
        lines.push(language.say(Text::AuditNothing));
    }
    let verification = Verification::of(&log, None, &|_| {})?;
    if !verification.ok {
        lines.push(language.say(Text::AuditChanged));
    }
    lines.extend(
        verification
            .head
            .filter(|_| with_head)
            .map(|head| language.fill(Text::AuditHead, &[&verification.last_record, &head])),
    );
    Ok(lines.join("\n"))
}

/// A heading, a name under it, and how many.
type Fact = (Text, String, usize);

fn facts_in(entry: &Entry, language: Language) -> Vec<Fact> {
    let short = |name: &str| text::one_line(&text::abridge(name, NAME_CHARS)).into_owned();
    let field = |name: &str| {
        entry
            .fields()
            .get(name)
            .map(|field| field.text().into_owned())
            .unwrap_or_default()
    };
    // In backticks, a chat app makes no link of a file's name.
    let code = |name: &str| format!("`{}`", short(name).replace('`', "'"));
    let subject = || code(&entry.subject().unwrap_or(entry.tool.text().into()));
    let (action, impact) = (entry.action.text(), entry.effects());
    let mut facts =
        Vec::from_iter((action == "tool_call").then(|| (Text::ToolCalls, String::new(), 1)));
    if entry.is_failure() {
        let name = match &*action {
            "hook_failure" => short(&field("hook")),
            "model_failure" => language.say(Text::AuditModel),
            _ => subject(),
        };
        facts.push((Text::AuditFailed, name, 1));
    } else {
        facts.extend(
            impact
                .acts
                .iter()
                .map(|(act, count)| (Text::AuditDid, act.to_string(), *count)),
        );
    }
    facts.extend(
        impact
            .deleted
            .iter()
            .map(|path| (Text::AuditDeleted, code(path), 1)),
    );
    facts.extend(
        impact
            .wrote
            .iter()
            .map(|path| (Text::AuditWrote, code(path), 1)),
    );
    if !impact.risks.is_empty()
        && (impact.acts.is_empty() || entry.is_failure())
        && impact.deleted.is_empty()
    {
        facts.push((Text::AuditRisky, subject(), 1));
    }
    let answer = match &*action {
        "confirm" => Some(Text::AuditConfirm),
        "cancel" => Some(Text::AuditCancel),
        "expire" => Some(Text::AuditExpire),
        "unasked" => Some(Text::AuditUnasked),
        "block" => Some(Text::AuditBlock),
        _ => None,
    };
    if let Some(answer) = answer {
        let what = if entry.tool.json().is_some() {
            subject()
        } else {
            language.say(Text::AuditMessage)
        };
        let who = Some(short(&field("approverId")))
            .filter(|who| who != "unknown")
            .unwrap_or_else(|| language.say(Text::AuditButton));
        facts.push((Text::AuditAsked, language.fill(answer, &[&what, &who]), 1));
    }
    facts
}

fn sentence(heading: Text, names: &IndexMap<String, usize>, language: Language) -> String {
    let told = |(name, count): (&String, &usize)| match count {
        _ if heading == Text::AuditDid => {
            told_act(name).map_or(name.clone(), |text| language.count(text, *count))
        }
        2.. if heading != Text::AuditWrote => format!("{name} ×{count}"),
        _ => name.clone(),
    };
    let limit = if heading == Text::AuditDid {
        names.len()
    } else {
        SHOWN
    };
    let mut parts: Vec<_> = names.iter().rev().take(limit).map(told).collect();
    parts.extend(
        (names.len() > limit).then(|| language.fill(Text::AndMore, &[&(names.len() - limit)])),
    );
    language.fill(
        heading,
        &[&parts.join(if language == Language::Zh {
            "；"
        } else {
            "; "
        })],
    )
}

fn told_act(name: &str) -> Option<Text> {
    let (_, text) = TOLD_ACTS.iter().find(|(act, _)| act.to_string() == name)?;
    Some(*text)
}
