//! Pins and takes out rules, for the command line and the chat alike.

use super::rule::{Reason, Rule};
use super::snapshot::Snapshot;
use super::store::Store;
use crate::diagnostic::{Diagnostic, Result};

/// A session's rules as they are numbered: its own, and then its agent's pins.
pub struct Corrections<'a> {
    pub store: &'a Store,
    pub session_key: &'a str,
    /// `None` where the agent's pins may be neither seen nor changed.
    pub agent: Option<&'a str>,
}

/// The outer error is a file's. The inner one says that the text names no single rule, or is too long.
pub type Changed = Result<Result<Rule>>;

impl Corrections<'_> {
    pub fn agent_pins(&self) -> Result<Vec<Rule>> {
        self.agent
            .map_or(Ok(Vec::new()), |agent| self.store.agent_pins(agent))
    }

    /// Pins the rule with this number, or else adds this text as a pinned rule.
    pub fn pin(&self, wanted: &str) -> Changed {
        let agent_pins = self.agent_pins()?;
        self.store.update(self.session_key, |snapshot| {
            let rule = match to_pin(wanted, &snapshot.book.rules, &agent_pins) {
                Ok(rule) => rule,
                refused => return Ok(refused),
            };
            if snapshot.replaced_by.is_some() {
                *snapshot = Snapshot::new(self.session_key);
            }
            match snapshot.book.rules.iter_mut().find(|own| own.id == rule.id) {
                Some(own) if wanted.parse::<usize>().is_ok() => own.pinned = true,
                _ => snapshot.book.pin(rule.clone()),
            }
            Ok(Ok(rule))
        })
    }

    /// Like `pin`, for every conversation of the agent with its owner.
    pub fn pin_always(&self, agent: &str, wanted: &str) -> Changed {
        let snapshot = self
            .store
            .load(self.session_key)
            .ok()
            .flatten()
            .unwrap_or_default();
        let chosen = to_pin(wanted, &snapshot.book.rules, &self.agent_pins()?);
        if let Ok(rule) = &chosen {
            self.store.change_agent_pins(agent, |pins| {
                pins.retain(|pin| pin.id != rule.id);
                pins.push(rule.clone());
            })?;
        }
        Ok(chosen)
    }

    /// Takes out the rule with this number, this text, or this part of a text.
    pub fn unpin(&self, wanted: &str) -> Changed {
        let agent_pins = self.agent_pins()?;
        let chosen = self.store.update(self.session_key, |snapshot| {
            let chosen = find(wanted, &snapshot.book.rules, &agent_pins);
            if let Ok(rule) = &chosen {
                snapshot.book.unpin(&rule.id);
            }
            Ok(chosen)
        })?;
        if let (Ok(rule), Some(agent)) = (&chosen, self.agent)
            && agent_pins.iter().any(|pin| pin.id == rule.id)
        {
            self.store
                .change_agent_pins(agent, |pins| pins.retain(|pin| pin.id != rule.id))?;
        }
        Ok(chosen)
    }
}

fn to_pin(wanted: &str, own: &[Rule], agent_pins: &[Rule]) -> Result<Rule> {
    if wanted.parse::<usize>().is_err() {
        return Rule::pin(wanted);
    }
    let Rule { text, id, .. } = find(wanted, own, agent_pins)?;
    Ok(Rule {
        text,
        id,
        pinned: true,
        reason: Reason::Plain,
        ..Rule::default()
    })
}

/// A session's rules and then those of the agent's pins that it lacks.
pub fn numbered<'a>(own: &'a [Rule], agent_pins: &'a [Rule]) -> Vec<&'a Rule> {
    own.iter()
        .chain(
            agent_pins
                .iter()
                .filter(|pin| !own.iter().any(|rule| rule.id == pin.id)),
        )
        .collect()
}

fn find(wanted: &str, own: &[Rule], agent_pins: &[Rule]) -> Result<Rule> {
    let mut rules = numbered(own, agent_pins);
    if let Ok(number) = wanted.parse::<usize>() {
        rules = Vec::from_iter(rules.get(number.wrapping_sub(1)).copied());
    } else if rules.iter().any(|rule| rule.text == wanted) {
        rules.retain(|rule| rule.text == wanted);
    } else {
        rules.retain(|rule| {
            !wanted.is_empty() && rule.text.to_lowercase().contains(&wanted.to_lowercase())
        });
    }
    match rules[..] {
        [rule] => Ok(rule.clone()),
        _ => Err(
            Diagnostic::new(format!("`{wanted}` matches {} rules", rules.len()))
                .fix("give a rule's number from `clawhooks guardian show`"),
        ),
    }
}
