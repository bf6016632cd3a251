//! Asks about a call that breaks one of the owner's rules, unless they have just asked for that very thing.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::base::diagnostic::Result;
use crate::base::language::{Answer, Language, Text, off_record};
use crate::base::{redact, text};
use crate::builtin::rules::bans::{Ban, CallFacts, Order, Origin, bans_in};
use crate::builtin::rules::{Enforced, RuleStore, finder, wording};
use crate::model::conversation::Speaker;
use crate::model::effects::Call;
use crate::model::event::Event;
use crate::model::hook::Context;
use crate::model::store::{Scope, Store, Stored};

const RULE_CHARS: usize = 200;
const MAX_LIMITS: usize = 20;

/// What is allowed in the present turn. It names bans by their ids, and so holds nobody's words.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Permits {
    /// The host's id for the turn.
    turn: Option<String>,
    lifted: Vec<String>,
    /// What a "yes" to the agent's last message would lift.
    offered: Vec<String>,
    /// Each call that was asked about, with a ban that it breaks. If it runs, it was approved.
    asked: Vec<(String, String)>,
}

impl Stored for Permits {
    const NAME: &str = "permits";
    const VERSION: u32 = 1;
    const KEPT_FOR: Option<Duration> = Some(Duration::from_secs(24 * 3600));
    const IS_DISPOSABLE: bool = true;
}

pub struct OwnersRules<'a> {
    cx: &'a Context,
    rule_store: RuleStore,
    files: Vec<PathBuf>,
    /// For the records of this hook alone.
    store: Store,
}

impl<'a> OwnersRules<'a> {
    /// The owner's rules bind the agent whoever is speaking, and its subagents too.
    pub fn of(event: &Event, cx: &'a Context) -> Self {
        let rule_store = RuleStore {
            store: cx.store(event),
            session_key: event.chat_key().into(),
            agent: Some(cx.config().agent_of(event)),
            in_project: false,
        };
        Self {
            cx,
            store: rule_store.store.clone(),
            rule_store,
            files: cx.0.adapter.instruction_files(event, cx.config()),
        }
    }

    /// For judging a call that is not made.
    pub fn leave_no_trace(&mut self) {
        self.store = self.store.incognito();
    }

    fn scope(&self) -> Scope<'_> {
        Scope::Session(&self.rule_store.session_key)
    }

    /// What cannot be read or written is a warning, and the other rules hold.
    fn load(&self, event: &mut Event) -> Enforced {
        let mut enforced: Enforced = self.store.get(self.scope()).unwrap_or_default();
        if !enforced.is_current(&self.rule_store, &self.files) {
            let refreshed = enforced.refresh(&self.rule_store, &self.files);
            if let Err(problem) = refreshed.and(self.save(&enforced)) {
                event.warn(problem);
            }
        }
        enforced
    }

    fn save(&self, enforced: &Enforced) -> Result<()> {
        self.store.update(self.scope(), |stored: &mut Enforced| {
            stored.clone_from(enforced)
        })
    }

    fn change_permits(&self, change: impl FnOnce(&mut Permits)) -> Result<()> {
        let mut blank = Permits::default();
        if self.store.has::<Permits>(self.scope()) {
            return self.store.update(self.scope(), change);
        }
        change(&mut blank);
        let is_needed =
            !(blank.lifted.is_empty() && blank.offered.is_empty() && blank.asked.is_empty());
        if is_needed {
            self.store.save(self.scope(), blank)
        } else {
            Ok(())
        }
    }

    /// A new turn ends the last one's permits. The owner's message may give new ones, and set or end limits.
    pub fn hear_prompt(&self, event: &mut Event) -> Result<()> {
        let Some(words) = self
            .cx
            .words(event)
            .filter(|_| event.chat_key() == event.session_key)
        else {
            return Ok(());
        };
        let words = if self.cx.session(event).speaker.leads() {
            redact::mask(&words).into_owned()
        } else {
            String::new()
        };
        let mut enforced = self.load(event);
        let said = finder::read(&words);
        let mut new_limits = Vec::new();
        for line in said
            .iter()
            .filter(|_| off_record::request_in(&words).is_none())
        {
            let awaits_word = line.is_rule || wording::awaits_release(&line.text);
            new_limits.extend(bans_in(&line.text, &Origin::Limit { awaits_word }));
        }
        if enforced.all().next().is_none() && new_limits.is_empty() {
            return Ok(());
        }
        let is_yes = Answer::of(&words).is_yes();
        let order = Order::given_in(&words);
        let offer = is_yes
            .then(|| self.cx.last_reply(event))
            .flatten()
            .map(|reply| Order::offered_in(&reply.text))
            .unwrap_or_default();
        let offered = self
            .store
            .get::<Permits>(self.scope())
            .map(|permits| permits.offered)
            .ok()
            .filter(|_| is_yes)
            .unwrap_or_default();
        let is_restated = |ban: &Ban| new_limits.iter().any(|new| new.id() == ban.id());
        let is_lifted = |ban: &Ban| {
            !is_restated(ban)
                && (order.lifts(ban) || offer.lifts(ban) || offered.contains(&ban.id()))
        };
        let lifted: Vec<_> = enforced
            .all()
            .filter(|ban| is_lifted(ban))
            .map(Ban::id)
            .collect();

        let before = enforced.clone();
        let is_next_order = order.sets_to_work() || is_yes;
        enforced.limits.retain(|limit| {
            !is_lifted(limit)
                && !is_restated(limit)
                && (limit.origin == Origin::Limit { awaits_word: true } || !is_next_order)
        });
        // While notes are off, the guardian keeps a new rule in memory alone, and no file shows it.
        if !new_limits.is_empty() {
            enforced
                .refresh(&self.rule_store, &self.files)
                .unwrap_or_else(|problem| event.warn(problem));
        }
        new_limits.retain(|new| enforced.all().all(|known| known.id() != new.id()));
        enforced.limits.extend(new_limits);
        enforced
            .limits
            .drain(..enforced.limits.len().saturating_sub(MAX_LIMITS));
        if enforced != before {
            self.save(&enforced)?;
        }
        let turn = event.context.str("runId").map(String::from);
        self.change_permits(|permits| {
            // A host may build the prompt again within a turn.
            if turn.is_none() || turn != permits.turn {
                *permits = Permits {
                    turn,
                    ..Permits::default()
                };
            }
            permits.lifted.extend(lifted);
        })
    }

    pub fn hear_agent(&self, event: &mut Event) -> Result<()> {
        let enforced = self.load(event);
        if enforced.all().next().is_none() {
            return Ok(());
        }
        let offer = Order::offered_in(event.content().unwrap_or_default());
        self.change_permits(|permits| {
            permits.offered = enforced
                .all()
                .filter(|ban| offer.lifts(ban))
                .map(Ban::id)
                .collect()
        })
    }

    pub fn end_conversation(&self) -> Result<()> {
        self.store.take::<Enforced>(self.scope())?;
        self.store.take::<Permits>(self.scope()).map(drop)
    }

    /// The bans that the call breaks, and that have not been lifted.
    pub fn broken_by(&self, call: &Call, event: &mut Event) -> Vec<Ban> {
        let enforced = self.load(event);
        if enforced.all().next().is_none() {
            return Vec::new();
        }
        let facts = CallFacts::new(call);
        let mut broken: Vec<_> = enforced
            .all()
            .filter(|ban| facts.breaks(ban))
            .cloned()
            .collect();
        if !broken.is_empty() {
            let permits: Permits = self.store.get(self.scope()).unwrap_or_default();
            broken.retain(|ban| !permits.lifted.contains(&ban.id()));
            let asked = broken
                .iter()
                .map(|ban| (event.call_key(), ban.id()))
                .collect::<Vec<_>>();
            self.change_permits(|permits| permits.asked.extend(asked))
                .unwrap_or_else(|problem| event.warn(problem));
        }
        broken
    }

    /// The lines of a question that quote a ban, and the line that says how to end it.
    pub fn quote(&self, ban: &Ban, event: &Event, language: Language) -> (String, String) {
        let session = self.cx.session(event);
        let words =
            text::one_line(&text::clip(&ban.text.replace("**", ""), RULE_CHARS)).into_owned();
        let is_private =
            session.in_group || matches!(session.speaker, Speaker::Guest | Speaker::Peer);
        match &ban.origin {
            Origin::Rule {
                is_shared: true, ..
            }
            | Origin::File(_)
                if is_private =>
            {
                (language.say(Text::RuleOfOwner), String::new())
            }
            Origin::File(place) => (
                language.fill(Text::RuleInFile, &[place, &words]),
                language.say(Text::EndRuleInFile),
            ),
            Origin::Limit { .. } => (
                language.fill(Text::RuleSaidOnce, &[&words]),
                language.say(Text::EndRuleByOrder),
            ),
            Origin::Rule {
                number, said_at, ..
            } => {
                let day = self
                    .cx
                    .config()
                    .time_zone()
                    .unwrap_or_default()
                    .local(said_at.unwrap_or(event.timestamp))
                    .format(&language.say(Text::Day))
                    .to_string();
                (
                    language.fill(Text::RuleSaid, &[&day, &words]),
                    language.fill(Text::EndRuleInChat, &[number]),
                )
            }
        }
    }
}

/// One approval covers the same act for the rest of the turn. So does an answer that the owner gave in a dialog.
pub fn after_call(event: &mut Event, cx: &Context) -> Result<()> {
    let answers = event
        .context
        .get("params")
        .and_then(|params| params["answers"].as_object())
        .cloned();
    if !event.has_run()
        || (answers.is_none()
            && !cx
                .store(event)
                .has::<Permits>(Scope::Session(event.chat_key())))
    {
        return Ok(());
    }
    let rules = OwnersRules::of(event, cx);
    let mut lifted = Vec::new();
    if let Some(answers) =
        answers.filter(|_| event.context.str("toolName") == Some("AskUserQuestion"))
    {
        let order = Order::given_in(
            &answers
                .values()
                .filter_map(|answer| answer.as_str())
                .collect::<Vec<_>>()
                .join("\n"),
        );
        lifted.extend(
            rules
                .load(event)
                .all()
                .filter(|ban| order.lifts(ban))
                .map(Ban::id),
        );
    }
    let key = event.call_key();
    rules.change_permits(|permits| {
        lifted.extend(
            permits
                .asked
                .extract_if(.., |(call, _)| *call == key)
                .map(|(_, ban)| ban),
        );
        permits.lifted.extend(lifted);
    })
}
