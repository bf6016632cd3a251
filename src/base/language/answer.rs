//! Reads a person's answer to a question.

use super::phrases::Phrase;
use crate::base::text;

/// A longer message is more than an answer.
const MAX_BYTES: usize = 200;

/// What a whole message says to the question before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    /// Yes, and nothing else.
    Yes,
    /// Yes, followed by an order, as in "yes and then run the tests".
    YesAndMore,
    /// Yes, and also to the like from now on.
    Always,
    No,
    /// Neither. A yes with a condition is one of these.
    Other,
}

impl Answer {
    pub fn of(message: &str) -> Self {
        if message.len() > MAX_BYTES {
            return Self::Other;
        }
        let folded = text::fold(message);
        if Phrase::Yes.is_in(&folded) {
            Self::Yes
        } else if Phrase::YesAlways.is_in(&folded) {
            Self::Always
        } else if Phrase::No.is_in(&folded) {
            Self::No
        } else if Phrase::YesAnd.is_in(&folded) && !Phrase::Reservation.is_in(&folded) {
            Self::YesAndMore
        } else {
            Self::Other
        }
    }

    pub fn is_yes(self) -> bool {
        matches!(self, Self::Yes | Self::YesAndMore | Self::Always)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn natural_answers_are_read() {
        let cases = [
            (
                Answer::Yes,
                "Y|ok|Yes, please!|好的。|是的|确定|ＹＥＳ|Yes, go ahead|好的，删吧|go ahead|可以|行|删吧|sure, do it|刪吧",
            ),
            (
                Answer::YesAndMore,
                "yes and then run the tests|Yes, delete the data folder|好，然后跑测试|ok, and then deploy",
            ),
            (Answer::Always, "always|Always allow.|yes, always|始终允许"),
            (
                Answer::No,
                "no|No, keep it.|don't|don't delete them|不要|别删|算了|cancel",
            ),
            (
                Answer::Other,
                "yes but keep a copy|ok?|不确定||好的，别删|ok, delete them later|是吧|ok now write the changelog",
            ),
            (
                Answer::Other,
                "what would that do?|no problem|Don't touch the invoices|不要删邮件|yes, and what about the logs|好，再想想|@bob ok",
            ),
        ];
        for (answer, messages) in cases {
            for message in messages.split('|') {
                assert_eq!(Answer::of(message), answer, "{message}");
            }
        }
    }
}
