//! What is known at each point of a script, and how much work may still go into it.

use std::collections::HashMap;
use std::sync::Arc;

use super::parser::tree::Scope;
use super::parser::{MAX_DEPTH, Parsed, Unparsable};
use super::step::{Run, Site, Step, UNKNOWN};

/// Variables and inner scripts can multiply a script's text, so all of it counts against this.
const MAX_WORK_BYTES: usize = 16 << 20;
/// Each program gets a copy of them.
const MAX_EXPORTED: usize = 64;
/// What a string costs beyond its bytes.
const STRING_BYTES: usize = 32;

#[derive(Default)]
pub struct Walker {
    pub steps: Vec<Step>,
    pub site: Site,
    /// The folder before a `cd` whose success nothing has checked yet.
    pub folder_before_cd: Option<String>,
    /// The text of the files that the script wrote, by path.
    pub files: HashMap<String, String>,
    /// The text may as well be prose, so it is no concern if it cannot be read.
    pub is_guessing: bool,
    /// The program whose command is being walked.
    pub wrapper: Option<Arc<Run>>,
    /// `set -e`
    pub stops_at_failure: bool,
    /// `set -o pipefail`
    pub pipes_pass_failure: bool,
    variables: HashMap<String, Vec<String>>,
    /// In order, so that a scope can forget its own.
    assigned_names: Vec<String>,
    /// Those that programs are given.
    exported_names: Vec<String>,
    depth: usize,
    work_bytes: usize,
}

impl Walker {
    pub fn charge(&mut self, text: &str) -> Parsed<()> {
        self.work_bytes += text.len() + STRING_BYTES;
        if self.work_bytes > MAX_WORK_BYTES {
            Err(Unparsable)
        } else {
            Ok(())
        }
    }

    pub fn nested<T>(&mut self, walk: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_DEPTH {
            return Err(Unparsable);
        }
        self.depth += 1;
        let result = walk(self);
        self.depth -= 1;
        result
    }

    pub fn scoped<T>(
        &mut self,
        scope: Scope,
        walk: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        if scope == Scope::Block {
            return self.nested(walk);
        }
        let mut site = self.charged_site()?;
        let folder_before_cd = self.folder_before_cd.clone();
        let assigned_before = self.assigned_names.len();
        let exported_before = self.exported_names.len();
        let result = self.nested(walk);
        self.exported_names.truncate(exported_before);
        for name in self.assigned_names.split_off(assigned_before) {
            self.variables.insert(name, vec![UNKNOWN.into()]);
        }
        if scope == Scope::Branch && site.folder != self.site.folder {
            site.folder = UNKNOWN.into();
        }
        self.site = site;
        self.folder_before_cd = folder_before_cd;
        result
    }

    /// What follows no longer shows that the steps from this index on have succeeded.
    pub fn doubt_since(&mut self, start: usize) {
        let now = self.steps.len();
        for step in &mut self.steps[start..] {
            if let Step::Run(run) = step {
                run.proved_until = run.proved_until.min(now);
            }
        }
    }

    pub fn charged_site(&mut self) -> Parsed<Site> {
        let site = self.site.clone();
        self.charge(&site.folder)?;
        self.charge(site.fallback_folder.as_deref().unwrap_or_default())?;
        Ok(site)
    }

    pub fn assign(&mut self, name: &str, values: Vec<String>) {
        self.variables.insert(name.into(), values);
        self.assigned_names.push(name.into());
    }

    pub fn export(&mut self, name: &str) {
        if !self.exported_names.iter().any(|known| known == name)
            && self.exported_names.len() < MAX_EXPORTED
        {
            self.exported_names.push(name.into());
        }
    }

    pub fn charged_environment(&mut self) -> Parsed<Vec<(String, String)>> {
        let with_value = |name: &String| (name.clone(), self.variable(name).join(" "));
        let environment: Vec<_> = self.exported_names.iter().map(with_value).collect();
        for (_, value) in &environment {
            self.charge(value)?;
        }
        Ok(environment)
    }

    /// Every value that the variable may have.
    pub fn variable(&self, name: &str) -> Vec<String> {
        if let Some(values) = self.variables.get(name) {
            return values.clone();
        }
        vec![match name {
            "HOME" => "~".into(),
            // On a Mac it ends with a slash, and scripts rely on that.
            "TMPDIR" => "/tmp/".into(),
            "PWD" => self.current_folder(),
            _ => UNKNOWN.into(),
        }]
    }

    /// `NODE_ENV` and its like do not count: their tools often read the real database from `.env` all the same.
    pub fn chosen_database(&self) -> String {
        let values = ["DATABASE_URL", "RAILS_ENV", "MIX_ENV"]
            .into_iter()
            .find_map(|name| self.variables.get(name));
        match values.map(Vec::as_slice) {
            Some([value]) => value.clone(),
            _ => String::new(),
        }
    }

    pub fn has_several_values(&self, name: &str) -> bool {
        self.variables
            .get(name)
            .is_some_and(|values| values.len() > 1)
    }

    /// The working folder as a word that stays right after a later `cd`. `~+` is where the script starts.
    pub fn current_folder(&self) -> String {
        if self.site.folder.starts_with(['/', '~', UNKNOWN]) {
            self.site.folder.clone()
        } else {
            format!("~+/{}", self.site.folder)
                .trim_end_matches('/')
                .into()
        }
    }

    pub fn written_file(&mut self, path: &str) -> Parsed<Option<String>> {
        if self.files.is_empty() {
            return Ok(None);
        }
        let path = self.site.join(path);
        let text = self.files.get(&path).cloned();
        self.charge(&path)?;
        self.charge(text.as_deref().unwrap_or_default())?;
        Ok(text)
    }

    pub fn write_file(&mut self, path: &str, text: &str, appends: bool) -> Parsed<()> {
        self.charge(text)?;
        let site = self.charged_site()?;
        let content = self.files.entry(site.join(path)).or_default();
        if appends {
            self.steps.push(Step::Append {
                path: path.into(),
                text: text.into(),
                site,
            });
        } else {
            content.clear();
            self.steps.push(Step::Overwrite {
                path: path.into(),
                text: text.into(),
                site,
            });
        }
        content.push_str(text);
        Ok(())
    }
}
