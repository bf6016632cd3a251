//! Every rule that holds for an event, from all sources, in the order in which people see them numbered.

use std::path::{Path, PathBuf};

use chrono::{DateTime, Utc};

use super::check::{Check, Reach, Territory};
use super::choices::Choices;
use super::files::{FoundFile, Search};
use super::limits::{Span, TaskLimits};
use super::quote::id_of_words;
use super::rule::{Reason, Rule};
use super::rule_store::RuleStore;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::model::event::Event;
use crate::model::hook::Context;
use crate::model::store::{Scope, Store};

pub struct InForce {
    pub rules: Vec<RuleInForce>,
    /// Their rules have moved into `rules`.
    pub files: Vec<FoundFile>,
    /// Where the rules that were said hold.
    pub territory: Territory,
    everywhere: Territory,
    pub choices: Choices,
    /// What could not be read of our own records.
    pub problems: Vec<Diagnostic>,
    pub store: Store,
    pub agent: String,
    /// The key of the session in which a person can answer.
    pub chat: String,
    is_scripted: bool,
}

pub struct RuleInForce {
    pub words: String,
    /// A reminder has none.
    pub checks: Vec<Check>,
    pub source: Source,
}

pub enum Source {
    /// A rulebook has it, which is that of this chat or of the agent.
    Said { rule: Box<Rule>, chat: String },
    Limit {
        /// Otherwise the rule's words only say what its checks do.
        has_own_words: bool,
        span: Span,
        chat: String,
    },
    /// The index of the file, and the line.
    File(usize, usize),
}

impl InForce {
    /// `folders` are those in which the event's call acts. They may have rules of their own.
    pub fn of(event: &Event, cx: &Context, folders: &[&Path]) -> Self {
        let search = Search::new(event, cx);
        let mut all = Self {
            rules: Vec::new(),
            files: search.files(event, folders),
            everywhere: Territory::new(&search.territory.root, Reach::Everywhere),
            territory: search.territory,
            choices: Choices::default(),
            problems: Vec::new(),
            store: cx.store(event),
            agent: cx.config().agent_of(event),
            chat: event.chat_key().into(),
            is_scripted: cx.session(event).is_scripted,
        };
        let choices = all.store.get(Scope::Agent(&all.agent));
        all.choices = all.or_default(choices);
        all.add_chat(all.chat.clone());
        if all.territory.reach == Reach::Everywhere {
            let mut others = all.choices.owners_chats.clone();
            others.push(main_chat(&all.agent));
            others.sort();
            others.dedup();
            others.retain(|chat| *chat != all.chat);
            // This session may be incognito, and those are not.
            let own_store = std::mem::replace(&mut all.store, cx.0.store.clone());
            others.into_iter().for_each(|chat| all.add_chat(chat));
            all.store = own_store;
        }
        all.add_files();
        all
    }

    /// For a list, which also has the rules that hold only in a part of the project.
    pub fn with_subfolders(event: &Event, cx: &Context) -> Self {
        let mut all = Self::of(event, cx, &[]);
        all.add_files_of(event, cx);
        all
    }

    /// Adds all that this host loads anywhere in the project, or where the agent starts.
    pub fn add_files_of(&mut self, event: &Event, cx: &Context) {
        let mut more = Search::new(event, cx).all_files(event);
        more.retain(|file| self.files.iter().all(|known| known.stamp != file.stamp));
        self.files.append(&mut more);
        self.add_files();
    }

    /// Lets the rules hold in this folder in place of the project's.
    pub fn hold_in(&mut self, root: &Path) {
        let files = self.files.iter_mut().map(|file| &mut file.territory);
        for territory in files.chain([&mut self.territory, &mut self.everywhere]) {
            territory.root = root.into();
        }
    }

    fn add_files(&mut self) {
        for (index, file) in self.files.iter_mut().enumerate() {
            for mut rule in std::mem::take(&mut file.reading.rules) {
                let words = rule.checks[0].says.clone();
                rule.checks.retain(|check| !check.is_reminder());
                self.rules.push(RuleInForce {
                    words,
                    checks: rule.checks,
                    source: Source::File(index, rule.line),
                });
            }
        }
    }

    /// Of another chat, only what is enforced counts, and no limit on its task.
    fn add_chat(&mut self, chat: String) {
        let is_own = chat == self.chat;
        let mut rule_store = self.rule_store(&chat);
        rule_store.agent.take_if(|_| !is_own);
        let mut rules = Vec::new();
        for rule in self.or_default(rule_store.load()).numbered() {
            let source = Source::Said {
                rule: Box::new(rule.clone()),
                chat: chat.clone(),
            };
            rules.push(RuleInForce {
                words: rule.text.clone(),
                checks: rule.checks(),
                source,
            });
        }
        let limits = self.store.get::<TaskLimits>(Scope::Session(&chat));
        for limit in self
            .or_default(limits)
            .limits
            .into_iter()
            .filter(|limit| is_own || limit.span == Span::Lasting)
        {
            if rules.iter().any(|rule| limit.stands_for(&rule.checks)) {
                continue;
            }
            let source = Source::Limit {
                has_own_words: limit.checks.is_none(),
                span: limit.span,
                chat: chat.clone(),
            };
            rules.push(RuleInForce {
                checks: limit.checks(),
                words: limit.text,
                source,
            });
        }
        for rule in rules {
            let is_known = self.rules.iter().any(|known| known.words == rule.words);
            if matches!(rule.source, Source::Said { .. } if is_own)
                || !(is_known || (rule.checks.is_empty() && !is_own))
            {
                self.rules.push(rule);
            }
        }
    }

    /// One record that cannot be read does not stop the other rules.
    fn or_default<T: Default>(&mut self, loaded: Result<T>) -> T {
        loaded
            .map_err(|problem| self.problems.push(problem))
            .unwrap_or_default()
    }

    pub fn rule_store(&self, chat: &str) -> RuleStore {
        RuleStore {
            store: self.store.clone(),
            session_key: chat.into(),
            agent: Some(self.agent.clone()),
            in_project: self.territory.reach == Reach::Project,
            is_scripted: self.is_scripted,
        }
    }

    pub fn territory_of(&self, rule: &RuleInForce) -> &Territory {
        match &rule.source {
            Source::File(index, _) => &self.files[*index].territory,
            Source::Said { rule, .. } if rule.is_shared => &self.territory,
            Source::Said { .. } | Source::Limit { .. } => &self.everywhere,
        }
    }

    pub fn is_dropped(&self, rule: &RuleInForce) -> bool {
        matches!(rule.source, Source::File(..))
            && !self.choices.dropped.is_empty()
            && self.choices.dropped.contains(&rule.id())
    }

    /// Each rule that can stop a call, with its number.
    pub fn enforced(&self) -> impl Iterator<Item = (usize, &RuleInForce)> {
        (1..)
            .zip(&self.rules)
            .filter(|(_, rule)| !rule.checks.is_empty() && !self.is_dropped(rule))
    }

    /// Whether everyone in this chat has seen it said.
    pub fn was_said_here(&self, rule: &RuleInForce) -> bool {
        match &rule.source {
            Source::Said { rule, chat } => !rule.is_shared && *chat == self.chat,
            Source::Limit { chat, .. } => *chat == self.chat,
            Source::File(..) => false,
        }
    }

    /// As in `CLAUDE.md:12`.
    pub fn place_of(&self, file: usize, line: usize) -> String {
        format!("{}:{line}", self.shown(&self.files[file].path).display())
    }

    pub fn shown(&self, path: &Path) -> PathBuf {
        let in_home = || Some(Path::new("~").join(path.strip_prefix(std::env::home_dir()?).ok()?));
        path.strip_prefix(&self.territory.root)
            .map(Into::into)
            .ok()
            .or_else(in_home)
            .unwrap_or(path.into())
    }

    /// The instruction files with lines that no model has read.
    pub fn unread_files(&self) -> impl Iterator<Item = PathBuf> {
        self.files
            .iter()
            .filter(|file| file.reading.unread > 0)
            .map(|file| self.shown(&file.path))
    }

    pub fn all_problems(&self) -> impl Iterator<Item = &Diagnostic> {
        self.problems
            .iter()
            .chain(self.files.iter().flat_map(|file| &file.reading.problems))
    }
}

impl RuleInForce {
    /// It is the same wherever the same words stand.
    pub fn id(&self) -> String {
        id_of_words(&self.words)
    }

    pub fn said_at(&self) -> Option<DateTime<Utc>> {
        self.in_book()?.said_at
    }

    pub fn in_book(&self) -> Option<&Rule> {
        match &self.source {
            Source::Said { rule, .. } => Some(rule),
            _ => None,
        }
    }

    pub fn is_for_task(&self) -> bool {
        matches!(
            self.source,
            Source::Limit {
                span: Span::Task { .. },
                ..
            }
        )
    }

    pub fn is_amendment(&self) -> bool {
        self.in_book()
            .is_some_and(|rule| rule.reason == Reason::Amendment)
    }
}

/// The key of the agent's main session, which is the owner's direct chat unless the host gives each chat its own.
pub fn main_chat(agent: &str) -> String {
    format!("agent:{agent}:main")
}
