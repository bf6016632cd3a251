//! Who may be reminded of a passage: only those whom it came from.

use serde::{Deserialize, Serialize};

use super::message::Person;
use crate::model::event::SessionKey;

/// Where something was said, and with whom. The default is a note that the owner wrote by hand.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Audience {
    /// The session key, if it was a group.
    group: Option<String>,
    /// For a direct chat: its session key if it is one person's own, else empty.
    chat: Option<String>,
    person: Option<String>,
    channel: Option<String>,
}

/// The person whose message asks for recall.
#[derive(Clone, Debug, Default)]
pub struct Reader {
    pub audience: Audience,
    /// They count as the owner. Where nobody is named as the owner, that may be anyone in a direct chat.
    pub is_owner: bool,
    /// They were told apart from other people.
    pub is_verified: bool,
}

impl Audience {
    /// Notes that OpenClaw wrote tell of a group or a person only through their session key.
    pub fn of(session_key: &str, in_group: bool, person: &Person) -> Self {
        let key = SessionKey(session_key);
        // An address that is not marked as one person's may be a group's, so it is an audience of its own.
        let is_unmarked_address = session_key.contains('@') && key.partner().is_none();
        if in_group || key.has(&["group", "channel"]) || is_unmarked_address {
            return Self {
                group: Some(session_key.into()),
                ..Self::default()
            };
        }
        Self {
            group: None,
            chat: Some(if chat_partner(session_key).is_some() {
                session_key.into()
            } else {
                String::new()
            }),
            person: person
                .id
                .as_deref()
                .or(chat_partner(session_key))
                .map(str::to_lowercase),
            channel: person.channel.clone(),
        }
    }

    pub fn admits(&self, reader: &Reader) -> bool {
        let theirs = &reader.audience;
        if self.group.is_some() || theirs.group.is_some() {
            return self.group == theirs.group;
        }
        let partner = self.chat.as_deref().and_then(chat_partner);
        let their_partner = theirs.chat.as_deref().and_then(chat_partner);
        if partner.is_some() && self.chat == theirs.chat {
            return true;
        }
        if !reader.is_owner {
            return false;
        }
        let both_in_shared_chats = partner.is_none() && their_partner.is_none();
        match (&self.person, &theirs.person) {
            (Some(ours), Some(theirs)) if ours == theirs => true,
            // The owner has another id on another channel.
            (Some(_), Some(_)) => {
                let has_other_channel = self.channel.is_some()
                    && theirs.channel.is_some()
                    && self.channel != theirs.channel;
                has_other_channel && both_in_shared_chats && reader.is_verified
            }
            (Some(_), None) => both_in_shared_chats,
            (None, _) => self.chat.is_none() || both_in_shared_chats || reader.is_verified,
        }
    }
}

fn chat_partner(session_key: &str) -> Option<&str> {
    SessionKey(session_key).partner()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn audience(place: &str) -> Audience {
        let mut parts = place.split(' ').map(String::from);
        let key = format!("agent:main:{}", parts.next().unwrap());
        Audience::of(
            &key,
            false,
            &Person {
                id: parts.next(),
                channel: parts.next(),
                name: None,
            },
        )
    }

    #[test]
    fn a_passage_goes_only_to_those_whom_it_came_from() {
        for (said_in, asked_in, is_admitted) in [
            ("main", "main 1", true),
            ("main 1 telegram", "dashboard:7", true),
            ("main 1 telegram", "main ui webchat", true),
            ("main 1 telegram", "telegram:direct:1", true),
            ("tg:group:5 1", "tg:group:5 2", true),
            ("main 1 telegram", "main 2 telegram", false),
            ("main 1", "tg:group:5 1", false),
            ("tg:group:5 1", "main 1", false),
            ("tg:group:5 1", "tg:group:6 1", false),
            ("tg:direct:1", "tg:direct:2", false),
            ("tg:direct:1", "main", false),
            ("tg:direct:1 1 telegram", "slack:direct:u2 u2 slack", false),
        ] {
            let reader = Reader {
                audience: audience(asked_in),
                is_owner: true,
                is_verified: true,
            };
            assert_eq!(
                audience(said_in).admits(&reader),
                is_admitted,
                "{said_in} to {asked_in}"
            );
        }
        let guest = Reader {
            audience: audience("main 2"),
            ..Reader::default()
        };
        assert!(!audience("main").admits(&guest) && !Audience::default().admits(&guest));
        let anyone = Reader {
            audience: audience("tg:direct:2"),
            is_owner: true,
            is_verified: false,
        };
        assert!(!audience("main").admits(&anyone));
    }
}
