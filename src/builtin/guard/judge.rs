//! Goes through what a script would do, and collects the rules that it meets.

use std::rc::Rc;

use super::files::Disk;
use super::risk::{Risk, Stake};
use super::rules::{self, BUNDLED, GuardRule, Loss};
use super::throwaway;
use crate::base::language::{Language, Text};
use crate::base::{redact, text};
use crate::model::effects::shell::arguments::{after_options, is_in, operands, values_of};
use crate::model::effects::shell::programs::{self, CodeLanguage, Kind};
use crate::model::effects::shell::{self, Run, Site, UNKNOWN};
use crate::model::effects::{self, Act, Effect, Operation, Source, pattern};

/// A question with more would not be read.
const MAX_RISKS: usize = 5;
const MAX_SHOWN_CHARS: usize = 200;
/// Inline code can start shells that start inline code.
const MAX_SCRIPTS: usize = 32;
/// The options with which programs of any kind take SQL.
const SQL_OPTIONS: &str = "--command --sql --query --query-string --execute";

pub struct Judge<'a> {
    pub disk: Disk<'a>,
    pub guarded: Rc<[GuardRule<'a>]>,
    pub allowed: Vec<GuardRule<'a>>,
    pub risks: Vec<Risk>,
    pub scripts: usize,
}

impl Judge<'_> {
    /// With `is_guess`, the text may not be shell at all.
    pub fn script(&mut self, script: &str, site: &Site, is_guess: bool) {
        self.scripts += 1;
        if self.scripts > MAX_SCRIPTS {
            return self.report(rules::named("unreadable"), script, Stake::Unseen);
        }
        self.operations(&effects::script_operations(script, site), script, is_guess);
    }

    /// `subject` names the script or the tool that they are from.
    pub fn operations(&mut self, operations: &[Operation], subject: &str, is_guess: bool) {
        for Operation { source, effects } in operations {
            match source {
                _ if self.is_full() => break,
                Source::Program(run)
                    if run.only_explains() || self.is_allowed(&run.program, &run.arguments) => {}
                Source::Program(run) => {
                    self.match_rules(&self.guarded.clone(), run, effects);
                    let known = self.risks.len();
                    self.acts(effects, &|| run.to_string());
                    if self.risks.len() == known {
                        self.match_rules(&BUNDLED, run, effects);
                    }
                    self.file_changes(&|_| run.to_string(), source, effects);
                    self.code_in(run);
                }
                Source::Redirect => {
                    self.file_changes(&|effect| format!("> {}", effect.target), source, effects)
                }
                Source::Tool => {
                    self.acts(effects, &|| subject.into());
                    self.file_changes(
                        &|effect| format!("{subject} {}", effect.target),
                        source,
                        effects,
                    );
                }
                Source::Unparsable if !is_guess => {
                    self.report(rules::named("unreadable"), subject, Stake::Unseen)
                }
                Source::Unparsable | Source::Hidden => {}
            }
        }
    }

    pub fn is_full(&self) -> bool {
        self.risks.len() >= MAX_RISKS
    }

    pub fn is_allowed(&self, program: &str, arguments: &[String]) -> bool {
        rules::patterns_for(&self.allowed, program)
            .into_iter()
            .any(|(_, wanted)| pattern::covers(wanted, arguments))
    }

    /// Judges the SQL, the script or the jobs that a program is given.
    fn code_in(&mut self, run: &Run) {
        // `crontab -l | …` keeps the old jobs, and gives text that we do not know.
        if run.program == "crontab"
            && run
                .input
                .as_ref()
                .is_some_and(|jobs| !jobs.contains(UNKNOWN))
        {
            self.report(
                rules::named("schedule-delete"),
                &run.to_string(),
                Stake::Unseen,
            );
        }
        match programs::kind(&run.program) {
            Kind::Interpreter { language, .. } => self.interpreter(run, language),
            Kind::Terminal => {
                for keys in run.arguments.iter().filter(|word| word.contains(' ')) {
                    self.sql(keys);
                }
            }
            Kind::Other => {
                for sql in values_of(&run.arguments, SQL_OPTIONS) {
                    self.sql(sql);
                }
                if run
                    .arguments
                    .iter()
                    .any(|word| word == "--stdin" || word == "dbshell")
                {
                    self.sql(run.input.as_deref().unwrap_or_default());
                }
            }
            _ => {}
        }
    }

    fn interpreter(&mut self, run: &Run, language: CodeLanguage) {
        if language == CodeLanguage::Sql && is_in(programs::FILE_DATABASES, &run.program) {
            let database = operands(&run.arguments)
                .first()
                .copied()
                .unwrap_or(":memory:");
            let path = self.disk.resolve(database, &run.site);
            if database == ":memory:" || !self.disk.is_precious(&path, run.site.is_remote) {
                return;
            }
        }
        for code in programs::code_of(run) {
            match language {
                CodeLanguage::Sql
                    if throwaway::names_database(run) && throwaway::stays_in_database(code) => {}
                CodeLanguage::Sql => self.sql_at(code, throwaway::is_on_this_machine(run)),
                CodeLanguage::Script => self.code(code, &run.site),
                CodeLanguage::Redis => self.redis(code),
            }
        }
        // `python manage.py flush`, `python -m alembic downgrade` and `php artisan db:wipe`.
        if language == CodeLanguage::Script
            && let Some((script, arguments)) =
                after_options(&run.arguments, "-c -e --eval", 0).split_first()
        {
            let program = shell::program_name(script);
            let inner = Run {
                program,
                arguments: arguments.into(),
                input: None,
                site: run.site.clone(),
            };
            if !self.is_allowed(&inner.program, arguments) {
                self.match_rules(&self.guarded.clone(), &inner, &[]);
                self.match_rules(&BUNDLED, &inner, &[]);
            }
        }
    }

    pub fn match_rules(&mut self, rulebook: &[GuardRule], run: &Run, effects: &[Effect]) {
        for (rule, wanted) in rules::patterns_for(rulebook, &run.program) {
            if !pattern::starts(wanted, &run.arguments)
                || rule.excepts(&run.arguments)
                || self.is_off(rule)
            {
                continue;
            }
            let stake = match rule.loses {
                None | Some(Loss::Content) => Stake::Unseen,
                Some(loss @ (Loss::NamedFiles | Loss::ExistingFiles)) => {
                    self.named_files(run, effects, loss == Loss::ExistingFiles)
                }
                Some(Loss::NamedContainers) if throwaway::names_containers(run) => Stake::Nothing,
                Some(Loss::ComposeProject) if throwaway::names_compose_project(run) => {
                    Stake::Nothing
                }
                Some(Loss::NamedDatabase) if throwaway::names_database(run) => Stake::Nothing,
                Some(Loss::CurrentDatabase) if throwaway::is_current_database(run) => {
                    Stake::Nothing
                }
                Some(
                    Loss::NamedContainers
                    | Loss::ComposeProject
                    | Loss::NamedDatabase
                    | Loss::CurrentDatabase,
                ) => Stake::Unseen,
                Some(Loss::BranchCommits) => self.disk.unmerged(run),
                Some(loss) => self.disk.uncommitted(loss, run),
            };
            if !matches!(stake, Stake::Nothing) {
                return self.report(rule, &run.to_string(), stake);
            }
        }
    }

    fn named_files(&mut self, run: &Run, effects: &[Effect], must_exist: bool) -> Stake {
        let site = effects.first().map_or(&run.site, |effect| &effect.site);
        let mut words = Vec::new();
        for effect in effects
            .iter()
            .filter(|effect| effect.act.changes_files() && effect.act != Act::Create)
        {
            let path = self.disk.resolve(&effect.target, site);
            if must_exist
                && !(self.disk.can_look()
                    && path
                        .read_dir()
                        .is_ok_and(|mut entries| entries.next().is_some()))
            {
                continue;
            }
            // An edit goes through a link, where a deletion takes only the link.
            let is_through_link = effect.act == Act::Edit && path.is_symlink();
            words.push(if is_through_link {
                self.disk
                    .behind_link(&path, site)
                    .to_string_lossy()
                    .into_owned()
            } else {
                effect.target.clone()
            });
        }
        self.disk
            .deleted(&words.iter().map(String::as_str).collect::<Vec<_>>(), site)
    }

    /// Judges what the tables of effects know, whichever program or tool does it.
    pub fn acts(&mut self, effects: &[Effect], subject: &dyn Fn() -> String) {
        for rule in BUNDLED.iter().filter(|rule| !rule.acts.is_empty()) {
            if let Some(effect) = effects
                .iter()
                .find(|effect| rule.acts.contains(&effect.act))
            {
                let stake = effect.count.map_or(Stake::Unseen, |count| {
                    Stake::Seen(self.disk.language().count(Text::Mails, count))
                });
                self.report(rule, &subject(), stake);
            }
        }
    }

    fn is_off(&self, rule: &GuardRule) -> bool {
        self.disk
            .policy
            .allow_rules
            .iter()
            .any(|name| name == rule.name)
    }

    pub fn report(&mut self, rule: &GuardRule, subject: &str, stake: Stake) {
        let language = self.disk.language();
        let loss = match stake {
            _ if self.is_full() || self.is_off(rule) => return,
            Stake::Nothing => return,
            Stake::Unseen => None,
            Stake::Seen(loss) => Some(shown(&loss)),
        };
        if !self
            .risks
            .iter()
            .any(|known| known.rule == rule.name && known.loss == loss)
        {
            self.risks.push(Risk {
                rule: rule.name.into(),
                subject: shown(subject),
                reason: shown(if language == Language::Zh {
                    rule.zh
                } else {
                    rule.reason
                }),
                language,
                loss,
            });
        }
    }
}

fn shown(text: &str) -> String {
    let masked = redact::mask(text.trim()).replace(UNKNOWN, "…");
    text::one_line(&text::clip(&masked, MAX_SHOWN_CHARS)).into_owned()
}
