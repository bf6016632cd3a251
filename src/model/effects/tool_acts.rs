//! What a tool that we do not know does, by the words of its name. The rows are at the end of `tools.txt`.

use serde_json::Value;

use super::act::Act;
use super::effect::Effect;
use super::shell::Site;
use super::shell::arguments::is_in;
use super::tools::only_tells;
use crate::base::text::name_words;
use crate::model::conversation::{Action, ToolCall};

const TABLE: &str = include_str!("tools.txt");

/// A message that has none of these goes to the chat that the agent is in.
const RECIPIENTS: &str =
    "to cc bcc target targets recipient recipients channelId chatId email emailAddress";
/// The host's own tools with these words keep the agent's books.
const BOOKKEEPING: &str = "task todo plan goal session sessions agent";
const ANYONE: &str = "anyone anyonewithlink anyone_with_link public everyone";

/// Those of its name and `action` in lower case, and any that its arguments amount to.
pub fn words_of(call: &ToolCall) -> Vec<String> {
    let mut words: Vec<_> = name_words(&call.name)
        .chain(name_words(call.action_word().unwrap_or_default()))
        .filter(|word| word.starts_with(char::is_alphabetic))
        .map(str::to_lowercase)
        .collect();
    let mut arguments = call.params.as_object().into_iter().flatten();
    // Gmail trashes a mail by giving it this label.
    if arguments.any(|(name, value)| name.starts_with("add") && value.to_string().contains("TRASH"))
    {
        words.push("trash".into());
    }
    if is_open_to_anyone(&call.params) {
        words.push("public".into());
    }
    words
}

fn is_open_to_anyone(params: &Value) -> bool {
    params
        .as_object()
        .into_iter()
        .flatten()
        .any(|(name, value)| match value {
            Value::String(text) => text.len() < 20 && is_in(ANYONE, &text.to_lowercase()),
            Value::Bool(true) => name_words(name).any(|word| is_in(ANYONE, &word.to_lowercase())),
            Value::Object(_) => is_open_to_anyone(value),
            _ => false,
        })
}

pub fn effects_of(call: &ToolCall, words: &[String]) -> Vec<Effect> {
    let people = people_in(&call.params);
    let is_reply =
        call.actions.contains(&Action::Send) && (people.is_empty() || only_tells(&call.name));
    let is_known =
        |action: &Action| !matches!(action, Action::Send | Action::Fetch | Action::Elsewhere);
    let is_hosts_own = !call.name.contains("__");
    let has = |list: &str| {
        words
            .iter()
            .any(|word| list.split(['|', ' ']).any(|listed| listed == word))
    };
    if is_reply
        || call.actions.iter().any(is_known)
        || (is_hosts_own && has(BOOKKEEPING))
        || only_reads(call)
    {
        return Vec::new();
    }
    let mut effects = Vec::new();
    for row in TABLE.lines().filter_map(|line| line.strip_prefix("does: ")) {
        let (pattern, act) = row.split_once(" => ").expect("the tests read every row");
        let (act, exceptions) = act.split_once(" unless ").unwrap_or((act, ""));
        if pattern.split(' ').all(has) && !has(exceptions) {
            let act = Act::named(act);
            let is_for_people = matches!(act, Act::SendMail | Act::SendMessage | Act::Share);
            effects.push(Effect::new(
                act,
                if is_for_people { &people } else { "" },
                &Site::remote(),
            ));
        }
    }
    effects.dedup_by_key(|effect| effect.act);
    if effects.is_empty() && !is_hosts_own && call.actions.is_empty() {
        effects.push(Effect::new(Act::Run, "", &Site::default()));
    }
    effects
}

/// In `get_order` the verb comes first, and in `calendar_list` last. A server's name is no verb.
fn only_reads(call: &ToolCall) -> bool {
    let verbs = TABLE
        .lines()
        .find_map(|line| line.strip_prefix("reads: "))
        .unwrap_or_default();
    let name = call
        .action_word()
        .or(call.name.rsplit("__").next())
        .unwrap_or_default();
    let words: Vec<_> = name_words(name).map(str::to_lowercase).collect();
    let is_changing = |word: &String| {
        let mut rows = TABLE
            .lines()
            .filter(|row| row.ends_with("=> change") || row.ends_with("=> discard"));
        rows.any(|row| row.split(['|', ' ']).any(|listed| listed == word))
    };
    let has_second_act = words.iter().any(|word| word == "and" || word == "or");
    let first_verb = words
        .iter()
        .find(|word| is_in(verbs, word) || is_changing(word));
    first_verb.is_some_and(|verb| is_in(verbs, verb)) && !has_second_act
}

fn people_in(params: &Value) -> String {
    let mut people = Vec::new();
    for value in RECIPIENTS.split(' ').map(|name| &params[name]) {
        for person in value
            .as_array()
            .map_or(std::slice::from_ref(value), Vec::as_slice)
        {
            people.extend(crate::base::json::id(person));
        }
    }
    people.join(", ")
}

/// The length of the longest list among the arguments, which for mail is the list of ids.
pub fn longest_list(params: &Value) -> usize {
    let arguments = params.as_object().into_iter().flatten();
    let lists = arguments.filter(|(name, _)| !name.to_lowercase().contains("label"));
    lists
        .filter_map(|(_, value)| Some(value.as_array()?.len()))
        .max()
        .unwrap_or(0)
}
