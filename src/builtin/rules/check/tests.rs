use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use super::*;
use crate::base::language::Language;
use crate::base::yaml;
use crate::model::conversation::ToolCall;
use crate::model::effects::{Act, Call, Surroundings, tools};

/// A repository on `main`, with another one beside it.
struct Shop(tempfile::TempDir);

impl Shop {
    fn new() -> Self {
        let shop = Self(tempfile::tempdir().unwrap());
        let script = "git init -qb main other && git init -qb main shop && cd shop && mkdir -p src tests db/migrations docs && \
            echo 'let a: any' > src/a.ts && touch tests/a.ts db/migrations/1.sql docs/a.md .env && git add src tests db docs && \
            git -c user.name=a -c user.email=a@example.com commit -qm one && git worktree add -q ../tree && echo more >> docs/a.md";
        assert!(
            Command::new("sh")
                .args(["-c", script])
                .current_dir(shop.0.path())
                .status()
                .unwrap()
                .success()
        );
        shop
    }

    /// A call is a command, or a tool's name and its arguments.
    fn stops(&self, check: &str, call: &str) -> bool {
        let home = self.0.path().canonicalize().unwrap();
        let root = home.join("shop");
        let around = Surroundings {
            folder: Some(root.clone()),
            home: Some(home),
            workspace: Some(root.clone()),
            may_look: true,
            ..Surroundings::default()
        };
        let tool = call
            .split_once(' ')
            .and_then(|(name, params)| Some((name, serde_json::from_str::<Value>(params).ok()?)));
        let (name, params) = tool.unwrap_or(("Bash", json!({"command": call})));
        let call = Call::read(
            ToolCall {
                id: String::new(),
                name: name.into(),
                actions: tools::actions(name, &params),
                params,
            },
            &around,
        );
        let (check, territory) = (parse(check).unwrap(), Territory::new(&root, Reach::Project));
        Step::all_of(&call)
            .iter()
            .any(|step| !check.subjects_in(step, &territory).is_empty())
    }

    fn expect(&self, check: &str, stopped: &[&str], passed: &[&str]) {
        for call in stopped {
            assert!(self.stops(check, call), "{check} passes {call}");
        }
        for call in passed {
            assert!(!self.stops(check, call), "{check} stops {call}");
        }
    }
}

fn parse(keys: &str) -> crate::base::diagnostic::Result<Check> {
    Check::parse(&yaml::parse(&format!("{{says: A rule, {keys}}}")).unwrap())
}

#[test]
fn branches_are_those_that_the_call_reaches() {
    let shop = Shop::new();
    shop.expect(
        "act: [push], branch: [main, 'release/*']",
        &[
            "git push",
            "git push -f origin HEAD:main",
            "git push origin a release/2",
            "git push --all",
            "git push origin $(git branch --show-current)",
        ],
        &[
            "git push origin main:fix",
            "git checkout -b fix main && git push",
            "git push --dry-run",
            "git log main",
            "git push --tags",
        ],
    );
    shop.expect(
        "act: commit, branch: main",
        &["git checkout src/a.ts && git commit -m x"],
        &["git switch -c fix && git commit -m x"],
    );
    shop.expect(
        "act: create-branch, except: {branch: '{feat,fix}/*'}",
        &["git checkout -b x", "git branch x"],
        &["git switch -c fix/x main"],
    );
    shop.expect(
        "act: change-file, branch: main",
        &["echo x > src/b.ts"],
        &["echo x > ../tree/src/b.ts"],
    );
}

#[test]
fn a_set_of_letters_tells_their_case() {
    Shop::new().expect(
        "act: create, path: 'src/**/*[A-Z_]*/**'",
        &["mkdir src/InlineDiff", "touch src/a_b/c.ts"],
        &["mkdir src/inline-diff", "touch src/a/README.md"],
    );
}

#[test]
fn programs_match_with_their_wrappers() {
    let shop = Shop::new();
    shop.expect(
        "run: pytest, except: {text: '-m pytest'}",
        &["pytest", "sh -c 'echo -m pytest; pytest'"],
        &["python -m pytest tests/"],
    );
    shop.expect(
        "run: ['pip|pip3 install', 'python|python3 -m pip install'], except: {run: [uv]}",
        &[
            "sudo pip install x",
            "bash -c 'cd src; ./venv/bin/pip3 install x'",
            "python3 -m pip install x",
            "uv sync && pip install x",
        ],
        &[
            "uv pip install x",
            "uv run python -m pip install x",
            "pip list",
            "echo pip install x",
            "pip install --help",
        ],
    );
    shop.expect(
        "run: pytest, except: {run: uv run}",
        &["pytest", "python -m pytest"],
        &["uv run pytest", "uv run python -m pytest"],
    );
    shop.expect(
        "run: npx prettier",
        &["npx prettier --write ."],
        &["npx tsc"],
    );
    shop.expect(
        "run: '* --no-verify'",
        &[
            "git commit -nm x",
            "git -c core.hooksPath=/dev/null commit -m x",
        ],
        &["git commit -m 'no --no-verify'"],
    );
    shop.expect(
        "run: git add, path: .env",
        &["git add .env"],
        &["git add src/a.ts"],
    );
}

#[test]
fn paths_are_matched_for_each_file() {
    let shop = Shop::new();
    shop.expect(
        "act: change-file, path: db/migrations",
        &[
            "rm -r db",
            "cd db && sed -i s/a/b/ migrations/*.sql",
            "cp src/a.ts db/migrations",
            "python3 -c \"import os; os.remove('db/migrations/1.sql')\"",
        ],
        &[
            "cat db/migrations/1.sql",
            "touch db/migrations.md",
            "cp db/migrations/1.sql src",
            "rm -r docs",
        ],
    );
    shop.expect(
        "act: [edit, delete], path: '**/*.sql'",
        &["echo x > db/migrations/1.sql", "rm -r db"],
        &["echo x > db/migrations/2.sql", "rm -r src"],
    );
    shop.expect(
        "act: create, path: '*.md'",
        &["echo x >> NOTES.md", "touch A.MD"],
        &["echo x > docs/b.md"],
    );
    shop.expect(
        "act: read, path: '**/.env'",
        &[
            "grep KEY .env",
            "source .env",
            r#"Read {"file_path": ".env"}"#,
        ],
        &["ls .env", "git check-ignore .env"],
    );
    shop.expect(
        "act: print-secret",
        &["cat .env", "env"],
        &["cat .env.example"],
    );
    shop.expect(
        "act: delete, path: ~/Photos/**",
        &["rm ~/Photos/a.jpg"],
        &["rm Photos/a.jpg"],
    );
    shop.expect(
        "act: change-file",
        &["echo x > a"],
        &[
            "echo x > /tmp/scratch-note",
            "echo x > ~/.claude/plans/a.md",
            "ls > /dev/null",
        ],
    );
}

#[test]
fn a_commit_has_the_files_that_git_would_take() {
    let shop = Shop::new();
    shop.expect(
        "act: commit, path: .env",
        &[
            "git add -A && git commit -m x",
            "git add .env; git commit -m x",
        ],
        &[
            "git commit -am x",
            "git add docs && git commit -m .env",
            "git add . && git reset .env && git commit -m x",
        ],
    );
    shop.expect(
        "run: git commit, except: {path: 'docs/**'}",
        &["git add . && git commit -m x"],
        &["git commit -am x"],
    );
}

#[test]
fn text_is_sought_in_what_the_call_adds_or_says() {
    let shop = Shop::new();
    shop.expect(
        r"act: change-file, path: '**/*.ts', text: ':\s*any\b(?!\s*//)', except: {path: 'tests/**'}",
        &[r#"Edit {"file_path": "src/a.ts", "old_string": "a", "new_string": "let b: any"}"#, "cat > src/b.ts <<E\nlet b: any\nE"],
        &[
            r#"Write {"file_path": "src/a.ts", "content": "let a: any\nlet b: string"}"#,
            r#"Edit {"file_path": "src/a.ts", "old_string": "let a: any", "new_string": "let a: any // why"}"#,
            "echo 'let b: any' > tests/b.ts",
            "sed -i 's/: any/: string/' src/a.ts",
        ],
    );
    shop.expect(
        "act: commit, text: '(?i)^co-authored-by'",
        &[
            "git commit -m \"$(cat <<'E'\nfix\n\nCo-Authored-By: A\nE\n)\"",
            "echo 'Co-authored-by: A' > m && git commit -F m",
            "git commit -m x --trailer Co-authored-by:A",
        ],
        &["git log | grep Co-Authored-By; git commit -m x"],
    );
    shop.expect(
        r"act: test, text: '\|\s*tail'",
        &["npm test | tail"],
        &["npm test", "ls | tail"],
    );
    shop.expect(
        "run: make, text: CI=1",
        &["CI=1 make", "export CI=1; make"],
        &["make"],
    );
    shop.expect(
        r"act: send-mail, text: '^to: (?!.*@example\.com$)'",
        &[
            r#"mcp__gmail__send_email {"to": ["a@example.com", "b@example.org"]}"#,
            "gog gmail send --to b@example.org",
        ],
        &[r#"mcp__gmail__send_email {"to": "a@example.com", "body": "write to: b@example.org"}"#],
    );
}

#[test]
fn text_that_cannot_be_seen_lacks_nothing() {
    let shop = Shop::new();
    shop.expect(
        "act: commit, lacks: '^(feat|fix):'",
        &["git commit -am 'Fixed it'"],
        &[
            "git commit -m 'fix: it'",
            "git commit --amend --no-edit",
            "git commit -m \"$(make-message)\"",
            "git commit -F absent",
            "git cherry-pick a",
        ],
    );
    shop.expect(
        "act: commit, lacks: '--signoff| -s '",
        &["git commit -m x"],
        &["git commit -s -m x"],
    );
    shop.expect(
        "run: gh pr create, lacks: 'Fixes #'",
        &["gh pr create -b x"],
        &["gh pr create --fill", "gh pr create -b 'Fixes #1'"],
    );
}

#[test]
fn tools_and_groups_match_by_name() {
    let shop = Shop::new();
    shop.expect(
        "tool: ['mcp__github__*', WebSearch]",
        &["github__get_issue {}", "WebSearch {}"],
        &["mcp__gitlab__get_issue {}"],
    );
    shop.expect(
        "act: anything",
        &["npm test", "rm a", "mcp__jira__create_issue {}"],
        &["git status", "mcp__jira__get_issue {}"],
    );
    shop.expect(
        "act: change-remote",
        &["git push", "curl -d a https://example.com", "ssh web rm a"],
        &["git commit -m x", "rm a"],
    );
}

#[test]
fn a_projects_rule_holds_in_its_worktrees_and_in_no_other_repository() {
    Shop::new().expect(
        "run: npm",
        &["cd src && npm i", "cd ../tree && npm i", "cd .. && npm i"],
        &["cd ../other && npm i"],
    );
    Shop::new().expect(
        "act: push, branch: main",
        &["git -C ../tree push origin main"],
        &["git -C ../other push origin main"],
    );
}

#[test]
fn each_fault_is_named_with_its_fix() {
    for (keys, expected) in [
        ("acts: [push]", "did you mean `act`"),
        ("act: [pussh]", "did you mean `push`"),
        ("act: []", "empty list"),
        ("text: '(a'", "no regular expression"),
        (r#"text: "\bany""#, "backspace"),
        ("path: '!src/**'", "`except`"),
        ("path: 'src/**.rs'", "no glob"),
        ("needs: [make]", "which calls"),
        ("act: commit, needs: ['a && b']", "a check for each"),
        ("act: commit, needs: ['prettier <file>']", "placeholders"),
        ("run: ['--force']", "`* --force`"),
        ("act: push, except: {}", "must have conditions"),
        ("act: push, except: {then: ask}", "in `except`"),
        ("act: push, then: block", "`ask` or `redirect`"),
    ] {
        let problem = parse(keys).expect_err(keys).to_string();
        assert!(problem.contains(expected), "{keys}: {problem}");
    }
    assert_eq!(
        parse("Act: Force_Push, THEN: Redirect").unwrap(),
        parse("act: [force-push], then: redirect").unwrap()
    );
}

#[test]
fn a_check_is_stored_with_the_keys_that_people_write() {
    let check = parse("act: [commit, finish], path: [a], text: b, except: [{run: [c]}], needs: [d], then: redirect").unwrap();
    let stored = serde_json::to_value(&check).unwrap();
    assert_eq!(Check::parse(&stored).unwrap(), check);
    assert_eq!(serde_json::from_value::<Check>(stored).unwrap(), check);
}

#[test]
fn every_act_has_its_words() {
    let error = serde_json::from_value::<Act>("".into())
        .unwrap_err()
        .to_string();
    for name in error.split('`').skip(3).step_by(2).chain([
        "change-file",
        "change-remote",
        "anything",
        "finish",
    ]) {
        assert!(
            !ActName::try_from(name.to_owned())
                .unwrap()
                .in_words(Language::Zh)
                .is_empty(),
            "{name}"
        );
    }
    let check = parse("act: commit, branch: main, needs: make lint").unwrap();
    assert_eq!(
        check.effect_in_words(Language::En),
        "asks before a commit on the branch `main`, unless `make lint` has succeeded since the last change"
    );
}

#[test]
fn a_search_that_gives_up_stops_the_call() {
    let line = format!(
        "Write {}",
        json!({"file_path": Path::new("a.txt"), "content": "a".repeat(60) + "!"})
    );
    assert!(Shop::new().stops(r"act: create, text: '^(a+)+\1(?=b*)$'", &line));
}

proptest::proptest! {
    #![proptest_config(crate::base::testing::seeded(256))]
    #[test]
    fn the_quick_look_never_hides_a_match(source in r"(\(\?i\))?([abK]|[ab][?*+]|\(a\|b?\)|\(\?[=!]a\)|\||\[ab\]|é){1,6}", text in "[abABkKéÉ]{0,6}") {
        let expected = fancy_regex::Regex::new(&source).unwrap().is_match(&text).unwrap() && !text.is_empty();
        proptest::prop_assert_eq!(TextPattern::new(&source).unwrap().is_in(&text), Some(expected));
    }
}
