//! What the owner plainly tells the agent to do, and which rules that lifts.

use serde::{Deserialize, Serialize};

use super::deeds::{bare, conditions_of};
use super::grammar::{self, Note};
use crate::base::language::sentences;
use crate::base::text;
use crate::builtin::rules::check::{ActName, Check, Conditions, Group, Subject, Territory};
use crate::model::effects::{Act, Call, Run, Surroundings};

const MAX_SENTENCES: usize = 60;
const ENDING_BYTES: usize = 600;
const JOINTS: [&str; 9] = [
    ", ", " and ", " then ", " & ", "; ", "，", "然后", "并且", "并",
];
/// These come with other acts, and nobody names them in an order.
const INCIDENTAL: [Act; 6] = [
    Act::ChangeGit,
    Act::Change,
    Act::Run,
    Act::Fetch,
    Act::SwitchBranch,
    Act::Discard,
];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Orders {
    pub list: Vec<Order>,
    /// It asks for changes to files, as "fix it" does.
    pub sets_to_work: bool,
    /// It says "go ahead", and no more of what.
    pub is_go_ahead: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Order {
    when: Conditions,
    person: Option<String>,
    /// The command, option or place that it spells out.
    named: Option<String>,
    /// It allows the deed in general and from now on, as "you can push to main again" does.
    is_lasting: bool,
}

impl Orders {
    pub fn given_in(message: &str) -> Self {
        let mut orders = Self::default();
        let mut is_in_code = false;
        for sentence in sentences::split(message).into_iter().take(MAX_SENTENCES) {
            is_in_code ^= sentence.starts_with("```");
            let is_request = ["can you", "could you"]
                .iter()
                .any(|start| bare(sentence).to_lowercase().starts_with(start));
            if !is_in_code
                && !sentence.starts_with('>')
                && (is_request || !sentences::is_question(sentence))
            {
                orders.read(sentence);
            }
        }
        orders
    }

    /// What a "yes" to the agent's message would order.
    pub fn offered_in(message: &str) -> Self {
        let ending = sentences::split(text::ending(message, ENDING_BYTES));
        let question = ending
            .into_iter()
            .rfind(|sentence| sentences::is_question(sentence))
            .map(bare);
        let mut orders = Self::default();
        if let Some(offer) = question
            .as_deref()
            .and_then(|question| grammar::after("offer", question))
        {
            orders.read(offer);
        }
        orders
    }

    fn read(&mut self, sentence: &str) {
        let sentence = bare(sentence.trim_end().trim_end_matches(['?', '？', '吗']));
        let sentence = ["no, ", "No, "]
            .iter()
            .find_map(|answer| sentence.strip_prefix(answer))
            .unwrap_or(&sentence);
        let is_sure =
            !grammar::has_word_of("doubt", &sentence.split('`').step_by(2).collect::<String>());
        let mut clauses = vec![sentence];
        for joint in JOINTS {
            clauses = clauses
                .into_iter()
                .flat_map(|clause| clause.split(joint))
                .collect();
        }
        for (index, clause) in clauses.into_iter().take(MAX_SENTENCES).enumerate() {
            let clause = clause
                .trim()
                .trim_start_matches("and ")
                .trim_start_matches("then ");
            self.sets_to_work |=
                (is_sure || index == 0) && grammar::after("work", clause).is_some();
            // "Pushing to main" tells of it, and orders nothing.
            if !is_sure
                || clause
                    .split(' ')
                    .next()
                    .is_some_and(|first| first.ends_with("ing"))
            {
                continue;
            }
            self.is_go_ahead |= grammar::whole("go-ahead", clause).is_some();
            self.list.extend(
                grammar::whole("order", clause)
                    .iter()
                    .flat_map(|notes| Order::all_in(notes)),
            );
        }
    }

    pub fn add(&mut self, other: Self) {
        self.list.extend(other.list);
        self.sets_to_work |= other.sets_to_work;
        self.is_go_ahead |= other.is_go_ahead;
    }

    /// Whether they let this through a hold on all work, such as "don't change anything yet".
    pub fn open_hold(&self, subject: &Subject) -> bool {
        self.is_go_ahead
            || (self.sets_to_work && !subject.step.acts.iter().any(|act| act.changes_remote()))
    }
}

impl Order {
    fn all_in(notes: &[Note]) -> Vec<Self> {
        let has = |mark| notes.contains(&Note::Mark(mark));
        let person = notes.iter().find_map(|note| match note {
            Note::Person(name) => Some(name.to_lowercase()),
            _ => None,
        });
        let named = notes.iter().find_map(|note| match note {
            Note::Command(words) | Note::Flag(words) | Note::Word(words) => Some(words.to_string()),
            _ => None,
        });
        let order = |mut when: Conditions| {
            if person.is_some() {
                when.text = None;
            }
            Self {
                when,
                person: person.clone(),
                named: named.clone(),
                is_lasting: has("general") && has("allowed") && has("lasting"),
            }
        };
        conditions_of(notes).into_iter().map(order).collect()
    }

    /// Whether it is for the very act and target with which the subject breaks the check.
    pub fn permits(&self, check: &Check, subject: &Subject, territory: &Territory) -> bool {
        if !check.needs.is_empty() || check.when.lacks.is_some() {
            return false;
        }
        match self.when.run.first() {
            Some(flag) if flag.starts_with("* ") => {
                self.when.permit(subject, territory) && self.names_detail_of(check)
            }
            Some(command) => subject
                .step
                .run()
                .is_some_and(|run| is_spelled_out(command, run)),
            None => {
                self.is_as_exact_as(check)
                    && self.has_acts_of(subject)
                    && self.has_targets_of(subject, territory)
            }
        }
    }

    fn is_as_exact_as(&self, check: &Check) -> bool {
        let rule = &check.when;
        (rule.branch.is_empty() || !self.when.branch.is_empty())
            && (rule.path.is_empty() || !self.when.path.is_empty())
            && (rule.text.is_none() || self.names_detail_of(check))
            && (rule.run.is_empty() || rule.run.iter().any(|pattern| is_just_an_act(pattern)))
    }

    fn names_detail_of(&self, check: &Check) -> bool {
        let recipient = self.person.as_ref().map(|name| format!("to: {name}"));
        let in_text = |words: &String| {
            check
                .when
                .text
                .as_ref()
                .is_some_and(|pattern| pattern.is_in(words) == Some(true))
        };
        let in_commands = |words: &String| {
            check
                .when
                .run
                .iter()
                .any(|pattern| pattern.split([' ', '|']).any(|word| word == words))
        };
        self.named
            .iter()
            .chain(&recipient)
            .any(|words| in_text(words) || in_commands(words))
    }

    fn has_acts_of(&self, subject: &Subject) -> bool {
        let is_ordered = |act: &Act| {
            self.when.act.iter().any(|name| match (name, act) {
                // To change a file is not to delete it, and to push is not to force.
                (ActName::Group(Group::ChangeFile), Act::Delete | Act::Move)
                | (ActName::One(Act::Push), Act::ForcePush) => false,
                (ActName::One(Act::ForcePush), Act::Push) => true,
                _ => name.covers(*act),
            })
        };
        let on_file = subject
            .file
            .map_or(&[][..], |file| file.acts(subject.step.call));
        subject
            .step
            .acts
            .iter()
            .chain(on_file)
            .all(|act| INCIDENTAL.contains(act) || is_ordered(act))
    }

    fn has_targets_of(&self, subject: &Subject, territory: &Territory) -> bool {
        let people = subject.step.people();
        let is_for = |name: &String| {
            !people.is_empty() && people.iter().all(|person| names_person(name, person))
        };
        let on_branch = |branch: &String| {
            self.when.permit(
                &Subject {
                    branch: Some(branch),
                    ..*subject
                },
                territory,
            )
        };
        let has_place = match subject.step.branches() {
            branches if !self.when.branch.is_empty() && subject.branch.is_none() => {
                !branches.is_empty() && branches.iter().all(on_branch)
            }
            _ => self.when.permit(subject, territory),
        };
        has_place && self.person.as_ref().is_none_or(is_for)
    }

    /// Whether it is for all that the check stops, and not for one thing.
    pub fn covers(&self, check: &Check) -> bool {
        let has_all = |own: &[String], others: &[String]| {
            own.is_empty() || (!others.is_empty() && others.iter().all(|item| own.contains(item)))
        };
        let is_for_one = !self.is_lasting && self.when.act.iter().any(|name| matches!(name, ActName::One(act) if act.changes_remote() && *act != Act::Push));
        !is_for_one
            && self.person.is_none()
            && self.when.text.is_none()
            && check
                .when
                .act
                .iter()
                .all(|name| self.when.act.contains(name))
            && (self.when.run == check.when.run
                && (!self.when.run.is_empty() || !check.when.act.is_empty()))
            && has_all(&self.when.branch, &check.when.branch)
            && has_all(&self.when.path, &check.when.path)
            && self.is_as_exact_as(&Check {
                when: Conditions {
                    run: Vec::new(),
                    ..check.when.clone()
                },
                ..Check::default()
            })
    }

    pub fn is_lasting(&self) -> bool {
        self.is_lasting
    }
}

/// "Bob" is `bob@example.com` and `bob.smith@example.com`, but not `eve@bob.example`.
fn names_person(name: &str, person: &str) -> bool {
    let person = person.to_lowercase();
    let own_part = person.split('@').next().unwrap_or_default();
    person == name
        || own_part
            .split(|c: char| !c.is_alphanumeric())
            .any(|word| word == name)
}

fn is_spelled_out(command: &str, run: &Run) -> bool {
    let ordered = Call::of_command(command, &Surroundings::default());
    ordered
        .programs()
        .any(|own| own.program == run.program && own.arguments == run.arguments)
}

/// `git commit` and `git push --force` are other names for acts. `git commit --no-verify` and `npm install` say more.
fn is_just_an_act(pattern: &str) -> bool {
    let words: Vec<_> = pattern
        .split(' ')
        .filter_map(|choices| choices.split('|').next())
        .collect();
    let acts_of = |words: &[&str]| {
        Call::of_command(&words.join(" "), &Surroundings::default())
            .effects()
            .map(|effect| effect.act)
            .collect::<Vec<_>>()
    };
    let verbs = match words.first() {
        Some(&"git") => 2,
        Some(&"gh") => 3,
        _ => return false,
    };
    words.len() == verbs || (words.len() > verbs && acts_of(&words) != acts_of(&words[..verbs]))
}
