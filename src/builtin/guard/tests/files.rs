use serde_json::json;

use super::place::{Place, first_loss, long_text};
use crate::base::language::Language;
use crate::model::conversation::Action;
use crate::model::effects::{Backup, Call};

#[test]
fn the_question_counts_what_would_be_lost() {
    let place = Place::new();
    for number in 0..439 {
        place.write(&format!("../Photos/{}/{number}.jpg", number % 3), "");
    }
    std::os::unix::fs::symlink("../Photos", place.path("link")).unwrap();
    assert_eq!(place.loss("rm -rf ~/Photos"), "439 files under ~/Photos");
    assert_eq!(
        place.loss("cd .. && rm -r \"$HOME\"/Pho*"),
        "439 files under ~/Photos"
    );
    assert_eq!(place.loss("rm -rf link/"), "439 files under ~/Photos");
    assert_eq!(place.loss("rm link"), "");
    assert_eq!(
        place.loss("rm -rf $1"),
        "a path that is known only at run time"
    );
}

#[test]
fn a_home_a_workspace_or_a_project_is_never_temporary() {
    let place = Place::new();
    place.write("notes.md", "a");
    place.write("../../scratch/a.txt", "a");
    place.write("../../jobs/shop/package.json", "{}");
    place.write("../../jobs/shop/src/a.js", "a");
    std::os::unix::fs::symlink(place.path(""), place.root().join("scratch/link")).unwrap();
    let root = place.root().display();
    for (command, asks) in [
        (format!("rm -rf {root}/scratch"), false),
        (format!("cd {root}/scratch; rm -rf *"), false),
        (format!("mkdir {root}/new; cd {root}/new; rm -rf *"), false),
        (format!("cd {root}/missing || exit; rm -rf *"), false),
        (format!("rm -rf {root}/jobs/shop/node_modules"), false),
        ("echo 1 > try.py; python try.py; rm try.py".into(), false),
        ("touch notes.md; rm notes.md".into(), true),
        (format!("cd {root}/missing; rm -rf *"), true),
        (format!("rm {root}/scratch/link/notes.md"), true),
        (format!("rm -rf {root}/jobs"), true),
        (format!("rm {root}/jobs/shop/src/a.js"), true),
        (format!("rm -rf {root}/h*"), true),
        (format!("find {root} -mtime +7 -delete"), true),
    ] {
        assert_eq!(!place.risks(&command).is_empty(), asks, "{command}");
    }
}

#[test]
fn a_write_may_not_throw_away_most_of_the_memory() {
    let place = Place::new();
    let old = long_text();
    let write = |path: &str, content: &str| {
        first_loss(place.call(
            "write",
            json!({"path": path, "content": content}),
            &[Action::Write(path.into())],
        ))
    };
    for path in ["MEMORY.md", "memory/2027-01-02.md", "SOUL.md"] {
        assert_eq!(write(path, "new"), "");
        place.write(path, &old);
        assert_eq!(
            write(path, "(placeholder)"),
            format!(
                "the {} bytes of {path} would be replaced by 13 bytes",
                old.len()
            )
        );
        assert_ne!(write(path, &"something else entirely\n".repeat(900)), "");
        assert_eq!(
            write(path, &format!("{}- one more\n", old.replace("- ", "* "))),
            ""
        );
    }
    place.write("main.rs", &old);
    assert_ne!(write("main.rs", "fn main() {}"), "");
    assert_eq!(
        first_loss(place.call(
            "apply_patch",
            json!({}),
            &[Action::Delete("main.rs".into())]
        )),
        "main.rs"
    );
}

#[test]
fn a_cd_may_fail() {
    let place = Place::new();
    place.write("notes.md", "work");
    for command in [
        "cd \"$OUT/build\"; rm -rf *",
        "cd \"$OUT/node_modules\"; rm -rf *",
        "git clone https://example.com/a /tmp/no-such-x; cd /tmp/no-such-x; rm -rf *",
    ] {
        assert_ne!(place.loss(command), "", "{command}");
    }
    assert_eq!(
        place.loss("mkdir -p /tmp/no-such-x; cd /tmp/no-such-x; rm -rf *"),
        ""
    );
}

#[test]
fn replacing_the_only_copy_is_asked_about() {
    let place = Place::new();
    for name in ["live/api.py", "a.jpg", "b.jpg"] {
        place.write(name, &long_text());
    }
    place.write("dev/api.py", "pass");
    std::os::unix::fs::symlink(place.path("live"), place.path("current")).unwrap();
    let overwrites = [
        "cp dev/api.py live/api.py",
        "mv dev/api.py live/",
        "cp -r dev/. live",
        "echo pass > live/api.py",
        "generate > live/api.py",
    ];
    let others = [
        "mv live /tmp/",
        "for f in *.jpg; do mv \"$f\" \"clip_$n.jpg\"; done",
        "rsync -a --delete dev/ current",
    ];
    for command in overwrites.iter().chain(&others) {
        assert_ne!(place.loss(command), "", "{command}");
    }
    for command in [
        "cp a.jpg b.jpg",
        "cp -n dev/api.py live/",
        "mv *.jpg dev",
        "echo new > new.txt",
    ] {
        assert_eq!(place.loss(command), "", "{command}");
    }
    for command in overwrites {
        for (backup, asks) in [(Backup::Kept, false), (Backup::TooLarge, true)] {
            let call = Call::of_command(command, &place.around);
            call.set_backups(vec![backup; call.losses().len()]);
            assert_eq!(
                !place.guard.check(&call, Language::En).is_empty(),
                asks,
                "{command}"
            );
        }
    }
    assert_eq!(
        place.risks("mv a.jpg one.jpg; mv b.jpg one.jpg")[0].rule,
        "move-onto-one-name"
    );
}

#[test]
fn an_unknown_name_makes_nothing_the_commands_own() {
    let place = Place::new();
    place.write("../Photos/a.jpg", "a");
    for command in [
        "touch ~/Photos/$PPID; find ~/Photos -type f -delete",
        "echo a > $X; rm $Y",
    ] {
        assert_ne!(place.loss(command), "", "{command}");
    }
}

#[test]
fn a_setting_is_known_behind_a_link() {
    let place = Place::new();
    place.write("../dotfiles/claude.json", "{}");
    place.write("../dotfiles/codex/notes.md", "a");
    place.write("../.claude/notes.md", "a");
    let link = |from, to| std::os::unix::fs::symlink(place.path(to), place.path(from)).unwrap();
    link("../.claude/settings.json", "../dotfiles/claude.json");
    link("../.codex", "../dotfiles/codex");
    for (path, rule) in [
        ("~/dotfiles/claude.json", Some("agent-settings")),
        ("~/dotfiles/codex/config.toml", Some("agent-settings")),
        ("~/.codex/config.toml", Some("agent-settings")),
        ("~/dotfiles/codex/notes.md", None),
    ] {
        let risks = place.call("Edit", json!({}), &[Action::Write(path.into())]);
        assert_eq!(risks.first().map(|risk| &*risk.rule), rule, "{path}");
    }
}

#[test]
fn an_archive_is_listed_to_see_what_it_replaces() {
    let place = Place::new();
    place.write("site/about.md", &long_text());
    let mut pack = std::process::Command::new("tar");
    assert!(
        pack.args(["-czf", "old.tgz", "site"])
            .current_dir(place.path(""))
            .status()
            .unwrap()
            .success()
    );
    assert!(place.loss("tar -xzf old.tgz").starts_with("site/about.md"));
    assert_eq!(
        place.loss("mkdir old; tar xzf old.tgz -C old; tar -xkf old.tgz"),
        ""
    );
}
