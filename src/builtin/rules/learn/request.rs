//! What a model is asked.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::base::diagnostic::Result;
use crate::base::files::{self, file_name};
use crate::base::{json, redact, text};
use crate::builtin::rules::check::ActName;
use crate::builtin::rules::files::{FoundFile, Kind, Learned, Passage};
use crate::builtin::rules::in_force::InForce;
use crate::model::store::{Scope, Stored};

/// Of the files' own text. What does not fit is asked about the next time.
pub const MAX_REQUEST_CHARS: usize = 200_000;
const MAX_PASSAGE_CHARS: usize = 4000;
const MAX_NAMES: usize = 60;

pub struct Request {
    pub text: String,
    /// The files that it is about, as people know them.
    pub files: Vec<PathBuf>,
    /// How many passages did not fit.
    pub left_over: usize,
    pub(super) asked: Asked,
}

/// What the latest request was about. Its answer makes that count as read.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Asked {
    pub passages: Vec<String>,
    /// The ids of rules that were said.
    pub rules: Vec<String>,
}

impl Stored for Asked {
    const NAME: &str = "rules-asked";
    const VERSION: u32 = 1;
    const KEPT_FOR: Option<Duration> = Some(Duration::from_secs(6 * 3600));
    const IS_DISPOSABLE: bool = true;
}

/// How a check is written.
pub fn help() -> String {
    let acts: Vec<_> = ActName::table().map(|(name, ..)| name).collect();
    include_str!("format.md").replace("{acts}", &acts.join(", "))
}

/// The request about lines that the owner said.
pub fn about_lines<'l>(lines: impl IntoIterator<Item = &'l str>) -> String {
    let lines: String = lines
        .into_iter()
        .map(|line| format!("\n- {}", text::for_model(line)))
        .collect();
    format!(
        "{}\n<lines>{lines}\n</lines>\n",
        include_str!("for_chat.md").replace("{format}", &help())
    )
}

impl Request {
    /// About all that no model has read, if there is any. `with_said` adds the rules that were said and stored.
    pub fn of(all: &InForce, max_chars: usize, with_said: bool) -> Option<Self> {
        let mut request = Self {
            text: String::new(),
            files: Vec::new(),
            left_over: 0,
            asked: Asked::default(),
        };
        for file in all.files.iter().filter(|file| file.reading.unread > 0) {
            request.add_file(file, all, max_chars);
        }
        let said = all
            .rules
            .iter()
            .filter_map(|rule| rule.in_book())
            .filter(|rule| with_said && rule.is_unread());
        let said: Vec<_> = said
            .inspect(|rule| request.asked.rules.push(rule.id.clone()))
            .map(|rule| text::for_model(&rule.text))
            .collect();
        if !said.is_empty() {
            request.text += &format!(
                "\n<file name=\"rules that the user has said\">\n- {}\n</file>\n",
                said.join("\n- ")
            );
        }
        if request.text.is_empty() {
            return None;
        }
        let task = include_str!("for_files.md").replace("{format}", &help());
        request.text = format!(
            "{task}{}{}",
            about_project(&all.territory.root),
            request.text
        );
        Some(request)
    }

    fn add_file(&mut self, file: &FoundFile, all: &InForce, max_chars: usize) {
        let learned: Learned = all.store.get(file.scope(&all.agent)).unwrap_or_default();
        let (mut lines, mut heading) = (String::new(), None);
        let passages = file.passages();
        // Another file, such as a copy for another host, may have had the same lines.
        let asked_before = self.asked.passages.len();
        for passage in &passages {
            let id = passage.id();
            if learned.read.contains(&id) || self.asked.passages[..asked_before].contains(&id) {
                heading = Some(passage)
                    .filter(|passage| passage.kind == Kind::Heading)
                    .or(heading);
            } else if self.text.len() + lines.len() > max_chars {
                self.left_over += 1;
            } else {
                // A new line may mean little without the heading above it.
                lines.extend(
                    heading
                        .take()
                        .filter(|_| passage.kind != Kind::Heading)
                        .map(line_of),
                );
                lines += &line_of(passage);
                self.asked.passages.push(id);
            }
        }
        if !lines.is_empty() {
            let name = all.shown(&file.path);
            self.text += &format!(
                "\n<file name={}>\n{lines}</file>\n",
                text::quoted_for_model(&name.to_string_lossy())
            );
            self.files.push(name);
        }
    }

    pub fn note_as_asked(&self, all: &InForce) -> Result<()> {
        all.store.save(Scope::Agent(&all.agent), self.asked.clone())
    }
}

fn line_of(passage: &Passage) -> String {
    let words = text::for_model(&text::clip(
        &redact::mask(&passage.text.replace('\t', " ")),
        MAX_PASSAGE_CHARS,
    ));
    let indent = if passage.kind == Kind::Verbatim {
        passage.indent + 4
    } else {
        passage.indent
    };
    format!(
        "{}{}\n",
        " ".repeat(indent.min(16)),
        words.replace("</file", "‹/file")
    )
}

/// Rules name "the tests" and "the migrations", and leave it to the reader to find them.
fn about_project(root: &Path) -> String {
    let entries = files::list_dir(root).unwrap_or_default();
    let name_of = |path: &PathBuf| {
        format!(
            "{}{}",
            file_name(path),
            if path.is_dir() { "/" } else { "" }
        )
    };
    let names: Vec<_> = entries
        .iter()
        .filter(|path| file_name(path) != ".git")
        .take(MAX_NAMES)
        .map(name_of)
        .collect();
    let mut text = format!(
        "\nThe project's root holds: {}\n",
        text::for_model(&names.join(" "))
    );
    let package = files::read_text(&root.join("package.json"), 1 << 20)
        .ok()
        .flatten();
    let package: serde_json::Value = json::parse(&package.unwrap_or_default()).unwrap_or_default();
    if let Some(scripts) = package["scripts"].as_object() {
        let names: Vec<_> = scripts.keys().take(MAX_NAMES).map(String::as_str).collect();
        text += &format!(
            "Its package.json has the scripts: {}\n",
            text::for_model(&names.join(" "))
        );
    }
    text
}
