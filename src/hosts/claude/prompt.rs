//! Whose words are in a message that Claude Code puts in the user's role.

use crate::base::language::Answer;
use crate::hosts::coding::transcript::Prompt;
use crate::model::conversation::Speaker;

/// How a message starts that Claude Code itself sends.
const FROM_HOST: [&str; 3] = ["<task-notification>", "<scheduled-task", "<tick>"];
/// The tags around a message from another agent, or from someone on a channel. A sentence may introduce them.
const FROM_OTHERS: [&str; 4] = [
    "<teammate-message",
    "<agent-message",
    "<cross-session-message",
    "<channel ",
];
/// Claude Code starts a session with this, followed by the model's own plan.
const PLAN_OPENING: &str = "Implement the following plan:";

pub fn unwrap(text: &str) -> Prompt {
    regex!(PASTE = r"(?s)<pasted_content\b[^>]*>(.*?)(?:</pasted_content\b[^>]*>|\z)");
    regex!(REMINDER = r"(?s)<system-reminder>.*?(?:</system-reminder>|\z)");
    let own = if text.contains("<system-reminder>") {
        REMINDER.replace_all(text, "")
    } else {
        text.into()
    };
    let text = own.trim();
    if FROM_HOST.iter().any(|start| text.starts_with(start)) {
        return Prompt::new(Speaker::Host, "", "");
    }
    if text
        .lines()
        .take(3)
        .any(|line| FROM_OTHERS.iter().any(|tag| line.starts_with(tag)))
        && !text.contains("<pasted_content")
    {
        return Prompt::new(Speaker::Agent, "", "");
    }
    if let Some(plan) = text
        .strip_prefix(PLAN_OPENING)
        .filter(|plan| plan.starts_with('\n'))
    {
        return Prompt::new(Speaker::Owner, PLAN_OPENING, plan);
    }
    if !text.contains("<pasted_content") {
        return Prompt::new(Speaker::Owner, text, "");
    }
    let pasted = PASTE
        .captures_iter(text)
        .map(|paste| paste[1].trim().to_owned())
        .collect::<Vec<_>>()
        .join("\n");
    let typed = PASTE.replace_all(text, "\n");
    // Dictation programs paste what the person says.
    if typed.trim().is_empty() && matches!(Answer::of(&pasted), Answer::Yes | Answer::No) {
        return Prompt::new(Speaker::Owner, &pasted, "");
    }
    Prompt::new(Speaker::Owner, &typed, &pasted)
}
