//! `/undo`, and the words in which losses are told.

use std::path::{Path, PathBuf};

use crate::base::diagnostic::Result;
use crate::base::language::{Language, Text};
use crate::base::text;
use crate::builtin::undo::{Copies, LostWork, Restored};
use crate::model::config::Zone;
use crate::model::conversation::Speaker;
use crate::model::effects::Backup;
use crate::model::event::Event;
use crate::model::hook::Context;

const SHOWN: usize = 8;
const CALL_CHARS: usize = 60;

pub fn answer(copies: &Copies, event: &mut Event, cx: &Context) -> Result<String> {
    let (language, session) = (cx.language(event), cx.session(event));
    if session.speaker != Speaker::Owner || session.in_group {
        return Ok(language.say(Text::UndoOwnerOnly));
    }
    let words: Vec<String> = event
        .chat_command()
        .unwrap_or_default()
        .1
        .split_whitespace()
        .map(String::from)
        .collect();
    let losses = copies.list(Some(&cx.config().agent_of(event)), |problem| {
        event.warn(problem)
    });
    let Some(id) = words.first().filter(|_| !losses.is_empty()) else {
        let zone = cx.config().time_zone().unwrap_or_default();
        let mut lines: Vec<_> = losses
            .iter()
            .take(SHOWN)
            .map(|loss| cells(loss, &zone, language).join(" · "))
            .collect();
        lines.push(language.say(if losses.is_empty() {
            Text::UndoNothing
        } else {
            Text::UndoHow
        }));
        return Ok(lines.join("\n"));
    };
    let Some(loss) = LostWork::find(losses, id) else {
        return Ok(language.say(Text::UndoNoSuch));
    };
    // Phones turn two hyphens into a dash.
    if !words[1..]
        .iter()
        .any(|word| word.trim_start_matches(['-', '—']) == "yes")
    {
        return Ok(format!(
            "{}\n{}",
            preview(&loss, language),
            language.fill(Text::UndoConfirm, &[&loss.id])
        ));
    }
    let restored = copies.restore(&loss)?;
    event.raise(Event::new("audit:restore", "").with("note", loss.id));
    Ok(outcome(&restored, language))
}

/// Its id, time, call, and what it lost.
pub fn cells(loss: &LostWork, zone: &Zone, language: Language) -> Vec<String> {
    let files: Vec<_> = loss
        .entries
        .iter()
        .filter(|entry| !entry.is_folder())
        .map(|entry| entry.path())
        .collect();
    let mut what = match files[..] {
        [] => Vec::from_iter(loss.entries.first().map(|entry| name_of(entry.path()))),
        [only] => vec![name_of(only)],
        [first, ..] => {
            let common = first
                .ancestors()
                .find(|above| files.iter().all(|file| file.starts_with(above)))
                .map(PathBuf::from);
            vec![language.fill(
                Text::FilesIn,
                &[&files.len(), &name_of(&common.unwrap_or_default())],
            )]
        }
    };
    what.extend(
        loss.commits
            .iter()
            .map(|commit| commit.branch.clone().unwrap_or("stash".into())),
    );
    what.extend(
        loss.first_gap()
            .map(|gap| language.say(Backup::from(gap).text())),
    );
    vec![
        loss.id.clone(),
        zone.local(loss.time).format("%m-%d %H:%M").to_string(),
        text::clip(&loss.call, CALL_CHARS).into(),
        text::one_line(&what.join(", ")).into(),
    ]
}

fn name_of(path: &Path) -> String {
    path.file_name()
        .unwrap_or(path.as_os_str())
        .to_string_lossy()
        .into()
}

pub fn preview(loss: &LostWork, language: Language) -> String {
    let mut names: Vec<_> = loss
        .to_restore()
        .filter(|entry| !entry.is_folder())
        .map(|entry| entry.path().display().to_string())
        .collect();
    names.extend(loss.commits.iter().map(|commit| {
        format!(
            "{} ({})",
            commit.branch.as_deref().unwrap_or("stash"),
            commit.id
        )
    }));
    let mut lines = vec![language.fill(
        Text::UndoPreview,
        &[
            &language.count(Text::Files, names.len()),
            &text::clip(&loss.call, CALL_CHARS),
        ],
    )];
    lines.extend(
        names
            .iter()
            .take(SHOWN)
            .map(|name| format!("  {}", text::one_line(name))),
    );
    lines.extend((names.len() > SHOWN).then(|| "  …".into()));
    lines.extend(
        loss.first_gap()
            .map(|gap| language.say(Backup::from(gap).text())),
    );
    lines.join("\n")
}

pub fn outcome(restored: &Restored, language: Language) -> String {
    let mut lines = vec![language.fill(
        Text::UndoDone,
        &[&language.count(Text::Files, restored.count)],
    )];
    lines.extend(
        restored
            .replaced_id
            .iter()
            .map(|id| language.fill(Text::UndoReplaced, &[id])),
    );
    if !restored.failures.is_empty() {
        lines.push(language.fill(Text::UndoFailures, &[&restored.failures.len()]));
        lines.extend(
            restored
                .failures
                .iter()
                .take(SHOWN)
                .map(|failure| format!("  {}", text::one_line(failure))),
        );
    }
    lines.join("\n")
}
