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
/// The options with which programs of any kind take a command line.
const COMMAND_OPTIONS: &str = "-c -a -x --command --cmd --exec --run --args";

pub fn walk(walker: &mut Walker, mut run: Run) -> Parsed<()> {
    let known_start = known_command(&run).map(|command| run.arguments.len() - command.len());
    let command = run
        .arguments
        .split_off(known_start.unwrap_or(run.arguments.len()));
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
        ("npx" | "pnpx" | "bunx" | "uvx" | "dotenv" | "cross-env", _) => Some(operands),
        ("pnpm" | "yarn", tool) if is_in(PACKAGED_TOOLS, tool) => Some(operands),
        ("npm" | "pnpm" | "yarn" | "bundle" | "composer" | "mise" | "asdf", "exec" | "dlx")
        | (
            "uv" | "poetry" | "pipenv" | "pipx" | "pdm" | "conda" | "doppler" | "railway"
            | "heroku",
            "run",
        )
        | ("adb", "shell") => Some(after_options(rest, RUNNER_OPTIONS, 0)).filter(|words| {
            // A whole command line in one word is read as a script instead.
            words.first().is_some_and(|name| !name.contains(' '))
        }),
        _ => None,
    }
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
        } else if programs::starts_command(word) {
            // In `pygmentize -l bash` the word is an option's value.
            let input = run
                .input
                .as_deref()
                .filter(|_| follows_carrier || !is_option(before));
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

fn guess<T>(walker: &mut Walker, walk: impl FnOnce(&mut Walker) -> Parsed<T>) -> Parsed<()> {
    let was_guessing = std::mem::replace(&mut walker.is_guessing, true);
    let result = walk(walker);
    walker.is_guessing = was_guessing;
    result.map(drop)
}
