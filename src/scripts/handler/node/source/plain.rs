//! JavaScript in a build that has no parser. Node finds its syntax errors, and asks for its imports.

use std::path::Path;

use super::compiled::{Source, format_of};
use super::project::is_typescript;
use crate::base::diagnostic::{Diagnostic, Result};

pub fn compile(path: &Path, code: String, in_module_package: bool) -> Result<Source> {
    regex!(
        MODULE_SYNTAX = r#"(?m)(^|;)\s*(import\s*[{*"']|import\s+\w|export\s*[{*]|export\s+\w)|\bimport\.meta\b"#
    );
    if is_typescript(path) {
        let problem = Diagnostic::new("this build of clawhooks cannot run TypeScript");
        return Err(problem
            .fix("build it with the feature `typescript`, or compile the file to JavaScript"));
    }
    let format = format_of(
        path,
        in_module_package,
        MODULE_SYNTAX.is_match(&code),
        code.contains("module.exports"),
    );
    Ok(Source {
        format,
        code,
        ..Source::default()
    })
}
