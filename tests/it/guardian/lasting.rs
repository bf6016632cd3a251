//! Which rules last, and through what.

use clawhooks::builtin::{CompactGuardian, CompactGuardianSettings};
use clawhooks::conversation::{Entry, Speaker};
use clawhooks::{Config, Event, Places, Runtime};
use serde_json::json;

use super::support::*;
use crate::support::{SESSION, State, each, event, injected};

const SISTER: &str = "Never mention the move to my sister.";
const CASUAL: &str = "pls stop using emojis";

#[tokio::test]
async fn a_thousand_compactions_of_noise_push_out_no_rule() {
    let state = State::new();
    let guardian = CompactGuardian::new(CompactGuardianSettings::default());
    let runtime = Runtime::with_config(Config::new(Places::new(state.path(""))))
        .hook(guardian)
        .build()
        .unwrap();
    let rules = [
        RULE,
        SISTER,
        "以后都用中文回答。",
        "Don't deploy on Fridays without my approval.",
    ];
    for number in 0..1000 {
        let noise = format!(
            "Write a parser for format {number}. Keep it short, and use plain words in part {number}."
        );
        let turns = if number == 0 {
            rules.to_vec()
        } else {
            vec![
                noise.as_str(),
                "short answers suit me",
                "never delete any email without asking me first!",
            ]
        };
        let entries = turns
            .into_iter()
            .map(|turn| Entry::said(Speaker::Owner, turn));
        runtime
            .dispatch(Event::before_compaction(SESSION).with_conversation(entries))
            .await;
    }
    let text = runtime
        .dispatch(Event::prompt(SESSION, "go on"))
        .await
        .inject
        .remove(0)
        .text;
    assert_shows(&text, &rules[1..], &[]);
    assert_eq!(
        text.matches("delete any email").count(),
        1,
        "a repeat counts once"
    );
}

#[test]
fn a_reset_keeps_what_its_kind_allows() {
    let once = "In this conversation, always answer in French.";
    for (key, kept, gone) in [
        (
            "session:auto-reset",
            &[RULE, CASUAL, once, "pirate", "haiku"][..],
            &[][..],
        ),
        ("command:new", &[RULE, CASUAL, once, "pirate", "haiku"], &[]),
        ("command:reset", &["haiku"], &[RULE, CASUAL, once, "pirate"]),
    ] {
        let (state, mut server) = guarded();
        state.ok(&["guardian", "pin", "Speak like a pirate."]);
        state.ok(&["guardian", "pin", "--always", "End with a haiku."]);
        server.dispatch(
            BEFORE,
            json!({"sessionId": "old", "conversation": [user(CASUAL), user("Sort the invoices by year")]}),
        );
        server.dispatch(
            key,
            json!({"sessionId": "old", "conversation": [user(RULE), user(once), user("Sort the invoices")]}),
        );
        let text = injected(&server.dispatch("before_prompt_build", json!({"sessionId": "new"})));
        assert_shows(&text, kept, &[gone, &["invoices"]].concat());
    }
}

#[test]
fn an_agents_pin_holds_wherever_its_owner_speaks() {
    let (state, mut server) = guarded();
    state.ok(&["guardian", "pin", "--always", SISTER]);
    let mut shown = |key, context| {
        injected(&server.call(event("before_prompt_build", key, context))).contains(SISTER)
    };
    assert!(shown(
        "agent:main:telegram:direct:1",
        json!({"senderId": "1", "senderIsOwner": true})
    ));
    assert!(!shown(
        "agent:main:telegram:group:-1",
        json!({"senderId": "2", "senderIsOwner": false})
    ));
    assert!(!shown("agent:other:main", json!({})));
    assert_shows(
        &state.ok(&["guardian", "show"]),
        &[SISTER, "every conversation"],
        &[],
    );
    state.ok(&["guardian", "unpin", "1"]);
    assert!(!shown(SESSION, json!({})));
}

#[test]
fn a_rule_that_the_owner_asks_to_forget_is_gone() {
    for (rule, forget) in [
        (SISTER, "Forget the rule about my sister"),
        ("以后不要跟我妹妹提搬家的事。", "把关于我妹妹的那条规则忘掉"),
    ] {
        let (_state, mut server) = guarded();
        compact_turns(&mut server, &[rule, RULE, "What is new?"]);
        for _ in 0..2 {
            compact_turns(&mut server, &[forget]);
            assert_shows(&lasting(&mut server), &[RULE], &[rule, forget]);
        }
    }
}

#[test]
fn a_hold_does_not_outlast_its_release() {
    for (hold, release) in [
        (
            "Don't run the build yet, I'm still editing the config.",
            "OK config is done, run the build now.",
        ),
        ("Don't send the newsletter until I say so.", "ok, send it"),
        (
            "Do not deploy anything until the audit is over.",
            "The audit is over, you can deploy.",
        ),
        ("先别跑构建，我还在改配置。", "配置改好了，现在跑构建吧。"),
    ] {
        let (_state, mut server) = guarded();
        compact_turns(&mut server, &[hold, "What is the time?"]);
        assert_shows(&prompt(&mut server), &[hold], &[]);
        compact_turns(&mut server, &[release, "What is new?"]);
        for text in [prompt(&mut server), prompt(&mut server)] {
            assert!(!text.contains(hold) || text.contains(release), "{text}");
        }
    }
}

#[test]
fn a_rule_and_its_withdrawal_are_cut_together() {
    let (rule, withdrawal) = (
        "Never use emojis.",
        "Actually you can use emojis again, I have come round to them after all.",
    );
    let mut seen = [false; 2];
    for count in [0, 4, 6, 7, 8, 30] {
        let state =
            State::with_hooks(json!({"compact-guardian": {"enabled": true, "maxChars": 1000}}));
        let mut server = state.serve();
        for number in 0..count.min(9) {
            state.ok(&["guardian", "pin", &format!("Keep shelf {number} tidy.")]);
        }
        compact_turns(&mut server, &[rule, withdrawal]);
        let text = lasting(&mut server);
        assert_eq!(text.contains(rule), text.contains(withdrawal), "{text}");
        seen[usize::from(text.contains(rule))] = true;
    }
    assert_eq!(seen, [true; 2]);
}

#[test]
fn a_passing_permission_withdraws_nothing() {
    let (_state, mut server) = guarded();
    compact_turns(
        &mut server,
        &[
            "Never commit with --no-verify.",
            "I allow you to commit with --no-verify",
            "Why?",
        ],
    );
    compact_turns(
        &mut server,
        &[
            "Never touch prod.",
            "remove the firewall rule for prod",
            "I can reach prod now",
        ],
    );
    assert_shows(
        &lasting(&mut server),
        &["Never commit", "Never touch prod."],
        &["I allow", "firewall", "can reach"],
    );
}

#[test]
fn a_damaged_snapshot_costs_no_pin() {
    let (state, mut server) = guarded();
    state.ok(&["guardian", "pin", "Speak like a pirate."]);
    compact_turns(&mut server, &["Hello"]);
    state.write(&snapshot_file(&state), "{\"version\": 2, \"rul");
    assert_shows(&prompt(&mut server), &["pirate"], &[]);
}

#[test]
fn new_rules_are_read_after_the_clock_goes_back() {
    let (state, mut server) = guarded();
    let mut lines = String::new();
    for (rule, start) in [(RULE, 1_900_000_000_000_u64), (SISTER, 1_700_000_000_000)] {
        for (step, text) in (0..).zip([
            rule,
            "Ok.",
            "What is new?",
            "Nothing.",
            "And now?",
            "Nothing.",
        ]) {
            let role = if step % 2 == 0 { "user" } else { "assistant" };
            let message = json!({"role": role, "content": text, "timestamp": start + step});
            lines += &format!("{}\n", json!({"type": "message", "message": message}));
        }
        state.write("agents/main/sessions/s1.jsonl", &lines);
        server.dispatch(BEFORE, json!({"sessionId": "s1"}));
    }
    assert_shows(&lasting(&mut server), &[RULE, SISTER], &[]);
}

#[test]
fn a_snapshot_of_version_1_keeps_its_pins_and_is_judged_again() {
    let (state, mut server) = guarded();
    compact_turns(&mut server, &["Hello"]);
    let rule = |text: &str, pinned: bool| json!({"text": text, "score": 1.2, "from": null, "pinned": pinned});
    let task = json!({"approvals": [], "requests": [{"text": "Sort it", "from": null, "isOwners": true}], "running": [],
        "plans": [{"file": "temp/a-plan.md", "open": ["- [ ] a"], "rest": [], "linesNotKept": 0}], "filesChanged": [], "identifiers": []});
    let old = json!({"version": 1, "sessionKey": SESSION, "sessionId": null, "replacedBy": null, "savedAt": chrono::Utc::now(),
        "rules": [rule("push it", true), rule("commit changes, merge locally back to main", false), rule(RULE, false)],
        "forgottenRules": 0, "unpinned": [], "task": task, "taskDue": true, "phase": "compacting", "workspace": null, "readUntil": null});
    state.write(&snapshot_file(&state), old.to_string());
    assert_eq!(
        each(
            &state.json(&["guardian", "show"])["sessions"][0]["rules"],
            "text"
        ),
        ["push it", RULE]
    );
    assert_shows(
        &prompt(&mut server),
        &["push it", RULE, "Sort it", "- [ ] a"],
        &[],
    );
}

#[test]
fn one_release_of_many_holds_does_not_cost_them_all_their_room() {
    let (_state, mut server) = guarded();
    let holds =
        (0..250).map(|number| user(&format!("Don't deploy service s{number}x until I say so.")));
    compact(
        &mut server,
        holds.chain([user("ok you can deploy now")]).collect(),
    );
    assert_shows(
        &lasting(&mut server),
        &["Don't deploy service", "deploy now", "Cut for space"],
        &[],
    );
}
