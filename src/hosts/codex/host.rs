//! Where Codex differs from the other coding hosts.

use serde_json::{Map, Value};

use super::transcript;
use crate::claude_protocol::HookEvent::{self, *};
use crate::diagnostic::Diagnostic;
use crate::hosts::coding::CodingHost;
use crate::{files, text};

const LONGEST_END_SECONDS: u64 = 3;
/// In units of four bytes. Codex's default would cut a restore in Chinese.
const CONTEXT_LIMIT: u64 = 10_000;
const TRUST_STEP: &str = "Codex runs a hook only once you trust it. Start `codex`, and accept the hooks when it \
    says that they need review; `/hooks` shows them at any time.";

pub static CODEX: CodingHost = CodingHost {
    name: "codex",
    title: "Codex",
    home_variable: "CODEX_HOME",
    hooks_file: "hooks.json",
    events: &[
        SessionStart,
        UserPromptSubmit,
        PreToolUse,
        PostToolUse,
        PreCompact,
        Stop,
        SessionEnd,
    ],
    next_step: TRUST_STEP,
    reports_end_late: true,
    rewrite_needs_allow: true,
    tune_entry,
    obstacle,
    format: transcript::FORMAT,
    // Codex takes `ask` for an error, and runs the tool.
    can_ask: |_| false,
    takes_summary_instructions: false,
    project_dir: || None,
    unwrap: transcript::unwrap,
    add_result: transcript::add_result,
};

fn tune_entry(event: HookEvent, entry: &mut Map<String, Value>) {
    let (field, value) = match event {
        SessionEnd => ("timeout", LONGEST_END_SECONDS),
        SessionStart | UserPromptSubmit => ("additionalContextLimit", CONTEXT_LIMIT),
        _ => return,
    };
    entry.insert(field.into(), value.into());
}

fn obstacle(
    host: &CodingHost,
    settings: &Value,
    groups: &[(HookEvent, usize)],
) -> Option<Diagnostic> {
    if let Some(key) = settings
        .as_object()?
        .keys()
        .find(|key| !["hooks", "description"].contains(&key.as_str()))
    {
        let problem = Diagnostic::new(format!(
            "Codex ignores this whole file because of the key `{key}`"
        ));
        return Some(problem.in_file(host.hooks_path()).fix("remove that key"));
    }
    // Codex records its user's trust under `FILE:snake_case_event:GROUP:HOOK`.
    let trusted = files::read_text(&host.home().join("config.toml"), 8 << 20)
        .ok()
        .flatten()
        .unwrap_or_default();
    let is_trusted = |(event, group): &(HookEvent, usize)| {
        let name = text::name_words(&event.name())
            .collect::<Vec<_>>()
            .join("_")
            .to_lowercase();
        let mut paths = [host.hooks_path(), files::real_path(&host.hooks_path())].into_iter();
        paths.any(|path| trusted.contains(&format!("{}:{name}:{group}:", path.display())))
    };
    (!groups.iter().all(is_trusted))
        .then(|| Diagnostic::new("Codex does not trust our hooks yet").fix(TRUST_STEP))
}
