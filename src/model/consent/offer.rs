//! A chat command that has been previewed, and that the usual yes carries out.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::hold::WAIT;
use crate::base::diagnostic::Result;
use crate::base::language::Answer;
use crate::model::event::{Event, Stage};
use crate::model::store::{Scope, Store, Stored};

#[derive(Serialize, Deserialize)]
pub struct Offer {
    /// In the form that needs no further yes.
    command: Option<String>,
    sender: Option<String>,
}

impl Stored for Offer {
    const NAME: &str = "offers";
    const VERSION: u32 = 1;
    const KEPT_FOR: Option<Duration> = Some(WAIT);
    const IS_DISPOSABLE: bool = true;

    fn forget(&mut self, is_forgotten: &dyn Fn(&str) -> bool) -> usize {
        usize::from(
            self.command
                .take_if(|command| is_forgotten(command))
                .is_some(),
        )
    }
}

impl Offer {
    pub fn make(store: &Store, event: &Event, command: String) -> Result<()> {
        let sender = event.sender_id();
        store.save(
            Scope::Session(event.chat_key()),
            Self {
                command: Some(command),
                sender,
            },
        )
    }

    /// Whether this event may answer or end one. After a turn of the agent's, a yes is for the agent.
    pub fn is_ended_by(store: &Store, event: &Event) -> bool {
        matches!(
            event.stage(),
            Some(Stage::PreProcess | Stage::BeforeAgentReply | Stage::BeforePromptBuild)
        ) && store.has::<Self>(Scope::Session(event.chat_key()))
    }

    /// Ends it. A plain yes from the same person turns the message into the command.
    pub fn settle(store: &Store, event: &mut Event, words: &str) -> Result<()> {
        if let Some(offer) = store.take::<Self>(Scope::Session(event.chat_key()))?
            && event.stage() != Some(Stage::BeforePromptBuild)
            && offer.command.is_some()
            && offer.sender == event.sender_id()
            && Answer::of(words) == Answer::Yes
        {
            event.context.set("content", offer.command);
        }
        Ok(())
    }
}
