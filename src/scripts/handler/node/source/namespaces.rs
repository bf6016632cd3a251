//! Spells out the uses of a TypeScript namespace's exports that oxc would get wrong: variables that
//! change, and names that another block of the same namespace exports.

use std::collections::{HashMap, HashSet};

use oxc::ast::ast::*;
use oxc::ast_visit::{Visit, walk};
use oxc::semantic::{Scoping, SymbolId};
use oxc::span::GetSpan;

use super::exports::exported_bindings;

/// The text with its namespace before each such use, if it has any. The namespace's name may be
/// shadowed there, so it is reached through a variable that is declared just before it.
pub fn qualified(text: &str, program: &Program, scoping: &Scoping) -> Option<String> {
    let mut uses = Uses {
        scoping,
        open: Vec::new(),
        statement: 0,
        exports: HashMap::new(),
        mutable: HashMap::new(),
        edits: Vec::new(),
    };
    // The first pass learns the exports, since a block may use those of a later one.
    uses.visit_program(program);
    if uses.exports.is_empty() {
        return None;
    }
    uses.edits.clear();
    uses.visit_program(program);
    uses.edits.sort_by_key(|(offset, _)| *offset);
    let (mut edited, mut done) = (String::new(), 0);
    for (offset, insertion) in &uses.edits {
        edited.extend([&text[done..*offset as usize], insertion]);
        done = *offset as usize;
    }
    (done > 0).then(|| edited + &text[done..])
}

struct Uses<'s> {
    scoping: &'s Scoping,
    /// The namespaces around the visited node, outermost first.
    open: Vec<Block>,
    /// Where the visited statement starts.
    statement: u32,
    /// What all the blocks of each namespace export.
    exports: HashMap<Vec<String>, HashSet<String>>,
    /// Each exported `let` and `var`, with its namespace.
    mutable: HashMap<SymbolId, String>,
    edits: Vec<(u32, String)>,
}

struct Block {
    name: String,
    /// Where its statement starts, which `A` and `B` share in `namespace A.B`.
    start: u32,
    /// An expression that gives the namespace.
    reach: String,
}

impl Uses<'_> {
    fn path(&self, depth: usize) -> Vec<String> {
        self.open[..depth]
            .iter()
            .map(|block| block.name.clone())
            .collect()
    }

    /// `{ name }` cannot become `{ Space.name }`, so it gets its key spelt out.
    fn expand_shorthand(&mut self, used: &IdentifierReference) {
        if self.owner(used).is_some() {
            self.edits
                .push((used.span.start, format!("{}: ", used.name)));
        }
    }

    /// The namespace through which this use must go.
    fn owner(&self, used: &IdentifierReference) -> Option<String> {
        let symbol = self.scoping.get_reference(used.reference_id()).symbol_id();
        let declared_at = symbol.map(|symbol| self.scoping.symbol_span(symbol).start);
        let is_exported = |depth: &usize| {
            self.exports
                .get(&self.path(*depth))
                .is_some_and(|all| all.contains(&*used.name))
        };
        let merged = (1..=self.open.len())
            .rev()
            .find(is_exported)
            .map(|depth| &self.open[depth - 1]);
        let merged = merged
            .filter(|block| declared_at.is_none_or(|at| at < block.start))
            .map(|block| &block.reach);
        symbol
            .and_then(|symbol| self.mutable.get(&symbol))
            .or(merged)
            .cloned()
    }
}

impl<'a> Visit<'a> for Uses<'_> {
    fn visit_ts_namespace_declaration(&mut self, namespace: &TSNamespaceDeclaration<'a>) {
        if namespace.declare {
            return;
        }
        let name = namespace.id.name.to_string();
        let start = self.statement;
        let edits_before = self.edits.len();
        // The `B` of `namespace A.B` is reached through `A`.
        let outer = self.open.last().filter(|outer| outer.start == start);
        let needs_variable = outer.is_none();
        let reach = match outer {
            Some(outer) => format!("{}.{name}", outer.reach),
            None => format!("__namespace{start}.it"),
        };
        self.open.push(Block {
            name: name.clone(),
            start,
            reach,
        });
        walk::walk_ts_namespace_declaration(self, namespace);
        self.open.pop();
        if needs_variable && self.edits.len() > edits_before {
            self.edits.push((
                start,
                format!("const __namespace{start} = {{ get it() {{ return {name}; }} }}; "),
            ));
        }
    }

    fn visit_statement(&mut self, statement: &Statement<'a>) {
        self.statement = statement.span().start;
        walk::walk_statement(self, statement);
    }

    fn visit_export_declaration(&mut self, export: &ExportDeclaration<'a>) {
        if let Some(namespace) = self.open.last().filter(|_| !export.declaration.is_type()) {
            let is_mutable = match &export.declaration {
                Declaration::VariableDeclaration(all) => !all.kind.is_const(),
                _ => false,
            };
            for binding in exported_bindings(&export.declaration) {
                if is_mutable {
                    self.mutable
                        .insert(binding.symbol_id(), namespace.reach.clone());
                }
                self.exports
                    .entry(self.path(self.open.len()))
                    .or_default()
                    .insert(binding.name.to_string());
            }
        }
        walk::walk_export_declaration(self, export);
    }

    fn visit_object_property(&mut self, property: &ObjectProperty<'a>) {
        if let (true, Expression::Identifier(used)) = (property.shorthand, &property.value) {
            self.expand_shorthand(used);
        }
        walk::walk_object_property(self, property);
    }

    fn visit_assignment_target_property_identifier(
        &mut self,
        target: &AssignmentTargetPropertyIdentifier<'a>,
    ) {
        let used = &target.binding;
        self.expand_shorthand(used);
        walk::walk_assignment_target_property_identifier(self, target);
    }

    fn visit_identifier_reference(&mut self, used: &IdentifierReference<'a>) {
        if let Some(owner) = self.owner(used) {
            self.edits.push((used.span.start, format!("{owner}.")));
        }
    }
}
