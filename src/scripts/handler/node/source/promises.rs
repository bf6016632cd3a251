//! Finds the promises that a function starts and then forgets.

use std::collections::HashSet;

use oxc::ast::AstKind;
use oxc::ast::ast::*;
use oxc::ast_visit::{Visit, walk};
use oxc::semantic::{ScopeFlags, Scoping, SymbolId};
use oxc::span::Span;

use super::survey::is_global;

/// The statements that drop what is plainly a promise. `void` says that this is meant.
pub fn unawaited(program: &Program, scoping: &Scoping) -> Vec<Span> {
    let mut makers = Makers::default();
    makers.visit_program(program);
    let mut search = Search {
        scoping,
        makers: makers.0,
        can_wait: false,
        in_callback: false,
        found: Vec::new(),
    };
    search.visit_program(program);
    search.found
}

/// The names whose calls, or whose members' calls, give a promise.
#[derive(Default)]
struct Makers(HashSet<SymbolId>);

fn is_promise_module(specifier: &StringLiteral) -> bool {
    matches!(
        specifier.value.trim_start_matches("node:"),
        "fs/promises" | "timers/promises" | "dns/promises" | "axios"
    )
}

fn is_async(expression: &Expression) -> bool {
    match expression {
        Expression::ArrowFunctionExpression(function) => function.r#async,
        Expression::FunctionExpression(function) => function.r#async && !function.generator,
        _ => false,
    }
}

fn member_name<'a>(expression: &Expression<'a>) -> Option<&'a str> {
    expression.as_member_expression()?.static_property_name()
}

fn makes_promises(value: &Expression) -> bool {
    let Expression::CallExpression(call) = value else {
        return is_async(value) || member_name(value) == Some("promises");
    };
    call.callee_name() == Some("promisify")
        || call.common_js_require().is_some_and(is_promise_module)
}

impl<'a> Visit<'a> for Makers {
    fn enter_node(&mut self, node: AstKind<'a>) {
        match node {
            AstKind::Function(function) if function.r#async && !function.generator => self
                .0
                .extend(function.id.iter().map(BindingIdentifier::symbol_id)),
            AstKind::VariableDeclarator(variable)
                if variable.init.as_ref().is_some_and(makes_promises) =>
            {
                self.0.extend(
                    variable
                        .id
                        .get_binding_identifiers()
                        .into_iter()
                        .map(BindingIdentifier::symbol_id),
                )
            }
            AstKind::ImportDeclaration(import) if is_promise_module(&import.source) => {
                self.0.extend(
                    import
                        .specifiers
                        .iter()
                        .flatten()
                        .map(|specifier| specifier.local().symbol_id()),
                )
            }
            AstKind::ImportSpecifier(specifier) if specifier.imported.name() == "promises" => {
                self.0.insert(specifier.local.symbol_id());
            }
            _ => {}
        }
    }
}

struct Search<'s> {
    scoping: &'s Scoping,
    makers: HashSet<SymbolId>,
    /// Neither a file's top level nor a plain callback, such as a timer's, has anyone to wait for it.
    can_wait: bool,
    in_callback: bool,
    found: Vec<Span>,
}

impl Search<'_> {
    fn is_maker(&self, expression: &Expression) -> bool {
        let Expression::Identifier(id) = expression else {
            return member_name(expression) == Some("promises");
        };
        (is_global(id, self.scoping) && matches!(id.name.as_str(), "fetch" | "Promise"))
            || self
                .scoping
                .get_reference(id.reference_id())
                .symbol_id()
                .is_some_and(|id| self.makers.contains(&id))
    }

    fn is_promise(&self, expression: &Expression) -> bool {
        let Expression::CallExpression(call) = expression.get_inner_expression() else {
            return false;
        };
        let callee = call.callee.get_inner_expression();
        match member_name(callee) {
            Some("then" | "catch" | "finally") => true,
            Some("forEach") => call
                .arguments
                .first()
                .and_then(Argument::as_expression)
                .is_some_and(is_async),
            Some(_) => callee
                .as_member_expression()
                .is_some_and(|member| self.is_maker(member.object())),
            None => is_async(callee) || self.is_maker(callee),
        }
    }

    fn inside_function(&mut self, is_async: bool, walk: impl FnOnce(&mut Self)) {
        let Self {
            can_wait,
            in_callback,
            ..
        } = *self;
        self.can_wait = is_async || !in_callback;
        self.in_callback = false;
        walk(self);
        self.can_wait = can_wait;
        self.in_callback = in_callback;
    }
}

impl<'a> Visit<'a> for Search<'_> {
    fn visit_expression_statement(&mut self, statement: &ExpressionStatement<'a>) {
        if self.can_wait && self.is_promise(&statement.expression) {
            self.found.push(statement.span);
        }
        walk::walk_expression_statement(self, statement);
    }

    fn visit_arguments(&mut self, arguments: &oxc::allocator::Vec<'a, Argument<'a>>) {
        let outside = std::mem::replace(&mut self.in_callback, true);
        walk::walk_arguments(self, arguments);
        self.in_callback = outside;
    }

    fn visit_function(&mut self, function: &Function<'a>, flags: ScopeFlags) {
        self.inside_function(function.r#async, |search| {
            walk::walk_function(search, function, flags)
        });
    }

    fn visit_arrow_function_expression(&mut self, function: &ArrowFunctionExpression<'a>) {
        self.inside_function(function.r#async, |search| {
            walk::walk_arrow_function_expression(search, function)
        });
    }
}
