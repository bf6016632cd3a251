//! Where an event happens, and who is behind it.

use super::entry::Speaker;

/// The facts about an event's session that hooks act on.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Session {
    /// The id of its transcript. A session's key outlives its conversations.
    pub id: Option<String>,
    /// Who is behind this event.
    pub speaker: Speaker,
    /// Whether anybody counts as the owner here.
    pub has_owner: bool,
    /// A stranger who wrote here would not count as the owner.
    pub tells_people_apart: bool,
    /// Several people read it.
    pub in_group: bool,
    /// It is a subagent's.
    pub in_subagent: bool,
    /// A scheduled job runs in it.
    pub is_scheduled: bool,
    /// A script has started it with one prompt, as by `claude -p`, and nobody is there to answer.
    pub is_scripted: bool,
    /// Nothing of its content may reach the disk.
    pub incognito: bool,
    /// It is one of a project's many sessions, each of which may end unseen or be resumed after its end.
    pub in_project: bool,
}

impl Default for Session {
    /// A direct chat with the owner.
    fn default() -> Self {
        Self {
            id: None,
            speaker: Speaker::Owner,
            has_owner: true,
            tells_people_apart: false,
            in_project: false,
            in_group: false,
            in_subagent: false,
            is_scheduled: false,
            is_scripted: false,
            incognito: false,
        }
    }
}

/// The channel and the id in an entry such as `telegram:1001`, if it names one person.
pub(crate) fn address(person: &str) -> Option<(String, String)> {
    let (channel, id) = person
        .trim()
        .split_once(':')
        .filter(|(channel, id)| *id != "*" && *channel != "accessGroup")?;
    Some((channel.to_lowercase(), id.into()))
}
