//! Finds the subjects of a call that meet a check.

use std::ops::ControlFlow;

use super::acts::{ActName, Group};
use super::form::{Check, Conditions};
use super::globs::{self, Bases};
use super::subject::{File, Step, Subject};
use super::territory::Territory;
use super::text_pattern::TextPattern;
use crate::model::effects::disk::is_exact;
use crate::model::effects::pattern::is_like;
use crate::model::effects::{Act, UNKNOWN};

/// What cannot be told counts against the call: it meets a condition, and not an exception.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Condition,
    Exception,
}

impl Check {
    /// The subjects in this step that meet its conditions and none of its exceptions. `needs` is not looked at.
    pub fn subjects_in<'s>(
        &self,
        step: &'s Step<'s>,
        territory: &'s Territory,
    ) -> Vec<Subject<'s>> {
        if self.is_reminder() || !self.when.may_hold_in(step) {
            return Vec::new();
        }
        let breaks = |subject: &Subject<'s>| {
            let Some(bases) = territory.bases_for(subject, !self.when.path.is_empty()) else {
                return false;
            };
            self.when.hold(subject, bases, Role::Condition)
                && !self
                    .except
                    .iter()
                    .any(|except| except.hold(subject, bases, Role::Exception))
        };
        self.candidates(step, !territory.paths.is_empty())
            .into_iter()
            .filter(breaks)
            .collect()
    }

    fn candidates<'s>(&self, step: &'s Step<'s>, needs_files: bool) -> Vec<Subject<'s>> {
        let all = || std::iter::once(&self.when).chain(&self.except);
        let mut files = &step.files[..];
        // A program that only names a file neither reads nor changes it, as far as we know.
        let is_about_program = !self.when.run.is_empty()
            || self
                .when
                .act
                .iter()
                .any(|name| matches!(name, ActName::One(_)) && !name.is_on_files());
        if files.is_empty()
            && is_about_program
            && (needs_files || all().any(|conditions| !conditions.path.is_empty()))
        {
            files = step.other_files();
        }
        let branches = if all().any(|conditions| !conditions.branch.is_empty()) {
            step.branches()
        } else {
            &[]
        };
        let mut subjects = Vec::new();
        for file in each_or_none(files) {
            subjects.extend(each_or_none(branches).map(|branch| Subject {
                step,
                file,
                branch: branch.map(String::as_str),
            }));
        }
        subjects
    }
}

fn each_or_none<T>(items: &[T]) -> impl Iterator<Item = Option<&T>> {
    items
        .iter()
        .map(Some)
        .chain(items.is_empty().then_some(None))
}

impl Conditions {
    /// Whether they surely hold, as those of a permission must.
    pub fn permit(&self, subject: &Subject, territory: &Territory) -> bool {
        territory
            .bases_for(subject, true)
            .is_some_and(|bases| self.hold(subject, bases, Role::Exception))
    }

    /// The quick look that most checks do not get past.
    fn may_hold_in(&self, step: &Step) -> bool {
        let may_be_done = |name: &ActName| {
            (!step.files.is_empty() && name.may_be_done_to_files())
                || step.acts.iter().any(|act| name.covers(*act))
        };
        (self.act.is_empty() || self.act.iter().any(may_be_done))
            && self.has_tool(step)
            && self.has_program(step)
    }

    fn hold(&self, subject: &Subject, bases: Bases, role: Role) -> bool {
        let in_doubt = role == Role::Condition;
        let has_branch = |branch: &str| {
            if branch == "*" || branch.contains(UNKNOWN) {
                return in_doubt;
            }
            self.branch
                .iter()
                .any(|glob| globs::matches_branch(glob, branch))
        };
        let has_path = |file| {
            self.path
                .iter()
                .any(|glob| is_at(file, glob, subject, bases, role))
        };
        self.has_tool(subject.step)
            && self.has_program(subject.step)
            && (self.path.is_empty() || subject.file.is_some_and(has_path))
            && (self.act.is_empty() || self.has_act(subject, role))
            && (self.branch.is_empty() || subject.branch.is_some_and(has_branch))
            && self
                .text
                .as_ref()
                .is_none_or(|pattern| self.has_text(pattern, subject).unwrap_or(in_doubt))
            && self
                .lacks
                .as_ref()
                .is_none_or(|pattern| self.lacks_text(pattern, subject))
    }

    fn has_tool(&self, step: &Step) -> bool {
        let plain = |name: &'_ str| name.strip_prefix("mcp__").unwrap_or(name).to_owned();
        let is_named = |wanted: &String| {
            let name = &step.call.tool().name;
            is_like(&plain(wanted), &plain(name))
                || name
                    .rsplit_once("__")
                    .is_some_and(|(_, own)| is_like(wanted, own))
        };
        self.tool.is_empty() || self.tool.iter().any(is_named)
    }

    fn has_program(&self, step: &Step) -> bool {
        let Some(run) = step.run().filter(|_| !self.run.is_empty()) else {
            return self.run.is_empty();
        };
        run.and_wrappers()
            .any(|run| self.run.iter().any(|pattern| run.matches(pattern)))
            && !run.only_explains()
    }

    fn has_act(&self, subject: &Subject, role: Role) -> bool {
        let (step, is_named) = (subject.step, |act: &Act| {
            self.act.iter().any(|name| name.covers(*act))
        });
        if step.acts.iter().any(is_named) {
            return true;
        }
        let Some(file) = subject.file else {
            return false;
        };
        if file
            .effect
            .is_some_and(|effect| effect.is_remote() && file.is_changed())
            && self.act.contains(&ActName::Group(Group::ChangeRemote))
        {
            return true;
        }
        // A rule about files means the person's, unless it names others.
        let is_spared = || {
            role == Role::Condition
                && self.path.is_empty()
                && file.is_changed()
                && file.is_scratch(step.call)
        };
        file.acts(step.call).iter().any(is_named) && !is_spared()
    }

    /// Whether the text that is meant is a file's, and not that of the command which touches it.
    fn means_content(&self, subject: &Subject) -> bool {
        let Some(file) = subject.file.filter(|file| file.effect.is_some()) else {
            return false;
        };
        let is_about_files =
            !self.path.is_empty() || self.act.iter().any(|name| name.is_on_files());
        self.run.is_empty()
            && (file.written().is_some() || (is_about_files && self.tool.is_empty()))
    }

    fn has_text(&self, pattern: &TextPattern, subject: &Subject) -> Option<bool> {
        let step = subject.step;
        if self.means_content(subject) {
            return subject
                .file
                .and_then(|file| file.added(step.call))
                .map_or(Some(false), |lines| pattern.is_in(lines));
        }
        if step.run().is_some() && pattern.is_about_shell_syntax() {
            for command in step.call.tool().commands() {
                if pattern.is_in(command)? {
                    return Some(true);
                }
            }
        }
        pattern.is_in(step.text())
    }

    fn lacks_text(&self, pattern: &TextPattern, subject: &Subject) -> bool {
        let step = subject.step;
        let text = if self.means_content(subject) {
            subject.file.and_then(File::written).map(Into::into)
        } else if step.acts.contains(&Act::Commit) && !self.is_about_command() {
            step.call.message_of(step.index)
        } else {
            let wrappers = step
                .run()
                .into_iter()
                .flat_map(|run| run.and_wrappers().skip(1));
            Some(wrappers.fold(step.text().to_owned(), |text, wrapper| {
                text + "\n" + &wrapper.line()
            }))
        };
        text.is_some_and(|text: String| {
            !text.contains(UNKNOWN) && pattern.is_in(&text) == Some(false)
        })
    }

    /// "Always sign off" asks a commit for an option, which its message would never have.
    fn is_about_command(&self) -> bool {
        self.lacks
            .as_ref()
            .is_some_and(|pattern| pattern.as_str().contains("--"))
    }
}

/// Deleting or moving a folder does that to all that is in it.
fn is_at(file: &File, glob: &str, subject: &Subject, bases: Bases, role: Role) -> bool {
    let path = &file.place.path;
    if bases.matches(glob, path) {
        return true;
    }
    let Some(effect) = file.effect.filter(|_| role == Role::Condition) else {
        return false;
    };
    let disk = subject.step.call.disk();
    // The glob may name a link, and the file be where that leads.
    let spelled = disk.lexical(&effect.written, &effect.site);
    if spelled != *path && is_exact(&spelled) && bases.matches(glob, &spelled) {
        return true;
    }
    if !matches!(effect.act, Act::Delete | Act::Move) {
        return false;
    }
    if !disk.can_look() || !path.is_dir() {
        return !disk.can_look()
            && bases
                .fixed_folders(glob)
                .iter()
                .any(|folder| folder.starts_with(path));
    }
    let fixed = bases.fixed_folders(glob);
    let mut is_found = fixed
        .iter()
        .any(|folder| folder.starts_with(path) && folder.exists());
    let may_be_inside = fixed.is_empty() || fixed.iter().any(|folder| path.starts_with(folder));
    if !is_found && may_be_inside && !disk.is_generated(path, true) {
        disk.walk(path, |entry, _| {
            is_found = bases.matches(glob, entry);
            if is_found {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
    }
    is_found
}
