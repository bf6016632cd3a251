//! The `/rules` chat command.

use super::capture;
use super::place::{enforced_as, rule_store_of, shown};
use crate::base::diagnostic::Result;
use crate::base::language::{Language, Text};
use crate::builtin::rules::{CorrectionError, Reason, Rulebook};
use crate::model::conversation::Speaker;
use crate::model::event::Event;
use crate::model::hook::Context;

/// Chat apps cut or refuse a message of about 4,000 characters, and this leaves room for the last lines.
const LIST_CHARS: usize = 3100;

/// Carries out `/rules ARGUMENTS`, and gives the reply.
pub fn answer(arguments: &str, event: &mut Event, cx: &Context) -> Result<String> {
    let (session, language) = (cx.session(event), cx.language(event));
    if !session.speaker.leads() {
        return Ok(Language::of(arguments).say(Text::RulesOwnerOnly));
    }
    let mut rule_store = rule_store_of(event, cx);
    // Others read a group, so the agent's pins are neither shown nor changed there.
    let is_private = session.speaker == Speaker::Owner && !session.in_group;
    rule_store.agent.take_if(|_| !is_private);

    let (verb, wanted) = arguments
        .split_once(char::is_whitespace)
        .unwrap_or((arguments, ""));
    let wanted = wanted.trim().trim_start_matches('#');
    let (done, changed) = match verb.to_lowercase().as_str() {
        // Only a list reads on in the transcript, so that a number means what the last list showed.
        "" | "list" | "show" | "列表" | "查看" => {
            capture::read_latest(&rule_store, event, cx)?;
            let book = rule_store.load()?;
            return Ok(list(&book, &enforced_as(&book, cx.config()), language));
        }
        _ if wanted.is_empty() => return Ok(language.say(Text::RulesUsage)),
        "pin" | "add" | "keep" | "固定" | "添加" => {
            (Text::RulePinned, rule_store.pin(wanted, false))
        }
        "always" | "永久" if !is_private || session.incognito => {
            return Ok(language.say(Text::RuleAlwaysNotHere));
        }
        "always" | "永久" => (Text::RulePinnedAlways, rule_store.pin(wanted, true)),
        "drop" | "unpin" | "remove" | "delete" | "forget" | "删除" | "取消" => {
            (Text::RuleDropped, rule_store.unpin(wanted))
        }
        _ => return Ok(language.say(Text::RulesUsage)),
    };
    match changed {
        Ok(rule) => {
            event.raise(Event::new(
                if done == Text::RuleDropped {
                    "audit:unpin"
                } else {
                    "audit:pin"
                },
                "",
            ));
            Ok(language.fill(done, &[&shown(&rule)]))
        }
        Err(CorrectionError::Matches(_)) => Ok(language.say(Text::RuleNoMatch)),
        Err(CorrectionError::TooLong) => Ok(language.say(Text::RuleTooLong)),
        Err(CorrectionError::Store(problem)) => Err(problem),
    }
}

fn list(book: &Rulebook, enforced: &[String], owners_language: Language) -> String {
    let rules = book.numbered();
    let in_chinese = rules
        .iter()
        .filter(|rule| Language::of(&rule.text) == Language::Zh)
        .count();
    let language = if in_chinese * 2 > rules.len() {
        Language::Zh
    } else {
        owners_language
    };
    let mut reply = language.say(if rules.is_empty() {
        Text::RulesNone
    } else {
        Text::RulesHeading
    });
    for (index, rule) in rules.into_iter().enumerate() {
        if reply.chars().count() > LIST_CHARS {
            reply += &format!("\n{}", language.say(Text::RulesMore));
            break;
        }
        let mark = match (rule.pinned, rule.is_shared) {
            (true, true) => Some(Text::RuleMarkedAlways),
            (true, false) => Some(Text::RuleMarkedPinned),
            _ if rule.reason == Reason::Amendment => Some(Text::RuleMarkedAmendment),
            (false, true) => Some(Text::RuleMarkedProject),
            (false, false) => None,
        };
        let mut line =
            mark.map_or_else(|| shown(rule), |mark| language.fill(mark, &[&shown(rule)]));
        if !enforced[index].is_empty() {
            line = language.fill(Text::RuleEnforced, &[&line, &enforced[index]]);
        }
        reply += &format!("\n{}. {line}", index + 1);
    }
    format!("{reply}\n\n{}", language.say(Text::RulesUsage))
}
