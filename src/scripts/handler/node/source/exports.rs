//! What a file exports, as far as reading it tells.

use std::collections::HashMap;

use oxc::ast::ast::*;
use oxc::ast_visit::{Visit, walk};
use oxc::semantic::Scoping;

use super::survey::is_global;

/// The names that an ES module exports.
pub fn names(program: &Program) -> Vec<String> {
    let mut names = Vec::new();
    for statement in &program.body {
        match statement {
            Statement::ExportDeclaration(export) => names.extend(
                exported_bindings(&export.declaration)
                    .iter()
                    .map(|id| id.name.to_string()),
            ),
            Statement::ExportNamedDeclaration(export) => {
                names.extend(export.specifiers.iter().map(|one| one.exported.to_string()))
            }
            Statement::ExportFromDeclaration(export) => {
                names.extend(export.specifiers.iter().map(|one| one.exported.to_string()))
            }
            Statement::ExportAllDeclaration(export) => {
                names.extend(export.exported.iter().map(ToString::to_string))
            }
            _ => {}
        }
    }
    names
}

/// The names that a declaration binds.
pub fn exported_bindings<'p, 'a>(
    declaration: &'p Declaration<'a>,
) -> Vec<&'p BindingIdentifier<'a>> {
    match declaration {
        Declaration::VariableDeclaration(all) => all
            .declarations
            .iter()
            .flat_map(|one| one.id.get_binding_identifiers())
            .collect(),
        other => other.id().into_iter().collect(),
    }
}

#[derive(Clone, Copy)]
enum Value<'p, 'a> {
    Of(&'p Expression<'a>),
    MayBeFunction,
    Class,
}

fn declared<'p, 'a>(declaration: &'p Declaration<'a>) -> Vec<(String, Value<'p, 'a>)> {
    let Declaration::VariableDeclaration(variables) = declaration else {
        let value = if matches!(declaration, Declaration::ClassDeclaration(_)) {
            Value::Class
        } else {
            Value::MayBeFunction
        };
        return declaration
            .id()
            .map(|id| (id.name.to_string(), value))
            .into_iter()
            .collect();
    };
    let of_one = |variable: &'p VariableDeclarator<'a>| {
        let known = variable
            .init
            .as_ref()
            .filter(|_| variables.kind.is_const() && variable.id.is_binding_identifier());
        let ids = variable.id.get_binding_identifiers().into_iter();
        ids.map(move |id| {
            (
                id.name.to_string(),
                known.map_or(Value::MayBeFunction, Value::Of),
            )
        })
    };
    variables.declarations.iter().flat_map(of_one).collect()
}

/// Each way into the exports that may lead to a function. `module.exports` counts as `default`, as it does in Node.
pub fn callable(program: &Program, scoping: &Scoping) -> Option<Vec<Vec<String>>> {
    let declarations = program.body.iter().filter_map(|statement| match statement {
        Statement::ExportDeclaration(export) => Some(&export.declaration),
        other => other.as_declaration(),
    });
    let mut found = Exports {
        locals: declarations.flat_map(declared).collect(),
        paths: Vec::new(),
        is_open: false,
    };
    let mut uses = CommonJsUses { scoping, count: 0 };
    uses.visit_program(program);

    for statement in &program.body {
        let default = vec!["default".to_owned()];
        match statement {
            Statement::ExportDefaultDeclaration(export) => match &export.declaration {
                ExportDefaultDeclarationKind::FunctionDeclaration(_) => {
                    found.add(default, Value::MayBeFunction)
                }
                other => found.add(
                    default,
                    other.as_expression().map_or(Value::Class, Value::Of),
                ),
            },
            Statement::ExportDeclaration(export) => {
                for (name, value) in declared(&export.declaration) {
                    found.add(vec![name], value);
                }
            }
            Statement::ExportNamedDeclaration(export) => {
                for one in &export.specifiers {
                    let value = found.local(&one.local.name());
                    found.add(vec![one.exported.to_string()], value);
                }
            }
            Statement::ExportFromDeclaration(export) => {
                for one in &export.specifiers {
                    found.add(vec![one.exported.to_string()], Value::MayBeFunction);
                }
            }
            Statement::ExportAllDeclaration(_) => found.is_open = true,
            Statement::ExpressionStatement(statement) => {
                if let Expression::AssignmentExpression(assignment) = &statement.expression
                    && let Some(path) = assignment
                        .left
                        .as_member_expression()
                        .and_then(commonjs_path)
                {
                    uses.count -= 1;
                    found.add(path, Value::Of(&assignment.right));
                }
            }
            _ => {}
        }
    }
    (!found.is_open && uses.count <= 0).then_some(found.paths)
}

/// `module.exports.a` and `exports.a` are `["default", "a"]`.
fn commonjs_path(member: &MemberExpression) -> Option<Vec<String>> {
    if member.is_specific_member_access("module", "exports") {
        return Some(vec!["default".into()]);
    }
    let mut path = match member.object() {
        object if object.is_specific_id("exports") => vec!["default".into()],
        object => commonjs_path(object.as_member_expression()?)?,
    };
    path.push(member.static_property_name()?.into());
    Some(path)
}

struct Exports<'p, 'a> {
    locals: HashMap<String, Value<'p, 'a>>,
    paths: Vec<Vec<String>>,
    /// There may be more exports than were seen.
    is_open: bool,
}

impl<'p, 'a> Exports<'p, 'a> {
    fn local(&self, name: &str) -> Value<'p, 'a> {
        self.locals
            .get(name)
            .copied()
            .unwrap_or(Value::MayBeFunction)
    }

    fn add(&mut self, path: Vec<String>, value: Value<'p, 'a>) {
        let value = match value {
            Value::Of(Expression::Identifier(id)) => self.local(&id.name),
            other => other,
        };
        match value {
            Value::Class => {}
            Value::Of(expression) => match expression.get_inner_expression() {
                Expression::ObjectExpression(object) if path.len() == 1 => {
                    for property in &object.properties {
                        match property
                            .as_property()
                            .and_then(|one| Some((one.key.static_name()?, &one.value)))
                        {
                            Some((name, value)) => {
                                self.add(vec![path[0].clone(), name.into()], Value::Of(value))
                            }
                            None => self.is_open = true,
                        }
                    }
                }
                Expression::ObjectExpression(_)
                | Expression::ArrayExpression(_)
                | Expression::ClassExpression(_) => {}
                literal if literal.is_literal() => {}
                function if function.is_function() => self.paths.push(path),
                _ => {
                    self.is_open |= path == ["default"];
                    self.paths.push(path);
                }
            },
            Value::MayBeFunction => self.paths.push(path),
        }
    }
}

/// Counts the ways into a CommonJS file's exports, to tell whether plain assignments are all of them.
struct CommonJsUses<'s> {
    scoping: &'s Scoping,
    count: isize,
}

impl<'a> Visit<'a> for CommonJsUses<'_> {
    fn visit_identifier_reference(&mut self, used: &IdentifierReference<'a>) {
        self.count += isize::from(used.name == "exports" && is_global(used, self.scoping));
    }

    fn visit_member_expression(&mut self, member: &MemberExpression<'a>) {
        self.count += isize::from(member.is_specific_member_access("module", "exports"));
        walk::walk_member_expression(self, member);
    }
}
