//! Which of our events each of the host's stands for.

use super::answer;
use super::commands::{self, Typed};
use super::exchange::Exchange;
use crate::base::diagnostic::Result;
use crate::base::language::Answer;
use crate::model::claude_protocol::{HookEvent, Permission};
use crate::model::event::{Event, NOTIFICATION, SUMMARY_WRITTEN};
use crate::model::report::Outcome;

/// The events that hooks get in these hosts.
pub const EVENT_KEYS: [&str; 14] = [
    "message:received",
    "pre-process",
    "before_agent_reply",
    "before_prompt_build",
    "before_tool_call",
    "after_tool_call",
    "before_agent_finalize",
    "on-error",
    NOTIFICATION,
    "message:sent",
    "session:compact:before",
    "session:compact:after",
    "command:new",
    "session:auto-reset",
];

const CANNOT_REWRITE: &str =
    "A hook rewrote this message, and this host can only send it as typed. Send this instead:";

impl Exchange<'_> {
    pub async fn run(&mut self) -> Result<()> {
        let name = self.input.hook_event_name;
        // A subagent's task is not the person's word, and its compaction is not their conversation's.
        let is_subagents =
            self.input.text("agent_id").is_some() && name != HookEvent::SubagentStart;
        let is_hidden = self.host.has_hidden_threads && self.input.transcript_path.is_none();
        if (is_subagents || is_hidden) && !name.is_about_tool() {
            return Ok(());
        }
        match name {
            HookEvent::PreToolUse | HookEvent::PreSkillShellCommand => self.before_tool().await,
            HookEvent::SubagentStart => {
                let mut report = self
                    .dispatch(self.agents_event("before_prompt_build"))
                    .await;
                report.inject.retain(|injection| injection.lasting);
                answer::tell_model(report.inject, &mut Vec::new(), &mut self.output);
            }
            HookEvent::PostToolUse | HookEvent::PostToolUseFailure => {
                let mut event = self.tool_event("after_tool_call");
                (self.host.add_result)(self.input, &mut event);
                event
                    .context
                    .set("result", self.input.get("tool_response").clone());
                let mut report = self.dispatch(event.with("takesInjections", true)).await;
                if let Some(result) = report.context.remove("result") {
                    (self.host.replace_result)(result, &mut self.output);
                }
                answer::tell_model(report.inject, &mut Vec::new(), &mut self.output);
            }
            HookEvent::UserPromptSubmit => self.prompt().await,
            HookEvent::SessionStart => self.start().await?,
            HookEvent::SessionEnd => self.end().await?,
            HookEvent::PreCompact => self.before_compaction().await,
            HookEvent::Stop => self.stop().await,
            HookEvent::Notification => {
                let event = self
                    .event(NOTIFICATION)
                    .with("content", self.input.text("message"));
                let event = event.with("title", self.input.text("title"));
                self.dispatch(event.with("notificationType", self.input.text("notification_type")))
                    .await;
            }
            // SessionStart has told of the compaction already, and only that can give the model text.
            HookEvent::PostCompact => {
                self.dispatch(
                    self.event(SUMMARY_WRITTEN)
                        .with("content", self.input.text("compact_summary")),
                )
                .await;
            }
        }
        Ok(())
    }

    /// An event of the main agent, or of the subagent that the input names.
    fn agents_event(&self, key: &str) -> Event {
        let mut event = self.event(key);
        if let Some(subagent) = self.input.text("agent_id") {
            event.session_key += &format!(":subagent:{subagent}");
            event
                .context
                .set("parentSessionKey", self.session.key.as_str());
        }
        event
    }

    fn tool_event(&self, key: &str) -> Event {
        let mut event = self
            .agents_event(key)
            .with("toolName", self.input.text("tool_name"))
            .with("params", self.input.get("tool_input").clone())
            .with("toolCallId", self.input.text("tool_use_id"))
            .with("permissionMode", self.input.text("permission_mode"));
        if self.input.get("tool_target_is_remote") == true {
            event.context.set("isRemote", true);
        }
        // No dialog opens for a skill's inline command.
        if self.input.hook_event_name == HookEvent::PreSkillShellCommand {
            event.context.set("canAsk", false);
        }
        event
    }

    async fn before_tool(&mut self) {
        let event = self.tool_event("before_tool_call");
        let report = self
            .dispatch(event.with("replacesResults", self.host.replaces_results))
            .await;
        self.output.permission = answer::objection(&report);
        // The model sees the reason for a refusal, and not the one in a dialog.
        if report.outcome == Outcome::Confirm {
            self.output.context = report.explanation;
            // With nobody to ask, the model is shown the dialog's text too.
            if let Some(hint) = report.choices.and_then(|choices| choices.hint) {
                self.output.tell(&hint);
            }
        }
        if report.outcome != Outcome::Block {
            self.output.is_allowed = report.only_prints;
            self.output.updated_input = report
                .context
                .get("params")
                .and_then(|params| params.as_object())
                .cloned();
        }
    }

    async fn stop(&mut self) {
        let reply = self
            .input
            .text("last_assistant_message")
            .unwrap_or_default();
        self.dispatch(
            self.event("message:sent")
                .with("content", reply)
                .with("success", true),
        )
        .await;
        let finish = self.event("before_agent_finalize").with("content", reply);
        let report = self
            .dispatch(finish.with("isRepeat", self.input.get("stop_hook_active") == true))
            .await;
        self.output.permission = answer::objection(&report);
        if self.host.reports_end_late && self.output.permission.is_none() {
            self.remember(|session| session.is_busy = false);
        }
    }

    async fn before_compaction(&mut self) {
        let trigger = self.input.text("trigger");
        let event = self
            .event("session:compact:before")
            .with("compactionTrigger", trigger);
        let report = self
            .dispatch(event.with(
                "takesSummaryInstructions",
                self.host.takes_summary_instructions,
            ))
            .await;
        self.output.context = report
            .context
            .get("summaryInstructions")
            .and_then(|text| text.as_str())
            .map(Into::into);
        self.remember(|session| {
            (session.compaction, session.is_restored) = (trigger.map(Into::into), false)
        });
    }

    async fn prompt(&mut self) {
        let prompt = self.input.text("prompt").unwrap_or_default();
        let said = (self.host.unwrap)(prompt);
        if !said.by.is_person() || !matches!(self.input.text("source"), None | Some("user" | "sdk"))
        {
            return;
        }
        let typed = commands::read(self.host, &said.words, &self.session.project);
        let prompt = match &typed {
            Typed::Ours(command) => command,
            _ => prompt,
        };
        self.dispatch(self.event("message:received").with("content", prompt))
            .await;
        let Some(content) = self.filter(prompt, typed == Typed::Theirs).await else {
            return;
        };
        let was_resumed = self.session.was_resumed.then_some(true);
        let begun = self.begin_turn(&said.words).await;
        self.tell_if_failed(begun);
        let event = self.event("before_prompt_build").with("content", content);
        self.give_texts(event.with("wasResumed", was_resumed)).await;
    }

    /// Runs the stages that can stop a message. Gives the message if it goes on.
    async fn filter(&mut self, prompt: &str, is_own_command: bool) -> Option<String> {
        let mut content = prompt.to_owned();
        for key in ["pre-process", "before_agent_reply"] {
            let report = self
                .dispatch(
                    self.event(key)
                        .with("content", content.as_str())
                        .with("isOwnCommand", is_own_command),
                )
                .await;
            if let Some((_, text)) = answer::objection(&report) {
                self.output.permission = Some((Permission::Deny, text));
                return None;
            }
            let Some(changed) = report
                .context
                .get("content")
                .and_then(|content| content.as_str())
            else {
                continue;
            };
            if !Answer::of(&(self.host.unwrap)(prompt).words).is_yes() {
                self.output.permission =
                    Some((Permission::Deny, format!("{CANNOT_REWRITE}\n{changed}")));
                return None;
            }
            self.output.context = Some(format!(
                "With this answer the user confirms a message that was held:\n{changed}"
            ));
            content = changed.into();
        }
        Some(content)
    }
}
