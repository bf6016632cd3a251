//! The calls that would lose a secret, or let one out.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use super::known::Known;
use crate::base::language::{Language, Text};
use crate::base::{files, text};
use crate::model::effects::well_known::is_secret_file;
use crate::model::effects::{Act, Call, Effect, Operation};

pub const PLACEHOLDER_START: &str = "[hidden: ";
const MAX_FILE_BYTES: u64 = 4 << 20;
const MAX_PLACES: usize = 10;
/// These end well whenever they have printed something.
const FILTERS: &str = "cat|grep|rg|head|tail|cut|sort|sed|awk|tr|wc|env|printenv|cd";

/// Whether the call is worth reading the secrets for. Any that does more than look may be stored with its arguments.
pub fn may_matter(call: &Call, arguments: &str) -> bool {
    arguments.contains(PLACEHOLDER_START)
        || !call.only_reads()
        || call.effects().any(|effect| effect.act != Act::Read)
        || call.files_read().any(|path| is_secrets_kin(&path))
}

/// Credentials are in hidden files and folders, or have a name that says so.
fn is_secrets_kin(path: &Path) -> bool {
    is_secret_file(path)
        || path
            .iter()
            .any(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// People will read what it sends.
fn sends_text(effect: &Effect) -> bool {
    matches!(
        effect.act,
        Act::SendMail | Act::SendMessage | Act::Post | Act::OpenPullRequest
    )
}

/// To people, or to a service, which may be the one that the secret is for.
fn sends(operation: &Operation) -> bool {
    let is_request =
        |effect: &Effect| matches!(effect.act, Act::Change | Act::Publish | Act::Share);
    operation
        .effects
        .iter()
        .any(|effect| sends_text(effect) || is_request(effect))
}

/// Each argument that could name a secret file, as in `--attach .env`, `-F file=@.env` or `{"media": ".env"}`.
fn paths_given_to(sender: &Operation, call: &Call) -> Vec<PathBuf> {
    let (words, folder): (Vec<&str>, _) = match sender.run() {
        Some(run) => (
            run.arguments.iter().map(String::as_str).collect(),
            call.folder_of(run),
        ),
        None => {
            let members = call
                .tool()
                .params
                .as_object()
                .into_iter()
                .flat_map(Map::values);
            let values = members.flat_map(|member| {
                member
                    .as_array()
                    .map_or(std::slice::from_ref(member), Vec::as_slice)
            });
            (values.filter_map(Value::as_str).collect(), call.folder())
        }
    };
    let names = words
        .iter()
        .filter_map(|word| word.rsplit(['=', '@']).next());
    let paths = names.map(|name| files::user_path(name.trim_start_matches("file://"), &folder));
    paths.filter(|path| is_secrets_kin(path)).collect()
}

/// `source .env` sets variables, and prints nothing.
fn only_loads_files(call: &Call) -> bool {
    let mut readers = call.operations().iter().filter(|it| it.does(Act::Read));
    !call.does(Act::PrintSecret)
        && readers.all(|reader| reader.run().is_some_and(|run| run.matches("source|.")))
}

/// Why the agent must do this in another way, if it must.
pub fn redirect(call: &Call, arguments: &str, known: &Known) -> Option<String> {
    if arguments.contains(PLACEHOLDER_START) && overwrites_secret(call, known) {
        return Some(
            "[clawhooks] Not run: `[hidden: …]` only stands for a secret, and writing it would destroy the real value. \
             Change only the other lines, or append to the file."
                .into(),
        );
    }
    let places = committed_places(call, known);
    (!places.is_empty()).then(|| {
        format!(
            "[clawhooks] Not run: this commit would hold a secret, at {}. Read it from the environment instead, or leave the file \
             out, and stage the result. If it is a test's fixture, ask the user to exempt it.",
            text::for_model(&places.join(", "))
        )
    })
}

fn overwrites_secret(call: &Call, known: &Known) -> bool {
    let has_secret = |path: &Path| {
        let content = files::read_text(path, MAX_FILE_BYTES).ok().flatten();
        content.is_some_and(|content| !known.find(&content).is_empty())
    };
    let mut changes = call.effects().filter(|effect| effect.act.changes_files());
    changes.any(|effect| effect.file().is_some_and(has_secret))
        || call.effects().any(|effect| effect.act.runs_unknown_code())
}

/// A line that the last commit has already is not this one's doing.
fn committed_places(call: &Call, known: &Known) -> Vec<String> {
    let mut places = Vec::new();
    let commits = call
        .operations()
        .iter()
        .enumerate()
        .filter(|(_, operation)| operation.does(Act::Commit));
    for (index, _) in commits {
        let message = call.message_of(index).unwrap_or_default();
        places.extend(
            known
                .find(&message)
                .first()
                .map(|(_, name)| format!("its message ({name})")),
        );
        call.read_commit(index, MAX_FILE_BYTES, &mut |path, content, earlier| {
            let mut found = if known.is_allowed(path) {
                Vec::new()
            } else {
                known.find(content)
            };
            // `POSTGRES_PASSWORD=postgres` stands in every example.
            found.retain(|(range, _)| {
                is_secret_file(path) || !known.is_weak(&content[range.clone()])
            });
            let old = if found.is_empty() {
                String::new()
            } else {
                earlier()
            };
            let old: HashSet<_> = known
                .find(&old)
                .into_iter()
                .map(|(range, _)| &old[range])
                .collect();
            for (range, name) in found
                .into_iter()
                .filter(|(range, _)| !old.contains(&content[range.clone()]))
                .take(MAX_PLACES)
            {
                let line = content[..range.start].matches('\n').count() + 1;
                places.push(format!("{}:{line} ({name})", call.disk().shown(path)));
            }
        });
    }
    places.truncate(MAX_PLACES);
    places
}

/// Which results the host lets a hook replace.
#[derive(Clone, Copy, PartialEq)]
pub enum Replaces {
    All,
    Successes,
    None,
}

/// Why the owner must be asked, if they must.
pub fn question(
    call: &Call,
    arguments: &str,
    replaces: Replaces,
    known: &Known,
    language: Language,
) -> Option<String> {
    let reads: Vec<_> = call.files_read().collect();
    let secret_file = |path: &PathBuf| {
        let mut known_files = known.files.iter();
        let is_known = known_files.any(|file| files::real_path(file) == files::real_path(path));
        is_known.then(|| call.disk().shown(path))
    };
    let printed = reads
        .iter()
        .find_map(secret_file)
        .filter(|_| !only_loads_files(call));
    let senders: Vec<_> = call.operations().iter().filter(|it| sends(it)).collect();
    if !senders.is_empty() {
        let written = known
            .find(arguments)
            .first()
            .map(|(_, name)| name.to_string());
        let attached = || {
            let mut named = senders
                .iter()
                .flat_map(|sender| paths_given_to(sender, call));
            named.find_map(|path| secret_file(&path))
        };
        let piped = || printed.clone().filter(|_| call.effects().any(sends_text));
        if let Some(name) = written.or_else(attached).or_else(piped) {
            return Some(language.fill(Text::SendsSecret, &[&text::one_line(&name)]));
        }
    }
    let can_fail_afterwards = reads.len() > 1 || call.programs().any(|run| !run.matches(FILTERS));
    let is_hidden =
        replaces == Replaces::All || (replaces == Replaces::Successes && !can_fail_afterwards);
    let text = if replaces == Replaces::None {
        Text::PrintsSecret
    } else {
        Text::MayPrintSecret
    };
    printed
        .filter(|_| !is_hidden)
        .map(|file| language.fill(text, &[&text::one_line(&file)]))
}
