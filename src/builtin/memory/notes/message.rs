//! One message of a note, and the line that it is written as.

use chrono::NaiveDate;

use crate::base::text::{self, quoted_for_model};

const MAX_NAME_CHARS: usize = 60;
const JSON_STRING: &str = r#""(?:[^"\\]|\\.)*""#;

#[derive(Clone, Debug, PartialEq)]
pub enum Role {
    User,
    Assistant,
    /// A person who is not the owner, and what to call them.
    Guest(String),
    /// A forward, a quoted reply or a file.
    Quoted,
    /// Text that is not part of a conversation, under this heading.
    Written(String),
}

/// The person whom the agent was talking to.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Person {
    pub id: Option<String>,
    pub channel: Option<String>,
    pub name: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Message {
    pub role: Role,
    pub text: String,
    pub day: Option<NaiveDate>,
    pub person: Person,
}

impl Message {
    pub fn new(role: Role, text: impl Into<String>) -> Self {
        Self {
            role,
            text: text.into(),
            day: None,
            person: Person::default(),
        }
    }

    pub fn is_from_person(&self) -> bool {
        matches!(self.role, Role::User | Role::Guest(_))
    }

    /// Names the text without holding it.
    pub fn fingerprint(text: &str) -> String {
        text::digest(text)[..16].into()
    }

    /// Who said it, as a note writes that.
    pub fn speaker(&self) -> String {
        match &self.role {
            Role::User => "user".into(),
            Role::Assistant => "assistant".into(),
            Role::Guest(name) => {
                format!(
                    "user ({}, not the owner)",
                    quoted_for_model(&text::clip(name, MAX_NAME_CHARS))
                )
            }
            Role::Quoted => "forwarded or quoted".into(),
            Role::Written(_) => "note".into(),
        }
    }

    /// The text is one JSON string, so that it cannot pose as another speaker's turn.
    pub fn to_line(&self) -> String {
        match self.role {
            Role::Written(_) => self.text.clone(),
            _ => format!("{}: {}", self.speaker(), quoted_for_model(&self.text)),
        }
    }

    /// The role that a line starts with, and the rest of the line.
    pub fn split_line(line: &str) -> Option<(Role, &str)> {
        regex!(GUEST = format!(r"^user \(({JSON_STRING}), not the owner\): "));
        match line.split_once(": ")? {
            ("user", rest) => Some((Role::User, rest)),
            ("assistant", rest) => Some((Role::Assistant, rest)),
            ("forwarded or quoted", rest) => Some((Role::Quoted, rest)),
            _ => {
                let guest = GUEST.captures(line)?;
                Some((
                    Role::Guest(serde_json::from_str(&guest[1]).ok()?),
                    &line[guest[0].len()..],
                ))
            }
        }
    }
}

impl Person {
    /// Such as `id "1001" channel "telegram" name "Ann"`.
    pub fn to_line(&self) -> String {
        let mut parts = Vec::new();
        for (label, value) in [
            ("id", &self.id),
            ("channel", &self.channel),
            ("name", &self.name),
        ] {
            if let Some(value) = value {
                parts.push(format!(
                    "{label} {}",
                    quoted_for_model(&text::clip(value, 200))
                ));
            }
        }
        if parts.is_empty() {
            "unknown".into()
        } else {
            parts.join(" ")
        }
    }

    pub fn from_line(line: &str) -> Self {
        regex!(PART = format!("(id|channel|name) ({JSON_STRING})"));
        let mut person = Self::default();
        for part in PART.captures_iter(line) {
            let value = serde_json::from_str(&part[2]).ok();
            match &part[1] {
                "id" => person.id = value,
                "channel" => person.channel = value,
                _ => person.name = value,
            }
        }
        person
    }
}
