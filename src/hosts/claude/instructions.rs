//! The instruction files that Claude Code loads.

use std::path::{Path, PathBuf};

use glob::Pattern;
use walkdir::WalkDir;

use crate::base::{files, json5};
use crate::hosts::coding::{Instructions, Site};
use crate::model::effects::git::main_checkout;

pub const INSTRUCTIONS: Instructions = Instructions {
    at_start,
    in_subfolder,
    imports,
};
pub const MANAGED_FOLDERS: [&str; 2] = [
    "/etc/claude-code",
    "/Library/Application Support/ClaudeCode",
];
const MAX_SETTINGS_BYTES: u64 = 8 << 20;
const MAX_RULES_DEPTH: usize = 16;

fn at_start(site: &Site) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for folder in site.start.ancestors() {
        paths.extend(own_files(folder));
    }
    let has_own = |folder: &Path| {
        ["CLAUDE.md", ".claude/CLAUDE.md"]
            .iter()
            .any(|name| folder.join(name).exists())
    };
    let in_project = site
        .start
        .ancestors()
        .take_while(|folder| folder.starts_with(site.project));
    paths.extend(
        in_project
            .filter(|folder| !has_own(folder))
            .map(|folder| folder.join("AGENTS.md")),
    );
    paths.push(site.home.join("CLAUDE.md"));
    paths.extend(rule_files(&site.home.join("rules")));
    // Its own memory is kept for each repository, under the path with dashes for all else.
    let repository = main_checkout(site.project)
        .to_string_lossy()
        .replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    paths.push(
        site.home
            .join("projects")
            .join(repository)
            .join("memory/MEMORY.md"),
    );
    let managed = MANAGED_FOLDERS.map(|folder| Path::new(folder).join("CLAUDE.md"));
    without_excluded(paths, site)
        .into_iter()
        .chain(managed)
        .collect()
}

fn in_subfolder(folder: &Path, site: &Site) -> Vec<PathBuf> {
    without_excluded(own_files(folder), site)
}

fn own_files(folder: &Path) -> Vec<PathBuf> {
    let mut paths = vec![folder.join("CLAUDE.md"), folder.join("CLAUDE.local.md")];
    if folder.join(".claude").is_dir() {
        paths.push(folder.join(".claude/CLAUDE.md"));
        paths.extend(rule_files(&folder.join(".claude/rules")));
    }
    paths
}

fn rule_files(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let walk = WalkDir::new(folder)
        .follow_links(true)
        .max_depth(MAX_RULES_DEPTH)
        .sort_by_file_name();
    let paths = walk.into_iter().flatten().map(walkdir::DirEntry::into_path);
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "md"))
}

/// Leaves out what is not there, and what `claudeMdExcludes` names.
fn without_excluded(mut paths: Vec<PathBuf>, site: &Site) -> Vec<PathBuf> {
    paths.retain(|path| path.exists());
    if paths.is_empty() {
        return paths;
    }
    let settings = [
        site.home.join("settings.json"),
        site.start.join(".claude/settings.json"),
        site.start.join(".claude/settings.local.json"),
    ];
    let texts = settings
        .iter()
        .filter_map(|path| files::read_text(path, MAX_SETTINGS_BYTES).ok()?);
    for text in texts.filter(|text| text.contains("claudeMdExcludes")) {
        let settings = json5::parse(&text).unwrap_or_default();
        let globs = settings["claudeMdExcludes"]
            .as_array()
            .into_iter()
            .flatten();
        for pattern in globs.filter_map(|glob| Pattern::new(glob.as_str()?).ok()) {
            paths.retain(|path| !pattern.matches_path(path));
        }
    }
    paths
}

/// `@path` anywhere in the text, but not in code or in a comment.
fn imports(content: &str, file: &Path) -> Vec<PathBuf> {
    if !content.contains('@') {
        return Vec::new();
    }
    regex!(
        IMPORT =
            r"(?s)```.*?```|~~~.*?~~~|<!--.*?-->|`[^`\n]*`|(?:^|[ \t\r\n*_(])@([^ \t\r\n#*)`]+)"
    );
    let names = IMPORT
        .captures_iter(content)
        .filter_map(|found| found.get(1));
    let names = names.map(|name| {
        name.as_str()
            .trim_end_matches(['.', ',', ';', ':', '!', '?', '。', '，'])
    });
    names
        .map(|name| files::user_path(name, file.parent().unwrap_or(file)))
        .collect()
}
