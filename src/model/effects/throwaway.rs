//! Tells containers, databases and servers that exist only for tests or development, by their names.

use super::disk::NAMES;
use super::harms::{Harm, Loses};
use super::shell::arguments::{is_in, is_option, operands, values_of};
use super::shell::{Run, UNKNOWN_NAME};

/// Whether all that the run would do this harm to is named as a throwaway.
pub fn spares(run: &Run, harm: &Harm) -> bool {
    match harm.loses {
        Some(Loses::NamedContainers) => names_containers(run),
        Some(Loses::ComposeProject) => names_compose_project(run),
        Some(Loses::NamedDatabase) => names_database(run),
        Some(Loses::CurrentDatabase) => is_current_database(run),
        _ => false,
    }
}

fn has_throwaway_word(name: &str) -> bool {
    name.split(['-', '_', '.'])
        .any(|word| NAMES.throwaway_words.has(word.as_ref()))
}

fn are_all_throwaway(names: &[&str]) -> bool {
    !names.is_empty() && names.iter().all(|name| has_throwaway_word(name))
}

fn names_containers(run: &Run) -> bool {
    match operands(&run.arguments).as_slice() {
        _ if names_compose_project(run) => true,
        ["compose" | "container", _, names @ ..] | [_, names @ ..] => are_all_throwaway(names),
        [] => false,
    }
}

fn is_compose(run: &Run) -> bool {
    run.program.ends_with("compose") || run.arguments.iter().any(|word| word == "compose")
}

fn names_compose_project(run: &Run) -> bool {
    let mut names: Vec<_> = values_of(&run.arguments, "-p --project-name").collect();
    if names.is_empty() {
        for file in values_of(&run.arguments, "-f --file") {
            names.push(file.rsplit('/').next().unwrap_or_default());
        }
    }
    is_compose(run) && are_all_throwaway(&names)
}

/// Takes a name or a URL. A database that is called just `test` is some servers' default, and often holds real data.
fn is_test_database(database: &str) -> bool {
    let address = database.split('?').next().unwrap_or_default();
    if names_other_host(address) {
        return false;
    }
    let name = address.rsplit('/').next().unwrap_or_default();
    name.rsplit_once(['_', '-'])
        .is_some_and(|(_, last)| NAMES.test_database_words.has(last.as_ref()))
}

fn is_this_host(host: &str) -> bool {
    host.starts_with('/') || is_in("localhost 127.0.0.1 ::1", host)
}

fn names_other_host(word: &str) -> bool {
    let authority = word
        .split_once("://")
        .and_then(|(_, rest)| rest.split('/').next()?.rsplit('@').next());
    authority.is_some_and(|host| {
        !host.is_empty() && !is_this_host(host.split(':').next().unwrap_or_default())
    })
}

/// Elsewhere, `patient_test` may well hold real tests of real patients.
pub fn is_on_this_machine(run: &Run) -> bool {
    !run.site.is_remote
        && values_of(&run.arguments, "-h --host").all(is_this_host)
        && !run
            .arguments
            .iter()
            .any(|word| names_other_host(word) || word == UNKNOWN_NAME)
}

/// Whether each database that some code opens is one in memory.
pub fn opens_only_memory(code: &str) -> bool {
    regex!(
        OPENS = r"(?i-u)(connect\w*|database\w*|engine|client|pool|open)\( *([\x22\x27](sqlite:///?)?:memory:)?"
    );
    code.contains(":memory:")
        && OPENS
            .captures_iter(code)
            .all(|found| found.get(2).is_some())
        && OPENS.is_match(code)
}

/// Whether a client such as `psql` or `dropdb` is pointed at a test database.
pub fn names_database(run: &Run) -> bool {
    if !is_in(
        "psql pgcli dropdb pg_restore mysql mariadb mycli",
        &run.program,
    ) || !is_on_this_machine(run)
    {
        return false;
    }
    // In `-uadmin` the `d` is no option, so only options that stand alone count.
    let mut before = "";
    let mut first_operand = None;
    for word in &run.arguments {
        if is_in("-d -D --dbname --database", before) {
            return is_test_database(word);
        }
        if let Some(name) = word
            .strip_prefix("--dbname=")
            .or(word.strip_prefix("--database="))
        {
            return is_test_database(name);
        }
        let had_its_value =
            before.len() > 2 && is_in("-u -U -p -P -h", before.get(..2).unwrap_or_default());
        let is_value = is_option(before) && !had_its_value && !is_in("--if-exists --force", before);
        if !is_option(word) && !is_value {
            first_operand.get_or_insert(word);
        }
        before = word;
    }
    first_operand.is_some_and(|name| is_test_database(name))
}

fn is_current_database(run: &Run) -> bool {
    let database = &run.site.database;
    let is_linked = run
        .arguments
        .iter()
        .any(|word| word == "--linked" || word.contains("://"));
    !run.site.is_remote && !is_linked && (database == "test" || is_test_database(database))
}

/// Whether the SQL can reach no database but the one that its client opened.
pub fn stays_in_database(sql: &str) -> bool {
    let names_another = |word: &str| {
        is_in(
            "use database schema user role owned tablespace",
            &word.to_lowercase(),
        )
    };
    !sql.contains(['.', '\\'])
        && !sql
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .any(names_another)
}

/// Takes one statement in lower case.
pub fn drops_test_database(statement: &str) -> bool {
    match statement.split_whitespace().collect::<Vec<_>>()[..] {
        ["drop", "database", name] | ["drop", "database", "if", "exists", name] => {
            is_test_database(name.trim_matches(['"', '`']))
        }
        _ => false,
    }
}

/// Whether all the URLs in some code are those of a development server.
pub fn calls_only_local_server(code: &str) -> bool {
    regex!(LOCAL = r"://(localhost|127\.0\.0\.1):[3-8][0-9]{3}(?-u:\b)");
    let local = LOCAL.find_iter(code).count();
    local > 0 && local == code.matches("://").count()
}
