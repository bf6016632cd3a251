//! Judges the calls in the hosts' old transcripts by today's rules and guard. Nothing is run.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use chrono::{DateTime, Utc};
use parking_lot::Mutex;
use serde::Serialize;

use super::installation::Installation;
use super::place::Place;
use crate::base::diagnostic::Diagnostic;
use crate::base::language::Language;
use crate::base::parallel;
use crate::base::{redact, text};
use crate::builtin::RequireConfirmationSettings;
use crate::builtin::guard::Guard;
use crate::builtin::rules::check::Then;
use crate::builtin::rules::enforce::Replay;
use crate::builtin::rules::{InForce, main_chat};
use crate::hosts::{HOSTS, KnownHost, OldConversation, PastStep};
use crate::model::config::Settings;
use crate::model::conversation::{Entry, ToolCall, ToolStatus};
use crate::model::effects::{Act, Call, Surroundings, Target};
use crate::model::hook::Context;

const EXAMPLE_CHARS: usize = 120;
const MAX_AT_ONCE: usize = 4;

/// What today's rules and guard would have done in past sessions.
#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Replayed {
    /// How many sessions had a call.
    pub sessions: usize,
    /// How many calls were judged.
    pub calls: usize,
    /// How many of them the owner would have been asked about, by a rule or by the guard.
    pub questions: usize,
    /// How many would have been refused with a rule's words, and how many turns would have gone on.
    pub redirects: usize,
    /// Each enforced rule, the most broken first.
    pub rules: Vec<Tally>,
    /// Each of the guard's rules that a call met. It cannot see the files as they were, so it asks more than it did.
    pub guard: Vec<Tally>,
    /// The transcripts that could not be read.
    pub problems: Vec<Diagnostic>,
}

/// How often one rule would have stopped the agent.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Tally {
    /// The rule's words, or the name of one of the guard's.
    pub says: String,
    /// The calls and turns that broke it.
    pub broken: usize,
    /// How many of those would have been questions.
    pub questions: usize,
    /// The latest of them, with secrets masked.
    pub example: Option<String>,
    /// When that was.
    pub last_at: Option<DateTime<Utc>>,
}

/// The rules of one project or agent, which all its sessions share.
struct Court {
    rules: InForce,
    guard: Option<Guard>,
}

struct Job<'a> {
    host: &'static dyn KnownHost,
    cx: Context,
    conversation: OldConversation,
    court: &'a Court,
}

#[derive(Default)]
struct Totals {
    result: Replayed,
    rules: BTreeMap<String, Tally>,
    guard: BTreeMap<String, Tally>,
    /// A resumed or forked session repeats the calls of the one before.
    seen_calls: HashSet<String>,
}

/// Replays the sessions of the installation's project or agent, or with `all` those of every one, each under its own rules.
/// `progress` is told how many bytes are done, and of how many.
pub fn replay(
    installation: &Installation,
    all: bool,
    progress: impl Fn(u64, u64) + Sync,
) -> Replayed {
    let (config, mut totals) = (&installation.config, Totals::default());
    let (mut found, mut courts) = (Vec::new(), BTreeMap::new());
    for host in HOSTS {
        let (cx, conversations) = host.old_conversations(config);
        for conversation in conversations {
            let Ok(conversation) =
                conversation.map_err(|problem| totals.result.problems.push(problem))
            else {
                continue;
            };
            let agent = config.agent_of(&conversation.event);
            if all || agent == installation.agent_id {
                let project = conversation.event.context.str("project").map(PathBuf::from);
                courts
                    .entry((agent.clone(), project.clone()))
                    .or_insert_with(|| Court::new(installation, &agent, project.clone()));
                found.push((host, cx.clone(), conversation, (agent, project)));
            }
        }
    }
    for (_, rule) in courts.values().flat_map(|court| court.rules.enforced()) {
        tally_for(&mut totals.rules, &rule.words);
    }
    let jobs: Vec<_> = found
        .into_iter()
        .map(|(host, cx, conversation, key)| Job {
            host,
            cx,
            conversation,
            court: &courts[&key],
        })
        .collect();
    let (done, total) = (
        AtomicU64::new(0),
        jobs.iter().map(|job| job.conversation.bytes).sum(),
    );
    let totals = Mutex::new(totals);
    let work = |job: Job| {
        Session::replay(&job, &totals);
        progress(
            done.fetch_add(job.conversation.bytes, Ordering::Relaxed) + job.conversation.bytes,
            total,
        );
    };
    parallel::each(jobs, work, |()| {});
    let Totals {
        result,
        rules,
        guard,
        ..
    } = totals.into_inner();
    Replayed {
        rules: most_broken_first(rules),
        guard: most_broken_first(guard),
        ..result
    }
}

fn most_broken_first(tallies: BTreeMap<String, Tally>) -> Vec<Tally> {
    let mut tallies: Vec<_> = tallies.into_values().collect();
    tallies.sort_by_key(|tally| std::cmp::Reverse(tally.broken));
    tallies
}

fn tally_for<'a>(tallies: &'a mut BTreeMap<String, Tally>, says: &str) -> &'a mut Tally {
    tallies.entry(says.into()).or_insert_with(|| Tally {
        says: redact::mask(says).into(),
        ..Tally::default()
    })
}

impl Court {
    fn new(installation: &Installation, agent: &str, project: Option<PathBuf>) -> Self {
        let config = &installation.config;
        // The project has been renamed since, or the session ran in a worktree that is gone.
        let former = project
            .clone()
            .filter(|folder| !folder.exists() && agent == installation.agent_id);
        let project = former
            .as_ref()
            .and(installation.project.clone())
            .or(project);
        let folder = project.clone().unwrap_or_else(|| config.workspace(agent));
        let own = Installation {
            config: config.clone(),
            agent_id: agent.into(),
            project,
        };
        let mut rules = Place::of(&own, Some(&main_chat(agent)), &folder).rules(&[]);
        rules.rules.retain(|rule| !rule.is_for_task());
        if let Some(former) = former {
            rules.hold_in(&former);
        }
        let settings = RequireConfirmationSettings::read(&mut Settings::of_entry(
            config,
            "require-confirmation",
        ));
        Self {
            rules,
            guard: settings.uses_rules.then(|| Guard::new(settings.policy)),
        }
    }
}

struct Session<'a> {
    job: &'a Job<'a>,
    totals: &'a Mutex<Totals>,
    replay: Replay<'a>,
    around: Surroundings,
    time: Option<DateTime<Utc>>,
    /// The calls that have been judged and not yet followed, each with its result.
    open: Vec<(Call, Option<ToolStatus>)>,
    has_new_call: bool,
}

impl<'a> Session<'a> {
    fn replay(job: &'a Job, totals: &'a Mutex<Totals>) {
        let around = Surroundings {
            branch: Some(String::new()),
            ..job.cx.surroundings(&job.conversation.event)
        };
        let mut session = Self {
            job,
            totals,
            replay: Replay::new(&job.court.rules),
            around,
            time: None,
            open: Vec::new(),
            has_new_call: false,
        };
        let read = job
            .host
            .replay(&job.conversation, &job.cx, &mut |step| session.take(step));
        session.end_turn();
        let result = &mut totals.lock().result;
        result.sessions += usize::from(session.has_new_call);
        result.problems.extend(read.err());
    }

    fn take(&mut self, step: PastStep) {
        self.around.folder = step.folder.or(self.around.folder.take());
        self.around.branch = step.branch.or(self.around.branch.take());
        match step.entry {
            Entry::Said { by, words, .. } if by.is_person() => {
                self.end_turn();
                self.replay.hear_owner(if by.leads() { &words } else { "" });
            }
            Entry::Replied { text, .. } => self.replay.hear_agent(text),
            Entry::Called(call) => {
                self.time = step.time;
                self.judge(call);
            }
            Entry::Returned { id, status } => {
                if let Some((_, result)) =
                    self.open.iter_mut().rfind(|(call, _)| call.tool().id == id)
                {
                    *result = Some(status);
                }
            }
            _ => {}
        }
    }

    /// A call with no word of its result has succeeded.
    fn close_calls(&mut self) {
        for (call, status) in self
            .open
            .drain(..)
            .filter(|(_, status)| *status != Some(ToolStatus::Failed))
        {
            self.replay.follow(
                &call,
                matches!(status, None | Some(ToolStatus::Exited(None | Some(0)))),
            );
        }
    }

    fn end_turn(&mut self) {
        self.close_calls();
        for number in self
            .replay
            .end_turn()
            .into_iter()
            .filter(|_| self.has_new_call)
        {
            let mut totals = self.totals.lock();
            totals.result.redirects += 1;
            tally_for(
                &mut totals.rules,
                &self.job.court.rules.rules[number - 1].words,
            )
            .count(false, self.time, || "a turn ended without it".into());
        }
    }

    fn judge(&mut self, tool: ToolCall) {
        // The calls of one message all come before their results.
        if self.open.len() > MAX_AT_ONCE
            || self.open.iter().any(|(_, status)| status.is_some())
            || self
                .open
                .iter()
                .all(|(call, _)| call.programs().next().is_none())
        {
            self.close_calls();
        }
        let is_new = tool.id.is_empty() || self.totals.lock().seen_calls.insert(tool.id.clone());
        let (call, court) = (Call::read(tool, &self.around), self.job.court);
        let stops = self.replay.judge(&call);
        if is_new && !call.tool().is_wrapper() {
            let risks = court
                .guard
                .as_ref()
                .map(|guard| guard.check(&call, Language::En))
                .unwrap_or_default();
            let is_redirected = stops.iter().any(|(_, then)| *then == Then::Redirect);
            let mut totals = self.totals.lock();
            totals.result.calls += 1;
            totals.result.redirects += usize::from(is_redirected);
            let is_stopped = !stops.is_empty() || !risks.is_empty();
            totals.result.questions += usize::from(is_stopped && !is_redirected);
            for (number, _) in &stops {
                tally_for(&mut totals.rules, &court.rules.rules[number - 1].words).count(
                    !is_redirected,
                    self.time,
                    || example_of(&call),
                );
            }
            if let Some(risk) = risks.first() {
                tally_for(&mut totals.guard, &risk.rule)
                    .count(!is_redirected, self.time, || example_of(&call));
            }
            self.has_new_call = true;
        }
        if let Some(Target::Branch(name)) = call
            .effects()
            .filter(|effect| effect.act == Act::SwitchBranch)
            .last()
            .map(|effect| &effect.target)
        {
            self.around.branch = Some(name.clone());
        }
        self.open.push((call, None));
    }
}

impl Tally {
    fn count(
        &mut self,
        is_question: bool,
        time: Option<DateTime<Utc>>,
        example: impl FnOnce() -> String,
    ) {
        self.broken += 1;
        self.questions += usize::from(is_question);
        if self.example.is_none() || time >= self.last_at {
            (self.example, self.last_at) = (Some(example()), time);
        }
    }
}

fn example_of(call: &Call) -> String {
    let file = |path: &Path| format!("{} {}", call.tool().name, call.disk().shown(path));
    let shown = call
        .tool()
        .commands()
        .next()
        .map(String::from)
        .or_else(|| call.effects().find_map(|effect| effect.file().map(file)));
    let shown = shown.unwrap_or_else(|| call.tool().name.clone());
    text::one_line(&text::clip(
        &redact::mask(&shown)
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" "),
        EXAMPLE_CHARS,
    ))
    .into()
}
