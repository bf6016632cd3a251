//! Reads a check as a person or a model writes it. Each error says what to write instead.

use serde_json::{Map, Value};

use super::acts::ActName;
use super::form::{Check, Conditions, Then};
use super::globs;
use super::text_pattern::TextPattern;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::{json, text};
use crate::model::effects::{Call, Surroundings};

const CONDITION_KEYS: [&str; 7] = ["act", "run", "tool", "path", "branch", "text", "lacks"];
const OWN_KEYS: [&str; 4] = ["says", "except", "needs", "then"];
const MAX_TEXT_BYTES: usize = 4000;
const MAX_ITEMS: usize = 200;

impl Check {
    /// The rule's words, which are of use even if the rest is faulty.
    pub fn says_in(value: &Value) -> Option<&str> {
        let says = json::member(value, "says").as_str()?.trim();
        (1..=MAX_TEXT_BYTES).contains(&says.len()).then_some(says)
    }

    pub fn parse(value: &Value) -> Result<Self> {
        let members = value.as_object().ok_or_else(|| {
            Diagnostic::new("a check must be an object")
                .fix("write `says:` before the rule's words")
        })?;
        refuse_other_keys(members, &[&OWN_KEYS[..], &CONDITION_KEYS].concat())?;
        let says = Self::says_in(value).ok_or_else(|| {
            Diagnostic::new(format!(
                "`says` must be a text of 1 to {MAX_TEXT_BYTES} bytes"
            ))
            .fix("give the rule's own words there, in quotes")
        })?;
        let check = Self {
            says: says.into(),
            when: conditions(value)?,
            except: items(value, "except")?
                .iter()
                .map(exception)
                .collect::<Result<_>>()?,
            needs: commands(value, "needs")?,
            then: then(value)?,
        };
        let has_subject = !Conditions {
            lacks: None,
            ..check.when.clone()
        }
        .is_empty();
        if !has_subject
            && (check.when.lacks.is_some() || !check.needs.is_empty() || !check.except.is_empty())
        {
            let problem = Diagnostic::new("it does not say which calls it is about");
            return Err(problem.fix("add `act`, `run`, `tool` or `path`, as in `act: [commit]`"));
        }
        Ok(check)
    }
}

fn refuse_other_keys(members: &Map<String, Value>, known: &[&str]) -> Result<()> {
    let is_known = |key: &&String| known.iter().any(|name| name.eq_ignore_ascii_case(key));
    match members.keys().find(|key| !is_known(key)) {
        Some(key) => Err(unknown("key", key, known.to_vec())),
        None => Ok(()),
    }
}

fn unknown(kind: &str, word: &str, known: Vec<&str>) -> Diagnostic {
    let meant = text::closest(word, known.iter().copied()).map(text::did_you_mean);
    Diagnostic::new(format!("there is no {kind} `{}`", text::clip(word, 60)))
        .fix(meant.unwrap_or_else(|| format!("use one of {}", known.join(", "))))
}

fn conditions(value: &Value) -> Result<Conditions> {
    Ok(Conditions {
        act: texts(value, "act")?
            .iter()
            .flat_map(|names| names.split(['|', ',']))
            .map(act)
            .collect::<Result<_>>()?,
        run: commands(value, "run")?,
        tool: texts(value, "tool")?
            .iter()
            .flat_map(|names| names.split('|'))
            .map(Into::into)
            .collect(),
        path: globs(value, "path")?,
        branch: globs(value, "branch")?,
        text: pattern(value, "text")?,
        lacks: pattern(value, "lacks")?,
    })
}

fn exception(value: &Value) -> Result<Conditions> {
    let misshapen = || {
        Diagnostic::new("`except` must have conditions")
            .fix(r#"write it like `except: {path: ["tests/**"]}`"#)
    };
    refuse_other_keys(value.as_object().ok_or_else(misshapen)?, &CONDITION_KEYS)
        .map_err(|problem| problem.reworded(|message| format!("in `except`, {message}")))?;
    Some(conditions(value)?)
        .filter(|conditions| !conditions.is_empty())
        .ok_or_else(misshapen)
}

/// One value stands for a list of one.
fn items<'v>(value: &'v Value, key: &str) -> Result<&'v [Value]> {
    match json::member(value, key) {
        Value::Null => Ok(&[]),
        Value::Array(items) if items.len() > MAX_ITEMS => {
            Err(Diagnostic::new(format!("`{key}` has over {MAX_ITEMS} items")).fix("use wildcards"))
        }
        // Without the condition it would stop more than was meant.
        Value::Array(items) if items.is_empty() && CONDITION_KEYS.contains(&key) => {
            Err(Diagnostic::new(format!("`{key}` is an empty list"))
                .fix("fill it in, or leave the key out"))
        }
        Value::Array(items) => Ok(items),
        one => Ok(std::slice::from_ref(one)),
    }
}

fn texts(value: &Value, key: &str) -> Result<Vec<String>> {
    let text = |item: &Value| {
        let text = item
            .as_str()
            .map(String::from)
            .or(item.as_number().map(ToString::to_string));
        text.filter(|text| !text.trim().is_empty() && text.len() <= MAX_TEXT_BYTES)
            .ok_or_else(|| {
                Diagnostic::new(format!(
                    "`{key}` must be a text, or a list of texts, of 1 to {MAX_TEXT_BYTES} bytes"
                ))
                .fix("put each in quotes")
            })
    };
    items(value, key)?.iter().map(text).collect()
}

fn act(name: &str) -> Result<ActName> {
    let name = name.trim().to_lowercase().replace(['_', ' '], "-");
    name.clone().try_into().map_err(|_| {
        unknown(
            "act",
            &name,
            ActName::table().map(|(name, ..)| name).collect(),
        )
    })
}

fn then(value: &Value) -> Result<Then> {
    match texts(value, "then")?
        .concat()
        .trim()
        .to_lowercase()
        .as_str()
    {
        "" | "ask" => Ok(Then::Ask),
        "redirect" => Ok(Then::Redirect),
        other => Err(
            Diagnostic::new(format!("`then` cannot be `{}`", text::clip(other, 60)))
                .fix("use `ask` or `redirect`"),
        ),
    }
}

fn globs(value: &Value, key: &str) -> Result<Vec<String>> {
    let valid = |glob: &String| {
        let problem =
            |why: &str| Diagnostic::new(format!("the {key} `{}` {why}", text::clip(glob, 80)));
        if glob.starts_with('!') || glob.contains("!(") {
            return Err(problem("is negated").fix("put it under `except`, without the `!`"));
        }
        globs::validate(glob).map_err(|error| {
            problem(&format!("is no glob: {}", error.msg)).fix("write it like `src/**/*.rs`")
        })?;
        Ok(glob.trim().into())
    };
    texts(value, key)?.iter().map(valid).collect()
}

fn pattern(value: &Value, key: &str) -> Result<Option<TextPattern>> {
    let source = match &texts(value, key)?[..] {
        [] => return Ok(None),
        [one] => one.clone(),
        several => format!("(?:{})", several.join(")|(?:")),
    };
    if source.contains('\u{8}') {
        let problem = Diagnostic::new(format!(
            r"`{key}` has a backspace, which is what `\b` means in double quotes"
        ));
        return Err(problem.fix(r"write `\\b`, or in YAML use single quotes"));
    }
    TextPattern::new(&source).map(Some).map_err(|error| {
        Diagnostic::new(format!(
            "`{key}` is no regular expression: {}",
            text::one_line(&error.to_string())
        ))
        .fix(r"put `\` before each of `( ) [ { + * ?` that stands for itself")
    })
}

fn commands(value: &Value, key: &str) -> Result<Vec<String>> {
    let valid = |written: &String| {
        let is_variable = |word: &&str| word.contains('=') && !word.starts_with('-');
        let words: Vec<_> = written.split_whitespace().collect();
        let start = words.iter().take_while(|word| is_variable(word)).count();
        let pattern = words[start..].join(" ");
        let problem =
            |why: &str| Diagnostic::new(format!("`{}` in `{key}` {why}", text::clip(written, 80)));
        if start > 0 && key == "run" {
            return Err(problem("starts with a variable")
                .fix("name the program in `run`, and the variable in `text`"));
        }
        if words
            .iter()
            .any(|word| ["&&", "||", "|"].contains(word) || word.ends_with(';'))
        {
            return Err(problem("is more than one command").fix("write a check for each"));
        }
        if pattern.starts_with('-') {
            return Err(
                problem("names no program").fix(format!("write `* {pattern}` for any program"))
            );
        }
        let is_literal = !pattern.contains(['|', '*', '?', '[']);
        if is_literal && !Call::of_command(&pattern, &Surroundings::default()).runs(&pattern) {
            return Err(problem("can match no command")
                .fix("give only the program and its first words, with no quotes or placeholders"));
        }
        Ok(pattern)
    };
    texts(value, key)?.iter().map(valid).collect()
}
