//! Joins the answers of an event's commands into one.

use super::inputs::Occasion;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::model::claude_protocol::{HookEvent, Output, Permission};
use crate::model::event::{Event, Stage};
use crate::model::hook::Flow;
use crate::scripts::handler::exchange;

#[derive(Default)]
pub struct Answers {
    denials: Vec<String>,
    questions: Vec<String>,
    context: Vec<String>,
    /// The text for the model that came from SessionStart.
    pub opening: Vec<String>,
    failures: Vec<Diagnostic>,
    successes: usize,
}

impl Answers {
    pub fn add(&mut self, occasion: &Occasion, answer: Result<Output>, event: &mut Event) {
        match answer.and_then(|output| self.take(occasion, output, event)) {
            Ok(()) => self.successes += 1,
            Err(problem) => self.failures.push(problem),
        }
    }

    fn take(&mut self, occasion: &Occasion, output: Output, event: &mut Event) -> Result<()> {
        let name = occasion.input.hook_event_name;
        for key in output.ignored {
            event.warn(format!(
                "a {} hook answered `{key}`, which is ignored",
                name.name()
            ));
        }
        event.messages.extend(output.message);
        if let Some(text) = output.context.filter(|text| !text.trim().is_empty()) {
            match name {
                HookEvent::SessionStart => self.opening.push(text),
                HookEvent::Stop => self.denials.push(text),
                HookEvent::SessionEnd
                | HookEvent::PreCompact
                | HookEvent::PostCompact
                | HookEvent::Notification => {}
                _ => self.context.push(text),
            }
        }
        if let Some((permission, reason)) = output.permission {
            self.object(name, permission, reason, event);
        }
        if let (HookEvent::PreToolUse, Some(updated), Some(call)) =
            (name, output.updated_input, &occasion.call)
        {
            let mut params = event.context.get("params").cloned().unwrap_or_default();
            call.update(updated, &mut params)?;
            event.context.set("params", params);
        }
        Ok(())
    }

    fn object(
        &mut self,
        name: HookEvent,
        permission: Permission,
        reason: String,
        event: &mut Event,
    ) {
        match (name, permission) {
            (HookEvent::PreToolUse, Permission::Ask) => self.questions.push(reason),
            (HookEvent::PreToolUse | HookEvent::UserPromptSubmit | HookEvent::Stop, _) => {
                self.denials.push(reason)
            }
            (HookEvent::PostToolUse | HookEvent::PostToolUseFailure, _) => {
                self.context.push(reason)
            }
            _ => event.warn(format!(
                "a {} hook cannot stop anything here: {reason}",
                name.name()
            )),
        }
    }

    /// A denial outranks a failure, and a guard's failure outranks a question.
    pub fn verdict(mut self, hook: &str, event: &mut Event) -> Result<Flow> {
        let has_failed = self.successes == 0 || event.stage().is_some_and(Stage::is_guard);
        let failure = if has_failed && self.denials.is_empty() {
            self.failures.pop()
        } else {
            None
        };
        for problem in self.failures {
            event.warn(problem);
        }
        if let Some(problem) = failure {
            return Err(problem);
        }
        if !self.denials.is_empty() {
            return Ok(exchange::block(hook, &joined(self.denials)));
        }
        let context = joined(self.context);
        if !context.is_empty() {
            event.inject(context);
        }
        if self.questions.is_empty() {
            return Ok(Flow::Continue);
        }
        let question = joined(self.questions);
        Ok(Flow::Confirm(if question.is_empty() {
            format!("\"{hook}\" asks you to confirm this call.")
        } else {
            question
        }))
    }
}

fn joined(mut texts: Vec<String>) -> String {
    texts.dedup();
    texts.join("\n\n").trim().into()
}
