//! Random trees and random real commands on scratch files, then undo, and equal bytes.

use std::collections::BTreeMap;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use fastrand::Rng;
use serde_json::json;

use crate::support::{State, spawn_with_input};

const NOBODY: u32 = 65534;
/// As the shell spells them.
const NAMES: [&str; 12] = [
    "a",
    "b.txt",
    "d",
    "d/a",
    "d/e",
    "d/e/f",
    "'with space'",
    "照片",
    "./-rf",
    "'new\nline'",
    "\"$(printf 'x\\377')\"",
    "ignored",
];
const COMMANDS: [&str; 20] = [
    "echo $N > A",
    "echo $N >> A",
    ": > A",
    "mkdir -p A",
    "mkdir -p A; echo $N > A/a",
    "rm -rf A",
    "mv A B",
    "cp -r A B",
    "ln -sfn a A",
    "ln A B",
    "chmod 751 A",
    "chmod a-w A",
    "sed -i.bak s/1/2/ A",
    "rm -rf A; echo $N > A",
    "rm -f A; mkdir A",
    "git add -A; git commit -qm $N",
    "git reset -q --hard",
    "git clean -qfdx",
    "git stash -qu",
    "seq $N 60000 > A",
];

/// A project whose user is not root, who could write anywhere.
struct Project {
    state: State,
    folder: PathBuf,
}

impl Project {
    fn new(has_git: bool) -> Self {
        let state = State::with_hooks(json!({"undo": {"enabled": true}}));
        let project = Self {
            folder: state.home().join("shop"),
            state,
        };
        std::fs::create_dir(&project.folder).unwrap();
        let program = project.state.home().join("clawhooks");
        // The build's folder may be closed to that user.
        let built = env!("CARGO_BIN_EXE_clawhooks");
        std::fs::hard_link(built, &program)
            .or_else(|_| std::fs::copy(built, &program).map(drop))
            .unwrap();
        for entry in walkdir::WalkDir::new(project.state.home())
            .into_iter()
            .flatten()
        {
            if is_root() && entry.path() != program {
                std::os::unix::fs::lchown(entry.path(), Some(NOBODY), Some(NOBODY)).unwrap();
            }
        }
        if has_git {
            project.shell("git init -q; git config user.name a; git config user.email a@example.com; echo ignored > .git/info/exclude");
        }
        project
    }

    fn command(&self, script: &str) -> Command {
        let mut command = Command::new("sh");
        command
            .args(["-c", script])
            .current_dir(&self.folder)
            .env_clear();
        command
            .env("HOME", self.state.home())
            .env("PATH", "/usr/local/bin:/usr/bin:/bin");
        command.env("GIT_CEILING_DIRECTORIES", self.state.home());
        if is_root() {
            command.uid(NOBODY).gid(NOBODY);
        }
        command
    }

    fn shell(&self, script: &str) -> String {
        let output = self.command(script).output().unwrap();
        String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into()
    }

    fn hook(&self, event: &str, command: &str) {
        let input = json!({"session_id": "s", "cwd": self.folder, "transcript_path": "/none", "hook_event_name": event,
            "prompt": "Go on", "tool_name": "Bash", "tool_input": {"command": command}});
        let hook = spawn_with_input(
            &mut self.command("exec ~/clawhooks hook claude"),
            &input.to_string(),
        );
        assert!(hook.wait_with_output().unwrap().status.success());
    }

    /// `shown` is what the hook is told.
    fn call(&self, shown: &str, script: &str) {
        self.hook("PreToolUse", shown);
        self.shell(script);
        self.hook("PostToolUse", shown);
    }

    /// Each path with its mode, and its bytes or its link's target.
    fn tree(&self) -> BTreeMap<PathBuf, (u32, String)> {
        let entries = walkdir::WalkDir::new(&self.folder).min_depth(1).into_iter();
        let entries = entries
            .filter_entry(|entry| entry.file_name() != ".git")
            .flatten();
        let content = |path: &Path| match path.read_link() {
            Ok(target) => target.display().to_string(),
            Err(_) => format!(
                "{:x}",
                fingerprint(&std::fs::read(path).unwrap_or_default())
            ),
        };
        entries
            .map(|entry| {
                (
                    entry.path().into(),
                    (
                        entry.path().symlink_metadata().unwrap().mode(),
                        content(entry.path()),
                    ),
                )
            })
            .collect()
    }
}

impl Drop for Project {
    fn drop(&mut self) {
        for entry in walkdir::WalkDir::new(&self.folder)
            .into_iter()
            .flatten()
            .filter(|it| it.file_type().is_dir())
        {
            let _ = std::fs::set_permissions(entry.path(), PermissionsExt::from_mode(0o700));
        }
    }
}

fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

fn fingerprint(bytes: &[u8]) -> u64 {
    use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
    BuildHasherDefault::<DefaultHasher>::default().hash_one(bytes)
}

fn random_command(rng: &mut Rng) -> String {
    let words = rng
        .choice(COMMANDS)
        .unwrap()
        .replace("$N", &rng.u16(..).to_string());
    let (a, b) = (rng.choice(NAMES).unwrap(), rng.choice(NAMES).unwrap());
    words
        .replace(" A", &format!(" {a}"))
        .replace(" B", &format!(" {b}"))
}

#[test]
fn every_turn_comes_back_byte_for_byte() {
    let seeds = std::env::var("UNDO_SEEDS").map_or(12, |count| count.parse().unwrap());
    // These have found faults.
    for seed in [13, 71, 260].into_iter().chain(0..seeds) {
        let (mut rng, project) = (Rng::with_seed(seed), Project::new(seed % 4 != 0));
        let mut story: Vec<_> = (0..25).map(|_| random_command(&mut rng)).collect();
        project.shell(&story.join("\n"));
        let mut trees = vec![project.tree()];
        for _ in 0..3 {
            project.hook("UserPromptSubmit", "");
            story.push("# turn".into());
            for _ in 0..4 {
                let command = random_command(&mut rng);
                project.call(if rng.bool() { &command } else { "./job" }, &command);
                story.push(command);
            }
            // Each turn changes something, so each is one step back.
            project.call("./job", &format!("echo {} >> log", trees.len()));
            trees.push(project.tree());
        }
        let newest = trees.pop().unwrap();
        let undo = |what: &str, expected: &BTreeMap<_, _>| {
            let told = project.shell(&format!("~/clawhooks undo {what} --yes"));
            let found = project.tree();
            let paths = found.keys().chain(expected.keys());
            let wrong: Vec<_> = paths
                .filter(|path| found.get(*path) != expected.get(*path))
                .collect();
            assert!(
                wrong.is_empty(),
                "seed {seed}, {what}: {wrong:?}\n{told}\n{:?}",
                &story[25..]
            );
        };
        undo("turn", &trees[2]);
        undo("1", &newest);
        trees.iter().rev().for_each(|tree| undo("turn", tree));
    }
}

#[test]
fn a_kill_or_a_second_restore_loses_nothing() {
    let project = Project::new(false);
    project.shell("for n in $(seq 300); do seq $n > $n; done");
    let before = project.tree();
    let kill_after = |script: &str, milliseconds: u64| {
        let mut child = project
            .command(script)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        std::thread::sleep(std::time::Duration::from_millis(milliseconds));
        let _ = child.kill();
        child.wait().unwrap();
    };
    let input = json!({"session_id": "s", "cwd": project.folder, "hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "./job"}});
    project.shell(&format!("echo '{input}' > ../input"));
    for round in 1..8 {
        kill_after("exec ~/clawhooks hook claude < ../input", round * 12);
    }
    project.call(
        "./job",
        "for n in *; do echo broken > $n; done; echo made > new",
    );
    let list: serde_json::Value =
        serde_json::from_str(&project.shell("~/clawhooks undo --json")).unwrap();
    let restore = format!("~/clawhooks undo {} --yes", list[0]["turn"]);
    for round in 1..12 {
        kill_after(&format!("exec {restore}"), round * 15);
    }
    project.shell(&format!("{restore} & {restore}; wait"));
    assert_eq!(project.tree(), before);
}

#[test]
fn on_a_full_disk_a_restore_changes_nothing_that_it_could_not_keep() {
    let project = Project::new(false);
    project.shell("seq 9000 > a");
    let before = project.tree();
    project.call("./job", "seq 2 9000 > a");
    let after = project.tree();
    // No file may grow past a few kilobytes.
    let told = project.shell("trap '' XFSZ; ulimit -f 8; ~/clawhooks undo last --yes");
    assert!(
        told.contains("could not be kept first") && project.tree() == after,
        "{told}"
    );
    project.shell("~/clawhooks undo last --yes");
    assert_eq!(project.tree(), before);
}
