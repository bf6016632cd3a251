use proptest::prelude::*;

use super::*;
use crate::base::testing::seeded;

fn parse(text: &str) -> Result<Manifest> {
    Manifest::parse(text, Path::new("/hooks/folder/HOOK.md"))
}

#[test]
fn every_form_that_openclaw_reads_gives_the_events() {
    for body in [
        "metadata:\n  openclaw:\n    events: [\"command:new\"]",
        "metadata:\n  openclaw:\n    events:\n      - command:new",
        "metadata:\n  openclaw:\n    events: command:new",
        r#"metadata: {"clawdbot":{"events":["command:new"]}}"#,
        "metadata:\n  {\n    // why\n    openclaw: { events: ['command:new',], },\n  }",
        "metadata: { openclaw: { events: [command:new] } }",
        "metadata: |\n  {\"openclaw\": {\"events\": [\"command:new\"]}}",
        r#"metadata: '{"openclaw": {"events": ["command:new"]}}'"#,
        "description: Use when: things break\nmetadata:\n  openclaw:\n    events: [command:new]",
        "shared: &all [command:new]\nmetadata:\n  openclaw:\n    events: *all",
        "\"metadata\":\n  \"openclaw\":\n    \"events\": [command:new]",
    ] {
        let text = format!("---\n{body}\n---\n# Title\n");
        for text in [
            text.clone(),
            format!("\u{feff}{}", text.replace('\n', "\r\n")),
        ] {
            let manifest = parse(&text).unwrap();
            assert_eq!(
                (manifest.name.as_str(), &manifest.events[..]),
                ("folder", &["command:new".to_owned()][..]),
                "{text}"
            );
            assert_eq!(manifest.extensions, [], "{text}");
        }
    }
}

#[test]
fn forms_that_only_we_read_are_marked() {
    for text in [
        "---\nevents:\n  - command:new\n---",
        "---\nevent: command:new\n---",
        "---\nMetadata:\n  OpenClaw:\n    Events: [Command:New]\n---",
        "\n---\nmetadata: {openclaw: {events: ['command:new']}}\n---",
    ] {
        let manifest = parse(text).unwrap();
        assert_eq!(
            (manifest.events, manifest.extensions.len()),
            (vec!["command:new".to_owned()], 1),
            "{text}"
        );
    }
}

#[test]
fn loose_scalars_keep_their_text() {
    let manifest = parse("---\nname: no\ndescription: 用途: 提醒\n---").unwrap();
    assert_eq!(
        (manifest.name.as_str(), manifest.description.as_str()),
        ("no", "用途: 提醒")
    );
}

#[test]
fn errors_name_the_line_in_the_file() {
    assert_eq!(
        parse("# Title").unwrap_err().message,
        "no front matter, so the hook has no events"
    );
    assert_eq!(
        parse("---\nname: a\n").unwrap_err().message,
        "the front matter is never closed"
    );
    assert_eq!(
        parse("---\nname: a\nmetadata:\n  {\"openclaw\":\n  {\"events\": [\"a\"}}\n---")
            .unwrap_err()
            .line,
        Some(5)
    );
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn any_description_leaves_the_events_readable(description in "\\PC{0,40}") {
        let manifest = parse(&format!("---\ndescription: {description}\nmetadata:\n  openclaw:\n    events: [command]\n---"));
        prop_assert_eq!(manifest.unwrap().events, ["command"]);
    }
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn a_mangled_file_gives_a_name_or_a_place_and_a_fix(text in crate::base::testing::mangled(&[
        "---\nname: a\ndescription: b: c\nmetadata:\n  openclaw:\n    events: &e [command]\n    os: *e\n---\n",
        "---\nmetadata: |\n  {openclaw: {events: ['a'], /* b */ requires: {bins: \"c\"}}}\n---",
    ])) {
        match parse(&text) {
            Ok(manifest) => prop_assert!(!manifest.name.is_empty()),
            Err(problem) => prop_assert!(problem.line.is_some() && problem.fix.is_some()),
        }
    }
}
