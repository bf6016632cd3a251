use crate::support::*;

#[test]
fn the_demo_shows_every_bundled_hook_at_work_and_leaves_nothing_behind() {
    let state = State::new();
    let shown = state.ok(&["demo"]);
    for hook in each(&state.json(&["list"])["hooks"], "name") {
        assert!(shown.contains(&format!("{hook}: ok")), "{hook} is missing from:\n{shown}");
    }
    let demo = state.json(&["demo"]);
    assert!(injected(&demo["steps"][5]["report"]).contains("Never delete any mail until I say so."));
    assert!(shown.contains("[secret redacted]") && !shown.contains("sk-demo"));

    let mut command = state.command(&["demo"]);
    assert!(!command.env("TMPDIR", state.home().join("missing")).output().unwrap().status.success());
    assert!(command.env("TMPDIR", state.home()).output().unwrap().status.success());
    assert_eq!(std::fs::read_dir(state.home()).unwrap().count(), 0);
}
