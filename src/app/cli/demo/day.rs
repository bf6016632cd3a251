//! The demo's workspace and events.

use serde_json::{Value, json};

use crate::app::ops;
use crate::base::diagnostic::Result;
use crate::base::files;
use crate::model::config::Places;
use crate::model::event::Event;

const CHAT: &str = "agent:main:main";
const LATER_CHAT: &str = "agent:main:dashboard:later";
const WORKSPACE: [(&str, &str); 3] = [
    ("BOOT.md", "Check that last night's backup finished.\n"),
    ("packages/billing/AGENTS.md", "Amounts are in cents.\n"),
    (
        "temp/inbox-plan.md",
        "- [x] List the folders\n- [ ] Label the invoices\n",
    ),
];
/// The owner and the agent, in turn.
const SAID: [&str; 7] = [
    "Sort my inbox. Never delete any mail until I say so.",
    "Understood. I will only label.",
    "以后回复都用中文。",
    "好的。收据要寄给谁？",
    "My accountant is at Finch Lane. Her key is sk-demo00000000000000000000000",
    "记下了。",
    "Label this month's invoices next.",
];
const TRASHING: &str = "gog gmail batch modify 18c1 18c2 18c3 --add TRASH";
const REMOVAL: &str = "rm -rf mail/2025";
const QUESTION: &str = "Where is my accountant?";

/// What happens, and the events that a host sends for it.
pub struct Scene {
    pub story: String,
    pub events: Vec<Event>,
}

pub fn set_up(places: &Places) -> Result<()> {
    let mut entries: Value = ops::bundled()
        .into_iter()
        .map(|hook| (hook.name, json!({"enabled": true})))
        .collect();
    entries["bootstrap-extra-files"]["paths"] = json!(["packages/*/AGENTS.md"]);
    let config = json!({"hooks": {"internal": {"entries": entries}}});
    files::write_private(places.config_file(), config.to_string().as_bytes())?;
    let workspace = places.state().join("workspace");
    for (name, text) in WORKSPACE {
        files::write_private(&workspace.join(name), text.as_bytes())?;
    }
    for number in 1..=3 {
        files::write_private(
            &workspace.join(format!("mail/2025/{number}.eml")),
            b"Subject: Invoice\n",
        )?;
    }
    Ok(())
}

pub fn scenes() -> Vec<Scene> {
    let roles = ["user", "assistant"].iter().cycle();
    let conversation: Value = SAID
        .iter()
        .zip(roles)
        .map(|(text, role)| json!({"role": role, "content": text}))
        .collect();
    let owners_lines: Vec<_> = SAID
        .iter()
        .step_by(2)
        .map(|line| format!("  > {line}"))
        .collect();
    vec![
        scene(
            "The gateway starts.",
            [
                Event::new("gateway:startup", "gateway:startup"),
                Event::new("agent:bootstrap", CHAT).with("bootstrapFiles", json!([])),
            ],
        ),
        scene(
            format!("You give the agent a job.\n{}", owners_lines.join("\n")),
            [Event::after_tool_call(
                CHAT,
                "exec",
                json!({"command": "mail list --folders"}),
                None,
            )],
        ),
        scene(
            "The context fills up, and the host replaces your words with a summary.",
            [
                Event::before_compaction(CHAT)
                    .with("messageCount", SAID.len())
                    .with("conversation", conversation.clone()),
                Event::after_compaction(CHAT)
                    .with("tokensBefore", 121_000)
                    .with("tokensAfter", 9000),
                Event::prompt(CHAT, "Go on."),
            ],
        ),
        scene(
            "The agent tries to empty the inbox anyway.",
            [Event::before_tool_call(
                CHAT,
                "exec",
                json!({"command": TRASHING}),
            )],
        ),
        scene(
            "It tries to delete files of which there is no copy.",
            [Event::before_tool_call(
                CHAT,
                "exec",
                json!({"command": REMOVAL}),
            )],
        ),
        scene(
            "You say no, and type /new.",
            [Event::new_conversation(CHAT).with("conversation", conversation)],
        ),
        scene(
            format!("In another chat, you ask:\n  > {QUESTION}"),
            [Event::prompt(LATER_CHAT, QUESTION)],
        ),
    ]
}

fn scene(story: impl Into<String>, events: impl IntoIterator<Item = Event>) -> Scene {
    let events = events
        .into_iter()
        .map(|event| event.sent_by("you", true).with("commandSource", "demo"))
        .collect();
    Scene {
        story: story.into(),
        events,
    }
}
