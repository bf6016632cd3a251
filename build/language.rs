//! Makes the enums `Phrase` and `Text`. A name that is unknown or defined twice fails the build.

use std::collections::{BTreeMap, BTreeSet};

use crate::needed_words;
use crate::source::{read, variant};

const PHRASES: &str = "src/base/language/phrases.txt";
const TEXTS: &str = "src/base/language/texts.txt";

/// Some phrases and texts serve the command alone.
const UNUSED_WITHOUT_CLI: &str = r#"#[cfg_attr(not(feature = "cli"), allow(dead_code))]"#;

/// The lines of each `[named]` section, without blank lines and comments.
type Sections<'f> = BTreeMap<&'f str, Vec<&'f str>>;

fn sections<'f>(path: &str, file: &'f str) -> Sections<'f> {
    let mut sections = Sections::new();
    let named = file.split("\n[").skip(1);
    for (name, body) in named.filter_map(|section| section.split_once("]\n")) {
        let lines: Vec<_> = body
            .lines()
            .filter(|line| !line.is_empty() && !line.starts_with('#'))
            .collect();
        assert!(!lines.is_empty(), "{path}: [{name}] is empty");
        let earlier = sections.insert(name, lines);
        assert!(earlier.is_none(), "{path}: [{name}] is defined twice");
    }
    sections
}

pub fn phrases() -> String {
    let file = read(PHRASES);
    let sections = sections(PHRASES, &file);
    let (mut variants, mut sources, mut arms) = (String::new(), String::new(), String::new());
    for name in sections.keys() {
        // The compiler reports any other phrase that no code uses.
        if file.contains(&format!("{{{{{name}}}}}")) {
            variants += "#[allow(dead_code)] ";
        }
        variants += &format!("{},\n", variant(name));
        let source = expand(name, &sections).replace('\'', "['’]?");
        sources += &format!("{source:?},\n");
        let condition = needed_words::condition(&source);
        arms += &format!("Self::{} => {condition},\n", variant(name));
    }
    let all = sections
        .keys()
        .map(|name| format!("Phrase::{},", variant(name)));
    let all: String = all.collect();
    format!(
        "{UNUSED_WITHOUT_CLI}
         #[derive(Clone, Copy, Debug, PartialEq, Eq)] pub enum Phrase {{ {variants} }}
         static SOURCES: [&str; {}] = [{sources}];
         #[cfg(test)] static ALL: [Phrase; SOURCES.len()] = [{all}];
         impl Phrase {{
             #[allow(unused_parens, clippy::nonminimal_bool, clippy::overly_complex_bool_expr)]
             fn has_needed_words(self, has: &dyn Fn(&str) -> bool, starts: &dyn Fn(&[u8]) -> bool) -> bool {{ match self {{ {arms} }} }}
         }}",
        sections.len()
    )
}

/// The phrase's regular expression, with those of other phrases in place of each `{{name}}`.
fn expand(name: &str, sections: &Sections) -> String {
    let Some(alternatives) = sections.get(name) else {
        panic!("{PHRASES}: there is no [{name}]");
    };
    let source = alternatives.join("|");
    let mut pieces = source.split("{{");
    let mut expanded = pieces.next().unwrap_or_default().to_owned();
    for (inner, rest) in pieces.filter_map(|piece| piece.split_once("}}")) {
        expanded += &format!("(?:{}){rest}", expand(inner, sections));
    }
    expanded
}

pub fn texts() -> String {
    let file = read(TEXTS);
    let (mut variants, mut arms) = (String::new(), String::new());
    for (name, lines) in sections(TEXTS, &file) {
        let [english, chinese] = ["en: ", "zh: "].map(|label| {
            let line = lines.iter().find_map(|line| line.strip_prefix(label));
            let line = line.unwrap_or_else(|| panic!("{TEXTS}: [{name}] lacks `{label}`"));
            line.replace(r"\n", "\n")
        });
        assert_eq!(
            placeholders(&english),
            placeholders(&chinese),
            "{TEXTS}: [{name}] must have the same values in both languages"
        );
        variants += &format!("{},\n", variant(name));
        arms += &format!("Self::{} => ({english:?}, {chinese:?}),\n", variant(name));
    }
    format!(
        "{UNUSED_WITHOUT_CLI}
         #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)] pub enum Text {{ {variants} }}
         impl Text {{
             fn in_english_and_chinese(self) -> (&'static str, &'static str) {{ match self {{ {arms} }} }}
         }}"
    )
}

fn placeholders(text: &str) -> BTreeSet<usize> {
    let number = |piece: &str| piece.split_once('}')?.0.parse().ok();
    text.split('{')
        .skip(1)
        .map(|piece| number(piece).unwrap_or_else(|| panic!("{TEXTS}: a stray `{{` in {text}")))
        .collect()
}
