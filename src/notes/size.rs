//! Keeps a note within its size limit, at the cost of pasted bulk first.

use std::borrow::Cow;

use super::message::{Message, Role};

pub const MAX_NOTE_BYTES: usize = 2 << 20;
pub const MAX_MESSAGE_CHARS: usize = 64_000;
/// No message is cut to less.
const MIN_MESSAGE_CHARS: usize = 500;
const HEADER_BYTES: usize = 16 << 10;

/// The start and the end of a text, which is where people write around what they paste.
pub fn shorten(text: &str, limit: usize) -> Cow<'_, str> {
    const GAP: &str = "\n[… shortened …]\n";
    let length = text.chars().count();
    if length <= limit {
        return text.into();
    }
    let kept = limit.saturating_sub(GAP.chars().count());
    let start: String = text.chars().take(kept * 2 / 3).collect();
    let end: String = text.chars().skip(length - kept / 3).collect();
    format!("{start}{GAP}{end}").into()
}

/// Shortens the longest messages, then drops the oldest replies, then the oldest of the rest.
/// Gives the number dropped.
pub fn fit(messages: &mut Vec<Message>) -> usize {
    let room = MAX_NOTE_BYTES - HEADER_BYTES;
    let mut sizes: Vec<usize> = messages.iter().map(bytes).collect();
    let mut limit = MAX_MESSAGE_CHARS;
    while sizes.iter().sum::<usize>() > room && limit > MIN_MESSAGE_CHARS {
        limit /= 2;
        for (message, size) in messages.iter_mut().zip(&mut sizes) {
            if let Cow::Owned(short) = shorten(&message.text, limit) {
                message.text = short;
                *size = bytes(message);
            }
        }
    }
    let before = messages.len();
    let mut surplus = sizes.iter().sum::<usize>().saturating_sub(room);
    for only_replies in [true, false] {
        messages.retain(|message| {
            let goes = surplus > 0 && (message.role == Role::Assistant || !only_replies);
            if goes {
                surplus = surplus.saturating_sub(bytes(message));
            }
            !goes
        });
    }
    before - messages.len()
}

fn bytes(message: &Message) -> usize {
    message.to_line().len() + 1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bulk_is_shortened_before_any_message_is_dropped() {
        let bulk = Message::new(
            Role::User,
            format!("Here is the log: {} What failed?", "x".repeat(60_000)),
        );
        let mut messages = vec![bulk; 100];
        messages.insert(0, Message::new(Role::Assistant, "y".repeat(5000)));
        assert_eq!(fit(&mut messages), 0);
        assert_eq!(messages[0].text.len(), 5000);
        assert!(
            messages[1].text.starts_with("Here is the log")
                && messages[1].text.ends_with("What failed?")
        );
        assert!(messages.iter().map(bytes).sum::<usize>() < MAX_NOTE_BYTES);
    }

    #[test]
    fn the_oldest_replies_go_before_the_persons_words() {
        let turn = [
            Message::new(Role::User, "u".repeat(400)),
            Message::new(Role::Assistant, "a".repeat(400)),
        ];
        let mut messages: Vec<_> = turn.iter().cycle().take(6000).cloned().collect();
        assert!(fit(&mut messages) > 0);
        assert_eq!(
            messages
                .iter()
                .filter(|message| message.role == Role::User)
                .count(),
            3000
        );
        assert_eq!(messages.last().unwrap().role, Role::Assistant);
    }
}
