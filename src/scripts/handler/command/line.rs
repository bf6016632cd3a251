//! What to start for a command hook.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::files::{self, file_name};
use crate::base::platform;
use crate::model::config::Places;

const MAX_SCRIPT_BYTES: u64 = 8 << 20;

/// The operator writes it. Nothing of an event ever becomes part of it.
#[derive(Clone, Debug, PartialEq)]
pub enum CommandLine {
    /// A script, or an executable file.
    Script(PathBuf),
    /// A program and its arguments.
    Words(Vec<OsString>),
    /// Text for `sh -c`.
    Shell(String),
}

impl CommandLine {
    /// Reads a stage entry's `command`, which is shell text or a list of words.
    pub fn from_setting(value: &Value, places: &Places) -> Option<Self> {
        // The command runs in the workspace, but paths in the config start at the config's folder.
        let file = |word: &str| {
            Some(places.resolve(word)).filter(|path| word.contains(['/', '.']) && path.is_file())
        };
        let words = match value {
            Value::String(text) if !text.trim().is_empty() => {
                let is_plain =
                    !text.contains(['|', '&', ';', '<', '>', '(', '$', '`', '*', '?', '=', '\n']);
                match shlex::split(text) {
                    Some(words) if is_plain && words.iter().any(|word| file(word).is_some()) => {
                        words
                    }
                    _ => return Some(Self::Shell(text.clone())),
                }
            }
            list => Vec::<String>::deserialize(list)
                .ok()
                .filter(|words| !words.is_empty())?,
        };
        let resolved =
            |word: String| file(&word).map_or_else(|| word.into(), PathBuf::into_os_string);
        Some(Self::Words(words.into_iter().map(resolved).collect()))
    }

    /// The program and its arguments. A script is read each time, so an edit counts at once.
    pub fn words(&self) -> Result<Vec<OsString>> {
        match self {
            Self::Script(path) => script_words(path),
            Self::Words(words) => Ok(words.clone()),
            Self::Shell(text) => Ok(vec!["/bin/sh".into(), "-c".into(), text.into()]),
        }
    }

    /// Why it cannot start, as far as that shows without running it.
    pub fn problem(&self) -> Option<Diagnostic> {
        let words = match self.words() {
            Ok(words) => words,
            Err(problem) => return Some(problem),
        };
        let is_env = Path::new(&words[0]).ends_with("env");
        let program = words
            .get(1)
            .filter(|name| is_env && !name.to_string_lossy().starts_with('-'))
            .unwrap_or(&words[0]);
        let mut problem = which::which(program)
            .err()
            .map(|_| Self::cannot_start(program, "there is no such program"))?;
        if let Self::Script(path) = self {
            problem = problem.in_file(path);
        }
        Some(problem)
    }

    pub fn cannot_start(program: &OsString, why: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::new(format!("`{}` cannot be started: {why}", program.display()))
            .fix("install it and put it on PATH, or correct its path")
    }
}

fn script_words(path: &Path) -> Result<Vec<OsString>> {
    let gone = || {
        Diagnostic::new("the handler file is gone")
            .in_file(path)
            .fix("put it back, or disable the hook")
    };
    let default = match path
        .extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase()
        .as_str()
    {
        "py" => "python3",
        "sh" => "/bin/sh",
        "bash" => "bash",
        _ if platform::is_executable(path) => return Ok(vec![path.into()]),
        _ if !path.exists() => return Err(gone()),
        _ => {
            return Err(Diagnostic::new("the handler is not executable")
                .in_file(path)
                .fix("run `chmod +x` on it"));
        }
    };
    let bytes = files::read_bytes(path, MAX_SCRIPT_BYTES)?.ok_or_else(gone)?;
    let text = files::decode(&bytes);
    // Reading `#!` here spares the file an executable bit, and survives a BOM and CRLF.
    let named = text
        .lines()
        .next()
        .and_then(|line| line.strip_prefix("#!"))
        .filter(|line| !line.trim().is_empty());
    let interpreter: Vec<_> = named.unwrap_or(default).split_whitespace().collect();
    let is_shell = interpreter
        .iter()
        .any(|word| ["sh", "bash", "dash", "zsh"].contains(&file_name(Path::new(word))));
    let mut words: Vec<OsString> = interpreter.into_iter().map(Into::into).collect();
    // A shell would take those for part of a command, so it gets the text without them.
    if is_shell && (text.contains("\r\n") || bytes.starts_with("\u{feff}".as_bytes())) {
        words.extend(["-c".into(), text.replace("\r\n", "\n").into()]);
    }
    words.push(path.into());
    Ok(words)
}
