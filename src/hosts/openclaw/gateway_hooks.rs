//! Which hook folders the gateway runs itself, and what that means for them.

use std::sync::LazyLock;

use regex::Regex;

use crate::model::config::Config;
use crate::model::event::is_our_own;
use crate::model::manifest::Activation;
use crate::scripts::discover::{Found, Source};
use crate::scripts::handler;

/// Whether the gateway, if there is one, runs the hook on its own events. Stages always run in clawhooks.
pub fn is_left_to_gateway(found: &Found, config: &Config) -> bool {
    has_gateway_events(found) && !found.is_isolated(config)
}

pub fn has_gateway_events(found: &Found) -> bool {
    found.dir.is_some() && found.manifest.events.iter().any(|key| !is_our_own(key))
}

/// Whether OpenClaw runs the hook, or its own of that name, when clawhooks is not attached.
pub fn runs_without_us(found: &Found) -> bool {
    match found.dir {
        Some(_) => found.module().is_some() && has_gateway_events(found),
        None => found.source == Source::Bundled && found.activation == Activation::Selected,
    }
}

/// Whether OpenClaw reads this config too.
pub fn has_openclaw(config: &Config) -> bool {
    config.is_attached
        || !config.get(&["gateway"]).is_null()
        || !config.get(&["meta", "lastTouchedVersion"]).is_null()
        || which::which("openclaw").is_ok()
}

/// What the hook uses that exists only in the gateway's own process, if anything.
pub fn needs_from_gateway(found: &Found) -> Option<&'static str> {
    static USES: LazyLock<[(Regex, &str); 3]> = LazyLock::new(|| {
        let uses = [
            (
                r#"(?:context|ctx)\??(?:\.deps\b|\[["']deps)|\{[^{}]*\bdeps\b[^{}]*\}\s*=\s*\S*(?:context|ctx)"#,
                "`context.deps`",
            ),
            (
                r#"(?m)(?:^\s*import\s+(?:[^t"'\s]|t[^y])[^"';]*from\s*|require\(|import\()["']openclaw[/"']"#,
                "OpenClaw's own modules",
            ),
            (
                r"globalThis(?: as \w+\))?\[Symbol\.for|globalThis\.__openclaw",
                "state that it shares with the gateway",
            ),
        ];
        uses.map(|(pattern, what)| (Regex::new(pattern).expect("valid"), what))
    });
    let code = code_of(found);
    USES.iter()
        .find(|(pattern, _)| pattern.is_match(&code))
        .map(|(_, what)| *what)
}

/// What goes wrong for the hook in the gateway, and would work in a worker of ours.
pub fn losses_in_gateway(found: &Found) -> Vec<&'static str> {
    let code = code_of(found);
    let mut losses = Vec::new();
    if code.contains("process.cwd()") {
        losses.push("`process.cwd()` is not the workspace");
    }
    let carried = [
        "command",
        "command:new",
        "command:reset",
        "session",
        "session:compact:after",
    ];
    let pushes = code.contains("messages.push") || code.contains("messages?.push");
    if pushes
        && found
            .manifest
            .events
            .iter()
            .any(|key| carried.contains(&key.as_str()))
    {
        losses.push("the messages that it pushes never reach the model");
    }
    losses
}

fn code_of(found: &Found) -> String {
    found
        .module()
        .map(|module| handler::node::inspect(module, None).code())
        .unwrap_or_default()
}
