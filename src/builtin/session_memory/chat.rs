//! `/notes`: search, forget, keep a conversation out, and see whether the last note was saved.

use super::forget::{HOST_KEEPS, forget};
use super::reader::{self, REPLY_MARK};
use super::settings::SessionMemorySettings;
use super::state::{LastSave, Progress};
use crate::conversation::Speaker;
use crate::diagnostic::Result;
use crate::event::Event;
use crate::files::{self, file_name, stored};
use crate::hook::Context;
use crate::notes::{self, Indexes, Removal};
use crate::text::{self, counted};

const SHOWN_PASSAGES: usize = 5;
const SHOWN_CHARS: usize = 240;
const USAGE: &str =
    "/notes search WORDS, /notes forget WORDS, /notes off (keep this conversation out)";

pub struct Chat<'a> {
    pub event: &'a mut Event,
    pub cx: &'a Context,
    pub settings: &'a SessionMemorySettings,
    pub indexes: &'a Indexes,
}

impl Chat<'_> {
    pub fn answer(mut self, arguments: &str) -> String {
        let (verb, rest) = arguments
            .split_once(char::is_whitespace)
            .unwrap_or((arguments, ""));
        let speaker = self.cx.session(self.event).speaker;
        let answer = match (verb.to_lowercase().as_str(), rest.trim()) {
            ("off" | "关闭", "") if speaker.leads() => self.keep_out(),
            _ if speaker != Speaker::Owner => Ok("only the owner can use this command.".into()),
            ("" | "status" | "状态", "") => self.status(),
            ("help" | "on" | "search" | "forget", "") => Ok(format!(
                "use {USAGE}. /new starts a conversation that is saved again."
            )),
            ("forget" | "忘记" | "忘掉", target) => self.forget(target),
            ("search" | "搜索", words) => self.search(words),
            _ => self.search(arguments),
        };
        format!(
            "{REPLY_MARK}{}",
            answer.unwrap_or_else(|problem| format!("that failed: {}", problem.message))
        )
    }

    fn status(&self) -> Result<String> {
        let config = self.cx.config();
        let key = &self.event.session_key;
        let progress: Option<Progress> = Progress::files(config.places()).load(key)?;
        let last = match progress.and_then(|progress| progress.last_save) {
            None => "no note has been saved in this chat yet.".into(),
            Some(LastSave {
                time,
                file,
                problem,
            }) => {
                let time = config
                    .time_zone()
                    .unwrap_or_default()
                    .local(time)
                    .format("%Y-%m-%d %H:%M");
                match (problem, file.filter(|file| file.exists())) {
                    (Some(problem), _) => {
                        format!("the last note was not saved ({time}): {problem}")
                    }
                    (None, Some(file)) => {
                        format!("the last note was saved at {time} as {}.", file_name(&file))
                    }
                    (None, None) => {
                        format!("the last note was saved at {time}, and has been removed since.")
                    }
                }
            }
        };
        let is_out = notes::is_kept_out(config.places(), key)
            || self.settings.excludes(key)
            || self.cx.session(self.event).incognito;
        let now = if is_out {
            "is kept out of the notes"
        } else {
            "will be saved at the next compaction or /new"
        };
        Ok(format!("{last}\nThis conversation {now}.\nUse {USAGE}."))
    }

    fn search(&mut self, words: &str) -> Result<String> {
        let reader = reader::of(self.event, self.cx);
        let mut hits = self
            .indexes
            .search(self.event, self.cx.config(), words, &reader)?;
        let best = hits.first().map_or(0.0, |hit| hit.score);
        hits.retain(|hit| hit.score >= best / 3.0);
        let mut answer = if hits.is_empty() {
            "nothing was found."
        } else {
            "found"
        }
        .to_owned();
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
        let config = self.cx.config();
        let agent = config.agent_of(self.event);
        let mut all = notes::list_in(
            &notes::workspace_dir(&config.workspace_of(self.event)),
            &agent,
            false,
        )?;
        all.append(&mut notes::list_in(
            &notes::held_dir(config, &agent),
            &agent,
            true,
        )?);
        let done = forget(
            config,
            Removal::plan(&all, target)?,
            None,
            confirmed.is_none(),
        )?;

        let messages: usize = done.notes.iter().map(|note| note.messages.len()).sum();
        let mut amount = format!(
            "{} in {}",
            counted(messages, "message"),
            counted(done.notes.len(), "note")
        );
        if done.handoffs + done.snapshot_items > 0 {
            amount.push_str(", and what was kept of it for the model");
        }
        if done.removed {
            for note in &done.notes {
                self.event.raise(
                    Event::new("audit:note_forgotten", "")
                        .with("note", stored::digest(file_name(&note.path))),
                );
            }
            return Ok(format!("removed {amount}.\n{HOST_KEEPS}"));
        }
        let mut answer =
            format!("this would remove {amount}, and keep it out of this conversation's note.");
        // Others read a group.
        if !self.cx.session(self.event).in_group {
            for message in done
                .notes
                .iter()
                .flat_map(|note| &note.messages)
                .take(SHOWN_PASSAGES)
            {
                answer += &format!("\n- {}", shown(message));
            }
        }
        Ok(format!(
            "{answer}\nTo do it, send: /notes forget {} --yes",
            text::for_model(target)
        ))
    }

    fn keep_out(&self) -> Result<String> {
        let config = self.cx.config();
        let key = &self.event.session_key;
        if self.cx.session(self.event).incognito {
            return Ok("this session is incognito, so nothing of it is saved.".into());
        }
        files::write_private(&notes::kept_out_file(config.places(), key), b"")?;
        let progress: Option<Progress> = Progress::files(config.places()).load(key)?;
        let Progress { note, held, .. } = progress
            .filter(|progress| !progress.has_ended)
            .unwrap_or_default();
        let done = forget(
            config,
            Removal::of_files(note.into_iter().chain(held).collect())?,
            Some(key),
            false,
        )?;
        let removed = if done.notes.is_empty() {
            ""
        } else {
            " What was saved of it has been removed."
        };
        Ok(format!(
            "this conversation is kept out of the notes, until /new.{removed}\n{HOST_KEEPS}"
        ))
    }
}

/// The model may see the chat's history.
fn shown(passage: &str) -> String {
    text::for_model(&text::clip(
        &passage.split_whitespace().collect::<Vec<_>>().join(" "),
        SHOWN_CHARS,
    ))
}
