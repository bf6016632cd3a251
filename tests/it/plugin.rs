//! Runs the unit tests of the gateway plugin, which are in JavaScript.

#[test]
fn the_plugins_own_decisions() {
    let tests = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/plugin/plugin.test.mjs");
    let mut node = std::process::Command::new("node");
    let output = node
        .args(["--test", tests])
        .env("CLAWHOOKS", env!("CARGO_BIN_EXE_clawhooks"))
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stdout)
    );
}
