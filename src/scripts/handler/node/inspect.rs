//! What is wrong with a script, told by reading it. None of its code runs.

use std::path::{Path, PathBuf};

use super::file::File;
use super::packages;
use super::program::Program;
use super::protocol::{export_paths, unusable_export};
use super::resolve::Wanted;
use super::source::{Format, Import, ImportKind, MAX_BYTES, Source, extension};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::files::{file_name, garbled, read_text, real_path};

#[derive(Default)]
pub struct Findings {
    /// The handler and the files that it imports.
    pub files: Vec<PathBuf>,
    pub problems: Vec<Diagnostic>,
    /// Forms that we run and OpenClaw does not.
    pub only_ours: Vec<Diagnostic>,
}

/// Reads a handler and the files that it imports.
pub fn inspect(handler: &Path, export: Option<&str>) -> Findings {
    let mut findings = Findings::default();
    if let Err(problem) = findings.gather(&Program::read(handler), export) {
        findings.problems.push(problem);
    }
    findings
}

impl Findings {
    /// The text of the handler and of the files that it imports.
    pub fn code(&self) -> String {
        let read = |path: &PathBuf| read_text(path, MAX_BYTES).ok().flatten();
        self.files
            .iter()
            .filter_map(read)
            .collect::<Vec<_>>()
            .join("\n")
    }

    fn gather(&mut self, program: &Program, export: Option<&str>) -> Result<()> {
        let files = program.files()?;
        self.files = files.iter().map(|file| file.path.clone()).collect();
        self.check_export(&files[0].path, files[0].source()?, export);
        for file in &files {
            let source = file.source()?;
            self.problems.extend(garbled(&file.path, &file.text));
            self.problems
                .extend(source.unawaited.iter().map(|(line, column)| {
                    let problem = Diagnostic::new(
                        "this promise is not awaited, so the event may be over before it is",
                    );
                    problem
                        .in_file(&file.path)
                        .at(*line, *column)
                        .fix("`await` it; write `void` before it if that is meant")
                }));
            self.only_ours.extend(
                source
                    .only_ours
                    .iter()
                    .map(|problem| problem.clone().in_file(&file.path)),
            );
            self.only_ours.extend(mislabelled(file, source));
            self.problems.extend(missing_packages(file));
            for import in &source.imports {
                if let Some(found) = program.imported(file, import)? {
                    self.only_ours.extend(inexact_import(file, import, &found));
                }
            }
        }
        Ok(())
    }

    fn check_export(&mut self, handler: &Path, source: &Source, export: Option<&str>) {
        let Some(callable) = &source.callable else {
            return;
        };
        let paths = export_paths(export);
        match paths
            .iter()
            .position(|path| callable.iter().any(|found| found == path))
        {
            None => {
                let names: Vec<_> = callable
                    .iter()
                    .filter_map(|path| path.last().cloned())
                    .collect();
                self.problems.push(unusable_export(handler, export, &names));
            }
            // Node gives names to the members of `module.exports`.
            Some(1) if paths[0] != ["default"] && source.format == Format::CommonJs => {}
            Some(0) => {}
            Some(_) => {
                let problem = unusable_export(handler, export, &[]);
                self.only_ours.push(Diagnostic {
                    message: format!("OpenClaw finds {}", problem.message),
                    ..problem
                });
            }
        }
    }
}

/// The packages that a file cannot load without, and that are not there.
pub fn missing_packages(file: &File) -> Vec<Diagnostic> {
    file.imports()
        .iter()
        .filter(|import| import.kind == ImportKind::Static)
        .filter_map(|import| missing_package(file, import))
        .collect()
}

fn missing_package(importer: &File, import: &Import) -> Option<Diagnostic> {
    let name = packages::name(&import.specifier)?;
    if packages::find(name, &importer.path).is_some() {
        return None;
    }
    let problem = importer.problem(import, format!("the package `{name}` is not installed"));
    Some(problem.fix(format!("run `npm install {name}` in the hook's folder")))
}

/// Node's `import` takes only a file's exact name, and its `require` does not look for TypeScript.
fn inexact_import(importer: &File, import: &Import, found: &File) -> Option<Diagnostic> {
    let is_exact = real_path(&Wanted::of(import, &importer.path)?.path) == found.path;
    let node_finds_it = is_exact
        || (import.kind == ImportKind::Require
            && matches!(&*extension(&found.path), "js" | "json"));
    if node_finds_it {
        return None;
    }
    let problem = importer.problem(
        import,
        format!("OpenClaw cannot resolve `{}`", import.specifier),
    );
    Some(problem.fix(format!(
        "spell out the file's name, {}",
        file_name(&found.path)
    )))
}

fn mislabelled(file: &File, source: &Source) -> Option<Diagnostic> {
    let label = match extension(&file.path).as_str() {
        "mjs" | "mts" => "module",
        "cjs" | "cts" => "commonjs",
        _ => file.package_type.as_deref()?,
    };
    let (is, loaded_as) = match (source.format, label) {
        (Format::Module, "commonjs") => ("an ES module", "CommonJS"),
        (Format::CommonJs, "module") => ("CommonJS", "an ES module"),
        _ => return None,
    };
    let problem = Diagnostic::new(format!(
        "this file is {is}, but OpenClaw would load it as {loaded_as}"
    ));
    Some(
        problem
            .in_file(&file.path)
            .fix("correct its extension, or `type` in the nearest package.json"),
    )
}
