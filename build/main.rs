//! Turns the data files into Rust, so that the compiler checks their names, and a process that lives for one event
//! parses none of them.

mod harms;
mod language;
mod needed_words;
mod source;

use std::path::PathBuf;

fn main() -> std::io::Result<()> {
    let out = PathBuf::from(std::env::var_os("OUT_DIR").expect("Cargo sets it"));
    std::fs::write(out.join("harms.rs"), harms::catalogue())?;
    std::fs::write(out.join("disposable.json"), harms::disposable())?;
    std::fs::write(out.join("phrases.rs"), language::phrases())?;
    std::fs::write(out.join("texts.rs"), language::texts())
}
