//! A run that nobody is there for.

use serde::{Deserialize, Serialize};

use crate::base::language::{Language, Text};
use crate::base::{redact, text};
use crate::model::conversation::Session;
use crate::model::event::{Event, SessionKey};

const NAME_CHARS: usize = 60;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Job {
    Cron {
        id: String,
        name: Option<String>,
    },
    Heartbeat,
    Boot,
    /// As by `claude -p` or `codex exec`.
    Script,
}

impl Job {
    /// A subagent belongs to the job that started it.
    pub fn of(event: &Event, session: &Session) -> Option<Self> {
        let key = SessionKey(event.chat_key());
        let in_key = key.parts().skip_while(|part| *part != "cron").nth(1);
        let id = event.context.str("jobId").or(in_key);
        if session.is_scripted {
            Some(Self::Script)
        } else if id.is_some() || event.context.str("trigger") == Some("cron") {
            let name = event.context.str("jobName").map(redact::mask);
            Some(Self::Cron {
                id: id.unwrap_or_default().into(),
                name: name.map(|name| text::clip(&name, NAME_CHARS).into()),
            })
        } else if event.is_upkeep() {
            Some(Self::Heartbeat)
        } else {
            (key.parts().next() == Some("boot")).then_some(Self::Boot)
        }
    }

    /// A cron job stays the same under a new name.
    pub fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Cron { id, .. }, Self::Cron { id: other, .. }) => id == other,
            _ => self == other,
        }
    }

    pub fn in_words(&self, language: Language) -> String {
        match self {
            Self::Cron { id, name } => {
                language.fill(Text::JobCron, &[&text::quoted(name.as_ref().unwrap_or(id))])
            }
            Self::Heartbeat => language.say(Text::JobHeartbeat),
            Self::Boot => language.say(Text::JobBoot),
            Self::Script => language.say(Text::JobScript),
        }
    }
}
