//! The `/rules` chat command.

use super::capture;
use super::corrections::{Corrections, numbered};
use super::rule::{Reason, Rule};
use super::store::Store;
use crate::conversation::Speaker;
use crate::diagnostic::Result;
use crate::event::Event;
use crate::hook::Context;
use crate::text::{clip, is_chinese, one_line};

/// Chat apps cut or refuse a message of about 4,000 characters.
const REPLY_CHARS: usize = 3500;
const RULE_CHARS: usize = 200;

/// Everything that the command says, in one language.
struct Phrases {
    owner_only: &'static str,
    no_rules: &'static str,
    heading: &'static str,
    more: &'static str,
    usage: &'static str,
    pinned: &'static str,
    pinned_always: &'static str,
    dropped: &'static str,
    not_here: &'static str,
    no_match: &'static str,
    longest_rule: &'static str,
    pin_mark: &'static str,
    always_mark: &'static str,
    amendment_mark: &'static str,
}

const ENGLISH: Phrases = Phrases {
    owner_only: "Only the owner can see or change the rules.",
    no_rules: "No rules are kept for this conversation.",
    heading: "Rules that are kept when this conversation is compacted:",
    more: "More rules follow. `clawhooks guardian show` lists them all.",
    usage: "/rules pin NUMBER or TEXT keeps one for sure. /rules always NUMBER or TEXT keeps it in every conversation. \
            /rules drop NUMBER takes one out.",
    pinned: "Pinned: ",
    pinned_always: "Pinned for every conversation: ",
    dropped: "Dropped: ",
    not_here: "A rule for every conversation can be pinned only in the owner's direct chat, and not in incognito.",
    no_match: "That is not exactly one rule. Send /rules for the numbers.",
    longest_rule: " A new rule can have up to 1,000 characters.",
    pin_mark: " (pinned)",
    always_mark: " (pinned for every conversation)",
    amendment_mark: " (changes a rule above)",
};

const CHINESE: Phrases = Phrases {
    owner_only: "只有主人可以查看或修改规则。",
    no_rules: "这个对话目前没有保留任何规则。",
    heading: "对话压缩后仍会保留的规则：",
    more: "后面还有规则，可用 `clawhooks guardian show` 查看全部。",
    usage: "/rules pin 编号或内容：固定一条。/rules always 编号或内容：在所有对话中生效。/rules drop 编号：删除一条。",
    pinned: "已固定：",
    pinned_always: "已在所有对话中固定：",
    dropped: "已删除：",
    not_here: "对所有对话生效的规则只能由主人在私聊中固定，无痕对话中不行。",
    no_match: "没有找到唯一对应的规则。发送 /rules 查看编号。",
    longest_rule: "新规则最多 1000 个字符。",
    pin_mark: "（已固定）",
    always_mark: "（所有对话中固定）",
    amendment_mark: "（修改了上面的规则）",
};

/// Carries out `/rules ARGUMENTS`, and gives the reply.
pub fn answer(arguments: &str, event: &mut Event, cx: &Context) -> Result<String> {
    let session = cx.session(event);
    if !session.speaker.leads() {
        return Ok(if is_chinese(arguments) {
            CHINESE.owner_only
        } else {
            ENGLISH.owner_only
        }
        .into());
    }
    let store = Store::of(event, cx);
    let (verb, wanted) = arguments
        .split_once(char::is_whitespace)
        .unwrap_or((arguments, ""));
    let (verb, wanted) = (verb.to_lowercase(), wanted.trim().trim_start_matches('#'));
    // Only a list reads on in the transcript, so that a number means what the last list showed.
    let snapshot = if matches!(verb.as_str(), "" | "list" | "show" | "列表" | "查看") {
        capture::with_latest_rules(event, cx, &store, |snapshot, _| snapshot.clone())?
    } else {
        store
            .load(&event.session_key)
            .ok()
            .flatten()
            .unwrap_or_default()
    };
    let rules = &snapshot.book.rules;
    let has_chinese_rules =
        rules.iter().filter(|rule| is_chinese(&rule.text)).count() * 2 > rules.len();
    let say = if is_chinese(arguments) || snapshot.writes_chinese || has_chinese_rules {
        &CHINESE
    } else {
        &ENGLISH
    };

    let agent = cx.config().agent_of(event);
    let is_private = session.speaker == Speaker::Owner && !session.in_group;
    let corrections = Corrections {
        store: &store,
        session_key: &event.session_key,
        agent: is_private.then_some(&agent),
    };
    let (done, changed) = match verb.as_str() {
        "" | "list" | "show" | "列表" | "查看" => {
            return Ok(list(rules, &corrections.agent_pins()?, say));
        }
        _ if wanted.is_empty() => return Ok(say.usage.into()),
        "pin" | "add" | "keep" | "固定" | "添加" => (say.pinned, corrections.pin(wanted)),
        "always" | "永久" if !is_private || session.incognito => return Ok(say.not_here.into()),
        "always" | "永久" => (say.pinned_always, corrections.pin_always(&agent, wanted)),
        "drop" | "unpin" | "remove" | "delete" | "forget" | "删除" | "取消" => {
            (say.dropped, corrections.unpin(wanted))
        }
        _ => return Ok(say.usage.into()),
    };
    match changed? {
        Ok(rule) => {
            event.raise(Event::new(
                if done == say.dropped {
                    "audit:unpin"
                } else {
                    "audit:pin"
                },
                "",
            ));
            Ok(format!("{done}{}", shown(&rule)))
        }
        Err(_) if done == say.dropped => Ok(say.no_match.into()),
        Err(_) => Ok([say.no_match, say.longest_rule].concat()),
    }
}

fn list(own: &[Rule], agent_pins: &[Rule], say: &Phrases) -> String {
    let rules = numbered(own, agent_pins);
    let mut reply = format!(
        "{}\n",
        if rules.is_empty() {
            say.no_rules
        } else {
            say.heading
        }
    );
    for (index, rule) in rules.into_iter().enumerate() {
        if reply.chars().count() > REPLY_CHARS - 2 * RULE_CHARS {
            reply += &format!("{}\n", say.more);
            break;
        }
        let mark = if agent_pins.iter().any(|pin| pin.id == rule.id) {
            say.always_mark
        } else if rule.pinned {
            say.pin_mark
        } else if rule.reason == Reason::Amendment {
            say.amendment_mark
        } else {
            ""
        };
        reply += &format!("{}. {}{mark}\n", index + 1, shown(rule));
    }
    format!("{reply}\n{}", say.usage)
}

fn shown(rule: &Rule) -> String {
    one_line(&clip(&rule.text.replace('\n', " "), RULE_CHARS)).into()
}
