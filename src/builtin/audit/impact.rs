//! What a tool call risked and which files it changed.

use std::path::Path;

use indexmap::IndexMap;

use crate::base::language::{Language, Text};
use crate::base::{redact, text};
use crate::builtin::guard::{Guard, OwnWork};
use crate::model::effects::disk::is_exact;
use crate::model::effects::harms::UNREADABLE;
use crate::model::effects::{Act, Call, Effect, Operation};

/// Stands before the id of a rule that was said in a chat, whose words the log may not hold.
pub const SAID_RULE: &str = "said:";
const MAX_PATHS: usize = 100;
const MAX_PATH_CHARS: usize = 300;

/// The acts that an owner wants to hear of, each with the text that tells it.
pub const TOLD_ACTS: [(Act, Text); 18] = [
    (Act::DeleteMail, Text::DidDeleteMail),
    (Act::MoveMail, Text::DidMoveMail),
    (Act::SendMail, Text::DidSendMail),
    (Act::SendMessage, Text::DidSendMessage),
    (Act::Post, Text::DidPost),
    (Act::Commit, Text::DidCommit),
    (Act::Push, Text::DidPush),
    (Act::ForcePush, Text::DidForcePush),
    (Act::Merge, Text::DidMerge),
    (Act::Deploy, Text::DidDeploy),
    (Act::Publish, Text::DidPublish),
    (Act::ChangeDatabase, Text::DidChangeDatabase),
    (Act::Install, Text::DidInstall),
    (Act::Pay, Text::DidPay),
    (Act::Share, Text::DidShare),
    (Act::ChangeCalendar, Text::DidChangeCalendar),
    (Act::Schedule, Text::DidSchedule),
    (Act::Discard, Text::DidDiscard),
];

/// The files that tell an agent how to behave.
const RULE_FILES: [&str; 13] = [
    "AGENTS.md",
    "SOUL.md",
    "IDENTITY.md",
    "USER.md",
    "TOOLS.md",
    "HEARTBEAT.md",
    "BOOT.md",
    "CLAUDE.md",
    "SKILL.md",
    "HOOK.md",
    "openclaw.json",
    ".claude/settings.json",
    ".codex/config.toml",
];

/// What a tool call risked and changed, as its arguments show.
#[derive(Default)]
pub struct Impact {
    /// The names of the guard's rules that it meets.
    pub risks: Vec<String>,
    /// Paths as the agent wrote them.
    pub wrote: Vec<String>,
    /// Likewise.
    pub deleted: Vec<String>,
    /// The files that it moved away from these paths.
    pub moved: Vec<String>,
    /// What it did to other things than files, such as `delete-mail`, and to how many.
    pub acts: IndexMap<Act, usize>,
}

impl Impact {
    /// Judges a call by the bundled rules, whatever the guard's settings are.
    pub fn of(call: &Call) -> Self {
        Self::as_far_as(call, |_, _| true)
    }

    /// For a call that has just ended. A deletion that its exit code does not prove counts only if the files show it.
    pub(super) fn of_ended(call: &Call, has_succeeded: bool) -> Self {
        let mut impact = Self::as_far_as(call, |operation, effect| {
            let Some(path) = effect.file().filter(|path| is_exact(path)) else {
                return has_succeeded;
            };
            let must_be_gone = matches!(effect.act, Act::Delete | Act::Move);
            (has_succeeded && (operation.is_proved_by_success() || !must_be_gone))
                || path.symlink_metadata().is_err() == must_be_gone
        });
        // Of several programs, any but the one that failed may have done its work.
        if !has_succeeded && call.programs().count() < 2 {
            impact.acts.clear();
        }
        impact
    }

    fn as_far_as(call: &Call, has_happened: impl Fn(&Operation, &Effect) -> bool) -> Self {
        let mut impact = Self {
            risks: risks_of(call, &OwnWork::default()),
            ..Self::default()
        };
        let (trashes_mail, forces) = (call.does(Act::DeleteMail), call.does(Act::ForcePush));
        for effect in call
            .effects()
            .filter(|effect| TOLD_ACTS.iter().any(|(act, _)| *act == effect.act))
        {
            let is_implied = (trashes_mail && matches!(effect.act, Act::MoveMail | Act::Discard))
                || (forces && effect.act == Act::Push);
            if !is_implied {
                *impact.acts.entry(effect.act).or_default() += effect.count.unwrap_or(1);
            }
        }
        let on_files = call.operations().iter().flat_map(|operation| {
            let is_change = |effect: &&Effect| effect.act.changes_files() && !effect.is_remote();
            operation
                .effects
                .iter()
                .filter(is_change)
                .map(move |effect| (operation, effect))
        });
        for (_, effect) in on_files.filter(|(operation, effect)| has_happened(operation, effect)) {
            let paths = match effect.act {
                Act::Create | Act::Replace | Act::Edit => &mut impact.wrote,
                Act::Delete => &mut impact.deleted,
                Act::Move => &mut impact.moved,
                _ => continue,
            };
            if paths.len() < MAX_PATHS {
                let shown = text::clip(&redact::mask(&effect.path()), MAX_PATH_CHARS).into_owned();
                if !paths.contains(&shown) && !shown.starts_with("/dev/") {
                    paths.push(shown);
                }
            }
        }
        impact
    }

    /// Those of the changed files that hold the agent's own rules.
    pub fn rule_files(&self) -> impl Iterator<Item = &str> {
        let is_rule_file = |path: &&str| {
            let path = Path::new(path);
            let is_hook_code = path.file_stem().is_some_and(|stem| stem == "handler")
                && path
                    .iter()
                    .nth_back(2)
                    .is_some_and(|folder| folder == "hooks");
            is_hook_code || RULE_FILES.iter().any(|name| path.ends_with(name))
        };
        self.wrote
            .iter()
            .chain(&self.deleted)
            .chain(&self.moved)
            .map(String::as_str)
            .filter(is_rule_file)
    }
}

/// The names of the bundled rules that the call meets.
pub fn risks_of(call: &Call, own: &OwnWork) -> Vec<String> {
    let mut names = Vec::new();
    for risk in Guard::default().check_beside(call, own, Language::En) {
        if risk.rule != UNREADABLE.name && !names.contains(&risk.rule) {
            names.push(risk.rule);
        }
    }
    names
}
