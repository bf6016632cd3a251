//! The patch format of `apply_patch`, which OpenClaw and Codex share.

use crate::model::conversation::Action;

pub fn actions(patch: &str) -> Vec<Action> {
    let headers = patch
        .lines()
        .filter_map(|line| line.trim_start().strip_prefix("*** ")?.split_once(": "));
    headers
        .map(|(kind, path)| change(kind == "Delete File", path.trim()))
        .collect()
}

pub fn change(deletes: bool, path: &str) -> Action {
    if deletes {
        Action::Delete(path.into())
    } else {
        Action::Write(path.into())
    }
}
