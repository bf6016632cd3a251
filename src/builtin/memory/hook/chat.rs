//! `/notes`: search, forget, switch saving off and on, and see whether the last note was saved.

use super::reader::{self, REPLY_MARK};
use super::settings::SessionMemorySettings;
use crate::base::diagnostic::Result;
use crate::base::files::file_name;
use crate::base::language::{Language, Text};
use crate::base::redact;
use crate::base::text::{self};
use crate::builtin::memory::forgetting::{Forgetting, forget};
use crate::builtin::memory::notes::{Indexes, LastSave, NotesFolder, Progress, Removal};
use crate::model::consent::Offer;
use crate::model::conversation::Speaker;
use crate::model::event::Event;
use crate::model::hook::Context;
use crate::model::store::Scope;

const SHOWN_PASSAGES: usize = 5;
const SHOWN_CHARS: usize = 240;

pub struct Chat<'a> {
    pub event: &'a mut Event,
    pub cx: &'a Context,
    pub settings: &'a SessionMemorySettings,
    pub indexes: &'a Indexes,
    pub language: Language,
}

impl Chat<'_> {
    pub fn answer(mut self, arguments: &str) -> String {
        let (verb, rest) = arguments
            .split_once(char::is_whitespace)
            .unwrap_or((arguments, ""));
        let session = self.cx.session(self.event);
        let answer = match (verb.to_lowercase().as_str(), rest.trim()) {
            ("off" | "关闭" | "on" | "开启" | "打开", "") if session.incognito => {
                Ok(self.language.say(Text::NotesIncognito))
            }
            ("off" | "关闭", "") if session.speaker.leads() => self.switch_off(),
            ("on" | "开启" | "打开", "") if session.speaker.leads() => self.switch_on(),
            _ if session.speaker != Speaker::Owner => {
                Ok(Language::of(arguments).say(Text::NotesOwnerOnly))
            }
            ("" | "status" | "状态", "") => self.status(),
            ("help" | "search" | "forget", "") => Ok(self
                .language
                .fill(Text::NotesUsage, &[&self.cx.command("notes")])),
            ("forget" | "忘记" | "忘掉", target) => self.forget(target),
            ("search" | "搜索", words) => self.search(words),
            _ => self.search(arguments),
        };
        format!(
            "{REPLY_MARK}{}",
            answer.unwrap_or_else(|problem| self
                .language
                .fill(Text::NotesFailed, &[&problem.message]))
        )
    }

    fn progress(&self) -> Result<Progress> {
        self.cx
            .store(self.event)
            .get(Scope::Session(&self.event.session_key))
    }

    fn is_off(&self) -> bool {
        self.cx
            .store(self.event)
            .notes_off(&self.event.session_key)
            .is_off()
    }

    fn status(&self) -> Result<String> {
        let language = self.language;
        let last = self.progress()?.last_save.map_or(
            language.say(Text::NotesNoneYet),
            |LastSave {
                 time,
                 file,
                 problem,
             }| {
                let time = self
                    .cx
                    .config()
                    .time_zone()
                    .unwrap_or_default()
                    .local(time)
                    .format("%Y-%m-%d %H:%M");
                match (problem, file.filter(|file| file.exists())) {
                    (Some(problem), _) => language.fill(Text::NotesLastFailed, &[&time, &problem]),
                    (None, Some(file)) => {
                        language.fill(Text::NotesLastSaved, &[&time, &file_name(&file)])
                    }
                    (None, None) => language.fill(Text::NotesLastRemoved, &[&time]),
                }
            },
        );
        let is_out = self.is_off()
            || self.settings.excludes(&self.event.session_key)
            || self.cx.session(self.event).incognito;
        let now = language.say(if is_out {
            Text::NotesKeptOut
        } else {
            Text::NotesWillSave
        });
        Ok([
            last,
            now,
            language.fill(Text::NotesUsage, &[&self.cx.command("notes")]),
        ]
        .join("\n"))
    }

    fn search(&mut self, words: &str) -> Result<String> {
        let reader = reader::of(self.event, self.cx);
        let mut hits = self
            .indexes
            .search(self.event, self.cx.config(), words, &reader)?;
        let best = hits.first().map_or(0.0, |hit| hit.score);
        hits.retain(|hit| hit.score >= best / 3.0);
        let mut answer = self.language.say(if hits.is_empty() {
            Text::NotesNothingFound
        } else {
            Text::NotesFound
        });
        for hit in hits.iter().take(SHOWN_PASSAGES) {
            answer += &format!("\n{} {}: {}", hit.day, hit.role, shown(&hit.text));
        }
        Ok(answer)
    }

    fn forget(&mut self, target: &str) -> Result<String> {
        // Phones turn two hyphens into a dash.
        let confirmed = ["--yes", "—yes", "–yes"]
            .iter()
            .find_map(|flag| target.strip_suffix(flag));
        let target = confirmed.unwrap_or(target).trim();
        let done = self.run_forget(target, confirmed.is_none())?;
        if !done.removed {
            // A secret is not stored even for those minutes.
            if redact::mask(target) == target {
                let command = format!("/notes forget {target} --yes");
                Offer::make(&self.cx.store(self.event), self.event, command)?;
            }
            return Ok(self.preview(Text::ForgetPreview, &done, target));
        }
        for note in &done.notes {
            self.event.raise(
                Event::new("audit:note_forgotten", "")
                    .with("note", text::digest(file_name(&note.path))),
            );
        }
        let result = self.language.fill(
            if done.is_empty() {
                Text::ForgetNothing
            } else {
                Text::ForgetDone
            },
            &[&self.amount(&done)],
        );
        Ok(format!(
            "{result}\n{} {}",
            self.cx.host_copies(self.language),
            self.language.say(Text::LogKeeps)
        ))
    }

    fn run_forget(&self, target: &str, dry_run: bool) -> Result<Forgetting> {
        let config = self.cx.config();
        let agent = config.agent_of(self.event);
        let folders = NotesFolder::both(config, &agent, &config.workspace_of(self.event));
        forget(
            &self.cx.0.store,
            config,
            Some(&agent),
            Removal::plan(&folders, target)?,
            dry_run,
        )
    }

    fn amount(&self, done: &Forgetting) -> String {
        let (messages, notes) = (
            done.notes.iter().map(|note| note.messages.len()).sum(),
            done.notes.len(),
        );
        let amount = self.language.fill(
            Text::ForgetAmount,
            &[
                &self.language.count(Text::Messages, messages),
                &self.language.count(Text::Notes, notes),
            ],
        );
        if done.handoffs + done.snapshot_items == 0 {
            amount
        } else {
            self.language.fill(Text::ForgetAmountAndMore, &[&amount])
        }
    }

    /// The text with this name, what would go, and the command that does it.
    fn preview(&self, heading: Text, plan: &Forgetting, target: &str) -> String {
        let mut preview = self.language.fill(heading, &[&self.amount(plan)]);
        // Others read a group.
        if !self.cx.session(self.event).in_group {
            for message in plan
                .notes
                .iter()
                .flat_map(|note| &note.messages)
                .take(SHOWN_PASSAGES)
            {
                preview += &format!("\n- {}", shown(message));
            }
        }
        format!(
            "{preview}\n{}",
            self.language.fill(
                Text::ForgetHow,
                &[&text::for_model(target), &self.cx.command("notes")]
            )
        )
    }

    fn switch_off(&self) -> Result<String> {
        self.cx
            .store(self.event)
            .change_notes_off(&self.event.session_key, |notes| {
                notes.switch_off(self.event.timestamp)
            })?;
        let mut answer = vec![
            self.language
                .fill(Text::NotesOff, &[&self.cx.command("notes")]),
        ];
        let Progress {
            note,
            held,
            has_ended,
            ..
        } = self.progress()?;
        let is_owner = self.cx.session(self.event).speaker == Speaker::Owner;
        let is_current = !has_ended || self.cx.session(self.event).in_project;
        if let Some(path) = note
            .or(held)
            .filter(|path| is_current && is_owner && path.exists())
        {
            let name = file_name(&path);
            answer.push(self.preview(
                Text::NotesOffSavedEarlier,
                &self.run_forget(name, true)?,
                name,
            ));
        }
        answer.push(self.cx.host_copies(self.language));
        Ok(answer.join("\n"))
    }

    fn switch_on(&self) -> Result<String> {
        if !self.is_off() {
            return Ok(self.language.say(Text::NotesAlreadyOn));
        }
        self.cx
            .store(self.event)
            .change_notes_off(&self.event.session_key, |notes| {
                notes.switch_on(self.event.timestamp)
            })?;
        Ok(self.language.say(Text::NotesOn))
    }
}

/// The model may see the chat's history.
fn shown(passage: &str) -> String {
    text::for_model(&text::clip(
        &passage.split_whitespace().collect::<Vec<_>>().join(" "),
        SHOWN_CHARS,
    ))
}
