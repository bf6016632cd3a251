//! Writes out the part of a restore that goes in once: where the work stood.

use std::collections::BTreeMap;
use std::path::Path;

use chrono::Utc;

use super::plans::Plan;
use super::state::{ApprovalKind, Request, Task};
use crate::base::text::{clip, counted, for_model, is_han};

/// So many open items go in ahead of running work; a long plan must not hide six subagents.
const FIRST_PLAN_LINES: usize = 10;
/// The newest changed files. A summary mostly names the others itself.
const SHOWN_FILES: usize = 10;

/// The order in which lines get room.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Priority {
    Essential,
    FirstOpenItems,
    Running,
    OtherOpenItems,
    FirstPlanLines,
    Names,
    OtherPlanLines,
}

struct Item {
    priority: Priority,
    heading: String,
    /// What to call it if it is cut.
    noun: &'static str,
    text: String,
}

#[derive(Default)]
pub struct TaskText {
    lines: Vec<Item>,
    plan_lines_not_kept: usize,
}

impl TaskText {
    /// `held` are the calls that wait for the owner's yes. Paths are given from `root`.
    pub fn new(task: &Task, held: &[String], root: &Path, max_chars: usize) -> Self {
        let request_chars = max_chars / 6;
        let mut text = Self::default();
        for call in held {
            text.add(
                Priority::Essential,
                "Still pending, not approved",
                "approval",
                &format!("refused until the user says yes: {call}"),
            );
        }
        for approval in task.approvals.iter().rev() {
            let line = match &approval.kind {
                ApprovalKind::Command(id) => format!("command held as {id}: {}", approval.text),
                ApprovalKind::Question => format!("you asked: \"{}\"", approval.text),
            };
            text.add(
                Priority::Essential,
                "Still pending, not approved",
                "approval",
                &line,
            );
        }
        if let Some(open) = task
            .open_task
            .as_ref()
            .filter(|open| !task.requests.contains(open))
        {
            text.add_request(
                "The last task given (it may be done already)",
                open,
                request_chars,
            );
        }
        for request in &task.requests {
            text.add_request(
                "Latest request (it may be done already)",
                request,
                request_chars,
            );
        }
        if let Some(failure) = &task.failure {
            text.add(
                Priority::Essential,
                "The last command failed",
                "failure",
                failure,
            );
        }
        for (index, (_, item)) in task.todos.iter().enumerate() {
            let priority = if index < FIRST_PLAN_LINES {
                Priority::FirstOpenItems
            } else {
                Priority::OtherOpenItems
            };
            text.add(
                priority,
                "Open items of your to-do list",
                "to-do item",
                item,
            );
        }
        for plan in &task.plans {
            text.add_plan(plan);
        }
        for running in &task.running {
            let kind = if running.is_subagent {
                "subagent"
            } else {
                "command"
            };
            let line = format!("{kind} {}: {}", running.id, running.what);
            text.add(
                Priority::Running,
                "Still running when last seen; check before starting any again",
                "job",
                &line,
            );
        }
        for path in task
            .files_changed
            .iter()
            .rev()
            .take(SHOWN_FILES)
            .map(Path::new)
        {
            text.add(
                Priority::Names,
                "Files changed last",
                "file",
                &path.strip_prefix(root).unwrap_or(path).to_string_lossy(),
            );
        }
        let is_shown = |name: &str| text.lines.iter().any(|line| line.text.contains(name));
        for name in task
            .identifiers
            .iter()
            .rev()
            .filter(|name| !is_shown(name))
            .collect::<Vec<_>>()
        {
            text.add(
                Priority::Names,
                "Links and tickets that the user gave",
                "link",
                name,
            );
        }
        text
    }

    fn add(&mut self, priority: Priority, heading: &str, noun: &'static str, text: &str) {
        let heading = format!("{}:\n", for_model(heading));
        self.lines.push(Item {
            priority,
            heading,
            noun,
            text: format!("  {}\n", for_model(text)),
        });
    }

    fn add_request(&mut self, heading: &str, request: &Request, limit: usize) {
        let role = if request.is_owners {
            "owner"
        } else {
            "not the owner"
        };
        let sender = request
            .from
            .as_ref()
            .map_or_else(String::new, |name| format!("{name} ({role}): "));
        self.add(
            Priority::Essential,
            heading,
            "request",
            &format!("{sender}\"{}\"", cut_to(&request.text, limit)),
        );
    }

    fn add_plan(&mut self, plan: &Plan) {
        self.plan_lines_not_kept += plan.lines_not_kept;
        let age = plan
            .changed_at
            .map(|time| Utc::now() - time)
            .unwrap_or_default();
        let age = match (age.num_days(), age.num_hours()) {
            (days @ 1.., _) => {
                format!(
                    " (last changed {} ago; it may be left from earlier work)",
                    counted(days as usize, "day")
                )
            }
            (_, hours @ 1..) => format!(" (last changed {} ago)", counted(hours as usize, "hour")),
            _ => String::new(),
        };
        let heading = format!("Plan {}{age}, open items first", plan.file);
        let earlier_items = self
            .lines
            .iter()
            .filter(|line| line.priority == Priority::FirstOpenItems)
            .count();
        for (index, item) in plan.open.iter().enumerate() {
            let is_first = earlier_items + index < FIRST_PLAN_LINES;
            self.add(
                if is_first {
                    Priority::FirstOpenItems
                } else {
                    Priority::OtherOpenItems
                },
                &heading,
                "plan line",
                item,
            );
        }
        for (index, line) in plan.rest.iter().enumerate() {
            let is_first = index < FIRST_PLAN_LINES;
            self.add(
                if is_first {
                    Priority::FirstPlanLines
                } else {
                    Priority::OtherPlanLines
                },
                &heading,
                "plan line",
                line,
            );
        }
    }

    /// The lines that fit in `room`, and one more that says what was cut.
    pub fn within(mut self, mut room: usize) -> String {
        let mut order: Vec<_> = (0..self.lines.len()).collect();
        order.sort_by_key(|index| self.lines[*index].priority);
        let mut headings = Vec::new();
        let mut cut = BTreeMap::from([("plan line", self.plan_lines_not_kept)]);
        for index in order {
            let line = &mut self.lines[index];
            let heading_chars = if headings.contains(&line.heading) {
                0
            } else {
                cost(&line.heading)
            };
            // The start of what matters most is better than none of it.
            if line.priority == Priority::Essential && room > heading_chars + 60 {
                line.text = format!(
                    "{}\n",
                    cut_to(line.text.trim_end(), room - heading_chars - 1)
                );
            }
            if let Some(left) = room.checked_sub(heading_chars + cost(&line.text)) {
                room = left;
                headings.push(line.heading.clone());
            } else {
                *cut.entry(line.noun).or_insert(0) += 1;
                line.text.clear();
            }
        }

        let mut body = String::new();
        let mut heading = "";
        for line in self.lines.iter().filter(|line| !line.text.is_empty()) {
            if heading != line.heading {
                heading = &line.heading;
                body += heading;
            }
            body += &line.text;
        }
        cut.retain(|_, count| *count > 0);
        if !cut.is_empty() {
            let counts: Vec<_> = cut
                .into_iter()
                .map(|(noun, count)| counted(count, noun))
                .collect();
            body += &format!("Cut for space: {}.\n", counts.join(", "));
        }
        body
    }
}

/// What a text costs a model, in characters of English. A Chinese character takes as many tokens as three of those.
pub fn cost(text: &str) -> usize {
    text.chars().map(char_cost).sum()
}

fn char_cost(c: char) -> usize {
    if is_han(c) { 3 } else { c.len_utf16() }
}

fn cut_to(text: &str, mut room: usize) -> std::borrow::Cow<'_, str> {
    let fits = |c: &char| {
        room.checked_sub(char_cost(*c))
            .inspect(|left| room = *left)
            .is_some()
    };
    clip(text, text.chars().take_while(fits).count())
}
