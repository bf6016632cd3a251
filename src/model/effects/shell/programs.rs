//! What common programs do with their arguments.

use super::arguments::{is_in, is_option, values_of};
use super::step::Run;

/// The SQL programs whose database is the file that they are given.
pub const FILE_DATABASES: &str = "sqlite3 sqlite duckdb";

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum CodeLanguage {
    /// Python, JavaScript and their like.
    Script,
    Sql,
    Redis,
}

#[derive(Clone, Copy)]
pub enum Kind {
    /// Its arguments are only text and file names.
    Data,
    /// It runs the command that follows its options and `operands`. `valued` options take a value.
    Wrapper {
        valued: &'static str,
        operands: usize,
    },
    /// Like a wrapper, but it joins the rest and hands that to a shell.
    Joiner {
        valued: &'static str,
        operands: usize,
    },
    /// It runs the script given with `-c`, a script file, or its input.
    Shell,
    /// It runs its input later.
    Queue,
    /// Any of its arguments may be a command line.
    Terminal,
    /// Its plain arguments are file names, but an option may act on them.
    Files,
    /// Like `Files`, and an option may run a command.
    Finder,
    /// It runs code of another language, given with one of the `code` options or, without any, as an argument.
    Interpreter {
        language: CodeLanguage,
        code: &'static str,
    },
    /// Its program is mostly patterns, but may call `system`.
    Awk,
    /// Any of its plain arguments may be a subcommand.
    Other,
}

const DATA: &str = ": [ ack ag apropos basename bat cat cd chgrp chmod chown cmp code column comm cp cut date df diff dirname \
    du echo egrep export fgrep file grep gunzip gzip head help hexdump info journalctl jq less ln locate ls man md5sum \
    mkdir more mv nano nl nvim open paste pgrep printf ps pushd readlink realpath rev rg sed sha256sum sort stat strings \
    tac tail tee test tldr touch tr tree type uniq unzip vi vim wc whatis whereis which xxd yq zcat zgrep \
    declare local mapfile mktemp readonly typeset pidof popd pwd read set true unset";
/// Their plain arguments name tests.
const TEST_RUNNERS: &str = "ava jest mocha phpunit playwright pytest rspec vitest";

pub fn kind(program: &str) -> Kind {
    let wrapper = |valued, operands| Kind::Wrapper { valued, operands };
    let interpreter = |language, code| Kind::Interpreter { language, code };
    match program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
        _ if is_in(DATA, program) => Kind::Data,
        _ if is_in(TEST_RUNNERS, program) => Kind::Files,
        "sudo" | "doas" => wrapper(
            "-u -g -h -p -C -D -R -T -U -r -t --user --group --host --prompt --chdir",
            0,
        ),
        "env" => wrapper("-u -C -S --unset --chdir --split-string", 0),
        "xargs" => wrapper(
            "-a -d -E -I -J -R -S -L -n -P -s --replace --arg-file --delimiter --max-args --max-procs",
            0,
        ),
        "nice" | "ionice" => wrapper("-n -c --adjustment --class", 0),
        "stdbuf" => wrapper("-i -o -e", 0),
        "time" => wrapper("-o -f", 0),
        "strace" | "ltrace" => wrapper("-o -e -p -s -u", 0),
        "runuser" => wrapper("-u -g -G -s -c --user --group --shell --command", 0),
        "sshpass" => wrapper("-p -f -d -P", 0),
        "wsl" | "wsl.exe" => wrapper("-d -u --distribution --user --cd", 0),
        "exec" => wrapper("-a", 0),
        "arch" => wrapper("-arch", 0),
        "xcrun" => wrapper("--sdk -sdk --toolchain", 0),
        "noglob" | "nocorrect" => wrapper("", 0),
        "timeout" => wrapper("-s -k --signal --kill-after", 1),
        "flock" => wrapper("-w -E -c --timeout --command", 1),
        "chroot" | "taskset" | "chrt" => wrapper("", 1),
        "command" | "builtin" | "nohup" | "setsid" | "busybox" | "coproc" | "unbuffer"
        | "caffeinate" | "pkexec" => wrapper("--user", 0),
        "eval" | "trap" => Kind::Joiner {
            valued: "",
            operands: 0,
        },
        "cmd" | "cmd.exe" => Kind::Joiner {
            valued: "",
            operands: 1,
        },
        "watch" => Kind::Joiner {
            valued: "-n --interval",
            operands: 0,
        },
        "parallel" => Kind::Joiner {
            valued: "-j -n -N -I -S --jobs",
            operands: 0,
        },
        "pdsh" | "pssh" | "clush" => Kind::Joiner {
            valued: "-w -x -l -h -H -g -t",
            operands: 0,
        },
        "ssh" => Kind::Joiner {
            valued: "-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -R -S -W -w",
            operands: 1,
        },
        "sh" | "bash" | "zsh" | "dash" | "ksh" | "ash" | "fish" | "su" | "script" | "source"
        | "" => Kind::Shell,
        "at" | "batch" => Kind::Queue,
        "tmux" | "screen" => Kind::Terminal,
        "rsync" | "scp" | "ffmpeg" | "tar" | "zip" => Kind::Files,
        "find" | "fd" | "fdfind" => Kind::Finder,
        "python" | "pypy" => interpreter(CodeLanguage::Script, "-c"),
        "node" | "bun" | "tsx" | "ts-node" | "perl" | "ruby" | "php" | "osascript" => {
            interpreter(CodeLanguage::Script, "-e -E -p -r --eval")
        }
        "mongosh" | "mongo" | "pwsh" | "powershell" | "powershell.exe" => {
            interpreter(CodeLanguage::Script, "-c -e --eval -Command")
        }
        "deno" => interpreter(CodeLanguage::Script, ""),
        "psql" | "pgcli" | "mysql" | "mariadb" | "mycli" | "cqlsh" | "cockroach" | "hive"
        | "trino" => interpreter(CodeLanguage::Sql, "-c -e --command --execute"),
        "clickhouse-client" | "clickhouse" | "sqlcmd" | "snowsql" => {
            interpreter(CodeLanguage::Sql, "-q -Q --query")
        }
        "sqlite" | "duckdb" | "bq" | "sqlplus" | "cypher-shell" => {
            interpreter(CodeLanguage::Sql, "")
        }
        "redis-cli" | "valkey-cli" => interpreter(CodeLanguage::Redis, "--eval"),
        "awk" | "gawk" | "mawk" => Kind::Awk,
        _ => Kind::Other,
    }
}

/// Whether a word among another program's arguments most likely starts a command.
pub fn starts_command(word: &str) -> bool {
    let (folder, name) = word.rsplit_once('/').unwrap_or(("", word));
    (folder.starts_with('/') && folder.ends_with("bin"))
        || is_in(
            "sh bash zsh dash ash sudo su ssh xargs python python3 node psql mysql mariadb mongosh sqlite3 redis-cli",
            name,
        )
}

/// Whether a command may follow this word among another program's arguments.
pub fn carries_command(word: &str) -> bool {
    is_in("exec run shell foreach proxy", word)
}

/// The arguments before a carried command that only reads, as in `tool exec web grep delete app.log`.
pub fn before_reader(arguments: &[String]) -> &[String] {
    let Some(carrier) = arguments.iter().position(|word| carries_command(word)) else {
        return arguments;
    };
    // The word right after the carrier names the container.
    for index in carrier + 2..arguments.len() {
        if is_in(
            "cat grep egrep zgrep rg ls tail head less wc stat",
            &arguments[index],
        ) {
            return if is_option(&arguments[index - 1]) {
                arguments
            } else {
                &arguments[..index]
            };
        }
    }
    arguments
}

pub fn reads_files(program: &str) -> bool {
    is_in("awk cat cut grep head jq sed sort tail uniq yq", program)
}

pub fn is_remote_shell(program: &str) -> bool {
    is_in("ssh pdsh pssh clush", program)
}

/// The code that an interpreter is given, in its arguments or as its input.
pub fn code_of(run: &Run) -> Vec<&str> {
    let Kind::Interpreter { code: options, .. } = kind(&run.program) else {
        return Vec::new();
    };
    let mut code: Vec<&str> = values_of(&run.arguments, options).collect();
    if options.is_empty() {
        code.extend(run.arguments.iter().map(String::as_str));
    }
    code.extend(run.input.as_deref());
    code
}

/// A wrapper's options whose value is a whole command line.
pub fn script_options(program: &str) -> &'static str {
    match program {
        "env" => "-S --split-string",
        "flock" | "runuser" => "-c --command",
        _ => "",
    }
}

/// Whether the word after this option is only text or a name.
pub fn takes_data(program: &str, option: &str) -> bool {
    is_in(
        "--message --grep --name --title --body --author --label --filter --output --file --include --exclude --restart --search --pattern --description",
        option,
    ) || match program {
        "git" => is_in("-m -am -b -c -S -G -C", option),
        "curl" | "wget" => is_in("-d -H -o -O --data --header", option),
        "pytest" | "python" | "python3" => option == "-k",
        "gh" => is_in("-S -t -b -l", option),
        _ => false,
    }
}
