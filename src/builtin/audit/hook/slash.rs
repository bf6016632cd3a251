//! Slash commands, as far as they can be logged without chat text.

use crate::builtin::audit::Record;
use crate::model::conversation::Speaker;
use crate::model::event::Event;
use crate::model::hook::{Context, Decision};

/// The host tells of these in events of their own.
const OWN_EVENTS: [&str; 3] = ["new", "reset", "stop"];
/// These keep their slash, so that a chat message cannot pose as another kind of record.
const OTHER_ACTIONS: &str = "block hold confirm cancel expire unasked attach detach pin unpin tool_call tool_end \
    hook_failure hook_enabled hook_disabled note_saved note_forgotten restore secret_hidden model_failure log_pruned";
/// Any other argument may be the person's own words.
const CHOICES: &str = "on off ask full low medium high status list set unset add remove allow allow-once allow-always deny";

pub struct SlashCommand {
    /// The message's event, with its sender and without its text.
    event: Event,
    name: String,
    choice: Option<String>,
}

impl SlashCommand {
    pub fn of(message: &Event) -> Option<Self> {
        regex!(COMMAND = r"(?-u)^\s*(?:<?@\w+>?\s+)?/([A-Za-z][\w-]{0,31})(?:@\w+)?(?:[\s:]|$)");
        let content = message
            .content()
            .filter(|content| content.bytes().take(100).any(|byte| byte == b'/'))?;
        let found = COMMAND.captures(content)?;
        let name = found[1].to_lowercase();
        if OWN_EVENTS.contains(&name.as_str()) {
            return None;
        }
        // In `/approve ID deny` it is the second word.
        let arguments: Vec<_> = content[found.get_match().end()..]
            .split_whitespace()
            .take(3)
            .map(str::to_lowercase)
            .collect();
        let is_choice = |word: &&String| {
            arguments.len() <= 2 && CHOICES.split(' ').any(|choice| choice == *word)
        };
        let choice = arguments.iter().find(is_choice).cloned();

        let mut event = message.clone();
        event.context.remove("content");
        if let Some(metadata) = message
            .context
            .get("metadata")
            .filter(|_| message.sender_id().is_none())
        {
            event.context.set("senderId", metadata["senderId"].clone());
        }
        Some(Self {
            event,
            name,
            choice,
        })
    }

    pub fn record(&self) -> Record {
        let is_taken = OTHER_ACTIONS.split(' ').any(|action| action == self.name);
        let action = if is_taken {
            format!("/{}", self.name)
        } else {
            self.name.clone()
        };
        Record::of(&self.event, &action).with("choice", self.choice.clone())
    }
}

/// OpenClaw does not say who answered. It is the one owner who has just sent that answer with `/approve`, if any.
pub fn approver(approval: &Event, decision: Decision, cx: &Context) -> Option<String> {
    let mut senders = Vec::new();
    for sent in approval.context.get("recentCommands")?.as_array()? {
        let mut message = Event::new("message:received", &approval.session_key);
        for field in ["content", "senderId", "channel"] {
            message.context.set(field, sent[field].clone());
        }
        let Some(command) = SlashCommand::of(&message).filter(|command| command.name == "approve")
        else {
            continue;
        };
        let says_so = command
            .choice
            .is_some_and(|choice| (choice == "deny") == (decision == Decision::Cancelled));
        if says_so && cx.session(&message).speaker == Speaker::Owner {
            senders.extend(message.sender_id());
        }
    }
    senders.dedup();
    if senders.len() == 1 {
        senders.pop()
    } else {
        None
    }
}
