//! The one way to compile a fixed regular expression.

use regex::Regex;

/// Declares a static regular expression, which is compiled on first use.
macro_rules! regex {
    ($name:ident = $source:expr) => {
        static $name: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| $crate::base::pattern::compile(&$source));
    };
}

/// Like [`regex!`], with ASCII classes unless a group says `(?u:…)`. These compile much faster.
macro_rules! ascii_regex {
    ($name:ident = $source:expr) => {
        regex!($name = format!("(?-u){}", $source));
    };
}

/// `\b` is always an ASCII boundary. That keeps the search fast, and finds a word that touches Chinese text.
pub fn compile(source: &str) -> Regex {
    Regex::new(&source.replace(r"\b", r"(?-u:\b)")).expect("the tests use every fixed pattern")
}
