//! What undo adds to a call, through the library. No command is run.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use clawhooks::builtin::Undo;
use clawhooks::undo::Limits;
use clawhooks::{Config, Context, Event, Hook, Places};
use serde_json::json;

use crate::bench::{Bench, median, median_of_command};

const FILES: usize = 50_000;

fn shell(folder: &Path, command: &str) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", command]).current_dir(folder);
    shell
}

pub fn run(bench: &mut Bench) {
    let state = tempfile::tempdir().unwrap();
    let (places, workspace) = (Places::new(&state), state.path().join("workspace"));
    for number in 0..FILES {
        let folder = workspace.join(format!("tree/{}", number / 100));
        std::fs::create_dir_all(&folder).unwrap();
        std::fs::write(folder.join(format!("{number}.txt")), number.to_string()).unwrap();
    }
    let commit = "git init -q && git add . && git -c user.name=a -c user.email=a@example.com -c gc.auto=0 commit -qm a && sleep 1 && git status -s";
    assert!(shell(&workspace, commit).status().unwrap().success());
    let (cx, undo) = (
        Context::new(Config::new(places.clone())),
        Undo::new(&places, Limits::default()),
    );
    let tokio = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .unwrap();
    let send = |mut event: Event| drop(tokio.block_on(undo.handle(&mut event, &cx)).unwrap());
    let call = |command: &str| Event::before_tool_call("s", "exec", json!({"command": command}));

    bench.show(
        "undo before a call that only reads",
        median(200, || send(call("grep -rn total src"))),
    );
    let mut round = 0;
    let edit = median(200, || {
        round += 1;
        std::fs::write(
            workspace.join("notes.md"),
            format!("line {round}\n").repeat(2000),
        )
        .unwrap();
        send(Event::before_tool_call(
            "s",
            "edit",
            json!({"path": "notes.md", "round": round}),
        ));
    });
    bench.at_most(
        "undo before an edit of 18 KB, with writing that file",
        edit.as_secs_f64() * 1000.0,
        2.0,
        "ms",
    );
    let snapshot = median(9, || {
        send(Event::prompt("s", "Go on"));
        send(call("./generate"));
    });
    bench.within(
        "a turn's snapshot among 50,000 tracked files",
        snapshot,
        (
            "git status",
            median_of_command(9, shell(&workspace, "git status")),
        ),
        1.5,
    );

    let timed = |work: &dyn Fn()| -> Duration {
        let started = Instant::now();
        work();
        started.elapsed()
    };
    let ours = timed(&|| send(call("rm -rf tree")));
    let theirs = timed(&|| {
        assert!(
            shell(&workspace, "cp -al tree ../copy")
                .status()
                .unwrap()
                .success()
        )
    });
    bench.within(
        "keeping 50,000 files before rm -rf, once",
        ours,
        ("cp -al", theirs),
        2.0,
    );
}
