use serde_json::json;

use super::place::{Place, long_text};
use crate::model::conversation::Action;
use crate::model::effects::Harm;

#[test]
fn every_rule_meets_its_examples() {
    let place = Place::new();
    place.write("MEMORY.md", &long_text());
    place.write(".env", &long_text());
    place.write("论文.docx", &long_text());
    let rules_met = |example: &str| {
        let risks = match example.split(' ').collect::<Vec<_>>()[..] {
            ["tool", name] => place.call(name, json!(null), &[]),
            ["tool", name, action] => place.call(name, json!({"action": action}), &[]),
            _ => place.risks(example),
        };
        risks.into_iter().map(|risk| risk.rule).collect::<Vec<_>>()
    };
    let mut wrong = Vec::new();
    for rule in Harm::all() {
        // These need a repository or settings, and have tests of their own.
        assert!(
            !rule.asks.is_empty()
                || [
                    "git-checkout-path",
                    "git-move-branch",
                    "guarded-path",
                    "move-to-temporary",
                    "move-onto-one-name",
                    "file-overwrite",
                    "scaffold-over"
                ]
                .contains(&rule.name)
        );
        for example in rule
            .asks
            .lines()
            .filter(|example| !rules_met(example).iter().any(|met| met == rule.name))
        {
            wrong.push(format!(
                "{}: {example} meets {:?}",
                rule.name,
                rules_met(example)
            ));
        }
        for example in rule
            .quiet
            .lines()
            .filter(|example| !rules_met(example).is_empty())
        {
            wrong.push(format!(
                "{example} should be quiet and meets {:?}",
                rules_met(example)
            ));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_here_document_is_judged_only_when_it_is_run() {
    let place = Place::new();
    place.write("reset.sql", "-- start again\nDROP TABLE IF EXISTS a;");
    place.write("report.sql", "SELECT 1;");
    let python = "cat > fix.py <<'E'\nimport shutil\nshutil.rmtree('data')\nE\n";
    for (command, loss) in [
        ("cat > notes.md <<'E'\ngit reset --hard\nE", ""),
        ("git commit -m \"$(cat <<'E'\ndon't rm -rf /\nE\n)\"", ""),
        (
            "ssh prod bash <<'E'\ncd /srv\nrm -rf uploads\nE",
            "/srv/uploads",
        ),
        (
            "psql shop <<E\n\\c shop\n-- tidy up\nDROP TABLE a;\nE",
            "sql-drop",
        ),
        (
            "tee /tmp/a.sh <<E\n#!/bin/bash\nterraform destroy\nE\nchmod +x /tmp/a.sh; /tmp/a.sh",
            "infrastructure-destroy",
        ),
        ("psql shop -f reset.sql", "sql-drop"),
        ("docker exec -i db mysql shop < reset.sql", "sql-drop"),
        (
            "cat reset.sql; psql -c 'select 1'; psql shop < report.sql",
            "",
        ),
        (python, ""),
        (&format!("{python}python3 fix.py"), "data"),
        ("python3 - <<'E'\nimport os\nos.remove('a.csv')\nE", "a.csv"),
    ] {
        assert_eq!(place.loss(command), loss, "{command}");
    }
}

#[test]
fn typed_keys_and_queries_are_judged() {
    let place = Place::new();
    for (keys, asks) in [
        ("rm -rf data\r", true),
        ("DROP TABLE a;\n", true),
        ("FLUSHALL\n", true),
        ("y\n", false),
        ("don't\n", false),
    ] {
        assert_eq!(
            !place
                .call("process", json!({}), &[Action::Type(keys.into())])
                .is_empty(),
            asks,
            "{keys}"
        );
    }
    assert_eq!(
        place.call("postgres_query", json!({"query": "DELETE FROM users"}), &[])[0].rule,
        "sql-delete"
    );
    assert!(
        place
            .call(
                "web_search",
                json!({"query": "delete from table postgres"}),
                &[]
            )
            .is_empty()
    );
}

#[test]
fn a_risk_shows_no_secret() {
    let risks = Place::new().risks("dropdb postgres://app:Xk7dummyQ92vLp@db/shop");
    assert!(
        risks[0].subject.starts_with("dropdb postgres://app:") && !risks[0].subject.contains("Xk7"),
        "{risks:?}"
    );
}
