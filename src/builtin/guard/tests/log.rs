use serde_json::{Value, json};

use super::place::{Place, long_text};
use crate::builtin::{CommandLogger, RequireConfirmation};
use crate::model::effects::Harm;
use crate::{Config, Event, Language, Outcome, Places, Runtime};

#[tokio::test]
async fn the_guard_and_the_log_agree_on_every_example() {
    let place = Place::new();
    for name in ["MEMORY.md", ".env", "论文.docx", "old.txt"] {
        place.write(name, &long_text());
    }
    let places = Places::new(place.root().join("state"));
    let runtime = Runtime::with_config(Config::new(places.clone()).with_workspace(place.path("")))
        .hook(RequireConfirmation::new(Default::default()))
        .hook(CommandLogger::new(&places, Default::default()))
        .build()
        .unwrap();

    let mut calls = Vec::new();
    for example in Harm::all().flat_map(|harm| harm.asks.lines().chain(harm.quiet.lines())) {
        match example.split(' ').collect::<Vec<_>>()[..] {
            ["tool", name] => calls.push((name, json!({}))),
            ["tool", name, action] => calls.push((name, json!({"action": action}))),
            _ => calls.extend(
                ["", "rm old.txt && "]
                    .map(|start| ("exec", json!({"command": start.to_owned() + example}))),
            ),
        }
    }
    let mut questions = Vec::new();
    for (index, (tool, params)) in calls.iter().enumerate() {
        let session = index.to_string();
        let report = runtime
            .dispatch(Event::before_tool_call(&session, tool, params.clone()))
            .await;
        questions.push(report.text.filter(|_| report.outcome == Outcome::Confirm));
        runtime
            .dispatch(Event::after_tool_call(&session, tool, params.clone(), None))
            .await;
    }
    runtime.shutdown().await;

    let log = std::fs::read_to_string(places.state().join("logs/commands.log")).unwrap();
    let records = log
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap());
    let records: Vec<_> = records
        .filter(|record| record["action"] == "tool_call")
        .collect();
    assert_eq!(records.len(), calls.len());
    let mut wrong = Vec::new();
    for (record, question) in records.iter().zip(questions) {
        let question = question.unwrap_or_default();
        let lists = |field: &str, item: &str| {
            record[field]
                .as_array()
                .is_some_and(|list| list.contains(&item.into()))
        };
        let agrees = |harm: &Harm| {
            let alike = || {
                Harm::all().filter(|other| other.reason(Language::En) == harm.reason(Language::En))
            };
            let reason = harm.reason(Language::En);
            let is_asked = [':', '.']
                .iter()
                .any(|end| question.contains(&format!("This {reason}{end}")));
            harm.name == "unreadable" || is_asked == alike().any(|harm| lists("risks", harm.name))
        };
        let deletes_old = record["args"]["command"]
            .as_str()
            .is_some_and(|command| command.starts_with("rm old.txt"));
        // Nothing was run, and after a `;` the exit code says nothing of the `rm`.
        let is_doubted = record["args"]["command"].to_string().contains(';');
        if !Harm::all().all(agrees)
            || deletes_old != question.contains("files: old.txt")
            || (deletes_old && !is_doubted && !lists("deleted", "old.txt"))
        {
            wrong.push(format!("{record}\n{question}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}
