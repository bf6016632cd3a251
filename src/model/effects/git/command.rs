//! A git command line, without the options before its subcommand.

use crate::model::effects::shell::arguments::{before_dashes, has_flag, is_in, operands_beside};
use crate::model::effects::shell::{Run, Site, UNKNOWN};

/// Those of the subcommands that throw work away.
const VALUED_OPTIONS: &str =
    "-b -B -c -C -e -s --exclude --source --orphan --conflict --pathspec-from-file";
const HOOKED_SUBCOMMANDS: &str = "commit push merge rebase am pull";
/// Variables that switch a hook manager off, each with the value that does.
const HOOK_SWITCHES: [(&str, &str); 4] = [
    ("HUSKY", "0"),
    ("LEFTHOOK", "0"),
    ("HUSKY_SKIP_HOOKS", "1"),
    ("OVERCOMMIT_DISABLE", "1"),
];

pub struct GitCommand<'r> {
    run: &'r Run,
    /// Where git works. The folder is unknown if an option points to another repository.
    pub site: Site,
    /// The subcommand and its arguments.
    pub words: &'r [String],
    /// What `-c` sets, in lower case.
    settings: Vec<String>,
}

impl<'r> GitCommand<'r> {
    pub fn of(run: &'r Run) -> Option<Self> {
        if run.program != "git" {
            return None;
        }
        let mut git = Self {
            run,
            site: run.site.clone(),
            words: &run.arguments,
            settings: Vec::new(),
        };
        let mut is_elsewhere = run
            .variable("GIT_DIR")
            .or(run.variable("GIT_WORK_TREE"))
            .is_some();
        while let [option, rest @ ..] = git.words
            && option.starts_with('-')
            && !is_in("--version --help", option)
        {
            is_elsewhere |= option.starts_with("--git-dir") || option.starts_with("--work-tree");
            git.words = match (option.as_str(), rest) {
                ("-C", [folder, rest @ ..]) => {
                    git.site.folder = git.site.join(folder);
                    rest
                }
                ("-c", [setting, rest @ ..]) => {
                    git.settings.push(setting.to_lowercase());
                    rest
                }
                ("--git-dir" | "--work-tree" | "--namespace", [_, rest @ ..]) => rest,
                _ => rest,
            };
        }
        if is_elsewhere {
            git.site.folder = UNKNOWN.into();
        }
        Some(git)
    }

    pub fn subcommand(&self) -> &'r str {
        self.words.first().map_or("", String::as_str)
    }

    /// Those after the subcommand.
    pub fn arguments(&self) -> &'r [String] {
        self.words.get(1..).unwrap_or_default()
    }

    pub fn operands(&self) -> Vec<&'r str> {
        operands_beside(self.arguments(), VALUED_OPTIONS)
    }

    /// The operands before any `--`, of which the first may name a commit.
    pub fn operands_before_dashes(&self) -> Vec<&'r str> {
        operands_beside(before_dashes(self.arguments()), VALUED_OPTIONS)
    }

    /// Whether it has one of these long options.
    pub fn has(&self, options: &str) -> bool {
        before_dashes(self.arguments())
            .iter()
            .any(|word| is_in(options, word))
    }

    pub fn is_forced(&self) -> bool {
        has_flag(self.arguments(), 'f') || self.has("--force --discard-changes --hard --reset")
    }

    pub fn sets(&self, key: &str) -> bool {
        self.settings
            .iter()
            .any(|setting| setting.split('=').next() == Some(key))
    }

    /// Whether a setting may make it run another program, as a pager or an alias does.
    pub fn has_unknown_setting(&self) -> bool {
        let only_formats = |setting: &String| {
            [
                "color.",
                "core.quotepath",
                "core.pager=cat",
                "advice.",
                "user.",
                "log.",
                "safe.",
            ]
            .iter()
            .any(|start| setting.starts_with(start))
        };
        !self.settings.iter().all(only_formats)
    }

    /// Whether it skips the repository's hooks in another way than by saying `--no-verify`.
    pub fn skips_hooks(&self) -> bool {
        let is_switched_off = |(name, value): &(&str, &str)| self.run.variable(name) == Some(value);
        is_in(HOOKED_SUBCOMMANDS, self.subcommand())
            && (self.sets("core.hookspath")
                || HOOK_SWITCHES.iter().any(is_switched_off)
                || self.run.variable("SKIP").is_some()
                || (self.subcommand() == "commit" && has_flag(self.arguments(), 'n')))
    }
}
