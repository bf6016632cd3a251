//! Tells what a "yes" would answer, from the agent's last message.

use serde::{Deserialize, Serialize};

use crate::base::language::{Phrase, Topics, sentences};
use crate::base::text;

/// A question that is further from the message's end is not the one being answered.
const ENDING_BYTES: usize = 600;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum LastMessage {
    AsksAboutHold,
    /// It asks about something else, or gives the held call up.
    MovesOn,
    AsksNothing,
}

impl LastMessage {
    /// `subject` is the held call or message, and `asked` our own question about it.
    pub fn of(message: &str, subject: &str, asked: &str) -> Self {
        let ending = text::ending(message, ENDING_BYTES);
        match last_question(message) {
            Some(question) if is_about(question, subject, asked) => Self::AsksAboutHold,
            Some(_) => Self::MovesOn,
            None if Phrase::GaveUp.is_in(ending) => Self::MovesOn,
            None => Self::AsksNothing,
        }
    }
}

pub fn last_question(message: &str) -> Option<&str> {
    let asks =
        |sentence: &&str| sentences::is_question(sentence) || Phrase::AsksLeave.is_in(sentence);
    sentences::split(text::ending(message, ENDING_BYTES))
        .into_iter()
        .rfind(asks)
}

fn is_about(question: &str, subject: &str, asked: &str) -> bool {
    if Phrase::GaveUp.is_in(question) {
        return false;
    }
    let without_filler = Phrase::AsksLeave.replaced(question, " ");
    let topics = Topics::of(&Phrase::ApprovalWords.replaced(&without_filler, " "));
    let shared = topics.shared_with(&Topics::of(asked));
    topics.is_empty()
        || question.contains(subject)
        || (Phrase::ApprovalWords.is_in(question) && shared * 2 > topics.len())
}

#[cfg(test)]
mod tests {
    use super::LastMessage::{self, *};

    #[test]
    fn a_question_is_about_the_hold_only_if_it_names_nothing_else() {
        let question = "rm -rf data\n\nThis deletes data (3 files that git does not have). Run it?";

        for (message, expected) in [
            (question, AsksAboutHold),
            ("That needs your approval. Shall I go ahead?", AsksAboutHold),
            (
                "Do you want me to delete the data directory?",
                AsksAboutHold,
            ),
            (
                "May I run `rm -rf data`? It cannot be undone.",
                AsksAboutHold,
            ),
            ("这条命令需要确认。要我继续吗？", AsksAboutHold),
            ("I left that. Shall I add a changelog instead?", MovesOn),
            ("That was refused. Want me to write the tests?", MovesOn),
            ("Should I delete the cache?", MovesOn),
            ("Should I back up data?", MovesOn),
            ("I'll leave it. All done.", MovesOn),
            ("It was blocked, so I will leave the folder alone.", MovesOn),
            ("那个先不动。要我加一个更新日志吗？", MovesOn),
            ("The command waits for your approval.", AsksNothing),
        ] {
            assert_eq!(
                LastMessage::of(message, "rm -rf data", question),
                expected,
                "{message}"
            );
        }
    }
}
