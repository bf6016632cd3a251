//! Where OpenClaw gives hooks no way in, as far as that touches this installation.

use serde_json::Value;

use super::config::PLUGIN_ENTRY;
use super::owners::{Owners, is_one_person};
use crate::base::diagnostic::Diagnostic;
use crate::base::json;
use crate::model::config::Config;
use crate::model::event::Stage;
use crate::scripts::discover::{Found, Inventory, Source};

pub const CONTROL_UI_QUEUE: [&str; 4] = ["messages", "queue", "byChannel", "webchat"];

#[derive(Default)]
pub struct Gaps {
    /// What defeats an enabled hook, and a setting can mend.
    pub problems: Vec<Diagnostic>,
    /// What the operator should know.
    pub notes: Vec<Diagnostic>,
}

pub fn find(config: &Config, inventory: &Inventory) -> Gaps {
    let mut gaps = Gaps::default();
    if let Some(advice) = owner_advice(config, inventory) {
        let loses_work =
            matches!(Owners::of(config), Owners::Nobody(_)) && shares_direct_session(config);
        if loses_work {
            gaps.problems.push(advice)
        } else {
            gaps.notes.push(advice)
        }
    }
    gaps.in_selection(config, inventory);
    gaps.in_control_ui(config, inventory);
    gaps.in_plugin_rights(config, inventory);
    gaps.in_other_runtimes(config, inventory);
    gaps
}

/// The line that names an owner, where none is named and a hook cares. Only the operator may grant that.
pub fn owner_advice(config: &Config, inventory: &Inventory) -> Option<Diagnostic> {
    inventory
        .running()
        .find(|found| found.builtin().is_some_and(|builtin| builtin.needs_owner))?;
    let (effect, people) = match Owners::of(config) {
        Owners::Named(_) | Owners::Unknown => return None,
        Owners::Sole(person) => (
            format!("{person}, the one person who may write, is treated as the owner"),
            vec![person],
        ),
        Owners::Nobody(people) if shares_direct_session(config) => (
            "nobody's rules are kept from a chat, and notes stay out of the workspace".into(),
            people,
        ),
        Owners::Nobody(people) => (
            "each person's rules hold only in their own direct session, \
             and notes stay out of the workspace"
                .into(),
            people,
        ),
    };
    let example = people.iter().find(|person| is_one_person(person));
    let example = example.map_or("CHANNEL:YOUR_ID", String::as_str);
    let fix = format!(
        "to give yourself the owner's rights, with your own id: openclaw config set commands.ownerAllowFrom '[\"{example}\"]'"
    );
    Some(Diagnostic::new(format!("No owner is named, so {effect}.")).fix(fix))
}

fn shares_direct_session(config: &Config) -> bool {
    config
        .get(&["session", "dmScope"])
        .as_str()
        .is_none_or(|scope| scope == "main")
}

/// Whether a Control UI message that is sent during a run would go past a `pre-process` hook.
pub fn steering_skips_a_filter(config: &Config, inventory: &Inventory) -> bool {
    let mode = config
        .get(&CONTROL_UI_QUEUE)
        .as_str()
        .or(config.get(&["messages", "queue", "mode"]).as_str());
    mode.is_none_or(|mode| mode.starts_with("steer"))
        && listening(inventory, &[Stage::PreProcess.key()]).is_some()
}

/// The names of the running hooks that have one of these events.
fn listening(inventory: &Inventory, keys: &[&str]) -> Option<String> {
    let listens = |found: &&Found| {
        found
            .manifest
            .events
            .iter()
            .any(|key| keys.contains(&key.as_str()))
    };
    let names: Vec<_> = inventory
        .running()
        .filter(listens)
        .map(Found::name)
        .collect();
    (!names.is_empty()).then(|| names.join(", "))
}

impl Gaps {
    fn in_selection(&mut self, config: &Config, inventory: &Inventory) {
        let has_extra_dirs = config
            .get(&["hooks", "internal", "load", "extraDirs"])
            .as_array()
            .is_some_and(|dirs| !dirs.is_empty());
        let is_unasked = |found: &&Found| {
            found.builtin().is_some()
                && found.source == Source::Bundled
                && found.flag(config, "enabled").is_none()
        };
        let unasked: Vec<_> = inventory
            .running()
            .filter(is_unasked)
            .map(Found::name)
            .collect();
        if has_extra_dirs && !unasked.is_empty() {
            let note = format!(
                "With an `extraDirs` entry, OpenClaw runs every hook that is not disabled. That switched on {}.",
                unasked.join(", ")
            );
            self.notes.push(
                Diagnostic::new(note)
                    .fix("run `clawhooks disable NAME` for each that you do not want"),
            );
        }
    }

    fn in_control_ui(&mut self, config: &Config, inventory: &Inventory) {
        if let Some(filters) = listening(inventory, &[Stage::PreProcess.key()]) {
            if steering_skips_a_filter(config, inventory) {
                let problem = Diagnostic::new(format!(
                    "a Control UI message that is sent during a run skips {filters}"
                ));
                let setting = CONTROL_UI_QUEUE.join(".");
                self.problems.push(problem.fix(format!(
                    "set `{setting}` to \"followup\"; `clawhooks attach` does so if it is unset"
                )));
            } else {
                let note = format!(
                    "A Control UI message that its sender chooses to steer into a run skips {filters}."
                );
                self.notes.push(
                    Diagnostic::new(note)
                        .fix("leave the Control UI's follow-up setting at the server's default"),
                );
            }
            let note = format!(
                "The gateway refuses Control UI goals while a pre-process hook is on: {filters}."
            );
            self.notes.push(
                Diagnostic::new(note)
                    .fix("disable them to use goals; hooks on other stages do no harm"),
            );
        }
        let has_control_ui = config.get(&["gateway", "controlUi", "enabled"]) != false;
        let tells_of_compaction = listening(
            inventory,
            &["session:compact:before", "session:compact:after"],
        );
        if has_control_ui && tells_of_compaction.is_some() {
            let note = Diagnostic::new(
                "Hooks' notices, such as those of a compaction, do not reach the Control UI.",
            );
            self.notes
                .push(note.fix("they reach a chat channel whose `streaming.mode` is \"off\""));
        }
    }

    fn in_plugin_rights(&mut self, config: &Config, inventory: &Inventory) {
        let entry = config.get(&PLUGIN_ENTRY);
        let givers = listening(
            inventory,
            &[
                Stage::BeforePromptBuild.key(),
                "command:new",
                "session:compact:after",
            ],
        );
        if let Some(givers) = givers.filter(|_| entry["hooks"]["allowPromptInjection"] == false) {
            let setting = format!("{}.hooks.allowPromptInjection", PLUGIN_ENTRY.join("."));
            let problem = config.problem(
                &setting,
                format!("is false, so the model is given nothing by {givers}"),
            );
            self.problems
                .push(problem.fix("set it to true, or remove it"));
        }
        let names_a_model = |found: &&Found| {
            found.builtin().is_some() && json::member(found.entry(config), "model").is_string()
        };
        if let Some(found) = inventory
            .running()
            .find(names_a_model)
            .filter(|_| entry["subagent"]["allowModelOverride"] != true)
        {
            let problem = config.problem(
                &found.setting_path("model").join("."),
                "is not obeyed: the gateway uses the agent's own model",
            );
            self.problems.push(problem.fix(format!(
                "set `{}.subagent.allowModelOverride` to true",
                PLUGIN_ENTRY.join(".")
            )));
        }
    }

    fn in_other_runtimes(&mut self, config: &Config, inventory: &Inventory) {
        for agent in config.agent_ids() {
            let (lack, keys): (_, &[&str]) = match runtime_of(config, &agent) {
                Some(runtime) if runtime == "codex" => (
                    "runs on Codex, where a restricted session's messages and a rewrite's result are not checked",
                    &["pre-process"],
                ),
                Some(runtime) if runtime.ends_with("-cli") => (
                    "runs on a command-line backend, which compacts and runs its own tools without telling hooks",
                    &[
                        "session:compact:before",
                        "session:compact:after",
                        "before_tool_call",
                        "after_tool_call",
                    ],
                ),
                _ => continue,
            };
            if let Some(hooks) = listening(inventory, keys) {
                let note = Diagnostic::new(format!("Agent {agent} {lack}. This touches {hooks}."));
                self.notes.push(note.fix(
                    "hooks see everything where the model's `agentRuntime.id` is \"openclaw\"",
                ));
            }
        }
    }
}

/// What runs the agent's model, if that is not OpenClaw's own loop.
pub(super) fn runtime_of(config: &Config, agent: &str) -> Option<String> {
    let model = config.agent_setting(agent, "model");
    let model = model.as_str().or(model["primary"].as_str())?;
    let provider = model.split('/').next()?;
    let places: [&Value; 3] = [
        &config.agent_setting(agent, "models")[model],
        &config.get(&["agents", "defaults", "models"])[model],
        config.get(&["models", "providers", provider]),
    ];
    let chosen = places
        .into_iter()
        .find_map(|place| place["agentRuntime"]["id"].as_str())
        .filter(|id| *id != "auto");
    let implied = if matches!(provider, "openai" | "openai-codex") {
        "codex"
    } else {
        provider
    };
    Some(chosen.unwrap_or(implied).into())
}
