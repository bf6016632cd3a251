//! The `/rules` chat command.

use super::capture;
use super::place::{enforced_as, shelf_of, shown};
use crate::base::diagnostic::Result;
use crate::base::language::Language;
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
        return Ok(Language::of(arguments).say("rules-owner-only"));
    }
    let mut shelf = shelf_of(event, cx);
    // Others read a group, so the agent's pins are neither shown nor changed there.
    let is_private = session.speaker == Speaker::Owner && !session.in_group;
    shelf.agent.take_if(|_| !is_private);

    let (verb, wanted) = arguments
        .split_once(char::is_whitespace)
        .unwrap_or((arguments, ""));
    let wanted = wanted.trim().trim_start_matches('#');
    let (done, changed) = match verb.to_lowercase().as_str() {
        // Only a list reads on in the transcript, so that a number means what the last list showed.
        "" | "list" | "show" | "列表" | "查看" => {
            capture::read_latest(&shelf, event, cx)?;
            let book = shelf.load()?;
            return Ok(list(&book, &enforced_as(&book, cx.config()), language));
        }
        _ if wanted.is_empty() => return Ok(language.say("rules-usage")),
        "pin" | "add" | "keep" | "固定" | "添加" => ("rule-pinned", shelf.pin(wanted, false)),
        "always" | "永久" if !is_private || session.incognito => {
            return Ok(language.say("rule-always-not-here"));
        }
        "always" | "永久" => ("rule-pinned-always", shelf.pin(wanted, true)),
        "drop" | "unpin" | "remove" | "delete" | "forget" | "删除" | "取消" => {
            ("rule-dropped", shelf.unpin(wanted))
        }
        _ => return Ok(language.say("rules-usage")),
    };
    match changed {
        Ok(rule) => {
            event.raise(Event::new(
                if done == "rule-dropped" {
                    "audit:unpin"
                } else {
                    "audit:pin"
                },
                "",
            ));
            Ok(language.fill(done, &[&shown(&rule)]))
        }
        Err(CorrectionError::Matches(_)) => Ok(language.say("rule-no-match")),
        Err(CorrectionError::TooLong) => Ok(language.say("rule-too-long")),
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
        "rules-none"
    } else {
        "rules-heading"
    });
    for (index, rule) in rules.into_iter().enumerate() {
        if reply.chars().count() > LIST_CHARS {
            reply += &format!("\n{}", language.say("rules-more"));
            break;
        }
        let mark = match (rule.pinned, rule.is_shared) {
            (true, true) => Some("rule-marked-always"),
            (true, false) => Some("rule-marked-pinned"),
            _ if rule.reason == Reason::Amendment => Some("rule-marked-amendment"),
            (false, true) => Some("rule-marked-project"),
            (false, false) => None,
        };
        let mut line =
            mark.map_or_else(|| shown(rule), |mark| language.fill(mark, &[&shown(rule)]));
        if !enforced[index].is_empty() {
            line = language.fill("rule-enforced", &[&line, &enforced[index]]);
        }
        reply += &format!("\n{}. {line}", index + 1);
    }
    format!("{reply}\n\n{}", language.say("rules-usage"))
}
