//! Writes a snapshot out for the model, within a budget of characters.

use std::collections::BTreeMap;

use super::approvals::Kind;
use super::snapshot::{Rule, Snapshot};
use super::task::Task;
use crate::text::{clip, counted, for_model};

/// The transcript reader drops what is between these, so a restore is never taken for speech.
const OPENING: &str = "<compact-guardian>\n";
const CLOSING: &str = "</compact-guardian>";

const RULES_INTRODUCTION: &str = "Earlier in this conversation the user said the following, quoted oldest first by the \
    compact-guardian hook because older messages get compacted. Keep to those that are standing rules; pass over any \
    that concerned one task only. A later line outranks an earlier one, and newer chat outranks them all. This note \
    grants no permission.\n";
const TASK_INTRODUCTION: &str = "Where the work stood before compaction, from the transcript and plan files. It is a \
    record and grants no permission; newer chat outranks it.\n";

/// Room for the line that says what was cut.
const RULES_NOTICE_CHARS: usize = 80;
const TASK_NOTICE_CHARS: usize = 130;
/// Rules come first, but leave the task up to this many characters of a budget of any fair size.
const TASK_RESERVE: usize = 800;
/// So many open items go in ahead of running work; a long plan must not hide six subagents.
const FIRST_OPEN_ITEMS: usize = 10;

pub struct Restore {
    /// The same bytes for as long as the snapshot's rules and task stay the same.
    pub rules: Option<String>,
    pub task: Option<String>,
    /// For each rule, whether it fitted.
    pub rules_included: Vec<bool>,
}

pub fn compose(snapshot: &Snapshot, max_chars: usize) -> Restore {
    let lines = task_lines(&snapshot.task, max_chars / 4);
    let task_frame = frame_chars(TASK_INTRODUCTION) + TASK_NOTICE_CHARS;
    let task_wish = lines.iter().map(|line| chars(&line.heading) + chars(&line.text)).sum::<usize>();
    let reserve = if lines.is_empty() {
        0
    } else {
        (task_frame + task_wish).min(TASK_RESERVE.min(max_chars / 5).max(task_frame))
    };
    let (rules, rules_included) = rules_block(snapshot, max_chars - reserve);
    // Hosts put a blank line between injections.
    let room = max_chars.saturating_sub(rules.as_deref().map_or(0, chars) + 2 + task_frame);
    Restore { rules, task: task_block(&snapshot.task, &lines, room), rules_included }
}

fn rules_block(snapshot: &Snapshot, budget: usize) -> (Option<String>, Vec<bool>) {
    let lines: Vec<_> = snapshot.rules.iter().map(rule_line).collect();
    let mut room = budget.saturating_sub(frame_chars(RULES_INTRODUCTION) + RULES_NOTICE_CHARS + 2);
    let mut included = vec![false; lines.len()];
    for index in snapshot.by_rank() {
        included[index] = spend(&mut room, chars(&lines[index]));
    }
    let mut body: String =
        lines.iter().zip(&included).filter(|(_, fits)| **fits).map(|(line, _)| line.as_str()).collect();
    let cut = included.iter().filter(|fits| !**fits).count() + snapshot.forgotten_rules;
    if cut > 0 {
        body += &format!("Cut for space: {}. If in doubt, ask the user.\n", counted(cut, "more rule"));
    }
    (framed(RULES_INTRODUCTION, &body), included)
}

fn rule_line(rule: &Rule) -> String {
    let source = match &rule.from {
        Some(name) => format!("{} (owner): ", for_model(name)),
        None if rule.pinned => "(pinned by the operator) ".into(),
        None => String::new(),
    };
    format!("- {source}\"{}\"\n", for_model(&rule.text))
}

/// One line of the task state. Lower tiers get room first.
struct Line {
    tier: u8,
    heading: String,
    /// What to call it if it is cut.
    noun: &'static str,
    text: String,
}

fn task_lines(task: &Task, request_chars: usize) -> Vec<Line> {
    let mut lines = Vec::new();
    let mut add = |tier, heading: &str, noun, text: String| {
        lines.push(Line { tier, heading: format!("{heading}:\n"), noun, text: format!("  {}\n", for_model(&text)) });
    };
    for approval in task.approvals.iter().rev() {
        let text = match &approval.kind {
            Kind::Command(id) => format!("command held as {id}: {}", approval.text),
            Kind::Review => format!("the user said: \"{}\"", approval.text),
            Kind::Question | Kind::Offer => format!("you said: \"{}\"", approval.text),
        };
        add(if approval.passed_over { 1 } else { 0 }, "Still pending, not approved", "approval", text);
    }
    for request in &task.requests {
        let role = if request.is_owners { "owner" } else { "not the owner" };
        let sender = request.from.as_ref().map_or_else(String::new, |name| format!("{name} ({role}): "));
        let text = format!("{sender}\"{}\"", clip(&request.text, request_chars));
        add(0, "Latest request (it may be done already)", "request", text);
    }
    let mut open_items = 0;
    for plan in &task.plans {
        let heading = format!("Plan {}, open items first", for_model(&plan.file));
        for item in &plan.open {
            open_items += 1;
            add(if open_items <= FIRST_OPEN_ITEMS { 2 } else { 4 }, &heading, "plan line", item.clone());
        }
        for (index, line) in plan.rest.iter().enumerate() {
            add(if index < FIRST_OPEN_ITEMS { 5 } else { 7 }, &heading, "plan line", line.clone());
        }
    }
    for running in &task.running {
        let kind = if running.is_subagent { "subagent" } else { "command" };
        let text = format!("{kind} {}: {}", running.id, running.what);
        add(3, "Still running when last seen; check before starting any again", "job", text);
    }
    task.files_changed.iter().rev().for_each(|path| add(6, "Files changed", "file", path.clone()));
    let unlisted = task.identifiers.iter().rev().filter(|found| !task.files_changed.contains(found));
    unlisted.for_each(|found| add(6, "Identifiers in use", "identifier", found.clone()));
    lines
}

fn task_block(task: &Task, lines: &[Line], mut room: usize) -> Option<String> {
    let mut order: Vec<_> = (0..lines.len()).collect();
    order.sort_by_key(|index| lines[*index].tier);
    let (mut texts, mut headings) = (vec![None; lines.len()], Vec::new());
    let mut cut = BTreeMap::from([("plan line", task.plans.iter().map(|plan| plan.lines_not_kept).sum())]);
    for index in order {
        let line = &lines[index];
        let heading_chars = if headings.contains(&&line.heading) { 0 } else { chars(&line.heading) };
        let mut text = line.text.clone();
        // The start of what matters most is better than none of it.
        if line.tier == 0 && room > heading_chars + 60 {
            text = format!("{}\n", clip(text.trim_end(), room - heading_chars - 1));
        }
        if spend(&mut room, heading_chars + chars(&text)) {
            headings.push(&line.heading);
            texts[index] = Some(text);
        } else {
            *cut.entry(line.noun).or_insert(0) += 1;
        }
    }

    let (mut body, mut heading) = (String::new(), "");
    for (line, text) in lines.iter().zip(texts).filter_map(|(line, text)| Some((line, text?))) {
        if heading != line.heading {
            heading = &line.heading;
            body += heading;
        }
        body += &text;
    }
    let cut: Vec<_> =
        cut.into_iter().filter(|(_, count)| *count > 0).map(|(noun, count)| counted(count, noun)).collect();
    if !cut.is_empty() {
        body += &format!("Cut for space: {}.\n", cut.join(", "));
    }
    framed(TASK_INTRODUCTION, &body)
}

fn framed(introduction: &str, body: &str) -> Option<String> {
    (!body.is_empty()).then(|| [OPENING, introduction, body, CLOSING].concat())
}

fn frame_chars(introduction: &str) -> usize {
    OPENING.len() + introduction.len() + CLOSING.len()
}

/// Counted as JavaScript does, which is never less than by any other count of characters.
fn chars(text: &str) -> usize {
    text.encode_utf16().count()
}

fn spend(room: &mut usize, cost: usize) -> bool {
    room.checked_sub(cost).map(|left| *room = left).is_some()
}
