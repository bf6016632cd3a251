//! Makes notes from the transcripts that the hosts already hold.

use std::collections::BTreeSet;
use std::sync::mpsc::{self, Sender};
use std::thread;

use parking_lot::Mutex;
use serde::Serialize;

use crate::base::diagnostic::Diagnostic;
use crate::builtin::memory::hook::Importer;
use crate::hosts::coding::HostSession;
use crate::hosts::project::Project;
use crate::hosts::{HOSTS, OldConversation};
use crate::model::config::Config;
use crate::model::hook::Context;

/// Each holds one conversation in memory.
const MAX_THREADS: usize = 4;

/// The transcripts that have not been imported yet, or have grown since.
pub struct ImportPlan {
    importer: Importer,
    work: Vec<(Context, Vec<OldConversation>)>,
    /// What there is, and once it has run, what came of it.
    pub report: ImportReport,
}

/// What an import finds and does.
#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct ImportReport {
    /// For each host with any: its name for people, and its number of transcripts.
    pub transcripts: Vec<(&'static str, usize)>,
    /// Their size together.
    pub bytes: u64,
    /// How many conversations have been saved.
    pub saved: usize,
    /// The transcripts that were passed over, in whole or in part.
    pub problems: Vec<Diagnostic>,
}

impl ImportPlan {
    /// Looks for transcripts. It writes nothing.
    pub fn new(config: &Config) -> Self {
        let mut plan = Self {
            importer: Importer::new(config),
            work: Vec::new(),
            report: ImportReport::default(),
        };
        for host in HOSTS {
            let (cx, found) = host.old_conversations(config);
            let found = found.into_iter().filter_map(|old| {
                old.map_err(|problem| plan.report.problems.push(problem))
                    .ok()
            });
            let new: Vec<_> = found
                .filter(|old| !plan.importer.is_done(&old.id, old.bytes))
                .collect();
            // OpenClaw may have two conversations in one transcript.
            let transcripts: BTreeSet<_> = new
                .iter()
                .map(|old| (&old.file, old.event.context.str("sessionId"), old.bytes))
                .collect();
            plan.report.bytes += transcripts.iter().map(|(.., bytes)| bytes).sum::<u64>();
            plan.report
                .transcripts
                .extend((!new.is_empty()).then_some((host.title(), transcripts.len())));
            plan.work.push((cx, new));
        }
        plan
    }

    /// Imports them, several at a time. `progress` is told how many conversations are done, and of how many.
    pub fn run(mut self, progress: impl Fn(usize, usize)) -> ImportReport {
        let ready = self.prepare();
        let total = ready.len();
        let waiting = Mutex::new(ready.into_iter());
        let (sender, results) = mpsc::channel();
        let work = |sender: Sender<_>| {
            let next = || waiting.lock().next();
            while let Some((cx, mut old)) = next() {
                let result = self
                    .importer
                    .import(&mut old.event, &old.id, old.bytes, &cx);
                let _ = sender.send((old, result));
            }
        };
        thread::scope(|scope| {
            let threads = thread::available_parallelism()
                .map_or(1, usize::from)
                .min(MAX_THREADS);
            for sender in vec![sender; threads] {
                scope.spawn(|| work(sender));
            }
            for (index, (old, result)) in results.into_iter().enumerate() {
                self.report.saved += usize::from(result == Ok(true));
                let problems = result
                    .err()
                    .into_iter()
                    .chain(old.event.warnings().iter().map(Diagnostic::new));
                self.report
                    .problems
                    .extend(problems.map(|problem| problem.in_file(&old.file)));
                progress(index + 1, total);
            }
        });
        self.report
    }

    /// Does what must come before any note is written, and gives the conversations for which that worked.
    fn prepare(&mut self) -> Vec<(Context, OldConversation)> {
        let mut ready = Vec::new();
        let mut projects = BTreeSet::new();
        for (cx, conversations) in std::mem::take(&mut self.work) {
            let config = cx.config();
            for old in conversations {
                let new_project = old
                    .event
                    .context
                    .str("project")
                    .filter(|dir| projects.insert(dir.to_string()));
                let merged = new_project.map_or(Ok(()), |dir| {
                    Project::of(dir.as_ref())
                        .adopt_former(config, || HostSession::all_worktrees(config.places()))
                });
                match merged.and_then(|()| self.importer.prepare(&old.event, config)) {
                    Ok(()) => ready.push((cx.clone(), old)),
                    Err(problem) => self.report.problems.push(problem.in_file(&old.file)),
                }
            }
        }
        ready
    }
}
