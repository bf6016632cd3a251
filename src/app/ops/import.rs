//! Makes notes from the transcripts that the hosts already hold.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::base::diagnostic::Diagnostic;
use crate::base::parallel;
use crate::builtin::memory::hook::Importer;
use crate::hosts::coding::HostSession;
use crate::hosts::project::Project;
use crate::hosts::{HOSTS, OldConversation};
use crate::model::config::Config;
use crate::model::hook::Context;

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
        let (total, mut done) = (ready.len(), 0);
        let import = |(cx, mut old): (Context, OldConversation)| {
            let result = self
                .importer
                .import(&mut old.event, &old.id, old.bytes, &cx);
            (old, result)
        };
        parallel::each(ready, import, |(old, result)| {
            self.report.saved += usize::from(result == Ok(true));
            let problems = result
                .err()
                .into_iter()
                .chain(old.event.warnings().iter().map(Diagnostic::new));
            self.report
                .problems
                .extend(problems.map(|problem| problem.in_file(&old.file)));
            done += 1;
            progress(done, total);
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
                        .settle(config, || HostSession::all_worktrees(config.places()))
                        .map(drop)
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
