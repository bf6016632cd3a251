use serde_json::{Value, json};

use super::*;
use crate::model::conversation::ToolCall;

fn around() -> Surroundings {
    Surroundings {
        folder: Some("/w".into()),
        ..Surroundings::default()
    }
}

/// Each effect as its act and its target, with `/w/` left out.
fn outline(call: &Call) -> String {
    let shown = |effect: &Effect| {
        format!("{} {}", effect.act, effect.target)
            .replace("/w/", "")
            .trim()
            .to_owned()
    };
    call.effects().map(shown).collect::<Vec<_>>().join(", ")
}

fn assert_outlines(cases: &[(&str, &str)]) {
    let outlines = cases.iter().map(|(command, expected)| {
        (
            command,
            expected,
            outline(&Call::of_command(command, &around())),
        )
    });
    let wrong: Vec<_> = outlines
        .filter(|(_, expected, got)| *expected != got)
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

fn of_tool(name: &str, params: Value) -> Call {
    let actions = tools::actions(name, &params);
    Call::read(
        ToolCall {
            name: name.into(),
            params,
            actions,
            ..ToolCall::default()
        },
        &around(),
    )
}

#[test]
fn programs_and_redirections_have_effects() {
    assert_outlines(&[
        ("git -C app rm -r old", "delete app/old, change-git"),
        (
            "git -c user.name=a mv -f a b",
            "move a, replace b, change-git",
        ),
        ("cd a; mv x y dest", "move a/x, move a/y, replace a/dest"),
        (
            "sed -i.bak s/a/b/ f g",
            "edit f, edit g, create f.bak, create g.bak",
        ),
        ("sed -I '' -e s/a/b/ -e s/c/d/ f", "edit f"),
        (
            "truncate -s 0 log; date >> log 2>/dev/null",
            "edit log, edit log",
        ),
        ("curl -fsSLo out https://example.com/a", "replace out"),
        (
            "curl -s https://example.com/a; curl localhost:3000",
            "fetch https://example.com/a",
        ),
        ("rm --help; rm -rf $dir/x", "delete …/x"),
        ("sort -o out in", "replace out, read in"),
        ("uniq -f 1 in out", "replace out"),
        ("yq -i '.a = 1' f; yq eval -i .b g", "edit f, edit g"),
        ("awk -i inplace -v n=1 '{print}' f", "edit f"),
        ("find . -name a -fprint list", "replace list"),
        (
            "tar -xzf a.tgz -C out; tar xf a.tar one",
            "replace out/…, replace one",
        ),
        ("tar -czf a.tgz src; tar -tf a.tgz", "create a.tgz"),
        ("zip -m a.zip b c", "create a.zip, move b, move c"),
        (
            "cp --target-directory=out a b; mv -t out c",
            "replace out, move c, replace out",
        ),
        ("rsync --delete src/ db/ --exclude .git", "edit db"),
        (
            "rtk proxy rm -rf a; chronic rm b",
            "delete a, run, delete b",
        ),
        ("apply_patch <<E\n*** Delete File: a\nE", "delete a"),
    ]);
}

#[test]
fn inline_code_and_sql_have_effects() {
    assert_outlines(&[
        (
            r#"python3 -c 'os.remove("a"); open("b", "a")'"#,
            "run, edit b, delete a",
        ),
        (
            r#"python3 -c 'Path("a").write_text(x); shutil.move("b", "c")'"#,
            "run, replace a, move b, replace c",
        ),
        (
            r#"node -e 'execSync("git push origin main")'"#,
            "run, push main, change-git",
        ),
        (
            "psql -c '/* x */ update t set a=1 where id=2'",
            "change-database",
        ),
        (
            "psql -c 'with a as (insert into t values (1)) select 1'",
            "change-database",
        ),
        (
            "sqlite3 -header app.db 'drop table a'",
            "change-database, discard, edit app.db",
        ),
        ("psql -c 'select 1'; sqlite3 app.db .tables", ""),
        ("psql -f up.sql; psql -c 'call tidy()'", "run, run"),
    ]);
}

#[test]
fn a_program_only_looks_if_its_options_prove_it() {
    let only_reads = |command: &&str| Call::of_command(command, &around()).only_reads();
    let lookers = [
        "sort -u a | uniq -c | head -n 3",
        "sed -n '1,5p;/new/p' a; sed 's/we/ew/g' a",
        r#"awk '$1 > 2 {print $1 "|" $2}' a"#,
        "rg -n a src; find . -name a -print; yq .a f",
        "git -c color.ui=never log -3; git branch -a; git tag -l 'v*'; git config user.name; git stash list",
        "bash -lc 'ls && rtk git status'; gh pr view 3; kubectl -n a get pods; node --version",
    ];
    let others = [
        "sort --compress-program=./x a",
        "sed 's/a/b/w out' a",
        "sed -n '/a/e ls' a",
        "sed -f script.sed a",
        r#"awk '{print > "out"}' a"#,
        r#"awk 'BEGIN {system("x")}'"#,
        "rg --pre ./x a",
        "tree -o out",
        "date -s 10:00",
        "git config user.name a",
        "git -c core.pager=./x log",
        "git diff --output=out",
        "git remote add a b",
        "git fetch origin main:main",
        "git branch new",
        "curl -c jar localhost",
        "./tool.sh list",
        "npm version patch",
        "sudo -e /etc/hosts",
    ];
    assert_eq!(
        Vec::from_iter(lookers.into_iter().filter(|command| !only_reads(command))),
        [""; 0]
    );
    assert_eq!(
        Vec::from_iter(others.into_iter().filter(only_reads)),
        [""; 0]
    );
}

#[test]
fn an_assistants_programs_have_effects() {
    assert_outlines(&[
        (
            "gog gmail send --to ann@example.com --body hi",
            "send-mail ann@example.com",
        ),
        (
            "gog drive share 1aB --email ann@example.com",
            "share ann@example.com",
        ),
        (
            "gog calendar create primary --summary Lunch",
            "change-calendar",
        ),
        ("gog calendar events primary; crontab -l", "run"),
        (
            "openclaw cron add --name a; echo x | at now",
            "schedule, schedule, run",
        ),
        ("shop cart checkout; bank pay 12", "pay, pay"),
        ("svn checkout url", "run"),
    ]);
}

#[test]
fn tools_have_effects() {
    let patch =
        "*** Add File: a\n+1\n*** Update File: b\n*** Move to: c\n-1\n+2\n*** Delete File: d";
    for (name, params, expected) in [
        (
            "apply_patch",
            json!({"input": patch}),
            "replace a, edit b, move b, replace c, delete d",
        ),
        (
            "mcp__files__move_file",
            json!({"source": "a", "destination": "b"}),
            "move a, replace b",
        ),
        ("mcp__files__delete_file", json!({"path": "a"}), "delete a"),
        (
            "mcp__github__delete_file",
            json!({"repo": "shop", "path": "a"}),
            "discard",
        ),
        ("mcp__shop__place_order", json!({}), "pay"),
        ("mcp__shop__get_order", json!({}), ""),
        (
            "mcp__drive__share_file",
            json!({"type": "anyone"}),
            "share, publish",
        ),
        (
            "mcp__calendar__create_event",
            json!({}),
            "change-calendar, change",
        ),
        ("cron", json!({"action": "add"}), "schedule, change"),
        ("cron", json!({"action": "list"}), ""),
        ("mcp__lab__frobnicate", json!({}), "run"),
    ] {
        assert_eq!(outline(&of_tool(name, params)), expected, "{name}");
    }
}

#[test]
fn powershell_is_an_unknown_program() {
    let call = of_tool(
        "PowerShell",
        json!({"command": "foreach ($f in dir) { $f.Name }"}),
    );
    assert!(call.does(Act::Run) && !call.may_do_harm());
    assert!(of_tool("PowerShell", json!({"command": "git reset --hard"})).may_do_harm());
}

#[test]
fn an_edit_shows_the_lines_that_it_adds() {
    let edit = json!({"file_path": "a", "old_string": "one\ntwo", "new_string": "one\nthree\ntwo"});
    let call = of_tool("Edit", edit);
    assert_eq!(
        call.effects().next().unwrap().text.as_deref(),
        Some("three")
    );
}

#[test]
fn each_operation_has_losses_of_its_own() {
    let call = Call::of_command(
        "rm a && ssh db rm /b; docker volume rm c; ./tidy",
        &around(),
    );
    let losses: Vec<_> = call
        .losses()
        .iter()
        .map(|loss| (loss.harm.map(|harm| harm.name), &loss.lost))
        .collect();
    assert!(
        matches!(
            losses[..],
            [
                (Some("file-delete"), Lost::File(..)),
                (Some("file-delete"), Lost::RemoteFile(..)),
                (Some("volume-delete"), Lost::Data(_)),
                (None, Lost::Unknown)
            ]
        ),
        "{losses:#?}"
    );
}
