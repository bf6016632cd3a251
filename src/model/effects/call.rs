//! The one reading of a tool call.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use serde_json::Value;

use super::act::Act;
use super::disk::{Disk, Place, Surroundings};
use super::effect::Effect;
use super::git::{self, GitCommand};
use super::ledger::Ledger;
use super::loss::{Backup, Loss};
use super::message::message_of;
use super::operation::Operation;
use super::reader;
use super::shell::Run;
use super::shell::arguments::operands;
use crate::model::conversation::{Action, ToolCall};

/// A tool call with all that it would do, in order.
#[derive(Debug)]
pub struct Call {
    tool: ToolCall,
    place: Place,
    operations: Vec<Operation>,
    ledger: OnceLock<Ledger>,
    backups: OnceLock<Vec<Backup>>,
}

/// The effects of a shell command, in order, wherever it runs.
pub fn of_command(command: &str) -> Vec<Effect> {
    let call = Call::of_command(command, &Surroundings::default());
    call.operations
        .into_iter()
        .flat_map(|operation| operation.effects)
        .collect()
}

impl Call {
    /// Reads a tool call. In a hook, use [`Context::call`](crate::Context::call).
    pub fn read(tool: ToolCall, around: &Surroundings) -> Self {
        let place = Place::new(around.clone());
        Self {
            operations: reader::read(&tool, &Disk::new(&place)),
            tool,
            place,
            ledger: OnceLock::new(),
            backups: OnceLock::new(),
        }
    }

    /// Reads a shell command.
    pub fn of_command(command: &str, around: &Surroundings) -> Self {
        let tool = ToolCall {
            id: String::new(),
            name: "exec".into(),
            params: Value::Null,
            actions: vec![Action::Shell(command.into())],
        };
        Self::read(tool, around)
    }

    /// The call as the host gave it.
    pub fn tool(&self) -> &ToolCall {
        &self.tool
    }

    /// Where it starts.
    pub fn surroundings(&self) -> &Surroundings {
        self.place.given()
    }

    /// The folder where it really runs. A `cd` in a command shows in [`folder_of`](Self::folder_of).
    pub fn folder(&self) -> PathBuf {
        self.disk().lexical(".", &reader::site_of(&self.tool))
    }

    /// The folder where one of its programs runs.
    pub fn folder_of(&self, run: &Run) -> PathBuf {
        self.disk().lexical(".", &run.site)
    }

    /// Its programs, redirections and pieces of inline code.
    pub fn operations(&self) -> &[Operation] {
        &self.operations
    }

    /// Each program that it runs, through wrappers, inner shells and inline code.
    pub fn programs(&self) -> impl Iterator<Item = &Run> {
        self.operations.iter().filter_map(Operation::run)
    }

    /// All that it does.
    pub fn effects(&self) -> impl Iterator<Item = &Effect> {
        self.operations
            .iter()
            .flat_map(|operation| &operation.effects)
    }

    /// The files on this machine that it names and reads.
    pub fn files_read(&self) -> impl Iterator<Item = PathBuf> {
        let reads = self
            .effects()
            .filter(|effect| effect.act == Act::Read && !effect.is_remote());
        reads.flat_map(|effect| self.disk().targets(&effect.written, &effect.site))
    }

    /// Whether one of its effects is this act.
    pub fn does(&self, act: Act) -> bool {
        self.effects().any(|effect| effect.act == act)
    }

    /// Whether one of its programs matches a command pattern, such as `git push --force|-f`.
    pub fn runs(&self, pattern: &str) -> bool {
        self.programs().any(|run| run.matches(pattern))
    }

    /// Whether it is proved to change nothing.
    pub fn only_reads(&self) -> bool {
        let is_harmless = |operation: &Operation| operation.harms.is_empty();
        self.effects().all(|effect| effect.act.only_reads())
            && self.operations.iter().all(is_harmless)
    }

    /// Whether it changes a file that it names, or does one of the kinds of [`Harm`](super::Harm).
    pub fn may_do_harm(&self) -> bool {
        self.effects().any(|effect| effect.act.changes_files())
            || self
                .operations
                .iter()
                .any(|operation| !operation.harms.is_empty())
    }

    /// Whether it starts something that may go on after the host has reported its end.
    pub fn outlives_itself(&self) -> bool {
        (self.programs().any(|run| run.is_in_background) && !self.runs("wait"))
            || self.runs("setsid")
    }

    /// What it would lose. The first use may read folders and ask git, for up to 1.5 s.
    pub fn losses(&self) -> &[Loss] {
        &self.ledger().losses
    }

    /// The files that it would write where there is none yet.
    pub fn new_files(&self) -> impl Iterator<Item = &Path> {
        self.ledger().new_files.iter().map(PathBuf::as_path)
    }

    /// Where it would move files and folders to.
    pub(crate) fn move_destinations(&self) -> &[PathBuf] {
        &self.ledger().move_destinations
    }

    /// The folder where the operation with this index runs git, if it does.
    pub(crate) fn git_folder(&self, index: usize) -> Option<PathBuf> {
        let git = GitCommand::of(self.operations[index].run()?)?;
        Some(self.disk().resolve("./", &git.site))
    }

    /// Says, for each of its [`losses`](Self::losses) in turn, whether a copy is kept. The first hook to say so counts.
    pub fn set_backups(&self, backups: Vec<Backup>) {
        self.backups.get_or_init(|| backups);
    }

    /// What a hook has said of the loss with this index.
    pub fn backup_of(&self, loss: usize) -> Option<Backup> {
        self.backups.get()?.get(loss).copied()
    }

    /// The files that the commit with this index would hold. It asks git.
    pub(crate) fn committed_files(&self, index: usize) -> Vec<PathBuf> {
        self.commit_at(index).into_keys().collect()
    }

    /// Shows `visit` each of those that is text: its path, its content in the commit, and a way to its content in the last one.
    pub(crate) fn read_commit(&self, index: usize, max_bytes: u64, visit: git::Visit) {
        let written = |path: &Path| {
            let effects = self.operations[..index]
                .iter()
                .flat_map(|operation| &operation.effects);
            let texts = effects
                .filter(|effect| effect.file() == Some(path))
                .filter_map(|effect| effect.text.as_deref());
            texts.collect::<String>()
        };
        git::read_commit(self.commit_at(index), max_bytes, &written, visit)
    }

    fn commit_at(&self, index: usize) -> git::Committed {
        let Some(commit) = self.operations[index].run().and_then(GitCommand::of) else {
            return git::Committed::new();
        };
        let earlier = self.operations[..index].iter().filter_map(Operation::run);
        let earlier: Vec<_> = earlier.filter_map(GitCommand::of).collect();
        git::committed_files(&commit, &earlier, &self.ledger().new_files, &self.disk())
    }

    /// The message that the program with this index is given, if it is of a kind that takes one.
    pub(crate) fn message_of(&self, index: usize) -> Option<String> {
        message_of(
            self.operations[index].run()?,
            &self.operations[..index],
            &self.disk(),
        )
    }

    /// The arguments of one of its programs that name a file, whatever it does with them.
    pub(crate) fn files_named_by(&self, run: &Run) -> Vec<PathBuf> {
        let disk = self.disk();
        let site = GitCommand::of(run).map_or(run.site.clone(), |git| git.site);
        let mut files = Vec::new();
        for word in operands(&run.arguments)
            .into_iter()
            .filter(|word| !word.contains([' ', '\n', ':']))
        {
            let paths = disk.targets(word, &site).into_iter();
            files
                .extend(paths.filter(|path| {
                    word.contains(['/', '.']) || (disk.can_look() && path.exists())
                }));
        }
        files
    }

    /// A look at the files, with a time limit of its own.
    pub(crate) fn disk(&self) -> Disk<'_> {
        Disk::new(&self.place)
    }

    fn ledger(&self) -> &Ledger {
        self.ledger
            .get_or_init(|| Ledger::of(&self.operations, &self.disk()))
    }
}
