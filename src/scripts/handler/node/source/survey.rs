//! What a file imports, and which of its forms need more than Node has.

use oxc::ast::AstKind;
use oxc::ast::ast::*;
use oxc::ast_visit::{Visit, walk};
use oxc::semantic::Scoping;
use oxc::span::{GetSpan, Span};

use super::builtins::is_builtin;
use super::compiled::{Import, ImportKind, Place};
use super::lines::Lines;
use crate::base::diagnostic::{Diagnostic, Result};

const COMMONJS_VARIABLES: [&str; 5] = ["require", "module", "exports", "__dirname", "__filename"];

/// A file's imports, and its first use of each CommonJS variable.
pub fn dependencies(
    program: &Program,
    scoping: &Scoping,
    lines: &Lines,
) -> (Vec<Import>, Vec<(&'static str, Place)>) {
    let mut survey = Dependencies {
        scoping,
        lines,
        imports: Vec::new(),
        variables: Vec::new(),
    };
    for specifier in static_imports(program) {
        survey.import(specifier, ImportKind::Static);
    }
    survey.visit_program(program);
    (survey.imports, survey.variables)
}

/// The specifiers that Node would load, were the types merely blanked out.
fn static_imports<'p, 'a>(program: &'p Program<'a>) -> impl Iterator<Item = &'p StringLiteral<'a>> {
    program.body.iter().filter_map(|statement| match statement {
        Statement::ImportDeclaration(import) if import.import_kind.is_value() => {
            Some(&import.source)
        }
        Statement::ExportAllDeclaration(export) if export.export_kind.is_value() => {
            Some(&export.source)
        }
        Statement::ExportFromDeclaration(export) if export.export_kind.is_value() => {
            Some(&export.source)
        }
        _ => None,
    })
}

/// Whether nothing in the file declares this name.
pub fn is_global(name: &IdentifierReference, scoping: &Scoping) -> bool {
    !scoping.has_binding(name.reference_id())
}

struct Dependencies<'s> {
    scoping: &'s Scoping,
    lines: &'s Lines<'s>,
    imports: Vec<Import>,
    variables: Vec<(&'static str, Place)>,
}

impl Dependencies<'_> {
    fn import(&mut self, specifier: &StringLiteral, kind: ImportKind) {
        self.imports.push(Import {
            specifier: specifier.value.to_string(),
            kind,
            place: self.lines.place(specifier.span),
        });
    }
}

impl<'a> Visit<'a> for Dependencies<'_> {
    fn visit_import_expression(&mut self, import: &ImportExpression<'a>) {
        if let Expression::StringLiteral(specifier) = &import.source {
            self.import(specifier, ImportKind::Dynamic);
        }
        walk::walk_import_expression(self, import);
    }

    fn visit_call_expression(&mut self, call: &CallExpression<'a>) {
        if let (true, [Argument::StringLiteral(specifier)]) =
            (call.callee.is_specific_id("require"), &call.arguments[..])
        {
            self.import(specifier, ImportKind::Require);
        }
        walk::walk_call_expression(self, call);
    }

    /// `typeof require` only asks which kind of module this is.
    fn visit_unary_expression(&mut self, unary: &UnaryExpression<'a>) {
        if !(unary.operator.is_typeof() && unary.argument.is_identifier_reference()) {
            walk::walk_unary_expression(self, unary);
        }
    }

    fn visit_identifier_reference(&mut self, used: &IdentifierReference<'a>) {
        let is_new =
            |name: &&str| used.name == *name && self.variables.iter().all(|(seen, _)| seen != name);
        if let Some(name) = COMMONJS_VARIABLES
            .into_iter()
            .find(is_new)
            .filter(|_| is_global(used, self.scoping))
        {
            self.variables.push((name, self.lines.place(used.span)));
        }
    }
}

/// TypeScript as it was written. OpenClaw leaves it to Node, which can only blank out types.
pub struct Written<'l> {
    lines: &'l Lines<'l>,
    imports: Vec<(Span, String)>,
    needs_compiler: Option<(&'static str, Span)>,
}

impl<'l> Written<'l> {
    pub fn of(program: &Program, lines: &'l Lines) -> Self {
        let imports = static_imports(program)
            .map(|specifier| (specifier.span, specifier.value.to_string()))
            .collect();
        let mut written = Self {
            lines,
            imports,
            needs_compiler: None,
        };
        written.visit_program(program);
        written
    }

    /// What Node would stumble over, given the program that it was compiled to.
    pub fn beyond_node(self, compiled: &Program) -> Result<Vec<Diagnostic>> {
        let at = |span, message: String| {
            let (line, column) = self.lines.place(span);
            Diagnostic::new(message).at(line, column)
        };
        let is_erased = |span: Span| static_imports(compiled).all(|kept| kept.span != span);
        let erased = self
            .imports
            .iter()
            .filter(|(span, name)| is_erased(*span) && !is_builtin(name));
        let imports = erased.map(|(span, name)| {
            at(
                *span,
                format!("OpenClaw would try to load `{name}`, from which no value is used"),
            )
            .fix("write `import type`, or remove the import")
        });
        let syntax = self.needs_compiler.map(|(what, span)| {
            at(
                span,
                format!("OpenClaw cannot run TypeScript that has {what}"),
            )
            .fix("write it in plain JavaScript")
        });
        Ok(imports.chain(syntax).collect())
    }
}

impl<'a> Visit<'a> for Written<'_> {
    fn enter_node(&mut self, node: AstKind<'a>) {
        let what = match node {
            AstKind::TSEnumDeclaration(declaration) if !declaration.declare => "an enum",
            AstKind::FormalParameter(parameter) if parameter.has_modifier() => {
                "a parameter property"
            }
            AstKind::TSImportEqualsDeclaration(import) if import.import_kind.is_value() => {
                "`import … =`"
            }
            AstKind::TSExportAssignment(_) => "`export =`",
            AstKind::TSTypeAssertion(_) => "a `<Type>value` cast",
            AstKind::Decorator(_) => "a decorator",
            AstKind::TSModuleBlock(block) if block.body.iter().any(makes_a_value) => {
                "a namespace with values"
            }
            _ => return,
        };
        self.needs_compiler.get_or_insert((what, node.span()));
    }

    fn visit_declaration(&mut self, declaration: &Declaration<'a>) {
        if !declaration.declare() {
            walk::walk_declaration(self, declaration);
        }
    }
}

fn makes_a_value(statement: &Statement) -> bool {
    match statement {
        Statement::ExportDeclaration(export) => !export.declaration.is_typescript_syntax(),
        other => !other.is_typescript_syntax(),
    }
}
