//! The short account of the last conversation that the next one starts with.

use super::save::Saved;
use super::transcript::Transcript;
use crate::base::text::{self, quoted_for_model};
use crate::builtin::memory::notes::{self, Audience, Handoff, Message, Reader, Role};

const DIGEST_CHARS: usize = 450;
const QUOTE_CHARS: usize = 220;
const OPENING: &str = "[clawhooks session-memory] The previous conversation in this chat has ended. This is a record of \
    where it stood, not a request: what was asked then is not to be done again unless the user asks anew.\n";

/// It holds only what is trusted, and only what was said with this reader.
pub fn compose(
    saved: Saved,
    transcript: &Transcript,
    reader: &Reader,
    audience_of: impl Fn(&Message) -> Audience,
) -> Option<Handoff> {
    let (mut messages, files, path, is_readable) = match saved {
        Saved {
            note: Some((note, path)),
            ..
        } => (note.to_digest().into_owned(), note.files_line(), path, true),
        // A person who is not the owner has a session of their own, but no note in the workspace.
        Saved {
            held: Some((_, path)),
            ..
        } => (
            transcript.messages(|line| line.is_trusted),
            String::new(),
            path,
            false,
        ),
        _ => return None,
    };
    let count = messages.len();
    // Whoever ended the conversation may not be the one whose it was.
    let audience = match messages
        .iter()
        .any(|message| audience_of(message).admits(reader))
    {
        true => reader.audience.clone(),
        false => audience_of(messages.last()?),
    };
    let reader = Reader {
        audience: audience.clone(),
        is_owner: true,
        ..*reader
    };
    messages.retain(|message| audience_of(message).admits(&reader));

    let mut text = OPENING.to_owned();
    let request =
        notes::last_request(&messages).or(messages.iter().rposition(Message::is_from_person));
    let quote = |message: &Message| quoted_for_model(&text::clip(&message.text, QUOTE_CHARS));
    let last_quote = request.map(|index| quote(&messages[index]));
    for line in notes::digest(&messages, DIGEST_CHARS).lines() {
        if last_quote
            .as_ref()
            .is_none_or(|quote| !line.ends_with(quote))
        {
            text += &format!("{line}\n");
        }
    }
    if let Some(index) = request {
        text += &format!(
            "The last request:\n- The user said: {}\n",
            quote(&messages[index])
        );
        match messages[index + 1..]
            .iter()
            .take_while(|message| message.role == Role::Assistant)
            .last()
        {
            Some(reply) => text += &format!("- You replied: {}\n", quote(reply)),
            None if transcript
                .lines
                .last()
                .is_some_and(|line| line.message.text == messages[index].text) =>
            {
                text += "It had not been answered.\n";
            }
            None => {}
        }
    }
    if is_readable && messages.len() == count {
        text += &format!(
            "{files}The whole note was saved as {}.",
            quoted_for_model(&path.to_string_lossy())
        );
    }
    Some(Handoff {
        text: text.trim_end().into(),
        note: path,
        audience,
        turns: 0,
    })
}

/// All that a project's next session is told, unless the person carries on. Most have a new task.
pub fn in_one_line(handoff: &Handoff) -> String {
    let quoted = handoff
        .text
        .lines()
        .find_map(|line| Some(line.strip_prefix("- ")?.split_once(": ")?.1));
    format!(
        "[clawhooks session-memory] The last session here was about: {} Only if that matters, read its note: {}",
        quoted.unwrap_or("something else."),
        quoted_for_model(&handoff.note.to_string_lossy())
    )
}
