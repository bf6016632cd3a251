//! `/undo`

use std::path::PathBuf;

use crate::base::diagnostic::Result;
use crate::base::language::{Answer, Text};
use crate::builtin::undo::targets::root_of;
use crate::builtin::undo::{Copies, History, view};
use crate::model::consent::Offer;
use crate::model::conversation::Speaker;
use crate::model::event::Event;
use crate::model::hook::Context;

const ROWS: usize = 8;

pub fn answer(copies: &Copies, event: &mut Event, cx: &Context) -> Result<String> {
    let (language, session, command) = (cx.language(event), cx.session(event), cx.command("undo"));
    if session.speaker != Speaker::Owner || session.in_group {
        return Ok(language.say(Text::UndoOwnerOnly));
    }
    let (_, arguments) = event.chat_command().unwrap_or_default();
    let mut words = shlex::split(arguments).unwrap_or_else(|| vec![arguments.into()]);
    // Phones turn two hyphens into a dash.
    let is_yes =
        |word: &mut String| Answer::of(word.trim_start_matches(['-', '—', '–'])) == Answer::Yes;
    let is_agreed = words.len() > 1 && words.pop_if(is_yes).is_some();

    if words
        .iter()
        .any(|word| word.starts_with("--") || word.starts_with(['—', '–']))
    {
        return Ok(language.say(Text::UndoOptionsInShell));
    }

    let (agent, root) = (
        cx.config().agent_of(event),
        root_of(&cx.surroundings(event)),
    );
    let history = copies.history(Some(&agent), root.as_deref(), |problem| event.warn(problem));
    let Some((word, paths)) = words.split_first() else {
        return Ok(list(copies, &history, &agent, root, event, cx));
    };
    let folder = cx.working_dir(event);
    let choice = history
        .choose(word, &folder)
        .map(|choice| choice.only(paths, &folder));
    let Some(choice) = choice.filter(|choice| !choice.work.is_empty()) else {
        return Ok(language.fill(Text::UndoNoSuch, &[&command]));
    };
    if !is_agreed {
        // A row's number may mean another turn by the time of the yes.
        let file = (choice.is_partial && paths.is_empty()).then_some(word);
        let exact = [&choice.work.id].into_iter().chain(file).chain(paths);
        let exact = shlex::try_join(exact.map(String::as_str)).unwrap_or_default();
        Offer::make(&cx.store(event), event, format!("/undo {exact} yes"))?;
        let preview = view::preview(copies, &choice, language);
        return Ok(format!("{preview}\n{}", language.say(Text::UndoConfirm)));
    }
    let restored = match copies.restore(&choice) {
        Ok(restored) => restored,
        Err(problem) => return Ok(problem.to_string()),
    };
    view::tell_model(copies, &choice, &restored, Some(event.chat_key()))?;
    event.raise(Event::new("audit:restore", "").with("note", choice.work.id));
    Ok(view::outcome(&restored, &command, language))
}

fn list(
    copies: &Copies,
    history: &History,
    agent: &str,
    root: Option<PathBuf>,
    event: &Event,
    cx: &Context,
) -> String {
    let (language, zone) = (
        cx.language(event),
        cx.config().time_zone().unwrap_or_default(),
    );
    let mut lines = Vec::new();
    for (number, turn) in (1..=ROWS).zip(history.turns()) {
        let cells = view::row(&turn.whole(), turn.calls.len(), &zone, language);
        lines.push(format!("{number}. {}", cells[1..].join(" · ")));
    }
    let how = (!lines.is_empty()).then(|| language.fill(Text::UndoHow, &[&cx.command("undo")]));
    lines.extend(view::notes(
        history,
        &copies.unwatched(Some(agent), root.as_deref()),
        language,
    ));
    lines.extend(how);
    lines.join("\n")
}
