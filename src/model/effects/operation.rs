//! One step of a call.

use std::sync::Arc;

use super::act::Act;
use super::effect::Effect;
use super::harms::Harm;
use super::shell::{Run, Site};

/// One program, redirection, tool or piece of inline code, with what it does.
#[derive(Debug)]
#[non_exhaustive]
pub struct Operation {
    /// What it is.
    pub source: Source,
    /// What it does. None means that it only looks.
    pub effects: Vec<Effect>,
    /// The kinds of harm that it may do, the most exact one first. [`Call::losses`](super::Call::losses) says what is at stake.
    pub harms: Vec<&'static Harm>,
    /// The index of the operation whose code this one was found in.
    pub(crate) parent: Option<usize>,
    /// The operations before this index run only if it succeeds. `usize::MAX` says that of the whole call's success.
    pub(crate) proved_until: usize,
}

/// What an operation is.
#[derive(Debug)]
#[non_exhaustive]
#[expect(clippy::large_enum_variant, reason = "nearly all are programs")]
pub enum Source {
    /// A program. One that it wraps, as `sudo` does, is the next operation.
    Program(Run),
    /// `<`, `>`, `>>` or `tee`.
    Redirect,
    /// The tool itself, with no shell.
    Tool,
    /// A statement in this SQL or inline script.
    Code(Arc<str>),
    /// Something that is known only at run time, as in `$cmd` or `curl … | sh`.
    Hidden,
    /// Text that is no valid shell, or is past a limit.
    Unparsable,
}

impl Operation {
    pub(super) fn new(source: Source, effects: Vec<Effect>) -> Self {
        Self {
            source,
            effects,
            harms: Vec::new(),
            parent: None,
            proved_until: 0,
        }
    }

    /// Whether it must have succeeded if the whole call has.
    pub(crate) fn is_proved_by_success(&self) -> bool {
        self.proved_until == usize::MAX || matches!(self.source, Source::Tool)
    }

    /// The program, if it is one.
    pub fn run(&self) -> Option<&Run> {
        match &self.source {
            Source::Program(run) => Some(run),
            _ => None,
        }
    }

    /// Whether one of its effects is this act.
    pub fn does(&self, act: Act) -> bool {
        self.effects.iter().any(|effect| effect.act == act)
    }

    /// Adds the harm, and the acts that come with it.
    pub(super) fn add_harm(&mut self, harm: &'static Harm, site: &Site) {
        if self.harms.contains(&harm) {
            return;
        }
        self.harms.push(harm);
        for act in harm.does {
            if !self.does(*act) {
                self.effects.push(Effect::new(*act, "", site));
            }
        }
    }
}
