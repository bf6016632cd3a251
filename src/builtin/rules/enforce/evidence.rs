//! What has succeeded since the agent last changed a file. We only watch, and never run a command ourselves.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::base::files::file_name;
use crate::builtin::rules::check::{Check, File, Step, Subject};
use crate::model::effects::shell::arguments::is_in;
use crate::model::effects::{Act, Run};
use crate::model::store::Stored;

const DOCUMENTS: &str = "md mdx markdown rst adoc txt log";
/// These end like documents, and change what is built.
const BUILD_FILES: [&str; 3] = ["requirements", "CMakeLists", "constraints"];

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Evidence {
    /// The patterns of `needs` that a successful command has matched, each with the checkout in which it ran.
    succeeded: Vec<(Option<PathBuf>, String)>,
    pub due: Vec<Due>,
}

/// A rule on `finish` that a change in this turn is subject to.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Due {
    pub rule: String,
    pub checkout: Option<PathBuf>,
    /// Where the change was, since the rule's file may hold only there.
    pub folder: PathBuf,
}

impl Stored for Evidence {
    const NAME: &str = "rule-evidence";
    const VERSION: u32 = 1;
    const KEPT_FOR: Option<Duration> = Some(Duration::from_secs(30 * 24 * 3600));
    const IS_DISPOSABLE: bool = true;
}

impl Evidence {
    /// Takes in a call's steps up to this index. Their changes count, and the commands whose success is sure there.
    pub fn follow(&mut self, steps: &[Step], until: usize, has_succeeded: bool, needs: &[&String]) {
        for step in steps.iter().take(until) {
            for file in step.files.iter().filter(|file| is_code_change(file, step)) {
                let changed = file.place.checkout();
                self.succeeded
                    .retain(|(checkout, _)| checkout.is_some() && checkout.as_deref() != changed);
            }
            let is_proved = step.operation.is_some_and(|operation| {
                operation.proved_until > until || operation.proved_until == usize::MAX
            });
            let Some(run) = step
                .run()
                .filter(|run| has_succeeded && is_proved && !run.only_explains())
            else {
                continue;
            };
            for pattern in needs.iter().filter(|pattern| fulfils(run, pattern)) {
                let entry = (step.place().checkout().map(Into::into), pattern.to_string());
                if !self.succeeded.contains(&entry) {
                    self.succeeded.push(entry);
                }
            }
        }
    }

    /// What ran outside any checkout counts in each, since it may have been given one.
    pub fn meets(&self, check: &Check, checkout: Option<&Path>) -> bool {
        let is_there = |own: &Option<PathBuf>| {
            own.as_deref()
                .zip(checkout)
                .is_none_or(|(own, wanted)| own == wanted)
        };
        self.succeeded
            .iter()
            .any(|(own, pattern)| check.needs.contains(pattern) && is_there(own))
    }

    pub fn make_due(&mut self, rule: String, change: &Subject) {
        let checkout = change.checkout().map(PathBuf::from);
        if self
            .due
            .iter()
            .all(|known| known.rule != rule || known.checkout != checkout)
        {
            let folder = change.place().parent().map(Into::into).unwrap_or_default();
            self.due.push(Due {
                rule,
                checkout,
                folder,
            });
        }
    }
}

/// Whether it may change how a test or a build ends.
pub fn is_code_change(file: &File, step: &Step) -> bool {
    let Some(effect) = file
        .effect
        .filter(|effect| file.is_changed() && !effect.is_remote())
    else {
        return false;
    };
    let (path, name) = (&file.place.path, file_name(&file.place.path));
    let is_document = name
        .rsplit_once('.')
        .is_some_and(|(_, kind)| is_in(DOCUMENTS, &kind.to_lowercase()))
        && !BUILD_FILES.iter().any(|start| name.starts_with(start));
    effect.act != Act::Create
        && !is_document
        && !file.is_scratch(step.call)
        && !step.call.disk().is_generated(path, false)
}

/// `npm test` is `npm run test`, and `make lint test` runs both.
fn fulfils(run: &Run, pattern: &str) -> bool {
    let other_form = match pattern.split_once(' ') {
        Some((program, rest)) if is_in("npm pnpm yarn", &run.program) => {
            match rest.strip_prefix("run ") {
                Some(script) => format!("{program} {script}"),
                None => format!("{program} run {rest}"),
            }
        }
        Some((program, rest)) if run.program == "make" => format!("{program} ... {rest}"),
        _ => return run.matches(pattern),
    };
    run.matches(pattern) || run.matches(&other_form)
}
