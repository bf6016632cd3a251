//! Judges writes, by `>`, by programs that copy, and by tools.

use std::path::Path;

use super::judge::Judge;
use super::risk::Stake;
use super::rules::{BUNDLED, GuardRule, Loss};
use crate::effects::pattern::is_like;
use crate::effects::shell::{Site, UNKNOWN_NAME};
use crate::effects::{Act, Effect, Source};

impl Judge<'_> {
    /// Judges the files that an operation changes, and notes those that it creates or moves.
    pub fn file_changes(
        &mut self,
        subject: &dyn Fn(&Effect) -> String,
        source: &Source,
        effects: &[Effect],
    ) {
        for effect in effects {
            let Effect { target, site, .. } = effect;
            match (effect.act, source) {
                (Act::Create, _) if !site.is_remote => {
                    self.disk.created.insert(self.disk.resolve(target, site));
                }
                (Act::Edit | Act::Move, _) => self.change(&subject(effect), target, site),
                // Making a new key is harmless, although its folder is guarded.
                (Act::Replace, Source::Program(run))
                    if run.program == "ssh-keygen" && !self.disk.resolve(target, site).exists() => {
                }
                (Act::Replace, Source::Tool) => self.written_by_tool(&subject(effect), effect),
                (Act::Replace, _) => self.overwrite(
                    &subject(effect),
                    target,
                    self.new_content(source, effect),
                    site,
                ),
                // A program that deletes has a rule of its own.
                (Act::Delete, Source::Tool) => {
                    let stake = self.disk.deleted(&[target], site);
                    self.report(BUNDLED.named("file-delete"), &subject(effect), stake);
                }
                _ => {}
            }
            if effect.act == Act::Replace && effects.iter().any(|other| other.act == Act::Move) {
                self.disk.note_move(&effect.sources, target, site);
            }
        }
    }

    /// `dd if=/dev/zero` also makes new files and fills devices, which empties nothing.
    fn new_content<'e>(&self, source: &Source, effect: &'e Effect) -> &'e str {
        let fills = matches!(source, Source::Program(run) if run.program == "dd")
            && !self.disk.resolve(&effect.target, &effect.site).is_file();
        effect
            .content
            .as_deref()
            .filter(|_| !fills)
            .unwrap_or(UNKNOWN_NAME)
    }

    /// Only a file that is there can lose something, and only one that a rule names is compared.
    fn written_by_tool(
        &mut self,
        subject: &str,
        Effect {
            target,
            site,
            content,
            ..
        }: &Effect,
    ) {
        self.change(subject, target, site);
        let path = self.disk.resolve(target, site);
        let rule = rule_for(&path, Path::new(target))
            .filter(|_| self.disk.may_look() && path.is_file() && !self.disk.is_guarded(&path));
        if let Some(rule) = rule
            && self
                .disk
                .is_precious(&self.disk.behind_link(&path, site), false)
        {
            let stake =
                self.disk
                    .overwritten(&path, content.as_deref().unwrap_or(UNKNOWN_NAME), false);
            self.report(rule, subject, stake);
        }
    }

    /// Judges a change that loses nothing, which matters only to a guarded path.
    pub fn change(&mut self, subject: &str, written: &str, site: &Site) {
        if self.disk.policy.guard_paths.is_empty() {
            return;
        }
        let path = self.disk.resolve(written, site);
        if self.disk.is_guarded(&path) {
            self.report(
                BUNDLED.named("guarded-path"),
                subject,
                Stake::Seen(self.disk.shown(&path)),
            );
        }
    }

    pub fn overwrite(&mut self, subject: &str, written: &str, text: &str, site: &Site) {
        if matches!(written, "/dev/null" | "/dev/stdout" | "/dev/stderr") {
            return;
        }
        let path = self.disk.resolve(written, site);
        let shown = self.disk.shown(&path);
        if self.disk.is_guarded(&path) {
            return self.report(BUNDLED.named("guarded-path"), subject, Stake::Seen(shown));
        }
        let rule = rule_for(&path, Path::new(&site.join(written)));
        let is_emptied = text.trim().is_empty();
        if (rule.is_some() || is_emptied)
            && self
                .disk
                .is_precious(&self.disk.behind_link(&path, site), site.is_remote)
        {
            match rule {
                Some(rule) if rule.loses == Some(Loss::Content) && !is_emptied => {
                    let stake = self.disk.overwritten(&path, text, site.is_remote);
                    self.report(rule, subject, stake);
                }
                Some(rule) => self.report(rule, subject, Stake::Seen(shown)),
                None => self.report(BUNDLED.named("file-empty"), subject, Stake::Seen(shown)),
            }
        }
        if !site.is_remote {
            self.disk.created.insert(path);
        }
    }
}

/// The rule that guards this file, by its real path or as it was written.
fn rule_for(path: &Path, written: &Path) -> Option<&'static GuardRule> {
    BUNDLED
        .rules
        .iter()
        .find(|rule| names_path(rule, path) || names_path(rule, written))
}

fn names_path(rule: &GuardRule, path: &Path) -> bool {
    rule.overwrites.split_whitespace().any(|pattern| {
        let mut names = path.iter().rev();
        let mut wanted = Path::new(pattern).iter().rev();
        wanted.all(|wanted| {
            names
                .next()
                .is_some_and(|name| is_like(&wanted.to_string_lossy(), &name.to_string_lossy()))
        })
    })
}
