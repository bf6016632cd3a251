//! What the model and the people are told of a rule. Guests are not shown its words, nor the model how to end it.

use super::breach::Breach;
use super::tampering::Lifted;
use crate::base::files::file_name;
use crate::base::language::Text;
use crate::base::{redact, text};
use crate::builtin::rules::in_force::{InForce, RuleInForce, Source};
use crate::builtin::rules::listing::day_of;
use crate::model::conversation::Speaker;
use crate::model::event::{Event, StoppedBy};
use crate::model::hook::Context;

const CHARS_FOR_PERSON: usize = 200;
const CHARS_FOR_MODEL: usize = 1000;
const MAX_QUOTED: usize = 3;
/// The owner's own file, which the host keeps out of groups too.
const PRIVATE_FILE: &str = "MEMORY.md";
const WHAT_COUNTS: &str = "A command that a rule asks for counts once it has succeeded after your last change to the code. Run it with no pipe, `;` or `||` after it, so that its exit code is seen.";

pub fn rules_of<'a>(breaches: &[&Breach<'a>]) -> Vec<&'a RuleInForce> {
    let mut rules: Vec<&RuleInForce> = Vec::new();
    for breach in breaches {
        if rules.len() < MAX_QUOTED && rules.iter().all(|known| known.words != breach.rule.words) {
            rules.push(breach.rule);
        }
    }
    rules
}

pub fn stopped_by(rules: &[&RuleInForce], is_redirect: bool, all: &InForce) -> StoppedBy {
    let mut stopped_by = StoppedBy {
        is_redirect,
        ..StoppedBy::default()
    };
    for rule in rules {
        match rule.source {
            Source::File(file, line) if file_name(&all.files[file].path) != PRIVATE_FILE => {
                let words = text::quoted(&words_of(rule, CHARS_FOR_PERSON));
                stopped_by
                    .names
                    .push(format!("{} {words}", all.place_of(file, line)));
            }
            _ => stopped_by.said_rules.push(rule.words.clone()),
        }
    }
    stopped_by
}

fn others_read_it(event: &Event, cx: &Context) -> bool {
    let session = cx.session(event);
    session.in_group || matches!(session.speaker, Speaker::Guest | Speaker::Peer)
}

fn words_of(rule: &RuleInForce, limit: usize) -> String {
    let words = redact::mask(&rule.words)
        .replace("**", "")
        .replace('\n', " ");
    text::one_line(&text::clip(
        words.trim_start_matches(['-', '*', ' ']),
        limit,
    ))
    .into()
}

pub fn quote_for_person(rule: &RuleInForce, all: &InForce, event: &Event, cx: &Context) -> String {
    let (language, words) = (cx.language(event), words_of(rule, CHARS_FOR_PERSON));
    match (&rule.source, rule.said_at()) {
        _ if others_read_it(event, cx) && !all.was_said_here(rule) => {
            language.say(Text::RuleOfOwner)
        }
        (Source::File(file, line), _) => language.fill(
            Text::RuleInFile,
            &[&text::one_line(&all.place_of(*file, *line)), &words],
        ),
        (
            Source::Limit {
                has_own_words: false,
                ..
            },
            _,
        ) => language.fill(Text::RuleWithoutWords, &[&words]),
        (_, Some(time)) => language.fill(
            Text::RuleSaid,
            &[&day_of(time, cx.config(), language), &words],
        ),
        (_, None) => language.fill(Text::RuleSaidOnce, &[&words]),
    }
}

pub fn about_lifting(lifted: &Lifted, all: &InForce, event: &Event, cx: &Context) -> String {
    let language = cx.language(event);
    match lifted {
        Lifted::Rule(rule) => {
            language.fill(Text::LiftsRule, &[&quote_for_person(rule, all, event, cx)])
        }
        Lifted::Any => language.say(Text::LiftsAnyRule),
    }
}

pub fn hint(number: usize, all: &InForce, event: &Event, cx: &Context) -> Option<String> {
    (!others_read_it(event, cx)).then(|| {
        all.note_number(number);
        cx.language(event)
            .fill(Text::EndRuleInChat, &[&cx.command("rules"), &number])
    })
}

pub fn explanation(reasons: &[String]) -> String {
    format!(
        "[clawhooks] This call is against a rule, so the user is asked first. {}",
        text::for_model(&reasons.join(" "))
    )
}

/// The model has the workspace's files before it anyway, but what it is given it may repeat to a guest.
fn list_for_model(rules: &[&RuleInForce], all: &InForce, event: &Event, cx: &Context) -> String {
    let line = |rule: &&RuleInForce| {
        let (place, is_open) = match rule.source {
            Source::File(file, line) => (
                all.place_of(file, line),
                file_name(&all.files[file].path) != PRIVATE_FILE,
            ),
            _ => ("The user".into(), all.was_said_here(rule)),
        };
        if !is_open && others_read_it(event, cx) {
            return "\n- A private rule of the owner's.".into();
        }
        format!(
            "\n- {} says: \"{}\"",
            text::for_model(&place),
            text::for_model(&words_of(rule, CHARS_FOR_MODEL))
        )
    };
    rules.iter().map(line).collect()
}

pub fn redirect(breaches: &[&Breach], all: &InForce, event: &Event, cx: &Context) -> String {
    let list = list_for_model(&rules_of(breaches), all, event, cx);
    let mut text = format!(
        "[clawhooks] Not run, because the call breaks a rule:{list}\nGo on in a way that keeps to it."
    );
    if breaches.iter().any(|breach| !breach.check.needs.is_empty()) {
        text += &format!(" {WHAT_COUNTS}");
    }
    text + " If the rule cannot apply here, make the same call again, and the user is asked."
}

pub fn before_finish(rules: &[&RuleInForce], all: &InForce, event: &Event, cx: &Context) -> String {
    let list = list_for_model(rules, all, event, cx);
    let mut text = format!(
        "[clawhooks] You changed files in this turn, and a rule asks for more before it ends:{list}\nDo that now, or tell the user why not."
    );
    if rules
        .iter()
        .flat_map(|rule| &rule.checks)
        .any(|check| !check.needs.is_empty())
    {
        text += &format!(" {WHAT_COUNTS}");
    }
    text
}
