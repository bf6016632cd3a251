//! The `/rules` chat command.

use super::in_force::InForce;
use super::listing::{Listed, is_enforcing};
use super::place::{rule_store_of, shown};
use super::rule_store::CorrectionError;
use super::{enforce, learn};
use crate::base::diagnostic::Result;
use crate::base::language::{Language, Text};
use crate::base::{redact, text};
use crate::model::conversation::Speaker;
use crate::model::event::Event;
use crate::model::hook::{Context, Flow};
use crate::model::manifest::ChatCommand;

/// Chat apps cut or refuse a message of about 4,000 characters, and this leaves room for the last lines.
const LIST_CHARS: usize = 3000;

#[derive(PartialEq)]
enum Verb {
    List,
    Pin,
    PinAlways,
    Drop,
    Restore,
    Allow,
    Learn,
    Unknown,
}

pub fn command() -> ChatCommand {
    ChatCommand {
        name: "rules".into(),
        description: "List, pin or drop the rules in force".into(),
    }
}

pub fn is_asked_for(event: &Event) -> bool {
    event
        .chat_command()
        .is_some_and(|(name, _)| name.eq_ignore_ascii_case(&command().name))
}

fn request_in(event: &Event) -> (Verb, String) {
    let (_, arguments) = event.chat_command().unwrap_or_default();
    let (verb, wanted) = arguments
        .split_once(char::is_whitespace)
        .unwrap_or((arguments, ""));
    let wanted = wanted.trim().trim_start_matches('#');
    let verb = match verb.to_lowercase().as_str() {
        "" | "list" | "show" | "列表" | "查看" => Verb::List,
        "allow" | "允许" => Verb::Allow,
        "learn" => Verb::Learn,
        _ if wanted.is_empty() => Verb::Unknown,
        "pin" | "add" | "keep" | "固定" | "添加" => Verb::Pin,
        "always" | "永久" => Verb::PinAlways,
        "drop" | "unpin" | "remove" | "delete" | "forget" | "删除" | "取消" => Verb::Drop,
        "restore" | "恢复" => Verb::Restore,
        _ => Verb::Unknown,
    };
    (verb, wanted.into())
}

pub fn asks_for_list(event: &Event, cx: &Context) -> bool {
    request_in(event).0 == Verb::List && cx.session(event).speaker.leads()
}

/// Carries out the event's command. In a coding host, `learn` is a task for the agent, and goes on to it.
pub fn answer(event: &mut Event, cx: &Context) -> Result<Flow> {
    if request_in(event).0 == Verb::Learn
        && cx.session(event).in_project
        && is_enforcing(cx.config())
    {
        return Ok(Flow::Continue);
    }
    reply(event, cx).map(Flow::Reply)
}

fn reply(event: &mut Event, cx: &Context) -> Result<String> {
    let (session, language, name) = (cx.session(event), cx.language(event), cx.command("rules"));
    let (verb, wanted) = request_in(event);
    if !session.speaker.leads() {
        return Ok(Language::of(event.content().unwrap_or_default()).say(Text::RulesOwnerOnly));
    }
    // Others read a group, so only what was said there is shown or changed there.
    let is_private = session.speaker == Speaker::Owner && !session.in_group;
    let mut all = InForce::with_subfolders(event, cx);
    let mut hidden = 0;
    if !is_private {
        let rules = std::mem::take(&mut all.rules);
        hidden = rules
            .iter()
            .filter(|rule| !all.was_said_here(rule) && !rule.checks.is_empty())
            .count();
        all.rules = rules
            .into_iter()
            .filter(|rule| all.was_said_here(rule))
            .collect();
        all.files.clear();
    }
    let pin = |always| {
        let mut rule_store = rule_store_of(event, cx);
        rule_store.agent.take_if(|_| !is_private);
        let wanted = match wanted.parse::<usize>() {
            Ok(_) => all.name_in_book(all.find(&wanted)?),
            Err(_) => wanted.clone(),
        };
        Ok(rule_store.pin(&wanted, always)?.text)
    };
    let change = |apply: fn(&InForce, &_) -> Result<(), CorrectionError>| {
        let rule = all.find(&wanted)?;
        apply(&all, rule)?;
        Ok(redact::mask(&rule.words).into_owned())
    };
    let (done, record, changed): (_, _, Result<String, CorrectionError>) = match verb {
        Verb::List => return Ok(list(&all, hidden, event, cx)),
        Verb::Unknown => return Ok(language.fill(Text::RulesUsage, &[&name])),
        Verb::PinAlways | Verb::Allow | Verb::Learn if !is_private || session.incognito => {
            return Ok(language.say(Text::RuleAlwaysNotHere));
        }
        Verb::Learn if !is_enforcing(cx.config()) || !learn::may_call_model(event, cx) => {
            return Ok(language.say(Text::CannotLearn));
        }
        Verb::Learn if learn::start_reading(&all, event, cx)? => {
            return Ok(language.say(Text::Learning));
        }
        Verb::Learn => return Ok(language.say(Text::NothingToLearn)),
        Verb::Allow => return allow(&all, language),
        Verb::Pin => (Text::RulePinned, "audit:pin", pin(false)),
        Verb::PinAlways => (Text::RulePinnedAlways, "audit:pin", pin(true)),
        Verb::Drop => (Text::RuleDropped, "audit:unpin", change(InForce::end)),
        Verb::Restore => (Text::RuleRestored, "audit:pin", change(InForce::restore)),
    };
    match changed {
        Ok(words) => {
            event.raise(Event::new(record, ""));
            Ok(language.fill(done, &[&shown(&words)]))
        }
        Err(CorrectionError::Matches(_)) => Ok(language.fill(Text::RuleNoMatch, &[&name])),
        Err(CorrectionError::Ended) => Ok(language.say(Text::RuleHasEnded)),
        Err(CorrectionError::NothingToRestore) => Ok(language.say(Text::NothingToRestore)),
        Err(CorrectionError::TooLong) => Ok(language.say(Text::RuleTooLong)),
        Err(CorrectionError::Store(problem)) => Err(problem),
    }
}

fn allow(all: &InForce, language: Language) -> Result<String> {
    let calls: Vec<_> = enforce::allow_last_asked(all)?
        .into_iter()
        .map(|allowance| allowance.call)
        .collect();
    Ok(match calls[..] {
        [] => language.say(Text::NothingToAllow),
        _ => language.fill(Text::AlwaysAllowed, &[&shown(&calls.join("`, `"))]),
    })
}

fn list(all: &InForce, hidden: usize, event: &Event, cx: &Context) -> String {
    all.note_list();
    let in_chinese = all
        .rules
        .iter()
        .filter(|rule| Language::of(&rule.words) == Language::Zh)
        .count();
    let language = if in_chinese * 2 > all.rules.len() {
        Language::Zh
    } else {
        cx.language(event)
    };
    let mut lines = vec![language.say(if all.rules.is_empty() {
        Text::RulesNone
    } else {
        Text::RulesHeading
    })];
    // A terminal has room for all.
    let mut room = if cx.session(event).in_project {
        usize::MAX
    } else {
        LIST_CHARS
    };
    for rule in all.listed(cx.config(), language) {
        let line = line_of(&rule, language);
        let Some(left) = room.checked_sub(line.chars().count()) else {
            lines.push(language.fill(Text::RulesMore, &[&(all.rules.len() + 1 - rule.number)]));
            break;
        };
        room = left;
        lines.push(line);
    }
    if hidden > 0 {
        lines.push(language.fill(Text::RulesHidden, &[&hidden]));
    }
    let problems = all.all_problems().take(3).map(|problem| {
        format!(
            "⚠️ {}",
            text::printable(&text::clip(&problem.to_string(), 300))
        )
    });
    lines.extend(problems);
    let unread: Vec<_> = all
        .unread_files()
        .map(|name| name.display().to_string())
        .collect();
    if !unread.is_empty() {
        lines.push(language.fill(
            Text::FilesUnread,
            &[&shown(&unread.join(", ")), &cx.command("rules")],
        ));
    }
    format!(
        "{}\n\n{}",
        lines.join("\n"),
        language.fill(Text::RulesUsage, &[&cx.command("rules")])
    )
}

fn line_of(rule: &Listed, language: Language) -> String {
    language.fill(
        Text::RuleListed,
        &[
            &rule.number,
            &shown(&rule.says),
            &text::one_line(&rule.source),
            &text::one_line(&rule.standing(language)),
        ],
    )
}
