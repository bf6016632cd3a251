//! Decides who the owner is.
//!
//! OpenClaw marks a sender as the owner only if `commands.ownerAllowFrom` names them, and a default
//! install names nobody.

use serde_json::Value;

use crate::base::json;
use crate::model::config::Config;
use crate::model::conversation::address;

/// The Control UI, the terminal and other clients that hold the gateway's own token.
pub const OPERATOR_CHANNEL: &str = "webchat";

#[derive(Debug, PartialEq)]
pub enum Owners {
    /// The entries of `commands.ownerAllowFrom`.
    Named(Vec<String>),
    /// The only person who may write to the agent directly, as `channel:id`.
    Sole(String),
    /// Several people may write, and none is named. These are the ones that the config lists.
    Nobody(Vec<String>),
    /// The config has no channels, so the host's marks are all that there is to go by.
    Unknown,
}

impl Owners {
    pub fn of(config: &Config) -> Self {
        let mut named = ids(config.get(&["commands", "ownerAllowFrom"]));
        named.retain(|id| id != "*");
        if !named.is_empty() {
            return Self::Named(named);
        }
        let channels = config.get(&["channels"]).as_object().into_iter().flatten();
        let channels: Vec<_> = channels
            .filter(|(name, channel)| is_channel(name, channel))
            .collect();
        if channels.is_empty() {
            return Self::Unknown;
        }
        let mut people = Vec::new();
        for (name, channel) in channels {
            let accounts = channel["accounts"]
                .as_object()
                .into_iter()
                .flat_map(|accounts| accounts.values());
            for section in accounts.chain([channel]) {
                for id in [ids(&section["allowFrom"]), ids(&section["dm"]["allowFrom"])].concat() {
                    people.push(format!("{name}:{}", bare_id(&id, name)));
                }
            }
        }
        people.sort();
        people.dedup();
        match &people[..] {
            [person] if is_one_person(person) => Self::Sole(person.clone()),
            _ => Self::Nobody(people),
        }
    }

    /// The channel and the id of the first that can be written to. A bare id is on the only channel.
    pub fn address(&self, config: &Config) -> Option<(String, String)> {
        let entries = match self {
            Self::Named(entries) => &entries[..],
            Self::Sole(entry) => std::slice::from_ref(entry),
            Self::Nobody(_) | Self::Unknown => return None,
        };
        let channels = config.get(&["channels"]).as_object()?.iter();
        let channels: Vec<_> = channels
            .filter(|(name, section)| is_channel(name, section))
            .collect();
        let on_only_channel = |id: &String| match channels[..] {
            [(name, _)] if is_one_person(id) => Some((name.clone(), bare_id(id, name))),
            _ => None,
        };
        let is_configured =
            |(channel, _): &(String, String)| channels.iter().any(|(name, _)| *name == channel);
        let named = entries
            .iter()
            .filter_map(|entry| address(entry))
            .find(is_configured);
        named.or_else(|| {
            entries
                .iter()
                .filter(|entry| !entry.contains(':'))
                .find_map(on_only_channel)
        })
    }

    /// Whether a stored message is the owner's, given OpenClaw's `mark` on it. An unmarked one is, except in a group.
    pub fn wrote(
        &self,
        mark: Option<bool>,
        sender: Option<&str>,
        channel: Option<&str>,
        in_group: bool,
    ) -> bool {
        let is_sole =
            matches!(self, Self::Sole(entry) if sender.is_some_and(|id| names(entry, id, channel)));
        is_sole || mark.unwrap_or(!in_group)
    }

    /// Whether an event's sender is the owner. Most events carry no mark.
    pub fn sent(
        &self,
        mark: Option<bool>,
        sender: Option<&str>,
        channel: Option<&str>,
        in_group: bool,
    ) -> bool {
        let (None, Some(id)) = (mark, sender) else {
            return self.wrote(mark, sender, channel, in_group);
        };
        match self {
            _ if channel == Some(OPERATOR_CHANNEL) => true,
            Self::Named(entries) => entries.iter().any(|entry| names(entry, id, channel)),
            Self::Sole(entry) => names(entry, id, channel),
            Self::Nobody(_) => false,
            Self::Unknown => !in_group,
        }
    }
}

/// Whether an allow-list entry is neither a wildcard nor a group.
pub fn is_one_person(entry: &str) -> bool {
    !entry.ends_with('*') && !entry.contains("accessGroup:")
}

fn is_channel(name: &str, section: &Value) -> bool {
    section.is_object()
        && section["enabled"] != false
        && !["defaults", "modelByChannel"].contains(&name)
}

fn ids(list: &Value) -> Vec<String> {
    list.as_array()
        .into_iter()
        .flatten()
        .filter_map(json::id)
        .map(|id| id.trim().to_owned())
        .collect()
}

/// Whether an entry such as `1001`, `telegram:1001` or `discord:user:7` means this sender.
fn names(entry: &str, id: &str, channel: Option<&str>) -> bool {
    let channel = channel
        .or(entry.split_once(':').map(|(first, _)| first))
        .unwrap_or_default();
    let id = bare_id(id, channel);
    !id.is_empty() && bare_id(entry, channel).eq_ignore_ascii_case(&id)
}

/// An id without the decorations that its channel accepts: a prefix, a mention's brackets, a phone number's spaces.
fn bare_id(written: &str, channel: &str) -> String {
    let mut id = written.trim();
    while let Some((prefix, rest)) = id.split_once(':')
        && [channel, "tg", "user", "dm"]
            .iter()
            .any(|known| known.eq_ignore_ascii_case(prefix))
    {
        id = rest;
    }
    if let Some(mentioned) = id.strip_prefix("<@").and_then(|id| id.strip_suffix('>')) {
        return mentioned.trim_start_matches('!').into();
    }
    let number = id.strip_suffix("@s.whatsapp.net").unwrap_or(id);
    let is_phone_number = number
        .chars()
        .all(|c| c.is_ascii_digit() || "+-(). ".contains(c));
    if !is_phone_number {
        return id.into();
    }
    let digits: String = number.chars().filter(char::is_ascii_digit).collect();
    let has_country_code = ["whatsapp", "signal", "imessage", "sms"].contains(&channel);
    if has_country_code {
        format!("+{digits}")
    } else {
        digits
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::model::config::Places;

    fn owners(channels: Value) -> Owners {
        Owners::of(&Config::new(Places::new("state")).with(&["channels"], channels))
    }

    #[test]
    fn only_the_one_person_who_may_write_is_taken_for_the_owner() {
        let sole = Owners::Sole("telegram:1001".into());
        assert_eq!(
            owners(
                json!({"telegram": {"allowFrom": [1001, "tg:1001"], "groupAllowFrom": ["1002"]}})
            ),
            sole
        );
        assert_eq!(
            owners(json!({"telegram": {"accounts": {"a": {"allowFrom": ["telegram:1001"]}}}})),
            sole
        );
        assert_eq!(
            owners(
                json!({"telegram": {"allowFrom": ["1001"]}, "slack": {"enabled": false, "allowFrom": ["U1"]}})
            ),
            sole
        );
        for people in [
            json!(["1001", "1002"]),
            json!(["*"]),
            json!(["accessGroup:ops"]),
            json!([]),
        ] {
            assert!(matches!(
                owners(json!({"telegram": {"allowFrom": people}})),
                Owners::Nobody(_)
            ));
        }
        assert!(sole.wrote(Some(false), Some("1001"), Some("telegram"), true));
        assert!(!sole.wrote(Some(false), Some("1002"), Some("telegram"), false));
    }

    #[test]
    fn an_entry_names_one_sender_on_one_channel() {
        for (entry, id, channel) in [
            ("1001", "1001", "telegram"),
            ("discord:user:7", "7", "discord"),
            ("whatsapp:+1555", "1555", "whatsapp"),
            ("+1 555-123", "1555123@s.whatsapp.net", "whatsapp"),
            ("<@!7>", "7", "discord"),
            ("matrix:@ann:example.org", "@Ann:example.org", "matrix"),
        ] {
            assert!(names(entry, id, Some(channel)), "{entry}");
        }
        for (id, channel) in [("001", "telegram"), ("1001", "irc"), ("", "telegram")] {
            assert!(
                !names("telegram:1001", id, Some(channel)),
                "{id} on {channel}"
            );
        }
    }
}
