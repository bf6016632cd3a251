//! Reads a shell script, and the code that its programs are given.

use std::fs::File;
use std::io::Read;
use std::sync::Arc;

use super::inline::Database;
use super::list::{List, count_mail};
use crate::base::files;
use crate::model::effects::act::Act;
use crate::model::effects::code::script::{Statement, statements};
use crate::model::effects::code::sql;
use crate::model::effects::effect::Effect;
use crate::model::effects::git::GitCommand;
use crate::model::effects::operation::{Operation, Source};
use crate::model::effects::shell::arguments::{after_options, is_in, operands_beside, values_of};
use crate::model::effects::shell::programs::{self as syntax, CodeLanguage, FILE_DATABASES, Kind};
use crate::model::effects::shell::{self, Run, Site, Step, TO_THE_END, UNKNOWN};
use crate::model::effects::{harms, patch, programs, throwaway};

/// Inline code can start shells that start inline code.
const MAX_SCRIPTS: usize = 32;
/// A dump drops its first table long before this.
const MAX_SQL_FILE_BYTES: u64 = 64 << 10;
/// The options with which programs of any kind take SQL.
const SQL_OPTIONS: &str = "--command --sql --query --query-string --execute";

#[derive(Clone, Copy, PartialEq)]
pub enum Certainty {
    IsShell,
    /// It may be in another language, so it is no concern if it cannot be parsed.
    MayBeShell,
}

impl List<'_> {
    pub fn script(&mut self, script: &str, site: &Site, certainty: Certainty) {
        self.scripts += 1;
        if self.scripts > MAX_SCRIPTS {
            return self.unparsable(site);
        }
        let first = self.operations.len();
        // For each step, the index of its first operation.
        let mut starts = Vec::new();
        for step in shell::steps(script, site) {
            starts.push(self.operations.len());
            let (source, effect) = match step {
                Step::Run(run) => {
                    self.program(run);
                    continue;
                }
                Step::Unparsable => {
                    if certainty == Certainty::IsShell {
                        self.unparsable(site);
                    }
                    continue;
                }
                Step::Overwrite { path, text, site } => {
                    let text = if self.is_last_input(&path) { "" } else { &text };
                    (
                        Source::Redirect,
                        Effect::new(Act::Replace, &*path, &site).with_text(Some(text)),
                    )
                }
                Step::Append { path, text, site } => {
                    (Source::Redirect, Effect::appending(path, &text, &site))
                }
                Step::Input { path, site } => {
                    (Source::Redirect, Effect::new(Act::Read, path, &site))
                }
                Step::Hidden => (Source::Hidden, Effect::new(Act::Run, "", site)),
            };
            self.push(Operation::new(source, vec![effect]));
        }
        if certainty == Certainty::IsShell {
            self.note_proofs(first, &starts);
        }
    }

    /// Turns what the script's steps know of their success into indexes of operations.
    fn note_proofs(&mut self, first: usize, starts: &[usize]) {
        let end = self.operations.len();
        for index in first..end {
            let operation = &self.operations[index];
            let Some(run) = operation.run() else { continue };
            self.operations[index].proved_until = match operation.parent {
                // As `pytest` in `python -m pytest`.
                Some(parent) if run.wrapper.is_some() && parent + 1 == index => {
                    self.operations[parent].proved_until
                }
                Some(_) => 0,
                None if run.proved_until == TO_THE_END => TO_THE_END,
                None => starts.get(run.proved_until).copied().unwrap_or(end),
            };
        }
    }

    fn unparsable(&mut self, site: &Site) {
        let mut operation = Operation::new(Source::Unparsable, Vec::new());
        operation.add_harm(harms::UNREADABLE, site);
        self.push(operation);
    }

    /// The shell empties the file before `sort notes > notes` reads it.
    fn is_last_input(&self, path: &String) -> bool {
        let last = self.operations.last().and_then(Operation::run);
        last.is_some_and(|run| syntax::reads_files(&run.program) && run.arguments.contains(path))
    }

    fn program(&mut self, mut run: Run) {
        if run.only_explains() {
            self.push(Operation::new(Source::Program(run), Vec::new()));
            return;
        }
        if GitCommand::of(&run).is_some_and(|git| git.skips_hooks()) {
            run.implied.push("--no-verify".into());
        }
        let (mut effects, mut harms) = programs::effects_and_harms(&run);
        count_mail(&mut effects, || ids_in(&run));
        if run.program == "apply_patch" {
            effects = patch_effects(&run);
        }
        // `crontab -l | …` keeps the old jobs, and gives text that we do not know.
        if run.program == "crontab"
            && run
                .input
                .as_ref()
                .is_some_and(|jobs| !jobs.contains(UNKNOWN))
        {
            harms.push(harms::SCHEDULE_DELETE);
        }
        let kind = syntax::kind(&run.program);
        if matches!(
            kind,
            Kind::Interpreter {
                language: CodeLanguage::Sql,
                ..
            }
        ) {
            let code = sql_of(&run);
            if !code.is_empty() && code.into_iter().all(sql::is_understood) {
                effects.retain(|effect| effect.act != Act::Run);
            }
        }
        let has_code = matches!(
            kind,
            Kind::Interpreter { .. } | Kind::Terminal | Kind::Other
        );
        let with_code = has_code.then(|| run.clone());
        let site = run.site.clone();
        let mut operation = Operation::new(Source::Program(run), effects);
        harms
            .into_iter()
            .for_each(|harm| operation.add_harm(harm, &site));
        let index = self.push(operation);
        if let Some(run) = with_code {
            let outer = self.parent.replace(index);
            self.code_in(&run, kind);
            self.parent = outer;
        }
    }

    fn code_in(&mut self, run: &Run, kind: Kind) {
        match kind {
            Kind::Interpreter {
                language: CodeLanguage::Sql,
                ..
            } => self.sql_client(run),
            Kind::Interpreter {
                language: CodeLanguage::Redis,
                ..
            } => {
                syntax::code_of(run)
                    .into_iter()
                    .for_each(|code| self.redis(code));
            }
            Kind::Interpreter { .. } => {
                syntax::code_of(run)
                    .into_iter()
                    .for_each(|code| self.inline_script(code, &run.site));
                self.script_file(run);
            }
            Kind::Terminal => {
                for keys in run.arguments.iter().filter(|word| word.contains(' ')) {
                    self.sql(keys, Database::Unknown);
                }
            }
            _ => {
                let reads_sql = run
                    .arguments
                    .iter()
                    .any(|word| word == "--stdin" || word == "dbshell");
                let input = if reads_sql {
                    run.input.as_deref()
                } else {
                    None
                };
                for sql in values_of(&run.arguments, SQL_OPTIONS).chain(input) {
                    self.sql(sql, Database::Unknown);
                }
            }
        }
    }

    fn sql_client(&mut self, run: &Run) {
        let from_disk = self.sql_file_of(run);
        for code in sql_of(run).into_iter().chain(from_disk.as_deref()) {
            let database = match database_file(run) {
                Some(":memory:") => return,
                Some(file) => Database::File(file, &run.site),
                None if throwaway::names_database(run) && throwaway::stays_in_database(code) => {
                    Database::Throwaway
                }
                None if throwaway::is_on_this_machine(run) => Database::Local,
                None => Database::Unknown,
            };
            self.sql(code, database);
        }
    }

    /// The start of the `.sql` file that a client is given, by an option, by `<` or through `cat`.
    fn sql_file_of(&self, run: &Run) -> Option<String> {
        let named = values_of(&run.arguments, "-f --file").next();
        let path = match named {
            Some(_) if run.site.is_remote => return None,
            Some(file) => self.disk.resolve(file, &run.site),
            // The client may be wrapped, as by `docker exec` and `sudo`.
            None => {
                let recent = self
                    .operations
                    .iter()
                    .rev()
                    .take(4)
                    .flat_map(|operation| &operation.effects);
                let mut reads =
                    recent.filter(|effect| effect.act == Act::Read && !effect.is_remote());
                reads.find_map(Effect::file)?.into()
            }
        };
        let has_other_code = sql_of(run).iter().any(|code| !code.starts_with(UNKNOWN));
        if has_other_code || !self.disk.can_look() || path.extension()? != "sql" || !path.is_file()
        {
            return None;
        }
        let mut start = Vec::new();
        File::open(path)
            .ok()?
            .take(MAX_SQL_FILE_BYTES)
            .read_to_end(&mut start)
            .ok()?;
        Some(files::decode(&start))
    }

    /// As in `python manage.py flush`, `python -m alembic downgrade` and `php artisan db:wipe`.
    fn script_file(&mut self, interpreter: &Run) {
        let words = after_options(&interpreter.arguments, "-c -e --eval", 0);
        let Some((script, arguments)) = words.split_first() else {
            return;
        };
        let mut run = Run::new(script, arguments, &interpreter.site);
        run.wrapper = Some(Arc::new(interpreter.clone()));
        let harms = programs::harms_of(&run, false);
        let mut operation = Operation::new(Source::Program(run), Vec::new());
        harms
            .into_iter()
            .for_each(|harm| operation.add_harm(harm, &interpreter.site));
        self.push(operation);
    }

    pub fn inline_script(&mut self, text: &str, site: &Site) {
        let source: Arc<str> = text.into();
        let on_file = |act, path: String| vec![Effect::new(act, path, site)];
        for statement in statements(text) {
            let (effects, harm) = match statement {
                Statement::Harm(harm) => (Vec::new(), Some(harm)),
                Statement::Delete(harm, path) => (on_file(Act::Delete, path), Some(harm)),
                Statement::Write(path) => (on_file(Act::Replace, path), None),
                Statement::Append(path) => (on_file(Act::Edit, path), None),
                Statement::Copy { from, to, moves } => {
                    (Effect::copy(&from, &to, moves, site), None)
                }
                Statement::Sql(sql) => {
                    self.sql(&sql, Database::Unknown);
                    continue;
                }
                Statement::Shell(command) => {
                    self.script(&command, site, Certainty::MayBeShell);
                    continue;
                }
            };
            let mut operation = Operation::new(Source::Code(source.clone()), effects);
            if let Some(harm) = harm {
                operation.add_harm(harm, site);
            }
            self.push(operation);
        }
    }
}

/// An id has a digit, and a subcommand or a label has none.
fn ids_in(run: &Run) -> usize {
    let is_id = |word: &&str| {
        word.contains(|c: char| c.is_ascii_digit())
            && word.chars().all(|c| c.is_ascii_alphanumeric())
    };
    run.arguments
        .iter()
        .flat_map(|word| word.split(','))
        .filter(is_id)
        .count()
}

fn database_file(run: &Run) -> Option<&str> {
    let operands = operands_beside(&run.arguments, "-cmd -init -separator -nullvalue");
    is_in(FILE_DATABASES, &run.program).then(|| operands.first().copied().unwrap_or(":memory:"))
}

fn sql_of(run: &Run) -> Vec<&str> {
    let file = database_file(run);
    let mut code = syntax::code_of(run);
    let is_option = |word: &str| word.starts_with('-') && !word.contains(' ');
    code.retain(|word| Some(*word) != file && !is_option(word));
    code
}

/// Codex's models also call their patch tool from the shell.
fn patch_effects(run: &Run) -> Vec<Effect> {
    let text = run
        .input
        .as_ref()
        .or(run.arguments.first())
        .map_or("", String::as_str);
    patch::changes(text)
        .iter()
        .flat_map(|change| change.effects(&run.site))
        .collect()
}
