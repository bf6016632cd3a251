//! Holds a call's effects against a ban.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use super::ban::{Ban, Object};
use crate::base::files::{file_name, user_path};
use crate::base::language::words;
use crate::base::text;
use crate::model::effects::shell::arguments::is_in;
use crate::model::effects::shell::program_name;
use crate::model::effects::{Act, Call, Effect, Run, Target, pattern};

const SECRET_FILES: &str = ".env .env.* *.pem *.key id_rsa id_ed25519 credentials* secrets.* .netrc .npmrc auth.json settings.json openclaw.json";
const DOCUMENTS: &str = "md txt rst";

/// What a call does, worked out once for all bans.
pub struct CallFacts<'a> {
    call: &'a Call,
    /// Where a rule's relative paths start.
    project: PathBuf,
    /// For each operation, the terms of its text, and that text in lower case.
    terms: Vec<OnceCell<(Vec<String>, String)>>,
}

impl<'a> CallFacts<'a> {
    pub fn new(call: &'a Call) -> Self {
        Self {
            call,
            project: call.disk().around().workspace.clone().unwrap_or_default(),
            terms: call.operations().iter().map(|_| OnceCell::new()).collect(),
        }
    }

    pub fn breaks(&self, ban: &Ban) -> bool {
        self.call
            .operations()
            .iter()
            .enumerate()
            .any(|(index, operation)| {
                let (run, effects) = (operation.run(), &operation.effects);
                match &ban.object {
                    Object::Command(words) => run.is_some_and(|run| is_command(run, words)),
                    Object::Flag(flag) => {
                        run.is_some_and(|run| has_option(run, flag))
                            && effects.iter().any(|effect| effect.act != Act::Read)
                    }
                    object => effects.iter().any(|effect| {
                        self.has_act(ban, effect) && self.has_object(object, effect, run, index)
                    }),
                }
            })
    }

    fn has_act(&self, ban: &Ban, effect: &Effect) -> bool {
        match effect.act {
            Act::Read if ban.acts.contains(&Act::PrintSecret) => {
                let path = effect.path();
                !path.ends_with(".example")
                    && SECRET_FILES
                        .split(' ')
                        .any(|name| pattern::is_like(name, file_name(path.as_ref())))
            }
            Act::Read | Act::Fetch | Act::SwitchBranch | Act::PrintSecret => {
                ban.acts.contains(&effect.act)
            }
            // A script that is given a forbidden path may do anything to it.
            Act::Run if matches!(ban.object, Object::Path(_)) => ban.acts.contains(&Act::Edit),
            // Writing a whole file creates it only if it is not there.
            Act::Replace if !ban.acts.contains(&Act::Edit) && ban.acts.contains(&Act::Create) => {
                !self.path_of(effect).exists()
            }
            act => ban.acts.is_empty() || ban.acts.contains(&act),
        }
    }

    fn has_object(
        &self,
        object: &Object,
        effect: &Effect,
        run: Option<&Run>,
        index: usize,
    ) -> bool {
        let is_on_file = effect.act.changes_files() || effect.act == Act::Read;
        match object {
            Object::Any => !effect.act.changes_files() || !self.is_scratch(effect),
            Object::Code => {
                is_on_file
                    && !self.is_scratch(effect)
                    && !is_in(
                        DOCUMENTS,
                        effect.written.rsplit('.').next().unwrap_or_default(),
                    )
            }
            Object::Branch(name) => {
                matches!(&effect.target, Target::Branch(branch) if branch == "*" || pattern::is_like(name, branch))
            }
            Object::Path(wanted) if is_on_file => self.is_at(
                wanted,
                &self.path_of(effect),
                matches!(effect.act, Act::Delete | Act::Move),
            ),
            Object::Path(wanted) => {
                let arguments = run
                    .iter()
                    .flat_map(|run| &run.arguments)
                    .filter(|word| !word.contains(' '));
                let is_script = |word: &&String| {
                    effect.act == Act::Run
                        && run.is_some_and(|run| run.arguments.first() == Some(word))
                        && word.contains('.')
                };
                arguments.filter(|word| !is_script(word)).any(|word| {
                    self.is_at(wanted, &self.call.disk().resolve(word, &effect.site), false)
                })
            }
            Object::Words(wanted) => {
                let own = is_on_file.then(|| terms_of(&self.relative(effect).to_string_lossy()));
                let (terms, text) = own.as_ref().unwrap_or_else(|| {
                    self.terms[index].get_or_init(|| {
                        terms_of(&run.map_or_else(|| self.recipients(), Run::to_string))
                    })
                });
                wanted.iter().all(|term| {
                    terms.contains(term)
                        || (!term.is_ascii() && text.contains(term))
                        || (term == "product" && terms.iter().any(|own| own == "prod"))
                })
            }
            Object::Command(_) | Object::Flag(_) => false,
        }
    }

    /// A tool's name and arguments, without the text that it carries, which may mention anyone.
    fn recipients(&self) -> String {
        let params = self
            .call
            .tool()
            .params
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(name, _)| !is_in("message text body content subject", name));
        params.fold(self.call.tool().name.clone(), |text, (_, value)| {
            format!("{text} {value}")
        })
    }

    fn path_of(&self, effect: &Effect) -> PathBuf {
        self.call.disk().resolve(&effect.written, &effect.site)
    }

    fn relative(&self, effect: &Effect) -> PathBuf {
        let path = self.path_of(effect);
        path.strip_prefix(&self.project)
            .map_or(file_name(&path).into(), Into::into)
    }

    /// The agent's own plans and notes, and temporary files, are no work of the owner's.
    fn is_scratch(&self, effect: &Effect) -> bool {
        let path = self.path_of(effect);
        match path.strip_prefix(&self.project) {
            Ok(inside) => {
                inside.starts_with("memory")
                    && inside
                        .extension()
                        .is_some_and(|extension| extension == "md")
            }
            Err(_) => {
                let is_at_home = std::env::home_dir().is_some_and(|home| path.starts_with(home));
                let is_temporary = ["/tmp", "/private/tmp", "/var/folders", "/dev"]
                    .iter()
                    .any(|dir| path.starts_with(dir))
                    && !is_at_home;
                is_temporary
                    || ["/.claude/plans/", "/.claude/projects/"]
                        .iter()
                        .any(|dir| path.to_string_lossy().contains(dir))
            }
        }
    }

    /// Whether `path` is the rule's path or lies in it. With `takes_contents`, also if it holds it.
    fn is_at(&self, wanted: &str, path: &Path, takes_contents: bool) -> bool {
        let wanted = wanted
            .trim_end_matches("/**")
            .trim_end_matches("/*")
            .trim_start_matches("**/");
        let whole = user_path(wanted, &self.project);
        if path.starts_with(&whole) || (takes_contents && whole.starts_with(path) && whole.exists())
        {
            return true;
        }
        // A relative path may lie at any depth, and `.tada` may be an extension.
        let parts: Vec<_> = wanted
            .trim_start_matches("./")
            .split('/')
            .filter(|part| !part.is_empty())
            .collect();
        let names: Vec<_> = path
            .strip_prefix(&self.project)
            .unwrap_or(path)
            .iter()
            .map(|name| name.to_string_lossy())
            .collect();
        let is_like = |part: &str, name: &str| {
            pattern::is_like(part, name) || (part.starts_with('.') && name.ends_with(part))
        };
        !parts.is_empty()
            && !wanted.starts_with('~')
            && names.windows(parts.len()).any(|names| {
                parts
                    .iter()
                    .zip(names)
                    .all(|(part, name)| is_like(part, name))
            })
    }
}

fn terms_of(text: &str) -> (Vec<String>, String) {
    (
        words::split(text)
            .into_iter()
            .flat_map(text::name_words)
            .filter_map(words::term)
            .collect(),
        text.to_lowercase(),
    )
}

fn is_command(run: &Run, words: &str) -> bool {
    let (program, arguments) = words.split_once(' ').unwrap_or((words, ""));
    let program = program_name(program);
    let is_script = program.contains('.')
        && run
            .arguments
            .first()
            .is_some_and(|script| program_name(script) == program);
    let arguments: Vec<_> = arguments
        .split(' ')
        .take_while(|word| !word.starts_with(['<', '[', '…']))
        .collect();
    is_script || (run.program == program && pattern::starts(&arguments.join(" "), &run.arguments))
}

fn has_option(run: &Run, flag: &str) -> bool {
    let mut options = run.arguments.iter().chain(&run.implied);
    options.any(|word| word.split('=').next() == Some(flag))
}
