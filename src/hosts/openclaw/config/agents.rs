//! OpenClaw's agents and their workspaces.

use std::path::PathBuf;

use serde_json::Value;

use crate::model::config::{Agent, Agents, Places, folder_safe};

/// Reads the config's `agents` section.
pub fn read(section: &Value, places: &Places) -> Agents {
    let mut roster = roster(section);
    if roster.is_empty() {
        roster.push(("main", &Value::Null));
    }
    let marked = roster.iter().find(|(_, agent)| agent["default"] == true);
    let system_id = section["defaults"]["systemAgent"]["agentId"]
        .as_str()
        .unwrap_or("main");
    let system = roster.iter().find(|(id, _)| *id == system_id);
    let default_id = folder_safe(marked.or(system).unwrap_or(&roster[0]).0);

    let shared = workspace_in(&section["defaults"], places);
    let others = match &shared {
        Some(shared) => (shared.clone(), ""),
        None => (places.state().into(), "workspace-"),
    };
    // Under explicit ownership no agent of several inherits the default workspace.
    let is_inherited = section["ownership"] != "explicit" || roster.len() < 2;
    let mut listed = Vec::new();
    for (id, settings) in roster {
        let id = folder_safe(id);
        let workspace = match workspace_in(settings, places) {
            Some(own) => own,
            None if is_inherited && id == default_id => {
                shared.clone().unwrap_or_else(|| places.default_workspace())
            }
            None => others.0.join(format!("{}{id}", others.1)),
        };
        listed.push(Agent {
            id,
            workspace,
            settings: settings.clone(),
        });
    }
    Agents {
        listed,
        default_id,
        others,
    }
}

/// Each agent's id and settings. OpenClaw has kept them in a map and in a list.
fn roster(section: &Value) -> Vec<(&str, &Value)> {
    match (&section["entries"], &section["list"]) {
        (Value::Object(entries), _) => entries
            .iter()
            .map(|(id, agent)| (id.as_str(), agent))
            .collect(),
        (_, Value::Array(list)) => list
            .iter()
            .filter_map(|agent| Some((agent["id"].as_str()?, agent)))
            .collect(),
        _ => Vec::new(),
    }
}

fn workspace_in(settings: &Value, places: &Places) -> Option<PathBuf> {
    let written = settings["workspace"].as_str()?.trim();
    (!written.is_empty()).then(|| places.resolve(written))
}
