//! Tells which bans the owner lifts for a turn, by ordering the very thing.

use super::acts::{Verb, verb_at, verb_in};
use super::ban::{Ban, Object};
use super::parse::{before_ban, without_filler};
use crate::base::language::{Phrase, sentences, words};
use crate::model::effects::Act;

const MAX_SENTENCES: usize = 40;

/// What a message tells the agent to do.
#[derive(Default)]
pub struct Order {
    acts: Vec<Act>,
    /// Its sentences without their bans and questions, in lower case.
    text: String,
}

impl Order {
    pub fn given_in(message: &str) -> Self {
        let is_order = |sentence: &&str| {
            !Phrase::Question.is_in(sentence.trim())
                || (Phrase::PoliteOrder.is_in(sentence) && !Phrase::WantsAnAnswer.is_in(sentence))
        };
        Self::of(
            sentences::split(message)
                .into_iter()
                .take(MAX_SENTENCES)
                .filter(is_order)
                .map(before_ban),
        )
    }

    /// What a "yes" to the agent's message would order.
    pub fn offered_in(message: &str) -> Self {
        let ending = sentences::split(crate::base::text::ending(message, 600));
        let question = ending.into_iter().rfind(|sentence| {
            sentences::is_question(sentence) || Phrase::AsksLeave.is_in(sentence)
        });
        let offer = question.map(|question| {
            Phrase::AsksLeave
                .regex()
                .replace_all(question, ", ")
                .into_owned()
        });
        Self::of(offer.as_deref().into_iter())
    }

    fn of<'t>(sentences: impl Iterator<Item = &'t str>) -> Self {
        let mut order = Self::default();
        for sentence in sentences {
            for start in Phrase::OrderStarts.regex().find_iter(sentence) {
                let rest = without_filler(&sentence[start.end()..]);
                let verb = verb_at(rest).map(|(verb, _)| verb).or_else(|| {
                    Phrase::ObjectComesFirst
                        .is_in(rest)
                        .then(|| verb_in(rest))
                        .flatten()
                        .map(|(verb, _)| verb)
                });
                if let Some(Verb::Acts(acts)) = verb {
                    order.acts.extend(acts);
                }
                if Phrase::OrdersAChange
                    .regex()
                    .find(rest)
                    .is_some_and(|verb| verb.start() == 0)
                {
                    order.acts.push(Act::Edit);
                }
            }
            order.text += &sentence.to_lowercase();
        }
        order
    }

    /// Whether it asks for more than reading.
    pub fn sets_to_work(&self) -> bool {
        self.acts.iter().any(|act| *act != Act::Read)
    }

    pub fn lifts(&self, ban: &Ban) -> bool {
        // Nothing can be pushed or proposed before it is committed.
        let needs = |act: &Act| match act {
            Act::Commit | Act::CreateBranch => self
                .acts
                .iter()
                .any(|own| matches!(own, Act::Push | Act::OpenPullRequest)),
            Act::Push => self.acts.contains(&Act::OpenPullRequest),
            Act::ChangeGit => self.acts.iter().any(|own| {
                matches!(
                    own,
                    Act::Commit
                        | Act::Push
                        | Act::RewriteHistory
                        | Act::Revert
                        | Act::CreateBranch
                        | Act::SwitchBranch
                )
            }),
            _ => false,
        };
        let has_act = if ban.acts.is_empty() {
            self.sets_to_work()
        } else {
            self.acts.contains(&ban.acts[0]) || needs(&ban.acts[0])
        };
        let names = |name: &str| {
            self.text
                .contains(&name.trim_matches(['/', '*', '~']).to_lowercase())
        };
        match &ban.object {
            Object::Any | Object::Code => has_act,
            Object::Branch(name) => has_act && names(name),
            Object::Path(path) => self.sets_to_work() && names(path.trim_end_matches('/').rsplit('/').next().unwrap_or(path)),
            Object::Command(words) | Object::Flag(words) => names(words) || (words.starts_with("git ") && verb_at(words).is_some_and(|(verb, _)| matches!(verb, Verb::Acts(acts) if self.acts.contains(&acts[0])))),
            Object::Words(terms) => has_act && terms.iter().all(|term| names(term) || words::terms(&self.text).contains(term)),
        }
    }
}
