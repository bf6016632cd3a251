//! The project's own promises: its manual's examples run, and its links lead somewhere.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::*;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn files_ending(dir: &str, extension: &str) -> Vec<PathBuf> {
    files_under(&root().join(dir))
        .into_iter()
        .filter(|path| path.extension().is_some_and(|found| found == extension))
        .collect()
}

fn pages() -> impl Iterator<Item = (PathBuf, String)> {
    let paths = [
        files_ending("docs", "md"),
        files_ending("bundled", "md"),
        vec![root().join("README.md")],
    ]
    .concat();
    paths
        .into_iter()
        .map(|path| (path.clone(), std::fs::read_to_string(path).unwrap()))
}

fn blocks<'a>(page: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    page.split("```")
        .skip(1)
        .step_by(2)
        .filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

#[test]
fn every_command_and_config_in_the_manual_works() {
    let bin = Path::new(env!("CARGO_BIN_EXE_clawhooks")).parent().unwrap();
    let mut commands = 0;
    for (path, page) in pages() {
        let state = State::new();
        std::os::unix::fs::symlink(root().join("examples"), state.home().join("examples")).unwrap();
        for line in blocks(&page, "sh")
            .flat_map(str::lines)
            .filter(|line| line.contains("clawhooks "))
        {
            let mut shell = Command::new("sh");
            shell
                .args(["-ec", line])
                .current_dir(state.home())
                .env_clear()
                .env("HOME", state.home());
            let output = shell
                .env(
                    "PATH",
                    format!("{}:{}", bin.display(), std::env::var("PATH").unwrap()),
                )
                .output()
                .unwrap();
            assert!(
                output.status.success(),
                "{path:?}: {line}\n{}",
                String::from_utf8_lossy(&output.stderr)
            );
            commands += 1;
        }
        for config in blocks(&page, "json5") {
            let state = State::new();
            state.write("openclaw.json", config);
            for script in config
                .split('"')
                .filter(|word| word.starts_with("scripts/"))
            {
                state.write(script, "export default () => {};");
            }
            assert_eq!(
                state.json(&["check"])["problems"],
                serde_json::json!([]),
                "{path:?}"
            );
        }
    }
    assert!(commands > 20);
}

#[test]
fn every_link_in_the_manual_leads_to_a_file() {
    for (path, page) in pages() {
        for target in page
            .split("](")
            .skip(1)
            .map(|rest| rest.split([')', '#']).next().unwrap())
        {
            assert!(
                path.parent().unwrap().join(target).exists(),
                "{path:?} links to {target}"
            );
        }
    }
}
