//! Compiles the masking patterns.

use regex::Regex;

/// ASCII word boundaries keep the search fast in Chinese text, and find a key that touches a Chinese word.
pub fn compile(pattern: &str) -> Regex {
    Regex::new(&format!("(?-u){pattern}")).expect("the masking patterns are valid")
}
