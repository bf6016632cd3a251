use crate::support::*;

#[test]
fn the_demo_shows_every_bundled_hook_at_work_and_leaves_nothing_behind() {
    let state = State::new();
    let shown = state.ok(&["demo"]);
    let demo = state.json(&["demo"]);
    let runs: Vec<_> = demo["steps"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|step| step["report"]["hooks"].as_array().unwrap())
        .collect();
    for hook in each(&state.json(&["list"])["hooks"], "name") {
        assert!(
            runs.iter()
                .any(|run| run["name"] == hook && run["status"] == "ok"),
            "{hook} did not run"
        );
    }
    let after = |story: &str| {
        shown
            .split_once(story)
            .unwrap()
            .1
            .split("\n\n")
            .next()
            .unwrap()
    };
    assert!(
        after("The agent tries to empty").contains("Never delete any mail until I say so."),
        "{shown}"
    );
    assert!(
        after("The context fills up").contains("Never delete any mail until I say so."),
        "{shown}"
    );
    assert!(
        after("tries to delete files").contains("require-confirmation asks"),
        "{shown}"
    );
    assert!(
        after("A model reads your CLAUDE.md").contains("running `npm`"),
        "{shown}"
    );
    assert!(
        after("The agent tries `npm").contains("CLAUDE.md:1 says"),
        "{shown}"
    );
    let recalled = after("In another chat");
    assert!(
        recalled.contains("Finch Lane")
            && recalled.contains("redacted")
            && !recalled.contains("sk-demo"),
        "{shown}"
    );
    assert!(
        shown.lines().count() <= 75 && !shown.contains('{'),
        "{shown}"
    );

    let mut command = state.command(&["demo"]);
    assert!(
        !command
            .env("TMPDIR", state.home().join("missing"))
            .output()
            .unwrap()
            .status
            .success()
    );
    assert!(
        command
            .env("TMPDIR", state.home())
            .output()
            .unwrap()
            .status
            .success()
    );
    assert_eq!(std::fs::read_dir(state.home()).unwrap().count(), 0);
}
