//! Hears what the owner orders, forbids and answers.

use super::breach::is_hold_on_all_work;
use super::evidence::Evidence;
use crate::base::diagnostic::Result;
use crate::base::language::{Answer, Text, off_record, sentences};
use crate::base::{redact, text};
use crate::builtin::rules::check::Check;
use crate::builtin::rules::choices::Allowance;
use crate::builtin::rules::files::RULES_FILE;
use crate::builtin::rules::in_force::{InForce, RuleInForce, Source, main_chat};
use crate::builtin::rules::limits::{Limit, Span, TaskLimits};
use crate::builtin::rules::place::notice;
use crate::builtin::rules::plain::{self, Ban, Orders, Term};
use crate::builtin::rules::prose::own_sentences;
use crate::builtin::rules::quote::id_of_words;
use crate::builtin::rules::rule::Reading;
use crate::builtin::rules::turn::Turn;
use crate::builtin::rules::wording::is_for_now;
use crate::builtin::rules::{finder, learn};
use crate::model::conversation::Speaker;
use crate::model::effects::Call;
use crate::model::event::Event;
use crate::model::hook::Context;
use crate::model::store::Scope;

const MAX_OWNERS_CHATS: usize = 20;
const MAX_REMINDER_CHARS: usize = 3000;

/// A new turn ends the last one's permits. The owner's message may give new ones, and set or end limits.
pub fn hear_prompt(event: &mut Event, cx: &Context) -> Result<()> {
    let all = InForce::of(event, cx, &[]);
    remind(&all, event);
    learn::at_prompt(&all, event, cx).unwrap_or_else(|problem| event.warn(problem));
    let Some(words) = cx
        .words(event)
        .filter(|_| event.chat_key() == event.session_key)
    else {
        return Ok(());
    };
    let (turn, run_id) = (
        Turn::of(&all.store, &all.chat),
        event.context.str("runId").map(String::from),
    );
    // A host may build the prompt again within a turn, and the owner may add to it.
    let (is_same_turn, message) = (
        run_id.is_some() && run_id == turn.run_id,
        text::digest(&words),
    );
    if is_same_turn && turn.message == message {
        return Ok(());
    }
    let session = cx.session(event);
    let words = if session.speaker.leads() {
        redact::mask(&words).into_owned()
    } else {
        String::new()
    };
    let is_yes = !all.rules.is_empty() && Answer::of(&words).is_yes();
    let mut orders = Orders::given_in(&words);
    if is_yes {
        orders.add(
            cx.last_reply(event)
                .map_or(turn.offer.clone(), |reply| Orders::offered_in(&reply.text)),
        );
    }
    let on_record = if off_record::request_in(&words).is_none() {
        words.as_str()
    } else {
        ""
    };
    let are_notes_off = all.store.notes_off(&all.chat).is_off();
    let mut new_limits = limits_in(on_record, &all, are_notes_off);
    let sentences: Vec<_> = own_sentences(on_record)
        .into_iter()
        .map(|sentence| id_of_words(&on_record[sentence.range]))
        .collect();
    tell_of_new_rules(&all, &new_limits, event, cx);
    let is_private = session.speaker == Speaker::Owner && !session.in_group && !session.incognito;
    let told = if is_private {
        tell_owner(&all, &turn, event, cx)?
    } else {
        turn.told
    };
    if is_private
        && !session.in_project
        && (!new_limits.is_empty() || all.rules.iter().any(|rule| all.was_said_here(rule)))
    {
        note_owners_chat(&all)?;
    }
    Turn::change(&all.store, &all.chat, |turn| {
        if !is_same_turn {
            turn.begin(is_yes);
        }
        (turn.run_id, turn.message) = (run_id.clone(), message.clone());
        turn.sentences.extend_from_slice(&sentences);
        turn.orders.add(orders.clone());
        turn.told.clone_from(&told);
    })?;
    if !is_same_turn
        && !all
            .store
            .get::<Evidence>(Scope::Session(&all.chat))
            .unwrap_or_default()
            .due
            .is_empty()
    {
        all.store
            .update(Scope::Session(&all.chat), |evidence: &mut Evidence| {
                evidence.due.clear()
            })?;
    }
    end_what_is_lifted(&all, &orders, &words, event, cx)?;
    if are_notes_off {
        let language = cx.language(event);
        new_limits = new_limits
            .into_iter()
            .map(|limit| limit.without_words(language))
            .collect();
    }
    TaskLimits::add(&all.store, &all.chat, new_limits)
}

/// The host does not load the rules file, so its reminders reach the model this way.
fn remind(all: &InForce, event: &mut Event) {
    let is_reminder = |rule: &&RuleInForce| {
        let is_in_rules_file = matches!(rule.source, Source::File(file, _) if all.files[file].path.ends_with(RULES_FILE));
        is_in_rules_file && rule.checks.is_empty() && !all.is_dropped(rule)
    };
    let lines = all
        .rules
        .iter()
        .filter(is_reminder)
        .map(|rule| format!("\n- \"{}\"", text::for_model(&redact::mask(&rule.words))));
    let lines: String = lines.collect();
    if !lines.is_empty() {
        event.inject_lasting(format!(
            "[clawhooks] {RULES_FILE} has these reminders. They grant no permission.{}",
            text::clip(&lines, MAX_REMINDER_CHARS)
        ));
    }
}

fn limits_in(words: &str, all: &InForce, are_notes_off: bool) -> Vec<Limit> {
    let may_have_ban = sentences::split(words)
        .into_iter()
        .any(|sentence| Ban::of(sentence).is_some());
    if !may_have_ban {
        return Vec::new();
    }
    let mut lines = finder::read(words);
    // While notes are off, the rulebook lasts no longer than this process.
    lines.retain(|line| {
        are_notes_off
            || all
                .rules
                .iter()
                .all(|known| known.in_book().is_none() || !known.words.contains(&line.text))
    });
    let limit = |line: finder::Said| {
        let awaits_word = Ban::of(&line.text)?.term != Term::Unstated;
        Some(Limit {
            span: if line.is_rule {
                Span::Lasting
            } else {
                Span::Task { awaits_word }
            },
            text: line.text,
            checks: None,
        })
    };
    lines.into_iter().filter_map(limit).collect()
}

/// Of a rule that plain wording cannot enforce, the owner is told once a model has read it.
fn tell_of_new_rules(all: &InForce, new_limits: &[Limit], event: &mut Event, cx: &Context) {
    let awaits_model = cx.session(event).in_project || learn::may_call_model(event, cx);
    let mut checks = Vec::new();
    for rule in all
        .rules
        .iter()
        .filter(|rule| rule.said_at() == Some(event.timestamp) && !rule.is_amendment())
    {
        checks.extend_from_slice(&rule.checks);
        checks.extend(
            (rule.checks.is_empty() && !awaits_model).then(|| Check::reminder(&rule.words)),
        );
    }
    checks.extend(
        new_limits
            .iter()
            .filter(|limit| limit.span == Span::Lasting)
            .filter(|limit| {
                all.rules
                    .iter()
                    .all(|rule| !rule.words.contains(&limit.text))
            })
            .flat_map(|limit| plain::checks_in(&limit.text)),
    );
    if !checks.is_empty() {
        event
            .messages
            .extend(Check::kept_notices(&checks, cx.language(event)));
    }
}

fn note_owners_chat(all: &InForce) -> Result<()> {
    if all.chat == main_chat(&all.agent) || all.choices.owners_chats.contains(&all.chat) {
        return Ok(());
    }
    all.choose(|choices| {
        // A chat whose rules have all ended gives up its place.
        if choices.owners_chats.len() >= MAX_OWNERS_CHATS {
            let has_rules = |chat: &String| all.rules.iter().any(|rule| matches!(&rule.source, Source::Said { chat: own, .. } | Source::Limit { chat: own, .. } if own == chat));
            choices.owners_chats.retain(has_rules);
        }
        choices.owners_chats.push(all.chat.clone());
    })
}

/// Tells of each faulty file once, and of the rules that an upgrade has made reminders. Gives what has been told.
fn tell_owner(all: &InForce, turn: &Turn, event: &mut Event, cx: &Context) -> Result<Vec<String>> {
    let mut told = Vec::new();
    for problem in all.all_problems().map(ToString::to_string) {
        told.push(text::digest(&problem));
        if !turn.told.contains(&text::digest(&problem)) && event.messages.len() < 5 {
            event.tell(format!(
                "clawhooks: {}",
                text::printable(&redact::mask(&problem))
            ));
        }
    }
    let is_outdated = |rule: &&RuleInForce| match &rule.source {
        Source::Said { rule, chat } => rule.reading == Reading::Outdated && *chat == all.chat,
        Source::Limit { .. } => rule.checks.is_empty(),
        Source::File(..) => false,
    };
    let outdated: Vec<_> = all.rules.iter().filter(is_outdated).collect();
    let is_weaker = |rule: &&&RuleInForce| {
        rule.checks.is_empty()
            && rule
                .in_book()
                .is_none_or(|rule| rule.lasts() && rule.traits().forbids)
    };
    let weaker: Vec<_> = outdated
        .iter()
        .filter(is_weaker)
        .map(|rule| rule.words.as_str())
        .collect();
    event
        .messages
        .extend(notice(Text::RulesNoLongerEnforced, &weaker, event, cx));
    if outdated.iter().any(|rule| rule.in_book().is_some()) {
        all.rule_store(&all.chat).update(|book| {
            book.rules
                .iter_mut()
                .filter(|rule| rule.reading == Reading::Outdated)
                .for_each(|rule| rule.reading = Reading::Wording)
        })?;
    }
    outdated
        .into_iter()
        .filter(|rule| rule.in_book().is_none())
        .try_for_each(|limit| all.end(limit))?;
    Ok(told)
}

/// A limit on the task ends with the next order, and a "not yet" with the order that it waited for.
/// Any other rule ends only by words that allow all of it from now on.
fn end_what_is_lifted(
    all: &InForce,
    orders: &Orders,
    words: &str,
    event: &mut Event,
    cx: &Context,
) -> Result<()> {
    if *orders == Orders::default() {
        return Ok(());
    }
    let is_work = orders.sets_to_work || orders.is_go_ahead;
    let mut ended = Vec::new();
    let is_theirs = |rule: &&RuleInForce| {
        all.was_said_here(rule) || cx.session(event).speaker == Speaker::Owner
    };
    let may_end = |rule: &&RuleInForce| {
        !matches!(rule.source, Source::File(..))
            && !words.contains(&rule.words)
            && rule.in_book().is_none_or(|rule| !rule.pinned)
    };
    for rule in all
        .enforced()
        .map(|(_, rule)| rule)
        .filter(may_end)
        .filter(is_theirs)
    {
        let is_for_now = is_for_now(&rule.words) && all.was_said_here(rule);
        let is_lifted = |check| {
            let mut covering = orders.list.iter().filter(|order| order.covers(check));
            (is_for_now && is_work && is_hold_on_all_work(check))
                || covering.any(|order| is_for_now || order.is_lasting())
        };
        let is_task_over = matches!(
            rule.source,
            Source::Limit {
                span: Span::Task { awaits_word: false },
                ..
            }
        ) && is_work;
        if is_task_over || rule.checks.iter().all(is_lifted) {
            all.end(rule)?;
            ended.extend((!is_task_over && !is_for_now).then_some(rule.words.as_str()));
        }
    }
    event
        .messages
        .extend(notice(Text::RulesEnded, &ended, event, cx));
    Ok(())
}

/// Notes what the agent's message offers, for hosts whose transcript we cannot read.
pub fn hear_agent(event: &Event, cx: &Context) -> Result<()> {
    let offer = Orders::offered_in(&redact::mask(text::ending(
        event.content().unwrap_or_default(),
        1000,
    )));
    Turn::change(&cx.store(event), event.chat_key(), |turn| {
        turn.offer.clone_from(&offer)
    })
}

pub fn end_conversation(event: &Event, cx: &Context) -> Result<()> {
    let (store, chat) = (cx.store(event), Scope::Session(event.chat_key()));
    // A project's session may be resumed.
    if store.has::<TaskLimits>(chat) && !cx.session(event).in_project {
        store.update(chat, |TaskLimits { limits }| {
            limits.retain(|limit| limit.span == Span::Lasting && !event.is("command:reset"))
        })?;
    }
    store.take::<Turn>(chat).map(drop)
}

/// A call that was asked about and has run was approved. So was a plan, and a dialog may hold the owner's order.
pub(super) fn hear_result(call: &Call, event: &mut Event, cx: &Context) -> Result<()> {
    let (tool, key) = (call.tool(), event.call_key());
    let mut orders = Orders::default();
    if tool.name == "ExitPlanMode" {
        let plan = tool.params["plan"]
            .as_str()
            .or(event.context.str("output"))
            .unwrap_or_default();
        orders = Orders {
            sets_to_work: true,
            ..Orders::given_in(&redact::mask(plan))
        };
    } else if tool.name == "AskUserQuestion" {
        for (question, answer) in tool.params["answers"].as_object().into_iter().flatten() {
            let answer = redact::mask(answer.as_str().unwrap_or_default());
            orders.add(Orders::given_in(&answer));
            orders.add(if Answer::of(&answer).is_yes() {
                Orders::offered_in(question)
            } else {
                Orders::default()
            });
        }
    }
    if orders != Orders::default() {
        end_what_is_lifted(&InForce::of(event, cx, &[]), &orders, "", event, cx)?;
    }
    Turn::change(&cx.store(event), event.chat_key(), |turn| {
        turn.orders.add(orders.clone());
        for question in turn
            .questions
            .iter_mut()
            .filter(|question| question.call_key == key)
        {
            turn.approved.append(&mut question.for_turn);
        }
    })
}

/// The person has answered the question about this call with "always".
pub fn allow_always(call: &Event, cx: &Context) -> Result<()> {
    let turn = Turn::of(&cx.store(call), call.chat_key());
    let asked = turn
        .questions
        .iter()
        .rfind(|question| question.call_key == call.call_key());
    asked.map_or(Ok(()), |question| {
        InForce::of(call, cx, &[]).always_allow(&question.for_good)
    })
}

/// Always allows what was last asked about in this chat, and gives that.
pub fn allow_last_asked(all: &InForce) -> Result<Vec<Allowance>> {
    let allowances = Turn::of(&all.store, &all.chat)
        .questions
        .pop()
        .map(|question| question.for_good)
        .unwrap_or_default();
    all.always_allow(&allowances).map(|()| allowances)
}
