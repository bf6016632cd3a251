//! What a call destroys can be put back. The commands here really run, on scratch files alone.

use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use serde_json::json;

use super::chat::*;
use crate::support::{State, stored_text};

pub const GIT: &str = "git init -q -b main; git config user.name a; git config user.email a@example.com; echo .env > .gitignore; echo one > a.txt; git add .; git commit -qm a";

fn with_undo() -> State {
    State::with_hooks(
        json!({"undo": {"enabled": true}, "command-logger": {}, "session-memory": {}}),
    )
}

pub fn shell(chat: &Chat, command: &str) -> String {
    let output = Command::new("sh")
        .args(["-c", command])
        .current_dir(&chat.folder)
        .env("GIT_CONFIG_GLOBAL", "/dev/null")
        .output()
        .unwrap();
    String::from_utf8(output.stdout).unwrap()
}

/// As the agent would run it.
fn run(chat: &Chat, command: &str) {
    assert!(!chat.before_command(command).is_stopped);
    shell(chat, command);
    chat.after_call(chat.shell_tool(), json!({"command": command}));
}

fn undo_last(state: &State) -> String {
    undo(state, "last")
}

fn undo(state: &State, what: &str) -> String {
    state.ok(&["undo", what, "--yes", "--all"])
}

/// As a program of which nothing is known.
fn run_unseen(chat: &Chat, script: &str) {
    let call = json!({"command": "./job"});
    chat.before_call(chat.shell_tool(), call.clone());
    shell(chat, script);
    chat.after_call(chat.shell_tool(), call);
}

/// A repository with these files too.
fn project<'a>(state: &'a State, set_up: &str) -> Chat<'a> {
    let chat = Chat::start(state, Host::Claude, "main", "s");
    shell(&chat, &format!("{GIT}; {set_up}"));
    chat
}

fn is_stored(state: &State, text: &str) -> bool {
    stored_text(state, &["clawhooks/undo"]).contains(text)
}

fn listed(state: &State) -> usize {
    state.json(&["undo", "--all"]).as_array().unwrap().len()
}

#[test]
fn a_deleted_tree_comes_back_exactly() {
    for host in HOSTS {
        let state = with_undo();
        let mut chat = Chat::start(&state, host, "main", "s");
        shell(
            &chat,
            "mkdir -p photos/empty; echo one > photos/照片; chmod 751 photos/照片; ln -s 照片 photos/link; touch -t 202001020304 photos/照片 photos",
        );
        let odd = chat
            .folder
            .join("photos")
            .join(std::ffi::OsStr::from_bytes(b"\xff"));
        let has_odd = fs::write(&odd, "odd").is_ok();
        let look = "ls -ld photos photos/照片 photos/empty; readlink photos/link; cat photos/link";
        let before = shell(&chat, look);
        run(&chat, "rm -rf photos");
        assert!(
            chat.say("/undo 1").person.contains("Reply \"yes\"") && !odd.exists(),
            "{host:?}"
        );
        let answer = match host {
            Host::OpenClaw => chat.dispatch("pre-process", json!({"content": "sure"})),
            _ => chat.say("sure"),
        };
        assert!(answer.person.contains("Put back"), "{host:?} {answer:?}");
        assert!(chat.say("Go on").model.contains("照片"), "{host:?}");
        assert_eq!(
            (shell(&chat, look), odd.exists()),
            (before, has_odd),
            "{host:?}"
        );
        let id = state.json(&["undo", "--all"])[1]["id"]
            .as_str()
            .unwrap()
            .to_owned();
        let log = fs::read_to_string(state.path("logs/commands.log")).unwrap();
        assert!(
            log.contains(&format!("\"copy\":\"{id}")) && log.contains("\"restore\""),
            "{log}"
        );
    }
}

#[test]
fn each_kind_of_loss_comes_back() {
    let cases = [
        ("echo old > n", "echo new > n", "cat n"),
        ("echo old > n", "echo more >> n; rm n", "cat n"),
        ("echo old > n; echo new > m", "mv m n", "cat n"),
        ("mkdir d; echo old > d/n; echo new > n", "cp n d", "cat d/n"),
        ("echo old > n; ln -s n link", "echo new > link", "cat n"),
        ("echo old > a.txt", "git reset -q --hard", "cat a.txt"),
        ("echo old > .env", "git clean -qfdx", "cat .env"),
        (
            "git branch old",
            "git branch -D old",
            "git branch --format '%(refname:short)' --list old",
        ),
        (
            "echo old > a.txt; git stash -q",
            "git stash drop",
            "git show stash:a.txt",
        ),
        (
            "echo old > .env; echo 'rm .env' > job",
            "sh ./job; ./unknown",
            "cat .env",
        ),
        (
            "echo old > b; git add b; git commit -qm b",
            "echo a.txt b | xargs sed -i s/o/x/",
            "cat b",
        ),
        ("echo old > m; echo other > n", "mv m n", "cat m"),
        (
            "echo old > ../m; echo other > ../n",
            "mv ../m ../n",
            "cat ../m",
        ),
        ("echo old > m", "mv m n", "cat m; ls n"),
        (
            "mkdir ../d; echo old > ../d/n",
            "mv ../d ../e",
            "cat ../d/n; ls ../e",
        ),
        (
            "echo old > ../a; echo b > ../b",
            "mv ../a ../one; mv ../b ../one",
            "cat ../a",
        ),
        (
            "mkdir -p ../Docs/test-results; echo old > ../Docs/test-results/n",
            "rm -rf ../Docs",
            "cat ../Docs/test-results/n",
        ),
        (
            "mkdir -p ../Photos/a; echo old > ../Photos/a/n.jpg",
            "find ../Photos -name '*.jpg' -delete",
            "cat ../Photos/a/n.jpg",
        ),
        (
            "echo n >> .gitignore; echo old > n",
            "git reset -q --hard && git clean -qfd",
            "cat n",
        ),
        (
            "mkdir d; echo old > d/n",
            "[ -n \"$CLEAN\" ] && rm -rf d; sh -c 'echo x | dd of=d/n conv=notrunc'",
            "cat d/n",
        ),
        (
            "git init -q sub; cd sub; echo one > n; git add n; git -c user.name=a -c user.email=a@example.com commit -qm a; cd ..; git submodule -q add ./sub; git commit -qm sub; echo old > sub/n",
            "git submodule -q foreach git reset -q --hard",
            "cat sub/n",
        ),
        (
            "echo old > a.txt; git stash -q",
            "git stash drop; git reflog expire --expire=now --all; git gc -q --prune=now",
            "git show stash:a.txt",
        ),
    ];
    for (set_up, command, look) in cases {
        let state = with_undo();
        let chat = project(&state, set_up);
        run(&chat, command);
        assert_ne!(shell(&chat, look), "old\n", "{command}");
        assert_eq!(listed(&state), 1, "{command}");
        undo_last(&state);
        assert_eq!(shell(&chat, look), "old\n", "{command}");
    }
}

#[test]
fn an_undo_keeps_newer_work_and_can_be_undone() {
    let state = with_undo();
    let chat = Chat::start(&state, Host::Claude, "main", "s");
    shell(&chat, "mkdir d; echo old > d/n; echo old > d/m");
    run(&chat, "rm -r d");
    // As a restore that was killed leaves it, with newer work beside.
    shell(
        &chat,
        "mkdir d; echo half > d/.clawhooks-undo; echo newer > d/n; echo made > d/made",
    );
    assert!(undo_last(&state).contains("d/n  (changed since)"));
    assert_eq!(
        shell(&chat, "cat d/n d/m d/made; ls -A d | wc -l | tr -d ' '"),
        "old\nold\nmade\n3\n"
    );
    undo(&state, "1");
    assert_eq!(shell(&chat, "cat d/n"), "newer\n");
}

#[test]
fn a_later_write_changes_no_copy() {
    let state = with_undo();
    let chat = Chat::start(&state, Host::Claude, "main", "s");
    shell(&chat, "echo old > n; ln n twin; echo old > m");
    chat.before_command("trash n m");
    shell(&chat, "rm n; mv m bin");
    chat.after_call("Bash", json!({"command": "trash n m"}));
    shell(&chat, "echo new > twin; echo new > bin");
    undo_last(&state);
    assert_eq!(shell(&chat, "cat n m"), "old\nold\n");
}

#[test]
fn it_writes_through_no_new_link() {
    let state = with_undo();
    let chat = Chat::start(&state, Host::Claude, "main", "s");
    shell(&chat, "mkdir d elsewhere; echo old > d/n");
    run(&chat, "rm -r d");
    symlink("elsewhere", chat.folder.join("d")).unwrap();
    let output = state
        .command(&["undo", "last", "--yes", "--all"])
        .output()
        .unwrap();
    assert!(!output.status.success() && !chat.folder.join("elsewhere/n").exists());
}

#[test]
fn what_lost_nothing_is_not_listed() {
    let state = with_undo();
    let mut chat = Chat::start(&state, Host::Claude, "main", "s");
    shell(
        &chat,
        "echo old > n; echo key > key; mkdir node_modules; echo x > node_modules/x",
    );
    chat.before_command("rm n");
    // Neither is reported as run, and the person saves meanwhile.
    chat.before_command("./job");
    shell(&chat, "echo mine > n");
    assert_eq!(listed(&state), 0);
    chat.say("Leave it");
    for command in ["cat n", "touch n", "shred -u key"] {
        run(&chat, command);
    }
    shell(&chat, "rm n");
    assert_eq!(listed(&state), 0);
    assert!(!is_stored(&state, "key\n"));
}

#[test]
fn a_save_while_the_call_waits_is_not_its_loss() {
    let state = with_undo();
    let chat = project(&state, "");
    chat.before_command("./job");
    shell(
        &chat,
        "sleep 0.05; echo mine > a.txt; sleep 3.2; echo made > b",
    );
    chat.hook(
        "PostToolUse",
        json!({"tool_name": "Bash", "tool_input": {"command": "./job"}, "duration_ms": 10}),
    );
    undo(&state, "turn");
    assert_eq!(shell(&chat, "cat a.txt b"), "mine\n");
}

#[test]
fn what_is_left_out_is_named() {
    let state = with_undo();
    let chat = project(
        &state,
        "mkdir node_modules dist; echo x > node_modules/x; echo mine > dist/x; truncate -s 101M film",
    );
    run_unseen(&chat, "echo y > node_modules/x");
    let list = state.ok(&["undo", "--all"]);
    assert!(
        list.contains("Left out: film (too large), node_modules (made by tools)."),
        "{list}"
    );
    run_unseen(&chat, "rm -r node_modules dist; mv film other");
    let list = state.ok(&["undo", "--all"]);
    assert!(list.contains("no copy of film"), "{list}");
    undo_last(&state);
    assert_eq!(shell(&chat, "cat dist/x; ls"), "mine\na.txt\ndist\nfilm\n");
}

#[test]
fn turns_are_undone_one_by_one_and_can_be_redone() {
    let state = with_undo();
    let mut chat = project(&state, "");
    let look = |chat: &Chat| {
        shell(
            chat,
            "grep -r . --exclude-dir=.git --exclude=.gitignore | sort; ls -d */",
        )
    };
    let mut states = vec![look(&chat)];
    for turn in 0..2 {
        chat.say("Go on");
        run(&chat, "true; ./none");
        let write =
            json!({"file_path": chat.folder.join(format!("d{turn}/new.ts")), "content": "work"});
        chat.before_call("Write", write.clone());
        chat.write(&format!("d{turn}/new.ts"), "work");
        chat.after_call("Write", write);
        run_unseen(&chat, &format!(": > d{turn}/new.ts; echo {turn} >> a.txt"));
        states.push(look(&chat));
    }
    chat.say("Thanks");
    let list = state.ok(&["undo", "--all"]);
    assert!(
        list.matches("2 calls").count() == 2 && list.contains("changed a.txt; made d1/ (1 file)"),
        "{list}"
    );
    let diff = state.ok(&["undo", "last", "d1/new.ts", "--diff", "--all"]);
    assert!(diff.contains("+work") && !diff.contains("a.txt"), "{diff}");
    for (what, index) in [("turn", 1), ("turn", 0), ("1", 1), ("turn", 0)] {
        undo(&state, what);
        assert_eq!(look(&chat), states[index], "{what} {index}");
    }
    assert!(
        !state
            .command(&["undo", "turn", "--yes", "--all"])
            .output()
            .unwrap()
            .status
            .success()
    );
}

#[test]
fn the_list_follows_a_renamed_project_and_leaves_its_successor_alone() {
    for order in [["main", "store"], ["store", "main"]] {
        let state = with_undo();
        let mut chat = project(&state, "");
        chat.say("Go on");
        run_unseen(&chat, "echo two > a.txt; echo new > n.txt");
        shell(
            &chat,
            "cd ..; mv main store; git init -q main; echo other | tee main/a.txt > main/n.txt",
        );
        for folder in order {
            let mut undo = state.command(&["undo", "turn", "--yes"]);
            let undone = undo
                .current_dir(state.home().join(folder))
                .output()
                .unwrap();
            assert_eq!(
                undone.status.success(),
                folder == "store",
                "{order:?} {undone:?}"
            );
        }
        assert_eq!(
            shell(&chat, "cd ..; grep . main/*.txt store/*.txt"),
            "main/a.txt:other\nmain/n.txt:other\nstore/a.txt:one\n"
        );
    }
}

#[test]
fn a_save_between_two_calls_is_marked_and_a_name_means_the_file_in_this_folder() {
    let state = with_undo();
    let mut chat = project(&state, "mkdir src; echo inner > src/a.txt");
    chat.say("Go on");
    run_unseen(&chat, "echo more | tee -a a.txt >> src/a.txt");
    shell(&chat, "echo mine >> a.txt");
    run_unseen(&chat, "echo last >> a.txt");
    let preview = chat.say("/undo turn").person;
    assert_eq!(preview.matches("changed since").count(), 1, "{preview}");
    assert!(
        chat.say("/undo turn --diff")
            .person
            .contains("only in a shell")
    );
    let mut undo = state.command(&["undo", "a.txt", "--yes"]);
    assert!(
        undo.current_dir(chat.folder.join("src"))
            .output()
            .unwrap()
            .status
            .success()
    );
    assert_eq!(
        shell(&chat, "cat src/a.txt; tail -1 a.txt"),
        "inner\nlast\n"
    );
}

#[test]
fn last_steps_back_in_this_worktree() {
    let state = with_undo();
    let mut chat = project(&state, "git worktree add -q trees/b");
    for text in ["two", "three"] {
        run(&chat, &format!("echo {text} > a.txt"));
    }
    let main = chat.folder.clone();
    chat.folder.push("trees/b");
    run_unseen(&chat, "echo other > a.txt");
    for expected in ["two\n", "one\n"] {
        let mut undo = state.command(&["undo", "last", "--yes"]);
        assert!(undo.current_dir(&main).output().unwrap().status.success());
        assert_eq!(
            shell(&chat, "cat ../../a.txt a.txt"),
            format!("{expected}other\n")
        );
    }
    chat.say("/undo a.txt");
    chat.say("可以");
    assert_eq!(shell(&chat, "cat a.txt"), "one\n");
}

#[test]
fn a_yes_after_another_message_restores_nothing() {
    let state = with_undo();
    let mut chat = project(&state, "");
    run(&chat, "rm a.txt");
    for message in ["/undo last", "What is in b?", "yes"] {
        chat.say(message);
    }
    assert!(!chat.folder.join("a.txt").exists());
}

#[test]
fn a_background_command_outlives_the_next_prompt() {
    for command in ["sleep 9 && rm ../n &", "./job &"] {
        let state = with_undo();
        let mut chat = project(&state, "echo old > ../n; echo old > n");
        chat.before_command(command);
        chat.after_call("Bash", json!({"command": command}));
        chat.say("Meanwhile, fix a");
        run(&chat, "echo two > a.txt");
        let file = if command.contains("../n") {
            "../n"
        } else {
            "n"
        };
        shell(&chat, &format!("rm {file}"));
        undo(&state, "2");
        assert_eq!(
            shell(&chat, &format!("cat {file} a.txt")),
            "old\ntwo\n",
            "{command}"
        );
    }
}

#[test]
fn commits_outlast_gc_and_no_branch_moves() {
    let state = with_undo();
    let chat = project(&state, "echo two > a.txt; git commit -qam two");
    let id = shell(&chat, "git rev-parse HEAD");
    run_unseen(&chat, "git reset -q --hard HEAD~");
    shell(
        &chat,
        "git reflog expire --expire=now --all; git gc -q --prune=now",
    );
    assert!(undo(&state, "turn").contains(&format!("git branch rescued {}", id.trim())));
    let look = format!("cat a.txt; git log --format=%s; git log -1 --format=%s {id}");
    assert_eq!(shell(&chat, &look), "two\na\ntwo\n");
    state.ok(&["undo", "--clear", "--yes"]);
    assert_eq!(shell(&chat, "git for-each-ref refs/clawhooks"), "");
}

#[test]
fn clean_files_are_not_copied_and_a_large_one_only_in_part() {
    let state = with_undo();
    let random = "head -c 3000000 /dev/urandom";
    let chat = project(
        &state,
        &format!(
            "{random} > clean; {random} > .env; echo '*.bat text eol=crlf' > .gitattributes; printf 'a\\r\\n' > w.bat; git add .; git commit -qm b"
        ),
    );
    let bytes = || state.json(&["status"])["undoBytes"].as_u64().unwrap();
    let sums = shell(&chat, "cksum clean .env w.bat");
    for _ in 0..3 {
        run_unseen(&chat, "echo >> .env");
    }
    assert!(bytes() < 5_000_000, "{}", bytes());
    run_unseen(&chat, "rm clean w.bat");
    // By now the copy does not depend on git.
    shell(&chat, "rm -rf .git");
    undo(&state, "turn");
    assert_eq!(shell(&chat, "cksum clean .env w.bat"), sums);
}

#[test]
fn a_database_comes_back_whole_or_not_at_all() {
    let state = with_undo();
    let chat = project(&state, "");
    let open = || rusqlite::Connection::open(chat.folder.join("shop.db")).unwrap();
    open()
        .execute_batch("pragma journal_mode=wal; create table t(a); insert into t values (1)")
        .unwrap();
    chat.before_command("./job");
    open().execute_batch("delete from t").unwrap();
    chat.after_call("Bash", json!({"command": "./job"}));
    let server = open();
    server
        .execute_batch("insert into t values (2), (3)")
        .unwrap();
    let refused = state
        .command(&["undo", "last", "--yes", "--all"])
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&refused.stderr).contains("has this database open"));
    // As a killed server leaves its journal.
    shell(&chat, "cp shop.db-wal ../wal");
    drop(server);
    shell(&chat, "cp ../wal shop.db-wal");
    undo_last(&state);
    let sum: i64 = open()
        .query_row("select sum(a) from t", [], |row| row.get(0))
        .unwrap();
    assert_eq!(sum, 1);
}

#[test]
fn private_words_do_not_stay() {
    let write = "echo my biopsy > n";
    for (first, last) in [
        ("/notes off", "Thanks"),
        ("This is off the record: note it in n", "Thanks"),
        ("Note it in n", "Don't save what I just said"),
        ("Note it in n", "/notes forget biopsy --yes"),
    ] {
        let state = with_undo();
        let mut chat = project(&state, "");
        chat.turn(first);
        for command in [write, "./job", "rm n a.txt"] {
            run(&chat, command);
        }
        chat.turn(last);
        assert!(
            !is_stored(&state, "biopsy") && is_stored(&state, "one\n"),
            "{first} {last}"
        );
    }
    let state = with_undo();
    run(&project(&state, "echo KEY=secret > .env"), "./job");
    state.ok(&["disable", "undo"]);
    assert!(!is_stored(&state, "KEY=secret"));
}

#[test]
fn a_newer_versions_copies_stay() {
    let state = with_undo();
    let mut chat = project(&state, "");
    state.write("clawhooks/undo/objects/theirs", "bytes");
    state.write(
        "clawhooks/undo/calls/x.json",
        r#"{"version": 99, "files": ["theirs"]}"#,
    );
    state.write("clawhooks/undo/objects/nobodys", "bytes");
    chat.say("Hello");
    assert_eq!(state.names("clawhooks/undo/objects"), ["theirs"]);
}

#[test]
fn only_a_large_tree_outside_any_project_is_linked() {
    let state = with_undo();
    let chat = project(
        &state,
        "for d in d ../d; do mkdir $d; echo old > $d/n; truncate -s 600M $d/film; done",
    );
    chat.before_command("rm -rf ../d; ./job");
    chat.before_command("rm d/n");
    assert_eq!(shell(&chat, "find d ../d -type f -links +1"), "");
    chat.before_command("rm -rf ../d");
    assert_eq!(
        shell(&chat, "find d ../d -name n -links +1; mv ../d ../trash"),
        "../d/n\n"
    );
    shell(&chat, "rm ../trash/film");
    chat.after_call("Bash", json!({"command": "rm -rf ../d"}));
    shell(&chat, "echo new > ../trash/n");
    undo(&state, "n");
    assert_eq!(shell(&chat, "cat ../d/n"), "old\n");
}

#[test]
fn the_question_says_whether_there_is_a_copy() {
    let state = State::with_hooks(
        json!({"undo": {"enabled": true, "maxMegabytes": 1}, "require-confirmation": {"enabled": true}}),
    );
    let chat = Chat::start(&state, Host::Claude, "main", "s");
    fs::write(chat.folder.join("small"), "a line of work\n".repeat(50)).unwrap();
    fs::write(chat.folder.join("large"), vec![1; 2_000_000]).unwrap();
    for (command, words) in [
        ("rm small", "A copy is kept"),
        ("rm large", "too large"),
        ("ssh db dropdb shop", "another machine"),
        ("shred small", "No copy"),
        ("rm small && rm -rf \"$X\"", "No copy"),
        ("rm small && redis-cli FLUSHALL", "another machine"),
    ] {
        assert!(
            chat.before_command(command).model.contains(words),
            "{command}"
        );
    }
    assert!(!chat.before_command("echo x > small").is_stopped);
    assert!(chat.before_command("echo x > large").is_stopped);
}

#[test]
fn a_failure_to_keep_stops_nothing() {
    let state = with_undo();
    let chat = Chat::start(&state, Host::Claude, "main", "s");
    fs::create_dir_all(state.path("clawhooks")).unwrap();
    fs::write(state.path("clawhooks/undo"), "in the way").unwrap();
    shell(&chat, "echo old > n");
    let told = chat.before_command("rm n");
    assert!(!told.is_stopped && told.person.contains("undo"), "{told:?}");
}

#[test]
fn a_file_on_another_file_system_comes_back() {
    let Ok(other) = tempfile::tempdir_in("/dev/shm") else {
        return;
    };
    let state = with_undo();
    let (chat, file) = (
        Chat::start(&state, Host::Claude, "main", "s"),
        other.path().join("n"),
    );
    fs::write(&file, "old").unwrap();
    run(&chat, &format!("rm {}", file.display()));
    undo_last(&state);
    assert_eq!(fs::read_to_string(file).unwrap(), "old");
}

#[test]
fn copies_are_private_and_go() {
    let state = State::with_hooks(json!({"undo": {"enabled": true, "maxMegabytes": 1}}));
    let chat = Chat::start(&state, Host::Claude, "main", "s");
    for name in ["a", "b"] {
        fs::write(chat.folder.join(name), name.repeat(600_000)).unwrap();
        run(&chat, &format!("rm {name}"));
    }
    assert_eq!(
        (listed(&state), &state.json(&["undo", "--all"])[0]["call"]),
        (1, &json!("rm b"))
    );
    assert_eq!(
        state
            .path("clawhooks/undo")
            .metadata()
            .unwrap()
            .permissions()
            .mode()
            & 0o077,
        0
    );
    shell(&chat, "mkdir memory; echo biopsy > memory/2027-01-01-a.md");
    run(&chat, "rm memory/*.md");
    state.ok(&["memory", "forget", "biopsy", "--yes", "--all"]);
    assert_eq!(listed(&state), 1);
    state.ok(&["undo", "--clear", "--yes"]);
    assert_eq!(
        (
            listed(&state),
            state.json(&["status"])["undoBytes"].as_u64()
        ),
        (0, Some(0))
    );
}
