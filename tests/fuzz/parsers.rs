//! Gives any text to the parser that `PARSER` names. None may panic, stall or use much memory.

#![no_main]

use std::path::Path;
use std::sync::LazyLock;

use clawhooks::guard::{Guard, Keywords, Surroundings};
use clawhooks::{Event, Manifest, Places, ops, redact};

static PARSER: LazyLock<String> =
    LazyLock::new(|| std::env::var("PARSER").expect("see tests/fuzz/run"));
static KEYWORDS: LazyLock<Keywords> =
    LazyLock::new(|| Keywords::new(&["rm -rf".into(), "delete".into()]));

libfuzzer_sys::fuzz_target!(|text: &str| match PARSER.as_str() {
    "shell" => {
        Guard::default().check_command(text, &Surroundings::default());
        KEYWORDS.about_command(text);
        clawhooks::effects::of_command(text);
    }
    "manifest" => drop(Manifest::parse(text, Path::new("HOOK.md"))),
    "config" => {
        let state = tempfile::tempdir().unwrap();
        std::fs::write(state.path().join("openclaw.json"), text).unwrap();
        drop(clawhooks::hosts::openclaw::load_config(&Places::new(
            &state,
        )));
    }
    "event" => {
        if let Ok(event) = serde_json::from_str::<Event>(text) {
            drop((
                event.view(),
                event.error(),
                event.sender_id(),
                event.context.get("params"),
            ));
            let line = serde_json::to_string(&event).unwrap();
            assert!(!line.contains('\n'), "an event is written as one line");
        }
    }
    "checks" => {
        let project = tempfile::tempdir().unwrap();
        std::fs::create_dir(project.path().join(".clawhooks")).unwrap();
        std::fs::write(project.path().join(".clawhooks/rules.yaml"), text).unwrap();
        let config = clawhooks::Config::new(Places::new(project.path().join("state")));
        let installation = ops::Installation::new(config, None).unwrap();
        let installation = installation.in_folder_with_rules(project.path()).unwrap();
        let command = "git push origin main; echo x > a.ts";
        drop(ops::explain_command(&installation, command, project.path()));
    }
    "envelope" => drop(clawhooks::serve::parse_line(text.as_bytes())),
    "mask" => drop(redact::mask(text)),
    other => panic!("no parser is named {other}"),
});
