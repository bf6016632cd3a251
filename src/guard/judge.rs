//! Goes through what a script would do, and collects the rules that it meets.

use super::files::Disk;
use super::risk::{Risk, Stake};
use super::rules::{BUNDLED, Loss, Rule, Rulebook};
use super::shell::arguments::{after_options, before_dashes, is_in, operands, values_of};
use super::shell::programs::{self, Kind, Language};
use super::shell::{self, Run, Site, Step, UNKNOWN};
use super::{pattern, throwaway};
use crate::{redact, text};

/// A question with more would not be read.
const MAX_RISKS: usize = 5;
const MAX_SHOWN_CHARS: usize = 200;
/// Inline code can start shells that start inline code.
const MAX_SCRIPTS: usize = 32;
/// The options with which programs of any kind take SQL.
const SQL_OPTIONS: &str = "--command --sql --query --query-string --execute";

pub struct Judge<'a> {
    pub disk: Disk<'a>,
    pub guarded: &'a Rulebook,
    pub allowed: &'a Rulebook,
    pub risks: Vec<Risk>,
    pub scripts: usize,
}

impl Judge<'_> {
    /// With `is_guess`, the text may not be shell at all.
    pub fn script(&mut self, script: &str, site: &Site, is_guess: bool) {
        self.scripts += 1;
        if self.scripts > MAX_SCRIPTS {
            return self.report(BUNDLED.named("unreadable"), script, Stake::Unseen);
        }
        let steps = shell::steps(script, site);
        for (index, step) in steps.iter().enumerate() {
            match step {
                _ if self.is_full() => break,
                Step::Run(run) => self.run(run),
                Step::Overwrite { path, text, site } => {
                    // The shell empties the file before `sort notes > notes` reads it.
                    let reads_it = |run: &Run| {
                        programs::reads_files(&run.program) && run.arguments.contains(path)
                    };
                    let is_own_input =
                        matches!(steps[..index].last(), Some(Step::Run(run)) if reads_it(run));
                    self.overwrite(
                        &format!("> {path}"),
                        path,
                        if is_own_input { "" } else { text },
                        site,
                    );
                }
                Step::Append { path, site } => self.change(&format!(">> {path}"), path, site),
                Step::Unparsable if !is_guess => {
                    self.report(BUNDLED.named("unreadable"), script, Stake::Unseen)
                }
                Step::Unparsable | Step::Hidden => {}
            }
        }
    }

    pub fn is_full(&self) -> bool {
        self.risks.len() >= MAX_RISKS
    }

    pub fn is_allowed(&self, program: &str, arguments: &[String]) -> bool {
        self.allowed
            .patterns_for(program)
            .any(|(_, wanted)| pattern::covers(wanted, arguments))
    }

    fn run(&mut self, run: &Run) {
        if only_explains(run) || self.is_allowed(&run.program, &run.arguments) {
            return;
        }
        self.match_rules(self.guarded, run);
        self.match_rules(&BUNDLED, run);
        self.follow_files(run);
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

    fn interpreter(&mut self, run: &Run, language: Language) {
        if language == Language::Sql && is_in("sqlite3 sqlite duckdb", &run.program) {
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
                Language::Sql
                    if throwaway::names_database(run) && throwaway::stays_in_database(code) => {}
                Language::Sql => self.sql(code),
                Language::Script => self.code(code, &run.site),
                Language::Redis => self.redis(code),
            }
        }
        // `python manage.py flush`, `python -m alembic downgrade` and `php artisan db:wipe`.
        if language == Language::Script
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
                self.match_rules(self.guarded, &inner);
                self.match_rules(&BUNDLED, &inner);
            }
        }
    }

    pub fn match_rules(&mut self, rulebook: &Rulebook, run: &Run) {
        for (rule, wanted) in rulebook.patterns_for(&run.program) {
            if !pattern::starts(wanted, &run.arguments)
                || rule.excepts(&run.arguments)
                || self.is_off(rule)
            {
                continue;
            }
            let stake = match rule.loses {
                None | Some(Loss::Content) => Stake::Unseen,
                Some(Loss::NamedFiles) => {
                    self.disk.deleted(&programs::file_operands(run), &run.site)
                }
                Some(Loss::LastFile) => {
                    let last = operands(&run.arguments).last().copied().unwrap_or_default();
                    match last.split_once(':') {
                        Some((_, path)) => self.disk.deleted(&[path], &Site::remote()),
                        None => self.disk.deleted(&[last], &run.site),
                    }
                }
                Some(Loss::FoundFiles) => {
                    let paths = shell::found_paths(run);
                    self.disk.deleted(
                        &paths.iter().map(String::as_str).collect::<Vec<_>>(),
                        &run.site,
                    )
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
                return self.report(
                    rule,
                    &format!("{} {}", run.program, run.arguments.join(" ")),
                    stake,
                );
            }
        }
    }

    fn is_off(&self, rule: &Rule) -> bool {
        self.disk.policy.allow_rules.contains(&rule.name)
    }

    pub fn report(&mut self, rule: &Rule, subject: &str, stake: Stake) {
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
                rule: rule.name.clone(),
                subject: shown(subject),
                reason: shown(&rule.reason),
                loss,
            });
        }
    }
}

fn only_explains(run: &Run) -> bool {
    let arguments = &run.arguments;
    if arguments.last().is_some_and(|word| word == "-h")
        && !is_in("shutdown halt poweroff reboot", &run.program)
    {
        return true;
    }
    let is_inert = |word: &String| {
        let (option, value) = word.split_once('=').unwrap_or((word, ""));
        is_in(
            "--help -help --dry-run --dryrun --dry_run --DryRun --what-if",
            option,
        ) && !is_in("false none", value)
    };
    let options = before_dashes(arguments);
    // Alibaba Cloud writes `--DryRun false`.
    let is_undone = options
        .windows(2)
        .any(|pair| is_inert(&pair[0]) && pair[1] == "false");
    options.iter().any(is_inert) && !is_undone
}

fn shown(text: &str) -> String {
    let masked = redact::mask(text.trim()).replace(UNKNOWN, "…");
    text::one_line(&text::clip(&masked, MAX_SHOWN_CHARS)).into_owned()
}
