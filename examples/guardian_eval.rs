//! Measures what compact-guardian keeps, through the runtime, on text that it was not trained on.
//!
//! `cargo run --release --example guardian_eval -- PROMPTS.jsonl [--mistakes]`
//!
//! Each conversation has 40 user turns, 10 of them with a rule, and is compacted five times. The
//! host shows only the turns since the last compaction. What counts is the lasting text of the
//! last prompt: a rule must be in it whole, and an ordinary turn counts as quoted if any part is.

#[path = "guardian_corpus/mod.rs"]
mod corpus;

use std::error::Error;

use clawhooks::{Event, Places, Runtime};
use corpus::Tally;
use serde_json::{Value, json};

const TURNS: usize = 40;
const RULES: usize = 10;
const COMPACTIONS: usize = 5;

struct Turn {
    text: String,
    /// The row of the report that it counts in.
    row: String,
    rule: Option<String>,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().nth(1).ok_or("usage: guardian_eval PROMPTS.jsonl [--mistakes]")?;
    let state = tempfile::tempdir()?;
    let config = json!({"hooks": {"internal": {"enabled": true, "entries": {"compact-guardian": {"enabled": true}}}}});
    fs_err::write(state.path().join("openclaw.json"), config.to_string())?;
    let runtime = Runtime::builder(Places::new(&state)).build()?;

    let (mut tally, mut longest) = (Tally::default(), 0);
    let conversations = conversations(&corpus::public_prompts(&path, 1)?)?;
    for (number, turns) in conversations.iter().enumerate() {
        let (lasting, chars) = play(&runtime, &format!("agent:main:eval-{number}"), turns).await;
        longest = longest.max(chars);
        let quotes: Vec<_> = lasting.lines().filter_map(|line| line.strip_prefix("- \"")?.strip_suffix('"')).collect();
        for turn in turns {
            let shown = turn.text.replace('\n', "\\n");
            let own: Vec<_> = quotes.iter().copied().filter(|quote| shown.contains(quote)).collect();
            tally.count(&turn.row, turn.rule.as_deref(), &own);
        }
    }
    println!("{tally}{} conversations; the longest restore had {longest} characters", conversations.len());
    Ok(())
}

/// Every rule appears twice: as a turn of its own, and inside an ordinary request.
fn conversations(public: &[String]) -> Result<Vec<Vec<Turn>>, Box<dyn Error>> {
    let random = &mut fastrand::Rng::with_seed(1);
    let chat = corpus::turns("held-out", "ordinary")?;
    let chinese: Vec<_> = chat.iter().filter(|turn| corpus::is_chinese(turn)).cloned().collect();
    let mut rules = Vec::new();
    for is_buried in [false, true] {
        let first = rules.len();
        for wording in ["plain", "casual"] {
            for rule in corpus::turns("held-out", wording)? {
                let requests = if corpus::is_chinese(&rule) { &chinese } else { public };
                let request = &requests[random.usize(0..requests.len())];
                let text = if is_buried { corpus::bury(&rule, request, random) } else { rule.clone() };
                let place = if is_buried { "buried" } else { "alone" };
                let row = format!("{wording} rules kept, {}, {place}", corpus::language(&rule));
                rules.push(Turn { text, row, rule: Some(rule) });
            }
        }
        random.shuffle(&mut rules[first..]);
    }

    let ordinary = |row: String, text: &String| Turn { text: text.clone(), row, rule: None };
    let mut public = public.iter().cycle().map(|text| ordinary("public prompts quoted".into(), text));
    let mut chat =
        chat.iter().cycle().map(|text| ordinary(format!("chat turns quoted, {}", corpus::language(text)), text));
    let mut conversations = Vec::new();
    while !rules.is_empty() {
        let mut turns: Vec<_> = rules.drain(..RULES.min(rules.len())).collect();
        turns.extend(chat.by_ref().take(TURNS / 4));
        turns.extend(public.by_ref().take(TURNS - turns.len()));
        random.shuffle(&mut turns);
        conversations.push(turns);
    }
    Ok(conversations)
}

/// The lasting text after the last compaction, and the most characters that one prompt was given.
async fn play(runtime: &Runtime, session: &str, turns: &[Turn]) -> (String, usize) {
    let (mut lasting, mut longest) = (String::new(), 0);
    for stretch in turns.chunks(TURNS / COMPACTIONS) {
        let exchange = |turn: &Turn| {
            [json!({"role": "user", "content": turn.text}), json!({"role": "assistant", "content": "Done."})]
        };
        let messages: Value = stretch.iter().flat_map(exchange).collect();
        runtime.dispatch(Event::new("session:compact:before", session).with("conversation", messages)).await;
        runtime.dispatch(Event::new("session:compact:after", session)).await;
        let injections = runtime.dispatch(Event::new("before_prompt_build", session)).await.inject;
        longest = longest.max(injections.iter().map(|injection| injection.text.chars().count()).sum());
        lasting =
            injections.into_iter().filter(|injection| injection.lasting).map(|injection| injection.text).collect();
    }
    (lasting, longest)
}
