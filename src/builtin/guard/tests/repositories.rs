use std::process::Command;

use super::place::Place;

fn git(place: &Place, arguments: &[&str]) {
    let mut git = Command::new("git");
    git.args(["-c", "user.name=a", "-c", "user.email=a@example.com"])
        .args(arguments)
        .current_dir(place.path(""));
    assert!(
        git.env("GIT_CONFIG_GLOBAL", "/dev/null")
            .output()
            .unwrap()
            .status
            .success()
    );
}

fn repository() -> Place {
    let place = Place::new();
    for name in ["src/a.rs", "src/b.rs", "docs/a.md", "build/rules.mk"] {
        place.write(name, "one");
    }
    place.write(".gitignore", ".env\n__pycache__\n");
    for arguments in [&["init"][..], &["add", "."], &["commit", "-m", "start"]] {
        git(&place, arguments);
    }
    place
}

#[test]
fn what_git_can_restore_is_not_asked_about() {
    let place = repository();
    place.write("docs/__pycache__/a.pyc", "");
    for command in [
        "rm -r docs src/*.rs",
        "git reset --hard",
        "git checkout -- .",
        "git clean -fdx",
    ] {
        assert_eq!(place.loss(command), "", "{command}");
    }
    for name in [
        "src/a.rs",
        "src/b.rs",
        "build/rules.mk",
        "docs/new.md",
        ".env",
    ] {
        place.write(name, "changed");
    }
    for (command, loss) in [
        ("git reset --hard", "3 files with uncommitted changes"),
        (
            "cd docs && git -C .. checkout src",
            "2 files with uncommitted changes",
        ),
        ("git restore src/a.rs", "1 file with uncommitted changes"),
        ("git restore docs/a.md", ""),
        ("git clean -fd", "1 untracked file"),
        ("git clean -fdx", "2 untracked files"),
        ("rm docs/a.md", ""),
        ("rm -r docs", "3 files under docs"),
        ("rm -r build", "1 file under build"),
        ("rm .env", ".env"),
        ("rm .git/HEAD", ".git/HEAD"),
    ] {
        assert_eq!(place.loss(command), loss, "{command}");
    }
}

#[test]
fn looking_runs_nothing_that_the_repository_configures() {
    let place = repository();
    let mark = place.root().join("ran");
    let touch = format!("touch {}; false", mark.display());
    for key in ["core.fsmonitor", "filter.a=b.clean", "filter.c.process"] {
        git(&place, &["config", key, &touch]);
    }
    git(&place, &["config", "filter.c.required", "true"]);
    place.write(
        ".git/info/attributes",
        "src/a.rs filter=a=b\nsrc/b.rs filter=c\n",
    );
    // With the size unchanged, git has to read the files.
    place.write("src/a.rs", "two");
    place.write("src/b.rs", "two");
    assert_eq!(
        place.loss("git reset --hard"),
        "2 files with uncommitted changes"
    );
    assert!(!mark.exists());
}

#[test]
fn a_branch_matters_if_it_has_commits_of_its_own() {
    let place = repository();
    git(&place, &["branch", "same"]);
    git(&place, &["checkout", "-b", "ahead"]);
    git(&place, &["commit", "--allow-empty", "-m", "more"]);
    assert_eq!(place.loss("git branch -D same"), "");
    assert_eq!(place.loss("git branch -D same ahead"), "1 commit");
    assert_eq!(place.loss("git checkout -B ahead same"), "1 commit");
    assert_eq!(
        place.loss("git branch -f same ahead; git branch -M ahead; git switch -C new"),
        ""
    );
    assert_eq!(place.loss("git branch -D missing"), "git-delete-branch");
}

#[test]
fn a_name_is_no_proof() {
    let place = repository();
    place.write(".git/info/exclude", "dist\ntmp\nout\n");
    for name in [
        "src/target/x86.rs",
        "obj/new.sh",
        "tmp/app/.git/HEAD",
        "temp/inbox-plan.md",
        "../Videos/out/cut.mp4",
        "tmp_thesis.docx",
        "dist/app.js",
        "target/CACHEDIR.TAG",
    ] {
        place.write(name, "work");
    }
    for command in [
        "git clean -fd src",
        "rm -rf obj",
        "rm -rf tmp",
        "rm -rf temp",
        "rm -rf ~/Videos/out",
        "rm tmp_thesis.docx",
        "rm -rf dist",
        "ssh prod rm -rf app/dist",
    ] {
        assert_ne!(place.loss(command), "", "{command}");
    }
    place.write("package.json", "{}");
    for command in [
        "rm -rf dist",
        "rm -rf dist/*",
        "rm -rf target",
        "git clean -fdX dist",
    ] {
        assert_eq!(place.loss(command), "", "{command}");
    }
}

#[test]
fn silence_from_git_is_no_proof() {
    let place = repository();
    git(&place, &["update-index", "--skip-worktree", "src/a.rs"]);
    place.write("src/a.rs", "local settings");
    place.write(".gitmodules", "");
    for command in [
        "rm src/a.rs",
        "rm -r src",
        "git reset --hard --recurse-submodules",
        "git submodule foreach git reset --hard",
        "git submodule foreach 'git checkout .'",
    ] {
        assert_ne!(place.loss(command), "", "{command}");
    }
    place.write(".git/HEAD", "damaged");
    assert_ne!(place.loss("git checkout docs"), "");
}

#[test]
fn git_expands_its_own_pathspecs() {
    let place = repository();
    place.write("docs/a.md", "changed");
    for (command, asks) in [
        ("git checkout -- '*.md'", true),
        ("git restore ':(icase)DOCS'", true),
        ("cd src && git restore :/", true),
        ("git restore {src,docs}", true),
        ("git checkout --theirs .", true),
        ("rtk git -c color.ui=never reset --hard", true),
        ("git checkout -- '*.rs'", false),
        ("git restore . ':!docs'", false),
        ("cd src && git restore .", false),
    ] {
        assert_eq!(!place.risks(command).is_empty(), asks, "{command}");
    }
}

#[test]
fn a_switch_may_overwrite_what_git_does_not_track() {
    let place = repository();
    git(&place, &["checkout", "-b", "other"]);
    place.write("plan.md", "theirs");
    place.write(".env", "theirs");
    git(&place, &["add", "--force", "."]);
    git(&place, &["commit", "-m", "more"]);
    git(&place, &["checkout", "-"]);
    place.write("notes.md", "mine");
    assert_eq!(place.loss("git checkout -f other"), "");
    assert_eq!(
        place.loss("git add . && git reset --hard"),
        "1 untracked file"
    );
    place.write("plan.md", "mine");
    assert_eq!(place.loss("git checkout -f other"), "1 untracked file");
    assert_eq!(
        place.loss("git checkout other -- plan.md"),
        "1 untracked file"
    );
    assert_eq!(place.loss("git checkout other"), "");
    place.write(".env", "mine");
    assert_eq!(place.loss("git switch other"), "1 untracked file");
}

#[test]
fn a_reset_matters_if_it_leaves_commits_behind() {
    let place = repository();
    git(&place, &["branch", "same"]);
    assert_eq!(place.loss("git reset --hard same"), "");
    assert_ne!(
        place.loss("git commit -am more && git reset --hard same"),
        ""
    );
    git(&place, &["commit", "--allow-empty", "-m", "more"]);
    assert_eq!(place.loss("git reset --hard same"), "1 commit");
    assert_ne!(place.loss("git reset --hard missing"), "");
}

#[test]
fn a_worktree_goes_with_its_ignored_files() {
    let place = repository();
    git(&place, &["worktree", "add", "../fix"]);
    place.write("../fix/__pycache__/a.pyc", "");
    assert_eq!(place.loss("git worktree remove --force ../fix"), "");
    place.write("../fix/.env", "a");
    assert_eq!(place.loss("git worktree remove ../fix"), "1 untracked file");
    assert_eq!(place.loss("git merge --abort"), "");
    place.write("src/a.rs", "resolved");
    assert_eq!(
        place.loss("git merge --abort"),
        "1 file with uncommitted changes"
    );
}
