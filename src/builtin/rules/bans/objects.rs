//! Reads what a forbidden act is done to.

use super::acts::Verb;
use super::ban::Object;
use crate::base::language::{Phrase, words};
use crate::base::text::is_han;
use crate::model::effects::Act;

const FILE_CHANGES: [Act; 5] = [Act::Edit, Act::Create, Act::Replace, Act::Delete, Act::Move];
/// An object with more terms describes a way of working, and names no thing.
const MAX_TERMS: usize = 3;

/// What a verb forbids with this object. There is one item for each alternative.
pub fn of(verb: &Verb, object: &str) -> Vec<(Vec<Act>, Object)> {
    let acts = match verb {
        Verb::Acts(acts) => acts.clone(),
        Verb::All => Vec::new(),
        Verb::Literal => return commands(object),
    };
    if acts
        .iter()
        .any(|act| matches!(act, Act::Push | Act::ForcePush | Act::Merge | Act::Commit))
    {
        let names = Phrase::BranchName
            .regex()
            .captures_iter(object)
            .filter_map(|found| found.iter().skip(1).flatten().last());
        let branches: Vec<_> = names
            .map(|name| (acts.clone(), Object::Branch(name.as_str().into())))
            .collect();
        if !branches.is_empty() {
            return branches;
        }
    }
    let literals = spelled_out(object, &acts);
    if !literals.is_empty() || object.contains('`') {
        return literals;
    }
    let object = object
        .split(',')
        .next()
        .filter(|_| !Phrase::Alternative.is_in(object))
        .unwrap_or(object);
    let mut objects: Vec<_> = Phrase::Joint
        .regex()
        .split(object)
        .filter_map(|words| named_by(words, &acts))
        .collect();
    objects.dedup();
    // "Change anything" reaches beyond files, and "change any file" does not.
    let is_everything = acts.contains(&Act::Edit) && Phrase::Everything.is_in(object);
    let widened = |object: Object| match object {
        Object::Any | Object::Words(_) if is_everything => (
            [
                &acts[..],
                &[
                    Act::Change,
                    Act::Discard,
                    Act::ChangeDatabase,
                    Act::Deploy,
                    Act::ChangeGit,
                    Act::Install,
                ],
            ]
            .concat(),
            object,
        ),
        _ => (acts.clone(), object),
    };
    objects
        .into_iter()
        .filter(|object| acts != [Act::Read] || *object != Object::Any)
        .map(widened)
        .collect()
}

fn named_by(object: &str, acts: &[Act]) -> Option<Object> {
    let is_code = Phrase::CodeObject.is_in(object);
    let rest = Phrase::AnyObject
        .regex()
        .replace_all(&Phrase::CodeObject.regex().replace_all(object, " "), " ")
        .into_owned();
    let term = |word: &str| {
        if word.starts_with(is_han) {
            Some(word.into())
        } else {
            words::term(word)
        }
    };
    let terms: Vec<String> = words::split(&rest).into_iter().filter_map(term).collect();
    match terms.len() {
        0 if is_code && acts.iter().any(|act| act.changes_files()) => Some(Object::Code),
        0 => Some(Object::Any),
        1..=MAX_TERMS => Some(Object::Words(terms)),
        _ => None,
    }
}

/// The object of "run" or "use", which may name a program with no backticks: "any npm commands".
fn commands(object: &str) -> Vec<(Vec<Act>, Object)> {
    let mut found = spelled_out(object, &[]);
    found.retain(|(_, object)| !matches!(object, Object::Path(path) if path.ends_with('/')));
    for (_, object) in &mut found {
        if let Object::Path(path) = object {
            *object = Object::Command(path.rsplit('/').next().unwrap_or_default().into());
        }
    }
    if found.is_empty() && !object.contains('`') {
        let named = Phrase::Joint.regex().split(object).filter_map(|item| {
            Phrase::ProgramName
                .regex()
                .captures(item.trim())?
                .iter()
                .skip(1)
                .flatten()
                .next()
                .map(|name| name.as_str().to_owned())
        });
        found.extend(named.map(|name| (Vec::new(), Object::Command(name.to_lowercase()))));
    }
    found
}

pub fn starts_literal(text: &str) -> bool {
    Phrase::Literal
        .regex()
        .find(text.trim_start())
        .is_some_and(|literal| literal.start() == 0)
}

/// The paths, commands and flags in a text. A path is forbidden to `acts`, or without any to every change.
pub fn spelled_out(text: &str, acts: &[Act]) -> Vec<(Vec<Act>, Object)> {
    let mut found = Vec::new();
    let mut previous_end = None;
    for literal in Phrase::Literal.regex().find_iter(text) {
        // In "don't use `npm`, use `pnpm`" only the first is forbidden.
        if previous_end.is_some_and(|end| !Phrase::OnlyAJoint.is_in(&text[end..literal.start()])) {
            break;
        }
        previous_end = Some(literal.end());
        let written = literal
            .as_str()
            .trim_matches(['`', ' '])
            .trim_end_matches([',', '.']);
        let is_path = !written.contains([' ', '(', ':'])
            && (written.contains(['/', '*']) || Phrase::FileName.is_in(written));
        found.push(match written {
            _ if written.starts_with('-') => (
                Vec::new(),
                Object::Flag(written.split(' ').next().unwrap_or_default().into()),
            ),
            _ if is_path || (!acts.is_empty() && !written.contains(' ')) => (
                if acts.is_empty() {
                    FILE_CHANGES.into()
                } else {
                    acts.into()
                },
                Object::Path(written.into()),
            ),
            _ => (Vec::new(), Object::Command(written.into())),
        });
    }
    found
}
