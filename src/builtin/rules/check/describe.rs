//! Says in plain words what a check stops.

use super::form::{Check, Conditions, Then};
use super::text_pattern::TextPattern;
use crate::base::language::{Language, Text};
use crate::base::{redact, text};

const MAX_LISTED: usize = 4;
const PATTERN_CHARS: usize = 60;

impl Check {
    /// As in "asks before a push on the branch `main`".
    pub fn effect_in_words(&self, language: Language) -> String {
        let stops = match self.then {
            _ if self.is_reminder() => return language.say(Text::CheckReminder),
            _ if self.is_on_finish() && self.when.act.len() == 1 => Text::CheckRedirects,
            Then::Ask
                if self.when.has_only_acts() && self.except.is_empty() && self.needs.is_empty() =>
            {
                Text::CheckAlwaysAsks
            }
            Then::Ask => Text::CheckAsks,
            Then::Redirect => Text::CheckRedirects,
        };
        language.fill(stops, &[&self.calls_in_words(language)])
    }

    /// One line for each rule among these checks, which says what becomes of it.
    pub fn kept_notices(checks: &[Self], language: Language) -> Vec<String> {
        let promise = |check: &Self| {
            let text = if check.then == Then::Ask && !check.is_on_finish() {
                Text::WillAsk
            } else {
                Text::WillCorrect
            };
            language.fill(text, &[&check.calls_in_words(language)])
        };
        let notice = |rule: &[Self]| {
            let promises: Vec<_> = rule
                .iter()
                .filter(|check| !check.is_reminder())
                .map(promise)
                .collect();
            let line = match promises[..] {
                [] => language.fill(
                    Text::KeptAsReminder,
                    &[&text::clip(&rule[0].says, 2 * PATTERN_CHARS)],
                ),
                _ => language.fill(Text::RuleKept, &[&promises.join(" ")]),
            };
            text::one_line(&redact::mask(&line)).into()
        };
        checks
            .chunk_by(|one, other| one.says == other.says)
            .map(notice)
            .collect()
    }

    /// As in "a push on the branch `main`".
    pub fn calls_in_words(&self, language: Language) -> String {
        let mut words = self.when.in_words(language);
        for exception in &self.except {
            words = language.fill(Text::CheckExcept, &[&words, &exception.in_words(language)]);
        }
        if !self.needs.is_empty() {
            words = language.fill(Text::CheckNeeds, &[&words, &any_of(&self.needs, language)]);
        }
        words
    }
}

impl Conditions {
    fn in_words(&self, language: Language) -> String {
        let acts: Vec<_> = self.act.iter().map(|act| act.in_words(language)).collect();
        let mut words = acts.join(&language.fill(Text::CheckOr, &[&"", &""]));
        let mut programs = &self.run[..];
        if words.is_empty() && !programs.is_empty() {
            words = language.fill(
                Text::CheckRunning,
                &[&any_of(std::mem::take(&mut programs), language)],
            );
        } else if words.is_empty() {
            words = language.say(Text::CheckAnyCall);
        }
        let source = |pattern: &Option<TextPattern>| {
            Vec::from_iter(pattern.as_ref().map(|pattern| pattern.as_str().into()))
        };
        let narrowing = [
            (Text::CheckWithProgram, programs),
            (Text::CheckWithTool, &self.tool),
            (Text::CheckAtPath, &self.path),
            (Text::CheckOnBranch, &self.branch),
            (Text::CheckWithPattern, &source(&self.text)),
            (Text::CheckWithoutPattern, &source(&self.lacks)),
        ];
        for (text, items) in narrowing.into_iter().filter(|(_, items)| !items.is_empty()) {
            words = language.fill(text, &[&words, &any_of(items, language)]);
        }
        words
    }
}

fn any_of(items: &[String], language: Language) -> String {
    let shown = |item: &String| format!("`{}`", text::one_line(&text::clip(item, PATTERN_CHARS)));
    let mut listed: Vec<_> = items.iter().take(MAX_LISTED).map(shown).collect();
    listed.extend((items.len() > MAX_LISTED).then(|| "…".into()));
    listed.join(&language.fill(Text::CheckOr, &[&"", &""]))
}
