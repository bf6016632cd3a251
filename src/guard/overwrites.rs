//! Judges writes, by `>`, by programs that copy, and by tools.

use std::path::Path;

use super::judge::Judge;
use super::outputs;
use super::pattern::is_like;
use super::risk::Stake;
use super::rules::{BUNDLED, Loss, Rule};
use super::shell::arguments::{has_flag, operands, values_of};
use super::shell::{Run, Site, UNKNOWN, UNKNOWN_NAME};

impl Judge<'_> {
    /// Judges the files that a program overwrites, and notes those that it creates or moves.
    pub fn follow_files(&mut self, run: &Run) {
        let site = &run.site;
        let subject = || format!("{} {}", run.program, run.arguments.join(" "));
        for file in outputs::replaced(run) {
            self.overwrite(&subject(), file, UNKNOWN_NAME, site);
        }
        if !site.is_remote {
            for file in outputs::created(run) {
                self.disk.created.insert(self.disk.resolve(&file, site));
            }
        }
        match run.program.as_str() {
            // With `-y`, `-l`, `-p` or `-R` it makes no new key.
            "ssh-keygen" if has_flag(&run.arguments, 't') => {
                let key = values_of(&run.arguments, "-f").next().unwrap_or_default();
                if self.disk.can_look() && self.disk.resolve(key, site).is_file() {
                    self.overwrite(&subject(), key, UNKNOWN_NAME, site);
                }
            }
            "cp" | "mv" if !has_flag(&run.arguments, 'n') && !has_flag(&run.arguments, 't') => {
                let operands = operands(&run.arguments);
                let Some((destination, sources)) = operands.split_last() else {
                    return;
                };
                let text = if sources == ["/dev/null"] {
                    String::new()
                } else {
                    UNKNOWN.into()
                };
                self.overwrite(&subject(), destination, &text, site);
                if run.program == "mv" {
                    for source in sources {
                        self.change(&run.program, source, site);
                    }
                    self.disk.note_move(sources, destination, site);
                }
            }
            // `crontab -l | …` keeps the old jobs, and gives text that we do not know.
            "crontab"
                if run
                    .input
                    .as_ref()
                    .is_some_and(|jobs| !jobs.contains(UNKNOWN)) =>
            {
                self.report(BUNDLED.named("schedule-delete"), &subject(), Stake::Unseen);
            }
            "sed" if has_flag(&run.arguments, 'i') => {
                self.change(
                    &subject(),
                    operands(&run.arguments).last().unwrap_or(&""),
                    site,
                );
            }
            "dd" => {
                let wipes = run
                    .arguments
                    .iter()
                    .any(|word| word.starts_with("if=/dev/"));
                if let Some(path) = run
                    .arguments
                    .iter()
                    .find_map(|word| word.strip_prefix("of="))
                {
                    let destroys = wipes && self.disk.resolve(path, site).is_file();
                    self.overwrite(
                        &subject(),
                        path,
                        &if destroys {
                            String::new()
                        } else {
                            UNKNOWN.into()
                        },
                        site,
                    );
                }
            }
            _ => {}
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
        let names_it = |rule: &&Rule| {
            names_path(rule, &path) || names_path(rule, Path::new(&site.join(written)))
        };
        let rule = BUNDLED.rules.iter().find(names_it);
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

pub fn names_path(rule: &Rule, path: &Path) -> bool {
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
