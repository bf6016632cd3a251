//! Lists, corrects and learns the rules in force.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde::Serialize;

use super::installation::Installation;
use super::journal;
use super::place::Place;
pub use super::replay::{Replayed, Tally, replay};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::language::Language;
use crate::base::{files, redact, text};
use crate::builtin::rules::is_enforcing;
use crate::builtin::rules::learn::{self, MAX_REQUEST_CHARS};
pub use crate::builtin::rules::{Listed, ListedSource};
use crate::hosts::KnownHost;
use crate::hosts::known::CODING_HOSTS;
use crate::hosts::project::Project;

/// The result of [`list`].
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Rules {
    /// The session whose own rules are among them.
    pub session_key: String,
    /// What was said comes first, and then each file's.
    pub rules: Vec<Listed>,
    /// The instruction files with lines that no model has read.
    pub unread: Vec<PathBuf>,
    /// The checks and files that are faulty. The other rules hold.
    pub problems: Vec<Diagnostic>,
}

/// The rules that hold in this folder. Without a key, the session is the project's open one or the agent's main one.
pub fn list(installation: &Installation, session_key: Option<&str>, folder: &Path) -> Rules {
    let place = Place::of(installation, session_key, folder);
    let all = place.rules(&[]);
    all.note_list();
    Rules {
        rules: all.listed(&installation.config, Language::En),
        problems: all.all_problems().cloned().collect(),
        unread: all.unread_files().collect(),
        session_key: place.session_key,
    }
}

/// The checks and files of the project or workspace that the guard cannot enforce as they are.
pub fn faults(installation: &Installation) -> Vec<Diagnostic> {
    let config = &installation.config;
    if !is_enforcing(config) {
        return Vec::new();
    }
    let workspace = || config.workspace(&installation.agent_id);
    let folder = installation.project.clone().unwrap_or_else(workspace);
    let all = Place::of(installation, None, &folder).rules(&[]);
    all.all_problems().cloned().collect()
}

/// Ends the rule with this number or this part of its words, for this person. No file is edited. Gives its words.
pub fn drop(
    installation: &Installation,
    session_key: Option<&str>,
    folder: &Path,
    rule: &str,
) -> Result<String> {
    let all = Place::of(installation, session_key, folder).rules(&[]);
    let rule = all.find(rule.trim())?;
    all.end(rule)?;
    journal::add(&installation.config, "unpin", None)?;
    Ok(redact::mask(&rule.words).into())
}

/// Takes back the drop of a rule in a file, and all that a rule was told to always allow. Gives its words.
pub fn restore(
    installation: &Installation,
    session_key: Option<&str>,
    folder: &Path,
    rule: &str,
) -> Result<String> {
    let all = Place::of(installation, session_key, folder).rules(&[]);
    let rule = all.find(rule.trim())?;
    all.restore(rule)?;
    journal::add(&installation.config, "pin", None)?;
    Ok(redact::mask(&rule.words).into())
}

/// What a model is asked, in order to write checks.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Request {
    /// The whole prompt.
    pub request: String,
    /// The files whose unread lines it has.
    pub files: Vec<PathBuf>,
    /// How many lines did not fit, and are left for the next request.
    pub left_over: usize,
}

/// The request about all that no model has read here. With `is_sent`, the next answer makes those lines count as read.
pub fn request(
    installation: &Installation,
    session_key: Option<&str>,
    folder: &Path,
    is_sent: bool,
) -> Option<Request> {
    let all = Place::of(installation, session_key, folder).rules(&[]);
    let request = learn::Request::of(&all, MAX_REQUEST_CHARS, true)?;
    if is_sent && let Err(problem) = request.note_as_asked(&all) {
        tracing::warn!("these lines will be asked about again: {problem}");
    }
    Some(Request {
        request: request.text,
        files: request.files,
        left_over: request.left_over,
    })
}

/// The result of [`add`].
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Added {
    /// The rules that the checks are for, as they stand now.
    pub rules: Vec<Listed>,
    /// What is wrong with the other checks, in words that a model can act on.
    pub problems: Vec<Diagnostic>,
    /// What the owner is told.
    pub notices: Vec<String>,
}

/// Takes in a model's answer: one check or a list. Each must quote an instruction file or the owner.
pub fn add(
    installation: &Installation,
    session_key: Option<&str>,
    folder: &Path,
    answer: &str,
) -> Result<Added> {
    let (place, items) = (
        Place::of(installation, session_key, folder),
        learn::items_in(answer)?,
    );
    if let Some(dir) = &installation.project {
        Project::of(dir).make_workspace(installation.config.places())?;
    }
    let added = learn::add(
        &items,
        false,
        &place.rules(&[]),
        &place.event("rules:add"),
        place.cx(),
    )?;
    let mut rules = place.rules(&[]).listed(&installation.config, Language::En);
    rules.retain(|rule| added.is_for(&rule.says));
    if !rules.is_empty() {
        journal::add(&installation.config, "pin", None)?;
    }
    Ok(Added {
        rules,
        notices: added.notices(Language::En, "`clawhooks rules`"),
        problems: added.problems,
    })
}

/// A coding host whose command can answer a request here. One that works in this project comes first.
pub fn reader(installation: &Installation, folder: &Path) -> Option<&'static dyn KnownHost> {
    let place = Place::of(installation, None, folder);
    let host = place
        .coding_hosts()
        .chain(CODING_HOSTS)
        .find(|host| which::which(host.name).is_ok())?;
    Some(host)
}

/// Runs the host's own command once, with no tools and no hooks, in an empty folder. That spends the person's subscription.
pub fn ask(host: &dyn KnownHost, request: &str, empty_folder: &Path) -> Result<String> {
    let fix = "pipe `clawhooks rules learn --request` through any model, and its answer into `clawhooks rules add -`";
    let failure =
        |why: String| Diagnostic::new(format!("`{}` gave no answer: {why}", host.name())).fix(fix);
    let host = CODING_HOSTS
        .iter()
        .find(|known| known.name == host.name())
        .ok_or_else(|| failure("it has no such command".into()))?;
    let mut command = Command::new(host.name);
    command
        .args((host.one_answer)(&host.home()))
        .current_dir(empty_folder);
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .map_err(|error| failure(error.to_string()))?;
    let output = std::thread::scope(|scope| {
        let input = child.stdin.take();
        // A host that ends before it has read all says why.
        scope.spawn(move || input.map(|mut input| input.write_all(request.as_bytes())));
        child.wait_with_output()
    })?;
    let [answer, errors] = [output.stdout, output.stderr].map(|bytes| files::decode(&bytes));
    if !output.status.success() {
        return Err(failure(redact::excerpt(
            text::ending(format!("{errors}{answer}").trim(), 400),
            400,
        )));
    }
    Ok(answer)
}

/// How a check is written.
pub fn format_help() -> String {
    learn::help()
}
