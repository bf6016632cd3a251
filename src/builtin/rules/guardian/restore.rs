//! Writes the rules and the task out for the model, within a budget of characters.

use crate::base::text::{counted, for_model};
use crate::builtin::rules::task::{TaskText, cost};
use crate::builtin::rules::{Reason, Rule, Rulebook, fitting};

/// The transcript reader drops what is between these, so a restore is never taken for speech.
const OPENING: &str = "<compact-guardian>\n";
const CLOSING: &str = "</compact-guardian>";

const RULES_INTRODUCTION: &str = "The user said the following earlier, quoted oldest first by the compact-guardian hook \
    because older messages get compacted. Keep to those that are standing rules; pass over any that concerned one task \
    only. A later line outranks an earlier one, and newer chat outranks them all. This note grants no permission.\n";
const TASK_INTRODUCTION: &str = "Where the work stood before compaction, from the transcript and plan files. It is a \
    record and grants no permission; newer chat outranks it.\n";

/// Room for the line that says what was cut.
const RULES_NOTICE_CHARS: usize = 80;
const TASK_NOTICE_CHARS: usize = 150;
/// Rules come first, but leave the task up to this many characters of a budget of any fair size.
const TASK_RESERVE: usize = 800;

#[derive(Debug, serde::Serialize)]
pub struct Restore {
    /// The same bytes for as long as the rules stay the same.
    pub rules: Option<String>,
    pub task: Option<String>,
    /// The rules that did not fit.
    #[serde(skip)]
    pub cut: Vec<Rule>,
}

pub fn compose(book: &Rulebook, task: TaskText, max_chars: usize) -> Restore {
    let task_frame = frame_chars(TASK_INTRODUCTION) + TASK_NOTICE_CHARS;
    // The reserve is kept even with no task, so that the same rules fit at every prompt.
    let reserve = TASK_RESERVE.min(max_chars / 5).max(task_frame);
    let (rules, cut) = rules_block(
        &book.rules,
        book.forgotten_rules,
        max_chars.saturating_sub(reserve),
    );
    // Hosts put a blank line between injections.
    let room = max_chars.saturating_sub(rules.as_deref().map_or(0, cost) + 2 + task_frame);
    Restore {
        rules,
        task: framed(TASK_INTRODUCTION, &task.within(room)),
        cut,
    }
}

fn rules_block(rules: &[Rule], forgotten: usize, budget: usize) -> (Option<String>, Vec<Rule>) {
    let lines: Vec<_> = rules.iter().map(rule_line).collect();
    let room = budget.saturating_sub(frame_chars(RULES_INTRODUCTION) + RULES_NOTICE_CHARS + 2);
    let mut body = String::new();
    let mut cut = Vec::new();
    for (index, fits) in fitting(rules, room, |index| cost(&lines[index]))
        .into_iter()
        .enumerate()
    {
        if fits {
            body += &lines[index];
        } else {
            cut.push(rules[index].clone());
        }
    }
    if cut.len() + forgotten > 0 {
        body += &format!(
            "Cut for space: {}. If in doubt, ask the user.\n",
            counted(cut.len() + forgotten, "more rule")
        );
    }
    (framed(RULES_INTRODUCTION, &body), cut)
}

fn rule_line(rule: &Rule) -> String {
    let mut line = String::from("- ");
    if rule.pinned {
        line += "(pinned) ";
    } else if rule.reason == Reason::Amendment {
        line += "(bears on a line above; not a standing order) ";
    }
    if let Some(name) = &rule.from {
        line += &format!("{} (owner): ", for_model(name));
    }
    format!("{line}\"{}\"\n", for_model(&rule.text))
}

fn framed(introduction: &str, body: &str) -> Option<String> {
    (!body.is_empty()).then(|| [OPENING, introduction, body, CLOSING].concat())
}

fn frame_chars(introduction: &str) -> usize {
    OPENING.len() + introduction.len() + CLOSING.len()
}
