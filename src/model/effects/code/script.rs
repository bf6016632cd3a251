//! What a script in Python, JavaScript or their like is seen to do.

use regex::Captures;

use super::outline::Code;
use crate::model::effects::harms::{self, Harm, Loses};
use crate::model::effects::throwaway;

// Calls that take a command line, SQL, or either.
regex!(
    CALL = r"(?x-u) \b (?:
        (?<shell> system | popen | Popen | shell_exec | exec(?:File)?Sync | spawn(?:Sync)? | execFile
                | subprocess\.\w+ | check_call | check_output | do\x20shell\x20script )
      | (?<sql> execute\w* | query\w* | prepare | raw | sql ) | exec | run ) \s* [(\x20]"
);
regex!(
    WRITE = r"(?x-u) \b open \( (?<opened> \x22\d+\x22 | \w+ ) , \s* (?:mode=)? (?<mode> \x22\d+\x22 )
      | (?<path> \b Path\(\x22\d+\x22\) | \b \w+ ) \.write_(?:text|bytes) \(
      | \b (?: writeFile(?:Sync)? | file_put_contents | File\.write | (?<append> appendFile(?:Sync)? ) ) \(
      | \b (?: (?<move> shutil\.move | os\.(?:rename|replace) | renameSync ) | (?<copy> shutil\.copy\w* | copyFileSync ) ) \("
);
regex!(HTTP_METHOD = r"(?-u)\bmethod *[:=]");

/// How much of a call's arguments is read.
const ARGUMENT_BYTES: usize = 300;

/// Paths are as the script spells them.
pub enum Statement {
    Harm(&'static Harm),
    Delete(&'static Harm, String),
    Write(String),
    Append(String),
    Copy {
        from: String,
        to: String,
        moves: bool,
    },
    Sql(String),
    /// It may not be shell at all.
    Shell(String),
}

/// What is written comes first, since a script that writes and deletes a file does so in that order.
pub fn statements(text: &str) -> Vec<Statement> {
    let script = Script(Code::new(text));
    let outline = &script.0.outline;
    let mut statements: Vec<_> = WRITE
        .captures_iter(outline)
        .filter_map(|found| script.write(&found))
        .collect();

    let is_local = throwaway::calls_only_local_server(text);
    let mut methods = HTTP_METHOD
        .find_iter(outline)
        .map(|found| script.value_at(found.end()));
    if !is_local && methods.any(|method| method.eq_ignore_ascii_case("delete")) {
        statements.push(Statement::Harm(harms::HTTP_DELETE));
    }
    for harm in harms::in_scripts().filter(|harm| !(is_local && *harm == harms::HTTP_DELETE)) {
        if harm.loses == Some(Loses::NamedFiles) {
            let paths = harm
                .regex()
                .captures_iter(outline)
                .map(|found| script.path_in(&found));
            statements.extend(paths.map(|path| Statement::Delete(harm, path)));
        } else if harm.regex().is_match(outline) {
            statements.push(Statement::Harm(harm));
        }
    }

    let has_real_database = !throwaway::opens_only_memory(text);
    for call in CALL.captures_iter(outline) {
        let arguments = script.from(call.get_match().end());
        if call.name("shell").is_none() && has_real_database {
            statements.push(Statement::Sql(script.0.value(arguments)));
        }
        let command = script
            .0
            .command(arguments.split([')', ';']).next().unwrap_or_default());
        if call.name("sql").is_none() && command.contains(|c: char| c.is_ascii_alphabetic()) {
            statements.push(Statement::Shell(command));
        }
    }
    statements
}

struct Script(Code);

impl Script {
    fn from(&self, start: usize) -> &str {
        let rest = &self.0.outline[start..];
        &rest[..rest.floor_char_boundary(ARGUMENT_BYTES)]
    }

    fn value_at(&self, start: usize) -> String {
        self.0.value(self.from(start))
    }

    /// The path is the group of that name, or else the first argument.
    fn path_in(&self, found: &Captures) -> String {
        let path = found.name("path").or(found.name("opened"));
        self.value_at(path.map_or(found.get_match().end(), |path| path.start()))
    }

    fn write(&self, found: &Captures) -> Option<Statement> {
        let path = self.path_in(found);
        let has = |group| found.name(group).is_some();
        if has("move") || has("copy") {
            let (_, second) = self.from(found.get_match().end()).split_once(',')?;
            return Some(Statement::Copy {
                from: path,
                to: self.0.value(second),
                moves: has("move"),
            });
        }
        let mode = found.name("mode").map(|mode| self.0.value(mode.as_str()));
        match mode.as_deref() {
            None if has("append") => Some(Statement::Append(path)),
            Some(mode) if mode.starts_with('a') || mode.starts_with("r+") => {
                Some(Statement::Append(path))
            }
            Some(mode) if !mode.starts_with('w') => None,
            _ => Some(Statement::Write(path)),
        }
    }
}
