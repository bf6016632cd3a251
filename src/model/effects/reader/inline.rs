//! Reads SQL and Redis commands.

use std::sync::Arc;

use super::list::List;
use crate::model::effects::act::Act;
use crate::model::effects::code::sql;
use crate::model::effects::effect::Effect;
use crate::model::effects::operation::{Operation, Source};
use crate::model::effects::shell::{Run, Site};
use crate::model::effects::{harms, programs, throwaway};

/// What some SQL is run on.
#[derive(Clone, Copy)]
pub enum Database<'a> {
    Unknown,
    /// A server on this machine, whose test databases may be dropped.
    Local,
    /// One that is named as a test database, and that the SQL cannot leave.
    Throwaway,
    File(&'a str, &'a Site),
}

impl List<'_> {
    pub fn sql(&mut self, text: &str, database: Database) {
        let source: Arc<str> = text.into();
        for statement in sql::statements(text) {
            let site = Site::remote();
            let effects = sql::acts_of(&statement)
                .into_iter()
                .map(|act| Effect::new(act, "", &site));
            let mut operation = Operation::new(Source::Code(source.clone()), effects.collect());
            let is_spared = match database {
                Database::Throwaway => true,
                Database::Local => throwaway::drops_test_database(&statement),
                Database::Unknown | Database::File(..) => false,
            };
            if !is_spared {
                harms::of_sql(&statement).for_each(|harm| operation.add_harm(harm, &site));
            }
            if operation.effects.is_empty() {
                continue;
            }
            if let Database::File(path, site) = database {
                operation.effects.push(Effect::new(Act::Edit, path, site));
            }
            self.push(operation);
        }
    }

    pub fn redis(&mut self, lines: &str) {
        for line in lines.lines() {
            let arguments: Vec<_> = line.split_whitespace().map(String::from).collect();
            let run = Run::new("redis-cli", &arguments, &Site::remote());
            let (mut effects, harms) = programs::effects_and_harms(&run);
            effects.retain(|effect| effect.act == Act::ChangeDatabase);
            let mut operation = Operation::new(Source::Code(line.into()), effects);
            harms
                .into_iter()
                .for_each(|harm| operation.add_harm(harm, &run.site));
            if !operation.effects.is_empty() {
                self.push(operation);
            }
        }
    }
}
