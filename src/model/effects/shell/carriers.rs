//! Programs with a command among their arguments, such as `docker exec`, `npx` and `ansible -a`.

use super::arguments::{after_options, is_in, is_option, values_of};
use super::parser::Parsed;
use super::parser::tree::Scope;
use super::programs;
use super::step::{Run, Site, Step, UNKNOWN};
use super::walker::Walker;

const CONTAINER_PROGRAMS: &str =
    "docker podman nerdctl docker-compose podman-compose kubectl oc lxc incus";
const CONTAINER_OPTIONS: &str = "-c -e -h -l -m -n -p -u -v -w --add-host --cap-add --container --cpus --entrypoint --env \
    --env-file --gpus --hostname --index --label --memory --mount --name --namespace --net --network --platform --publish \
    --restart --user --volume --workdir";
const RUNNER_OPTIONS: &str =
    "-C -e -F -n -p --directory --env-file --filter --from --package --project --python --with";
const REMOTE_PROGRAMS: &str = "adb ansible aws az fly flyctl gcloud heroku multipass salt vagrant";
/// Tools that pnpm and yarn start by their name alone.
const PACKAGED_TOOLS: &str = "cdk drizzle-kit firebase jest knex prisma rimraf sequelize serverless supabase typeorm vercel vitest wrangler";
/// Names that are programs wherever a command may start.
const PLAIN_PROGRAMS: &str = "git gh rm mv cp sed rsync docker kubectl helm terraform aws gcloud npm pnpm yarn npx pip uv \
    cargo dropdb systemctl curl";
const HAVE_SUCH_SUBCOMMANDS: &str = "git hg svn jj dvc docker podman nerdctl docker-compose kubectl oc npm pnpm yarn bun cargo brew pip \
    gsutil mc s3cmd s5cmd ossutil ossutil64 coscli obsutil azcopy bq vercel etcdctl ollama pass gh az aws gcloud";
/// The options with which programs of any kind take a command line.
const COMMAND_OPTIONS: &str = "-c -a -x --command --cmd --exec --run --args";

pub fn walk(walker: &mut Walker, mut run: Run) -> Parsed<()> {
    let known_start = known_command(&run).map(|command| run.arguments.len() - command.len());
    let command = run
        .arguments
        .split_off(known_start.unwrap_or(run.arguments.len()));
    run.carried.clone_from(&command);
    walker.steps.push(Step::Run(run.clone()));
    walker.scoped(Scope::Subshell, |walker| {
        if is_in(CONTAINER_PROGRAMS, &run.program) || is_in(REMOTE_PROGRAMS, &run.program) {
            walker.site = Site::remote();
            walker.folder_before_cd = None;
        }
        if run.program == "git" && run.arguments.iter().any(|word| word == "foreach") {
            walker.site.folder = UNKNOWN.into();
        }
        let Some(name) = command.first() else {
            return likely_commands(walker, &run);
        };
        // As in `uv run job.py`.
        if name.ends_with(".py") {
            return walker
                .command(
                    &[&["python".into()], &command[..]].concat(),
                    run.input.as_deref(),
                )
                .map(drop);
        }
        if programs::starts_command(name) {
            walker.command(&command, run.input.as_deref())?;
            return Ok(());
        }
        guess(walker, |walker| {
            walker.command(&command, run.input.as_deref())
        })
    })
}

/// The carried command, for programs whose syntax we know.
fn known_command(run: &Run) -> Option<&[String]> {
    let program = run.program.as_str();
    if is_in(CONTAINER_PROGRAMS, program) {
        let verb = run
            .arguments
            .iter()
            .position(|word| word == "exec" || word == "run")?;
        let rest = &run.arguments[verb + 1..];
        return Some(match rest.iter().position(|word| word == "--") {
            Some(dashes) if !program.contains("docker") => &rest[dashes + 1..],
            _ => after_options(rest, CONTAINER_OPTIONS, 1),
        });
    }
    let operands = after_options(&run.arguments, RUNNER_OPTIONS, 0);
    let (verb, rest) = operands.split_first()?;
    match (program, verb.as_str()) {
        ("git", "submodule") if rest.first().is_some_and(|word| word == "foreach") => {
            Some(after_options(rest, "", 1)).filter(|words| words.len() > 1)
        }
        ("rtk", "proxy" | "test" | "err" | "summary" | "run") => {
            Some(rest).filter(|words| !is_command_line(words))
        }
        ("rtk", _) => Some(operands),
        ("npx" | "pnpx" | "bunx" | "uvx" | "dotenv" | "cross-env", _) => Some(operands),
        ("pnpm" | "yarn", tool) if is_in(PACKAGED_TOOLS, tool) => Some(operands),
        ("npm" | "pnpm" | "yarn" | "bundle" | "composer" | "mise" | "asdf", "exec" | "dlx")
        | (
            "uv" | "poetry" | "pipenv" | "pipx" | "pdm" | "conda" | "doppler" | "railway"
            | "heroku",
            "run",
        )
        | ("adb", "shell") => {
            Some(after_options(rest, RUNNER_OPTIONS, 0)).filter(|words| !is_command_line(words))
        }
        _ => None,
    }
}

/// A whole command line in one word is read as a script instead.
fn is_command_line(words: &[String]) -> bool {
    words.first().is_none_or(|name| name.contains(' '))
}

fn likely_commands(walker: &mut Walker, run: &Run) -> Parsed<()> {
    for line in values_of(&run.arguments, COMMAND_OPTIONS).filter(|line| line.contains(' ')) {
        guess(walker, |walker| walker.script(line))?;
    }
    let arguments = programs::before_reader(&run.arguments);
    let mut follows_carrier = false;
    let mut before = "";
    for (index, word) in arguments.iter().enumerate() {
        let command = &run.arguments[index..];
        if word.contains(' ') {
            if follows_carrier && !programs::takes_data(&run.program, before) {
                guess(walker, |walker| walker.script(word))?;
            }
        } else if command.len() > 1 && is_behind_unknown_wrapper(run, index) {
            return guess(walker, |walker| {
                walker.command(command, run.input.as_deref())
            });
        } else if programs::starts_command(word) {
            // In `pygmentize -l bash` the word is an option's value.
            let is_value = !follows_carrier && is_option(before);
            let input = if is_value { None } else { run.input.as_deref() };
            walker.command(command, input)?;
            return Ok(());
        } else if follows_carrier && !is_option(before) && word.starts_with(['/', '.', '~']) {
            return guess(walker, |walker| {
                walker.command(command, run.input.as_deref())
            });
        }
        follows_carrier |= programs::carries_command(word);
        before = word;
    }
    Ok(())
}

/// As in `chronic git reset --hard` and `op run -- rm -rf data`. A program's own subcommand may be `rm` too.
fn is_behind_unknown_wrapper(run: &Run, index: usize) -> bool {
    let (before, word) = (&run.arguments[..index], &run.arguments[index]);
    if !is_in(PLAIN_PROGRAMS, word) || is_in(HAVE_SUCH_SUBCOMMANDS, &run.program) {
        return false;
    }
    let mut operands = before.iter().filter(|word| !word.starts_with('-'));
    before.last().is_some_and(|word| word == "--")
        || operands
            .next()
            .is_none_or(|first| programs::carries_command(first))
}

fn guess<T>(walker: &mut Walker, walk: impl FnOnce(&mut Walker) -> Parsed<T>) -> Parsed<()> {
    let was_guessing = std::mem::replace(&mut walker.is_guessing, true);
    let result = walk(walker);
    walker.is_guessing = was_guessing;
    result.map(drop)
}
