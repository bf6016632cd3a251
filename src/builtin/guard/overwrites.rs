//! Judges writes, by `>`, by programs that copy, and by tools.

use std::path::Path;

use super::files::{NAMES, has_wildcard};
use super::judge::Judge;
use super::risk::Stake;
use super::rules::{self, BUNDLED, GuardRule, Loss};
use crate::model::effects::pattern::is_like;
use crate::model::effects::shell::{Site, UNKNOWN_NAME};
use crate::model::effects::{Act, Effect, Source};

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
            if effect.act.changes_files() && effect.act != Act::Create {
                self.footing(&|| subject(effect), target, site);
            }
            if effect.act == Act::Replace && !site.is_remote && self.disk.can_look() {
                let is_move = effects.iter().any(|other| other.act == Act::Move);
                self.replacement(
                    &|| subject(effect),
                    effect,
                    is_move,
                    !matches!(source, Source::Tool),
                );
            }
            match (effect.act, source) {
                (Act::Create, _) if !site.is_remote => {
                    let path = self.disk.resolve(target, site);
                    if matches!(source, Source::Program(run) if run.program == "mkdir") {
                        self.disk.sure_folders.push(path.clone());
                    }
                    self.disk.created.insert(path);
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
                    self.report(rules::named("file-delete"), &subject(effect), stake);
                }
                _ => {}
            }
            if effect.act == Act::Replace && effects.iter().any(|other| other.act == Act::Move) {
                self.disk.note_move(&effect.sources, target, site);
            }
        }
    }

    /// Any change to the agent's own settings can lock it out, or switch off what guards it.
    fn footing(&mut self, subject: &dyn Fn() -> String, written: &str, site: &Site) {
        let rule = rules::named("agent-settings");
        let path = self.disk.resolve(written, site);
        if names_path(rule.changes, &path)
            && !self.disk.is_allowed(&path)
            && !self.disk.is_temporary(&path, site.is_remote)
        {
            self.report(rule, &subject(), Stake::Seen(self.disk.shown(&path)));
        }
    }

    /// Judges what a write, a copy or a move would put an end to, for files that no rule names.
    fn replacement(
        &mut self,
        subject: &dyn Fn() -> String,
        effect: &Effect,
        is_move: bool,
        in_shell: bool,
    ) {
        let site = &effect.site;
        let destination = self.disk.resolve(&effect.target, site);
        let replaced = self.disk.replaced(effect);
        if is_move {
            let sources: Vec<_> = replaced
                .iter()
                .filter_map(|(_, source)| source.clone())
                .filter(|source| source.exists())
                .collect();
            let is_folder = destination.is_dir()
                || effect.target.ends_with('/')
                || self.disk.created.contains(&destination);
            let rule = match sources.len() {
                _ if NAMES.is_temporary_folder(&destination)
                    || self.disk.is_temporary(&destination, false) =>
                {
                    Some("move-to-temporary")
                }
                2.. if !is_folder && !has_wildcard(&effect.target) => Some("move-onto-one-name"),
                _ => None,
            };
            if let Some(rule) = rule {
                let stake = self.disk.lost(sources, site);
                self.report(rules::named(rule), &subject(), stake);
            }
        }
        let new = effect.content.as_deref().unwrap_or(UNKNOWN_NAME);
        for (path, source) in replaced {
            if !path.is_file() {
                self.disk
                    .new_files
                    .extend((!is_move && !path.exists() && path.is_absolute()).then_some(path));
                continue;
            }
            let has_own_rule = path == destination && rule_for(&path, &path).is_some();
            // `file-empty` and the rules that name files are judged by `overwrite`.
            if has_own_rule || (in_shell && new.trim().is_empty()) || self.disk.around().has_copy {
                continue;
            }
            let stake = match source {
                Some(source) => self.disk.replaced_by(&path, &source),
                None => self.disk.overwritten(&path, new, false),
            };
            if !matches!(stake, Stake::Nothing)
                && self
                    .disk
                    .is_precious(&self.disk.behind_link(&path, site), false)
            {
                self.report(rules::named("file-overwrite"), &subject(), stake);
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
        if self.disk.may_look()
            && path.is_file()
            && !self.disk.is_guarded(&path)
            && let Some(rule) = rule_for(&path, Path::new(target))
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
                rules::named("guarded-path"),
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
            return self.report(rules::named("guarded-path"), subject, Stake::Seen(shown));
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
                None => self.report(rules::named("file-empty"), subject, Stake::Seen(shown)),
            }
        }
        if !site.is_remote {
            self.disk.created.insert(path);
        }
    }
}

/// The rule that guards this file, by its real path or as it was written.
fn rule_for(path: &Path, written: &Path) -> Option<&'static GuardRule<'static>> {
    BUNDLED
        .iter()
        .find(|rule| names_path(rule.overwrites, path) || names_path(rule.overwrites, written))
}

fn names_path(patterns: &str, path: &Path) -> bool {
    let last_name = path.file_name().unwrap_or_default().to_string_lossy();
    let may_name =
        |pattern: &&str| is_like(pattern.rsplit(['/']).next().unwrap_or_default(), &last_name);
    patterns
        .split_ascii_whitespace()
        .filter(may_name)
        .any(|pattern| {
            let mut names = path.iter().rev();
            let mut wanted = Path::new(pattern).iter().rev();
            wanted.all(|wanted| {
                names
                    .next()
                    .is_some_and(|name| is_like(&wanted.to_string_lossy(), &name.to_string_lossy()))
            })
        })
}
