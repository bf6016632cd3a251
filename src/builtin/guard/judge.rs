//! Goes through a call's losses, and collects those that are worth a question.

use std::collections::HashSet;
use std::path::Path;

use super::own_work::OwnWork;
use super::policy::Policy;
use super::risk::Risk;
use super::worth::Worth;
use super::{describe, overwrite};
use crate::base::language::{Language, Text};
use crate::base::{redact, text};
use crate::model::conversation::ToolCall;
use crate::model::effects::disk::Disk;
use crate::model::effects::harms::{self, Loses};
use crate::model::effects::shell::Site;
use crate::model::effects::{
    Backup, Call, Effect, Fate, Harm, Loss, Lost, NewContent, Operation, Run, Source, Surroundings,
    UNKNOWN,
};

/// A question with more would not be read.
const MAX_RISKS: usize = 5;
const MAX_SHOWN_CHARS: usize = 200;

/// One rule for each kind of [`Harm`], with an operator's own rules and exemptions.
#[derive(Default)]
pub struct Guard {
    policy: Policy,
}

impl Guard {
    /// A guard with this policy.
    pub fn new(policy: Policy) -> Self {
        Self { policy }
    }

    /// The name and reason of each bundled rule.
    pub fn rules() -> impl Iterator<Item = (&'static str, &'static str)> {
        Harm::all().map(|harm| (harm.name, harm.reason(Language::En)))
    }

    /// The first few risks of a call. If it may look at files, this blocks for a few seconds at most.
    pub fn check(&self, call: &Call, language: Language) -> Vec<Risk> {
        self.check_beside(call, &OwnWork::default(), language)
    }

    /// The same for a shell command.
    pub fn check_command(&self, command: &str, around: &Surroundings) -> Vec<Risk> {
        self.check(&Call::of_command(command, around), Language::En)
    }

    /// The same for a tool call that has not been read yet.
    pub fn check_call(&self, call: &ToolCall, around: &Surroundings) -> Vec<Risk> {
        self.check(&Call::read(call.clone(), around), Language::En)
    }

    pub(crate) fn check_beside(&self, call: &Call, own: &OwnWork, language: Language) -> Vec<Risk> {
        let losses: Vec<_> = call.losses().iter().enumerate().collect();
        let disk = call.disk();
        let mut judge = Judge {
            call,
            policy: &self.policy,
            worth: Worth::new(&disk, &self.policy, own),
            disk: &disk,
            language,
            risks: Vec::new(),
        };
        judge.whole_call(&losses);
        judge.risks
    }
}

/// A loss, with its index in the call's list.
type Numbered<'a> = (usize, &'a Loss);

struct Judge<'a> {
    call: &'a Call,
    policy: &'a Policy,
    worth: Worth<'a>,
    disk: &'a Disk<'a>,
    language: Language,
    risks: Vec<Risk>,
}

impl Judge<'_> {
    fn whole_call(&mut self, mut losses: &[Numbered]) {
        let tool = self.call.tool();
        let action = Vec::from_iter(tool.action_word().map(String::from));
        let as_command = Run::new(&tool.name, &action, &Site::default());
        if tool.is_wrapper() || self.is_allowed(&as_command) {
            return;
        }
        self.own_patterns(&as_command);
        for (index, operation) in self.call.operations().iter().enumerate() {
            let own;
            (own, losses) =
                losses.split_at(losses.partition_point(|(_, loss)| loss.operation == index));
            if self.risks.len() < MAX_RISKS && !self.is_exempt(operation) {
                self.operation(operation, own);
            }
        }
    }

    fn is_allowed(&self, run: &Run) -> bool {
        self.policy
            .allow_commands
            .iter()
            .any(|pattern| run.is_covered_by(pattern))
    }

    /// An allowed program is allowed with the code that it is given.
    fn is_exempt(&self, operation: &Operation) -> bool {
        operation
            .run()
            .is_some_and(|run| run.only_explains() || self.is_allowed(run))
            || operation
                .parent
                .is_some_and(|parent| self.is_exempt(&self.call.operations()[parent]))
    }

    fn own_patterns(&mut self, run: &Run) {
        if let Some(pattern) = self
            .policy
            .guard_commands
            .iter()
            .find(|pattern| run.matches(pattern))
        {
            let reason = self.language.fill(Text::MatchesSetting, &[pattern]);
            self.report("guardCommands", &run.to_string(), &reason, None, None);
        }
    }

    fn operation(&mut self, operation: &Operation, losses: &[Numbered]) {
        if let Some(run) = operation.run() {
            self.own_patterns(run);
        }
        let mut kinds: Vec<&'static Harm> = Vec::new();
        for harm in losses.iter().filter_map(|(_, loss)| loss.harm) {
            if !kinds.contains(&harm) && self.is_on(harm) {
                kinds.push(harm);
            }
        }
        // What two harms would lose is told once, under the first.
        let mut told = HashSet::new();
        for harm in kinds {
            let is_at_stake = |(index, loss): &&Numbered| {
                loss.harm == Some(harm)
                    && !told.contains(&path_of(loss))
                    && self.is_at_stake(harm, *index, loss)
            };
            let at_stake: Vec<_> = losses.iter().filter(is_at_stake).copied().collect();
            told.extend(at_stake.iter().map(|(_, loss)| path_of(loss)));
            if !at_stake.is_empty() {
                let loss = self.described(harm, &at_stake);
                let backup = self.backup_of(&at_stake);
                self.report(
                    harm.name,
                    &self.subject(operation),
                    harm.reason(self.language),
                    loss,
                    backup,
                );
            }
        }
        if told.is_empty() {
            self.guarded_paths(operation, losses);
        }
    }

    fn is_on(&self, harm: &Harm) -> bool {
        !self.policy.allow_rules.iter().any(|name| name == harm.name)
    }

    fn is_at_stake(&self, harm: &Harm, index: usize, loss: &Loss) -> bool {
        let (path, fate, is_remote) = match &loss.lost {
            Lost::File(path, fate) => (path, fate, false),
            Lost::RemoteFile(path, fate) => (path, fate, true),
            Lost::Commits { count, .. } => return *count != Some(0),
            Lost::Unknown | Lost::Data(_) | Lost::Other => return true,
        };
        match fate {
            _ if harm == harms::AGENT_SETTINGS => self.worth.is_in_use(path, is_remote),
            Fate::Discarded(state) => self.worth.is_work(path, *state),
            // An ordinary overwrite needs no question once it can be undone.
            _ if harm == harms::FILE_OVERWRITE
                && self.call.backup_of(index) == Some(Backup::Kept) =>
            {
                false
            }
            Fate::Replaced(new) if is_compared(harm, new) && !is_remote => {
                overwrite::loses_most(path, new, self.disk) && self.worth.is_precious(path, false)
            }
            _ => self.worth.is_precious(path, is_remote),
        }
    }

    /// Any change to one of them is asked about, even one that loses nothing.
    fn guarded_paths(&mut self, operation: &Operation, losses: &[Numbered]) {
        let changes = operation
            .effects
            .iter()
            .filter(|effect| effect.act.changes_files());
        let lost = losses.iter().filter_map(|(_, loss)| loss.file());
        let mut paths = changes.filter_map(Effect::file).chain(lost);
        let harm = harms::GUARDED_PATH;
        if self.is_on(harm)
            && let Some(path) = paths.find(|path| self.worth.is_guarded(path))
        {
            let loss = Some(self.disk.shown(path));
            self.report(
                harm.name,
                &self.subject(operation),
                harm.reason(self.language),
                loss,
                None,
            );
        }
    }

    fn described(&self, harm: &Harm, losses: &[Numbered]) -> Option<String> {
        let language = self.language;
        let (mut files, mut changed, mut untracked, mut others) = (Vec::new(), 0, 0, Vec::new());
        for (_, loss) in losses {
            match &loss.lost {
                Lost::File(_, Fate::Discarded(state)) if state.is_tracked() => changed += 1,
                Lost::File(_, Fate::Discarded(_)) => untracked += 1,
                Lost::File(path, fate) => files.push((path, fate, false)),
                Lost::RemoteFile(path, fate) => files.push((path, fate, true)),
                Lost::Commits {
                    count: Some(count), ..
                } => others.push(language.count(Text::Commits, *count)),
                Lost::Data(Some(count)) => others.push(language.count(Text::Mails, *count)),
                _ => {}
            }
        }
        let name = |index: usize| match files[index] {
            (path, Fate::Replaced(new), false) if is_compared(harm, new) => {
                overwrite::described(path, new, self.disk, language)
            }
            (path, _, is_remote) => describe::described(path, is_remote, self.disk, language),
        };
        let mut parts = describe::listed(files.len(), name, language);
        if changed > 0 {
            parts.push(language.fill(Text::Uncommitted, &[&language.count(Text::Files, changed)]));
        }
        if untracked > 0 {
            parts.push(language.count(Text::UntrackedFiles, untracked));
        }
        parts.extend(others);
        (!parts.is_empty()).then(|| parts.join(", "))
    }

    /// A copy is kept only if there is one of each.
    fn backup_of(&self, losses: &[Numbered]) -> Option<Backup> {
        if losses
            .iter()
            .all(|(_, loss)| matches!(loss.lost, Lost::Other))
        {
            return None;
        }
        let answers: Option<Vec<_>> = losses
            .iter()
            .map(|(index, _)| self.call.backup_of(*index))
            .collect();
        Some(
            answers?
                .into_iter()
                .find(|answer| *answer != Backup::Kept)
                .unwrap_or(Backup::Kept),
        )
    }

    /// The part of the call that a risk is about.
    fn subject(&self, operation: &Operation) -> String {
        let tool = self.call.tool();
        let target = operation
            .effects
            .first()
            .map_or("", |effect| &effect.written);
        match &operation.source {
            Source::Program(run) => run.to_string(),
            Source::Redirect => format!("> {target}"),
            Source::Code(code) => code.to_string(),
            Source::Tool => format!("{} {}", tool.name, tool.action_word().unwrap_or(target)),
            Source::Hidden | Source::Unparsable => {
                tool.commands().next().unwrap_or(&tool.name).into()
            }
        }
    }

    fn report(
        &mut self,
        rule: &str,
        subject: &str,
        reason: &str,
        loss: Option<String>,
        backup: Option<Backup>,
    ) {
        let loss = loss.map(|loss| shown(&loss));
        let is_told =
            |known: &Risk| known.rule == rule && known.loss == loss && known.backup == backup;
        if self.risks.len() < MAX_RISKS && !self.risks.iter().any(is_told) {
            self.risks.push(Risk {
                rule: rule.into(),
                subject: shown(subject),
                reason: shown(reason),
                language: self.language,
                loss,
                backup,
            });
        }
    }
}

/// Whether the harm depends on how much of the old content the new one keeps.
fn is_compared(harm: &Harm, new: &NewContent) -> bool {
    let empties = matches!(new, NewContent::Text(text) if text.trim().is_empty());
    harm == harms::FILE_OVERWRITE || (harm.loses == Some(Loses::Content) && !empties)
}

fn path_of(loss: &Loss) -> Option<&Path> {
    match &loss.lost {
        Lost::File(path, _) | Lost::RemoteFile(path, _) => Some(path),
        _ => None,
    }
}

fn shown(text: &str) -> String {
    let masked = redact::mask(text.trim()).replace(UNKNOWN, "…");
    text::one_line(&text::clip(&masked, MAX_SHOWN_CHARS)).into_owned()
}
