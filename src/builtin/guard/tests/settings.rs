use serde_json::json;

use super::place::Place;
use crate::builtin::guard::{Guard, Policy};
use crate::model::conversation::Action;

#[test]
fn operators_add_rules_and_exemptions() {
    let list = |items: &[&str]| items.iter().map(|item| item.to_string()).collect();
    let mut place = Place::new();
    place.guard = Guard::new(Policy {
        guard_commands: list(&["./deploy.sh prod*", "send_invoice"]),
        guard_paths: list(&["dist/keys"]),
        allow_commands: list(&[
            "sudo docker stop dev-*",
            "kubectl -n dev delete ...",
            "cron remove",
        ]),
        allow_paths: list(&["~/Downloads/**", "*.csv"]),
        allow_rules: list(&["git-delete-branch"]),
    });
    for (command, rule) in [
        ("sudo bash scripts/deploy.sh production", "guardCommands"),
        ("./deploy.sh staging", ""),
        ("rm -rf dist", "file-delete"),
        ("rm -rf dist/js", ""),
        ("date > dist/keys/a", "guarded-path"),
        ("docker stop dev-db", ""),
        ("docker stop dev-db prod-db", "container-stop"),
        ("docker stop dev-db; rm a", "file-delete"),
        ("kubectl -n dev delete pod a", ""),
        ("kubectl -n prod delete pod a", "cluster-delete"),
        ("rm -r ~/Downloads/a a.csv", ""),
        ("rm -r ~/Downloads/../Photos", "file-delete"),
        ("git branch -D wip", ""),
    ] {
        assert_eq!(
            place.risks(command).first().map_or("", |risk| &risk.rule),
            rule,
            "{command}"
        );
    }
    assert_eq!(
        place.call("send_invoice", json!({}), &[])[0].rule,
        "guardCommands"
    );
    assert_eq!(
        place.call("edit", json!({}), &[Action::Write("dist/keys/a".into())])[0].rule,
        "guarded-path"
    );
    assert!(
        place
            .call("cron", json!({"action": "remove"}), &[])
            .is_empty()
    );
}
