//! Parses a file, and turns TypeScript into JavaScript.

use std::fmt::Write;
use std::path::Path;

use oxc::allocator::Allocator;
use oxc::ast::ast::Program;
use oxc::codegen::{Codegen, CodegenOptions};
use oxc::parser::{ParseOptions, Parser};
use oxc::semantic::{Scoping, SemanticBuilder};
use oxc::span::SourceType;
use oxc::transformer::{HelperLoaderMode, TransformOptions, Transformer};

use super::compiled::{Format, Source, format_of};
use super::lines::Lines;
use super::project::{is_typescript, nearest_json};
use super::{exports, namespaces, promises, survey};
use crate::base::diagnostic::{Diagnostic, Result};

const MAX_NESTING: usize = 10_000;
const STACK_PER_BYTE: usize = 4 << 10;

/// The parser recurses without a limit, and an overflow would end the whole program. So it gets a
/// stack in proportion to the text, of which only the part that it uses costs memory.
pub fn compile(path: &Path, text: String, in_module_package: bool) -> Result<Source> {
    let mut depth = 0usize;
    for byte in text.bytes() {
        match byte {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > MAX_NESTING {
            return Err(Diagnostic::new(format!(
                "brackets nest more than {MAX_NESTING} deep"
            )));
        }
    }
    let thread = std::thread::Builder::new()
        .stack_size((text.len() * STACK_PER_BYTE).clamp(2 << 20, 1 << 30));
    std::thread::scope(|scope| {
        let compiled = thread
            .spawn_scoped(scope, || translate(path, &text, in_module_package))?
            .join();
        compiled.unwrap_or_else(|_| Err(Diagnostic::new("the compiler failed on this file")))
    })
}

fn translate(path: &Path, text: &str, in_module_package: bool) -> Result<Source> {
    let allocator = Allocator::default();
    let lines = Lines::of(text);
    let source_type = SourceType::unambiguous().with_typescript(is_typescript(path));
    let options = ParseOptions {
        allow_return_outside_function: true,
        ..ParseOptions::default()
    };
    let parsed = Parser::new(&allocator, text, source_type)
        .with_options(options)
        .parse();
    lines.refuse(&parsed.diagnostics)?;
    let mut program = parsed.program;
    let checked = SemanticBuilder::new()
        .with_check_syntax_error(true)
        .with_enum_eval(true)
        .build(&program);
    lines.refuse(&checked.diagnostics)?;
    let mut scoping = checked.semantic.into_scoping();

    let mut source = Source {
        code: text.into(),
        ..Source::default()
    };
    if is_typescript(path) {
        if let Some(text) = namespaces::qualified(text, &program, &scoping) {
            return translate(path, &text, in_module_package);
        }
        let written = survey::Written::of(&program, &lines);
        let declared = parsed
            .module_record
            .exported_bindings
            .keys()
            .map(ToString::to_string)
            .collect();
        scoping = strip_types(path, &allocator, &mut program, scoping, &lines)?;
        print(path, &program, &mut source);
        source.only_ours = written.beyond_node(&program)?;
        export_erased_names(declared, &program, &mut source.code);
    }
    let (imports, variables) = survey::dependencies(&program, &scoping, &lines);
    let assigns_exports = variables
        .iter()
        .any(|(name, _)| matches!(*name, "module" | "exports"));
    source.format = format_of(
        path,
        in_module_package,
        program.source_type.is_module(),
        assigns_exports,
    );
    if source.format == Format::Module {
        source.borrowed = variables.iter().map(|(name, _)| *name).collect();
        source
            .only_ours
            .extend(variables.iter().map(|(name, (line, column))| {
                let problem = Diagnostic::new(format!("OpenClaw gives an ES module no `{name}`"))
                    .at(*line, *column);
                problem.fix("use `import`, `export` and `import.meta` throughout")
            }));
    }
    source.imports = imports;
    source.callable = exports::callable(&program, &scoping);
    source.unawaited = promises::unawaited(&program, &scoping)
        .into_iter()
        .map(|span| lines.place(span))
        .collect();
    Ok(source)
}

fn strip_types<'a>(
    path: &Path,
    allocator: &'a Allocator,
    program: &mut Program<'a>,
    scoping: Scoping,
    lines: &Lines,
) -> Result<Scoping> {
    let mut options = TransformOptions::default();
    options.decorator.legacy = true;
    options.env.es2026.explicit_resource_management = true;
    options.helper_loader.mode = HelperLoaderMode::External;
    lines.refuse(
        &Transformer::new(allocator, path, &options)
            .build_with_scoping(scoping, program)
            .diagnostics,
    )?;
    // The transformer leaves the scopes out of step with the tree.
    Ok(SemanticBuilder::new()
        .build(program)
        .semantic
        .into_scoping())
}

fn print(path: &Path, program: &Program, source: &mut Source) {
    let options = CodegenOptions {
        source_map_path: Some(path.into()),
        ..CodegenOptions::default()
    };
    let printed = Codegen::new().with_options(options).build(program);
    let place = |line: u32, column: u32| (line as usize + 1, column as usize + 1);
    source.origins = (printed.map.iter().flat_map(|map| map.get_tokens()))
        .map(|token| {
            (
                place(token.get_dst_line(), token.get_dst_col()),
                place(token.get_src_line(), token.get_src_col()),
            )
        })
        .collect();
    source.needs_helpers = printed.code.contains("babelHelpers.");
    source.code = printed.code;
    // oxc knows only the experimental kind. The two helpers' names are equally long, so the columns hold.
    if source.code.contains("babelHelpers.decorate(")
        && !has_experimental_decorators(path, &source.code)
    {
        source.code = source
            .code
            .replace("babelHelpers.decorate(", "babelHelpers.standard(");
    }
}

fn has_experimental_decorators(path: &Path, code: &str) -> bool {
    code.contains("babelHelpers.decorateParam(")
        || nearest_json(path, "tsconfig.json")["compilerOptions"]["experimentalDecorators"] == true
}

/// Another file may pass a type on with a plain `export { Name } from`, and that file alone does not
/// show that it is a type. An export of `undefined` lets the two be linked.
fn export_erased_names(declared: Vec<String>, program: &Program, code: &mut String) {
    let kept = exports::names(program);
    let erased = declared
        .iter()
        .filter(|name| *name != "default" && !kept.contains(name));
    for (index, name) in erased.enumerate() {
        let _ = writeln!(
            code,
            "var __type{index}; export {{ __type{index} as {} }};",
            crate::base::text::quoted(name)
        );
    }
}
