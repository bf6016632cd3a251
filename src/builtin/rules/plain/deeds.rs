//! Joins the acts that a sentence names with what they are done to.

use super::grammar::Note;
use crate::builtin::rules::check::{ActName, Conditions, TextPattern};
use crate::model::effects::Act;

/// A sentence without its emphasis, its list mark and its full stop.
pub fn bare(sentence: &str) -> String {
    let sentence = sentence.replace('’', "'");
    let outside_code = |(index, part): (usize, &str)| {
        if index % 2 == 0 {
            part.replace("**", "")
        } else {
            part.into()
        }
    };
    let plain = sentence
        .split('`')
        .enumerate()
        .map(outside_code)
        .collect::<Vec<_>>()
        .join("`");
    plain
        .trim_start_matches(|c: char| !c.is_alphabetic() && c != '`')
        .trim_end_matches(|c: char| c.is_whitespace() || ".!。！;；".contains(c))
        .into()
}

/// In "commit or push to main" both acts are on main. In "push or edit `a.rs`" the push has nothing to do with the file.
pub fn conditions_of(notes: &[Note]) -> Vec<Conditions> {
    let mut all = Vec::new();
    let mut acts: Vec<ActName> = Vec::new();
    let mut targets = Conditions::default();
    let has_several_targets =
        |targets: &Conditions| !targets.path.is_empty() && !targets.branch.is_empty();
    let mut has_act_since_target = false;
    for note in notes {
        // An act after a target that has its act already starts another deed.
        if matches!(note, Note::Act(_))
            && !targets.is_empty()
            && !acts.is_empty()
            && !has_act_since_target
        {
            all.extend(joined(
                std::mem::take(&mut acts),
                std::mem::take(&mut targets),
            ));
        }
        match *note {
            Note::Act(name) => {
                acts.extend(ActName::try_from(name.to_owned()));
                has_act_since_target = !targets.is_empty();
            }
            Note::Branch(name) => targets.branch.push(name.into()),
            Note::Path(path) => targets.path.push(glob_for(path)),
            Note::Person(name) => targets.text = Some(TextPattern::recipient(name)),
            Note::Word(word) => targets.text = Some(TextPattern::words(word)),
            Note::Command(command) => all.push(running(command.into())),
            Note::Flag(flag) => all.push(running(format!("* {flag}"))),
            Note::Mark(_) => {}
        }
        if has_several_targets(&targets) {
            return Vec::new();
        }
    }
    all.extend(joined(acts, targets));
    all
}

fn running(pattern: String) -> Conditions {
    Conditions {
        run: vec![pattern],
        ..Conditions::default()
    }
}

fn joined(acts: Vec<ActName>, targets: Conditions) -> Vec<Conditions> {
    let takes_targets = |name: &ActName| match name {
        _ if !targets.path.is_empty() => name.is_on_files() || *name == ActName::One(Act::Commit),
        ActName::One(act) if !targets.branch.is_empty() => act.is_on_branch(),
        ActName::One(act) => targets.text.is_none() || act.reaches_people() || *act == Act::Deploy,
        ActName::Group(_) => targets.is_empty(),
    };
    let (with, without): (Vec<_>, Vec<_>) = acts.into_iter().partition(takes_targets);
    let both = [
        Conditions {
            act: with,
            ..targets
        },
        Conditions {
            act: without,
            ..Conditions::default()
        },
    ];
    both.into_iter()
        .filter(|conditions| !conditions.act.is_empty())
        .collect()
}

/// People name a file or a folder without saying where it is.
fn glob_for(path: &str) -> String {
    if path.starts_with(['/', '~']) || path.starts_with("./") || path.starts_with("**/") {
        path.into()
    } else {
        format!("**/{path}")
    }
}
