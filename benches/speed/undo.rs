//! What undo adds to a call, through the library. No command is run.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use clawhooks::builtin::Undo;
use clawhooks::undo::{Copies, Limits};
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
    let home = tempfile::tempdir().unwrap();
    let state = home.path().join("state");
    let (places, workspace) = (Places::new(&state), state.join("workspace"));
    let undo_copies = Copies::new(&places, Limits::default());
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
    let timed = |work: &dyn Fn()| -> Duration {
        let started = Instant::now();
        work();
        started.elapsed()
    };
    let after = |command: &str| {
        Event::new("after_tool_call", "s")
            .with("toolName", "exec")
            .with("params", json!({"command": command}))
    };
    bench.show(
        "the first checkpoint among 50,000 tracked files",
        timed(&|| send(call("./generate"))),
    );
    let (mut before_call, mut after_call) = (Vec::new(), Vec::new());
    for round in 0..9 {
        std::fs::write(workspace.join("tree/0/0.txt"), format!("round {round}")).unwrap();
        after_call.push(timed(&|| send(after("./generate"))));
        // A model takes at least this long between two calls.
        std::thread::sleep(Duration::from_millis(20));
        before_call.push(timed(&|| send(call("./generate"))));
    }
    let git_status = median_of_command(9, shell(&workspace, "git status"));
    for (name, mut times) in [
        (
            "a checkpoint among 50,000 tracked files, one changed",
            before_call,
        ),
        ("comparing them after the call", after_call),
    ] {
        times.sort();
        bench.within(name, times[4], ("git status", git_status), 1.5);
    }
    send(after("./generate"));

    assert!(
        shell(&workspace, "cp -r tree ../../outside && rm -rf .git")
            .status()
            .unwrap()
            .success()
    );
    undo_copies.clear().unwrap();
    bench.show(
        "the first checkpoint of those files without git",
        timed(&|| send(call("./generate"))),
    );
    let outside = home.path().join("outside");
    let ours = timed(&|| send(call(&format!("rm -rf {}", outside.display()))));
    let theirs = timed(&|| {
        assert!(
            shell(home.path(), "cp -al outside copy")
                .status()
                .unwrap()
                .success()
        )
    });
    bench.within(
        "keeping 50,000 files outside the project before rm -rf, once",
        ours,
        ("cp -al", theirs),
        2.0,
    );
}
