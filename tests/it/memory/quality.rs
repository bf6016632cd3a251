//! How often recall gives the message that a question needs. `--nocapture` shows the figures.
//!
//! In a set, `# DAY` starts a conversation, `U` and `A` are messages, and `? QUESTION | PART…` names a part of
//! each message that the question needs. The sets were written by a model. Nothing was tuned on `held-out`.

use serde_json::{Value, json};

use super::state;
use crate::support::*;

const SETS: [(&str, &str); 4] = [
    ("tuning-en", include_str!("sets/tuning-en.txt")),
    ("tuning-zh", include_str!("sets/tuning-zh.txt")),
    ("held-out-en", include_str!("sets/held-out-en.txt")),
    ("held-out-zh", include_str!("sets/held-out-zh.txt")),
];

fn messages(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.lines().filter_map(|line| match line.split_once(' ')? {
        ("U", text) => Some(("user", text)),
        ("A", text) => Some(("assistant", text)),
        _ => None,
    })
}

fn load(state: &State, set: &str) -> Server {
    let mut server = state.serve();
    for part in set.split("# ").skip(1) {
        let conversation: Vec<_> = messages(part)
            .map(|(role, text)| json!({"role": role, "content": text}))
            .collect();
        let mut reset = event(
            "command:reset",
            SESSION,
            json!({"conversation": conversation}),
        );
        reset["timestamp"] = format!("{}T12:00:00Z", &part[.."YYYY-MM-DD".len()]).into();
        server.call(reset);
    }
    server
}

fn recall(server: &mut Server, message: &str) -> String {
    let text = injected(&server.dispatch(
        "before_prompt_build",
        json!({"content": message, "keepsInjections": false}),
    ));
    assert!(text.chars().count() <= 2000, "{text}");
    text
}

#[test]
fn most_questions_get_the_messages_that_they_need() {
    for (name, set) in SETS {
        let state = state();
        let mut server = load(&state, set);
        let mut needed = 0;
        let mut given = 0;
        for line in set.lines().filter_map(|line| line.strip_prefix("? ")) {
            let (question, parts) = line.split_once(" | ").unwrap();
            let text = recall(&mut server, question);
            for part in parts.split(" | ") {
                let (_, message) = messages(set)
                    .find(|(_, message)| message.contains(part))
                    .expect(part);
                let is_given = text.contains(&message.chars().take(200).collect::<String>());
                needed += 1;
                given += usize::from(is_given);
                if !is_given && name.starts_with("tuning") {
                    println!(
                        "  missed, with {} characters given: {question}",
                        text.chars().count()
                    );
                }
            }
        }
        println!("{name}: {given} of {needed}");
        assert!(given * 10 >= needed * 7, "{name}: {given} of {needed}");
    }
}

/// `UNRELATED_PROMPTS` may name a file of JSON lines with a `text` or `prompt` each.
#[test]
fn unrelated_prompts_get_nothing() {
    let prompts: Vec<String> = match std::env::var("UNRELATED_PROMPTS") {
        Ok(file) => (std::fs::read_to_string(file).unwrap().lines())
            .map(|line| serde_json::from_str::<Value>(line).unwrap())
            .map(|line| line["text"].as_str().or(line["prompt"].as_str()).unwrap().into())
            .collect(),
        Err(_) => "yes|thanks, good night|commit all your recent changes|What is the capital of Peru?|Write a poem about the sea\
            |how do I reverse a list in Python?|继续|帮我写一个快速排序|今天天气怎么样？|把这段话翻译成英文"
            .split('|')
            .map(Into::into)
            .collect(),
    };
    for (name, sets) in [("tuning", &SETS[..2]), ("held-out", &SETS[2..])] {
        let state = state();
        let mut server = load(&state, &format!("{}{}", sets[0].1, sets[1].1));
        let answered: Vec<_> = prompts
            .iter()
            .filter(|prompt| !recall(&mut server, prompt).is_empty())
            .collect();
        println!(
            "{name}: text for {} of {} prompts",
            answered.len(),
            prompts.len()
        );
        assert!(answered.len() * 10 <= prompts.len(), "{answered:?}");
    }
}
