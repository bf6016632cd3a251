//! What a check is held against: one program, tool or file change of a call.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::base::files::has_wildcard;
use crate::base::{files, text};
use crate::model::effects::disk::is_exact;
use crate::model::effects::git::checkout_of;
use crate::model::effects::well_known::is_secret_file;
use crate::model::effects::{Act, Call, Effect, Operation, Run, Source, Target, UNKNOWN};

const MAX_COMPARED_BYTES: u64 = 8 << 20;
/// Where hosts have the agent keep its plans and notes, from the home folder.
const HOSTS_OWN_FOLDERS: [&str; 2] = [".claude/plans", ".claude/projects"];

/// One operation of a call, or the tool itself if it has none. What is slow to find out is found when first needed.
pub struct Step<'c> {
    pub call: &'c Call,
    pub index: usize,
    pub operation: Option<&'c Operation>,
    /// Those that are not done to a file.
    pub acts: Vec<Act>,
    pub files: Vec<File<'c>>,
    other_files: OnceCell<Vec<File<'static>>>,
    branches: OnceCell<Vec<String>>,
    place: OnceCell<Place>,
    text: OnceCell<String>,
}

/// A file that a step reads, changes, commits or only names.
pub struct File<'c> {
    pub place: Place,
    pub effect: Option<&'c Effect>,
    added: OnceCell<String>,
}

pub struct Place {
    pub path: PathBuf,
    checkout: OnceCell<Option<PathBuf>>,
}

#[derive(Clone, Copy)]
pub struct Subject<'s> {
    pub step: &'s Step<'s>,
    pub file: Option<&'s File<'s>>,
    /// It is looked up only for a check that names branches.
    pub branch: Option<&'s str>,
}

impl<'c> Step<'c> {
    pub fn all_of(call: &'c Call) -> Vec<Self> {
        if call.operations().is_empty() {
            return vec![Self::new(call, 0, None)];
        }
        let operations = call.operations().iter().enumerate();
        operations
            .map(|(index, operation)| Self::new(call, index, Some(operation)))
            .collect()
    }

    fn new(call: &'c Call, index: usize, operation: Option<&'c Operation>) -> Self {
        let (mut acts, mut files) = (Vec::new(), Vec::new());
        for effect in operation.iter().flat_map(|operation| &operation.effects) {
            let Some(path) = effect.file() else {
                acts.push(effect.act);
                continue;
            };
            let mut paths = vec![path.to_owned()];
            if has_wildcard(&effect.written)
                || effect.written.contains('{')
                || effect.act == Act::Read
            {
                paths = call.disk().targets(&effect.written, &effect.site);
            } else if effect.act == Act::Replace && !effect.sources.is_empty() && path.is_dir() {
                let names = effect
                    .sources
                    .iter()
                    .filter_map(|source| Path::new(source).file_name());
                paths = names.map(|name| path.join(name)).collect();
            }
            files.extend(paths.into_iter().map(|path| File::new(path, Some(effect))));
        }
        Self {
            call,
            index,
            operation,
            acts,
            files,
            other_files: OnceCell::new(),
            branches: OnceCell::new(),
            place: OnceCell::new(),
            text: OnceCell::new(),
        }
    }

    pub fn run(&self) -> Option<&'c Run> {
        self.operation?.run()
    }

    fn effects(&self) -> &'c [Effect] {
        self.operation.map_or(&[], |operation| &operation.effects)
    }

    /// The files in its commit, or else those among its arguments.
    pub(super) fn other_files(&self) -> &[File<'c>] {
        self.other_files.get_or_init(|| {
            let paths = match self.run() {
                Some(_) if self.acts.contains(&Act::Commit) => {
                    self.call.committed_files(self.index)
                }
                Some(run) => self.call.files_named_by(run),
                None => Vec::new(),
            };
            paths
                .into_iter()
                .map(|path| File::new(path, None))
                .collect()
        })
    }

    /// Those that it acts on, or else the one that is checked out.
    pub fn branches(&self) -> &[String] {
        self.branches.get_or_init(|| {
            let mut names = Vec::new();
            for effect in self.effects() {
                if let Target::Branch(name) = &effect.target
                    && !names.contains(name)
                {
                    names.push(name.clone());
                }
            }
            if names.is_empty() && !self.acts.iter().any(|act| act.is_on_branch()) {
                names.extend(
                    self.call.disk().branch_at(
                        &self
                            .files
                            .first()
                            .map_or(self.place(), |file| &file.place)
                            .path,
                    ),
                );
            }
            names
        })
    }

    /// The folder where it runs.
    pub fn place(&self) -> &Place {
        self.place.get_or_init(|| {
            let site = self
                .effects()
                .first()
                .map(|effect| &effect.site)
                .or(self.run().map(|run| &run.site));
            let site = site.filter(|site| !site.is_remote);
            Place::new(match site {
                Some(site) => self.call.disk().resolve("./", site),
                None => files::real_path(&self.call.folder()),
            })
        })
    }

    /// The command with its variables and message, the inline code, or the tool's arguments.
    pub(super) fn text(&self) -> &str {
        self.text.get_or_init(|| {
            let mut lines = String::new();
            match self.operation.map(|operation| &operation.source) {
                Some(Source::Program(run)) => {
                    // `pytest` is also `python -m pytest`, but not all of a `bash -c` that it is a part of.
                    let own = run.line();
                    let mut parts: Vec<_> = run.and_wrappers().map(Run::line).collect();
                    parts.retain(|line| {
                        line.strip_suffix(&own)
                            .is_some_and(|start| !start.contains([';', '&', '|', '\n']))
                    });
                    parts.extend(self.call.message_of(self.index));
                    parts.extend(run.input.clone());
                    lines = parts.join("\n");
                }
                Some(Source::Code(code)) => lines += code,
                Some(Source::Tool) | None => {
                    write_arguments("", &self.call.tool().params, &mut lines)
                }
                Some(_) => {}
            }
            self.people()
                .iter()
                .fold(lines, |lines, person| format!("{lines}\nto: {person}"))
        })
    }

    /// The people that it sends something to, or shares something with.
    pub fn people(&self) -> Vec<&'c str> {
        let lists = self
            .effects()
            .iter()
            .filter_map(|effect| match &effect.target {
                Target::Name(names) if effect.act != Act::Fetch => Some(names),
                _ => None,
            });
        lists
            .flat_map(|names| names.split(','))
            .map(str::trim)
            .collect()
    }
}

/// Each value stands by itself, and again after its name, so that a pattern can have either.
fn write_arguments(name: &str, value: &Value, lines: &mut String) {
    match value {
        Value::Object(members) => members
            .iter()
            .for_each(|(name, value)| write_arguments(name, value, lines)),
        Value::Array(items) => items
            .iter()
            .for_each(|item| write_arguments(name, item, lines)),
        Value::Null => {}
        Value::String(text) => {
            *lines += &format!(
                "{text}\n{name}: {}\n",
                text.lines().next().unwrap_or_default()
            )
        }
        other => *lines += &format!("{name}: {other}\n"),
    }
}

impl Place {
    fn new(path: PathBuf) -> Self {
        Self {
            path,
            checkout: OnceCell::new(),
        }
    }

    pub fn checkout(&self) -> Option<&Path> {
        self.checkout
            .get_or_init(|| checkout_of(&self.path).map(files::real_path))
            .as_deref()
    }
}

impl<'c> File<'c> {
    fn new(path: PathBuf, effect: Option<&'c Effect>) -> Self {
        Self {
            place: Place::new(path),
            effect,
            added: OnceCell::new(),
        }
    }

    pub fn is_changed(&self) -> bool {
        self.effect.is_some_and(|effect| effect.act.changes_files())
    }

    /// What is done to it. A write makes a new file, or edits one that is there.
    pub fn acts(&self, call: &Call) -> &'static [Act] {
        let is_there = || call.surroundings().may_look && self.place.path.exists();
        let is_new = || {
            call.surroundings().may_look && is_exact(&self.place.path) && !self.place.path.exists()
        };
        match self
            .effect
            .map(|effect| (effect.act, effect.replacements.as_slice()))
        {
            Some((Act::Read, _)) if is_secret_file(&self.place.path) => {
                &[Act::Read, Act::PrintSecret]
            }
            Some((Act::Read, _)) => &[Act::Read],
            Some((Act::Create, _)) if is_there() => &[],
            Some((Act::Replace, _)) if is_there() => &[Act::Replace, Act::Edit],
            Some((Act::Create | Act::Replace, _)) => &[Act::Create],
            Some((Act::Edit, [(old, _)])) if old.is_empty() && is_new() => &[Act::Create],
            Some((Act::Edit, _)) => &[Act::Edit],
            Some((Act::Delete, _)) => &[Act::Delete],
            Some((Act::Move, _)) => &[Act::Move],
            _ => &[],
        }
    }

    /// Whether it is a temporary file, or one of the agent's own plans and notes.
    pub fn is_scratch(&self, call: &Call) -> bool {
        let (disk, path) = (call.disk(), &self.place.path);
        let is_under = |base: &Option<PathBuf>, folder| {
            base.as_ref()
                .is_some_and(|base| path.starts_with(base.join(folder)))
        };
        let is_note = is_under(&disk.around().workspace, "memory")
            && path.extension().is_some_and(|kind| kind == "md");
        is_note
            || HOSTS_OWN_FOLDERS
                .iter()
                .any(|folder| is_under(&disk.around().home, folder))
            || disk.is_temporary(path, false)
    }

    /// All that the call shows of what it writes there.
    pub(super) fn written(&self) -> Option<&'c str> {
        self.effect?.text.as_deref()
    }

    /// The lines of that which are not there already.
    pub(super) fn added(&self, call: &Call) -> Option<&str> {
        let written = self.written()?;
        if self.effect?.act != Act::Replace
            || !call.surroundings().may_look
            || !self.place.path.is_file()
        {
            return Some(written);
        }
        Some(self.added.get_or_init(|| {
            let old = files::read_text(&self.place.path, MAX_COMPARED_BYTES)
                .ok()
                .flatten();
            text::new_lines(&old.unwrap_or_default(), written).join("\n")
        }))
    }
}

impl<'s> Subject<'s> {
    fn own_place(&self) -> &'s Place {
        self.file
            .map_or_else(|| self.step.place(), |file| &file.place)
    }

    /// Its file, or else the folder where it runs.
    pub fn place(&self) -> &'s Path {
        &self.own_place().path
    }

    pub fn checkout(&self) -> Option<&'s Path> {
        self.own_place().checkout()
    }

    pub(super) fn home(&self) -> Option<&'s Path> {
        self.step.call.disk().around().home.as_deref()
    }

    /// Names what is done and to what, so that calls of one kind have one name: `git push main`, `edit src/a.rs`.
    pub fn label(&self) -> String {
        let (step, mut words) = (self.step, Vec::new());
        match (self.file.and_then(|file| file.effect), step.run()) {
            (Some(effect), _) if effect.act == Act::Replace => words.push(Act::Edit.to_string()),
            (Some(effect), _) => words.push(effect.act.to_string()),
            (None, Some(run)) => words.push(run.command_name()),
            (None, None) => words.extend(
                [step.call.tool().name.as_str()]
                    .into_iter()
                    .chain(step.call.tool().action_word())
                    .map(Into::into),
            ),
        }
        let is_worse =
            |act: &&Act| matches!(act, Act::ForcePush | Act::RewriteHistory | Act::Discard);
        words.extend(
            step.acts
                .iter()
                .filter(is_worse)
                .map(|act| format!("({act})")),
        );
        words.extend(
            self.file
                .map(|file| step.call.disk().shown(&file.place.path)),
        );
        words.extend(self.branch.into_iter().chain(step.people()).map(Into::into));
        words.join(" ").replace(UNKNOWN, "…")
    }
}
