//! The source imports one way: no module from a group below its own, and no file in a circle.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use syn::visit::{self, Visit};
use syn::{ItemMod, ItemUse, UseTree, Visibility};

use crate::support::files_under;

/// A module's path from the crate's root.
type Module = Vec<String>;

/// The paths that one file names, as written.
#[derive(Default)]
struct Names {
    used: Vec<Module>,
    /// What `pub use` passes on, under the name that it gives it.
    reexported: BTreeMap<String, Module>,
}

impl Visit<'_> for Names {
    fn visit_item_mod(&mut self, item: &ItemMod) {
        if item.ident != "tests" {
            visit::visit_item_mod(self, item);
        }
    }

    fn visit_item_use(&mut self, item: &ItemUse) {
        for (name, path) in leaves(&item.tree, Vec::new()) {
            if matches!(item.vis, Visibility::Inherited) {
                self.used.push(path);
            } else {
                self.reexported.insert(name, path);
            }
        }
    }

    fn visit_visibility(&mut self, _: &Visibility) {}

    fn visit_path(&mut self, path: &syn::Path) {
        self.used.push(
            path.segments
                .iter()
                .map(|segment| segment.ident.to_string())
                .collect(),
        );
        visit::visit_path(self, path);
    }
}

fn leaves(tree: &UseTree, prefix: Module) -> Vec<(String, Module)> {
    let with = |name: &syn::Ident| [prefix.clone(), vec![name.to_string()]].concat();
    match tree {
        UseTree::Path(path) => leaves(&path.tree, with(&path.ident)),
        UseTree::Name(name) => vec![(name.ident.to_string(), with(&name.ident))],
        UseTree::Rename(rename) => vec![(rename.rename.to_string(), with(&rename.ident))],
        UseTree::Glob(_) => vec![("*".into(), prefix)],
        UseTree::Group(group) => group
            .items
            .iter()
            .flat_map(|item| leaves(item, prefix.clone()))
            .collect(),
    }
}

struct Crate(BTreeMap<Module, Names>);

impl Crate {
    fn parse(files: impl IntoIterator<Item = (String, String)>) -> Self {
        let mut modules = BTreeMap::new();
        for (path, source) in files {
            let mut module: Module = path
                .trim_end_matches(".rs")
                .split('/')
                .map(Into::into)
                .collect();
            module.pop_if(|last| last == "mod" || last == "lib");
            let mut names = Names::default();
            names.visit_file(&syn::parse_file(&source).unwrap());
            modules.insert(module, names);
        }
        Self(modules)
    }

    fn ours() -> Self {
        let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
        let mut files = Vec::new();
        for path in files_under(&src) {
            let name = path
                .strip_prefix(&src)
                .unwrap()
                .to_str()
                .unwrap()
                .to_owned();
            if name.ends_with(".rs")
                && !name.contains("tests")
                && !["main.rs", "base/testing.rs"].contains(&&*name)
            {
                files.push((name, std::fs::read_to_string(path).unwrap()));
            }
        }
        Self::parse(files)
    }

    /// The file that defines what `path` names, through any re-exports.
    fn resolve(&self, from: &Module, path: &[String]) -> Module {
        let mut module = from.clone();
        for (index, name) in path.iter().enumerate() {
            let child = [module.clone(), vec![name.clone()]].concat();
            // A function may be re-exported under the name of its module.
            let reexport = self.0[&module].reexported.get(name);
            match (name.as_str(), reexport) {
                ("crate", _) => module.clear(),
                ("super", _) => drop(module.pop()),
                ("self", _) => {}
                _ if self.0.contains_key(&child) => module = child,
                (_, Some(target)) => {
                    return self.resolve(&module, &[target, &path[index + 1..]].concat());
                }
                _ => break,
            }
        }
        module
    }

    fn imports(&self, from: &Module) -> BTreeSet<Module> {
        let targets = self.0[from]
            .used
            .iter()
            .map(|path| self.resolve(from, path));
        targets.filter(|target| target != from).collect()
    }

    /// The files that lie on a circle or between circles: what is left when the ends are cut off.
    fn circles(&self) -> Vec<String> {
        let mut left: BTreeMap<_, _> = self
            .0
            .keys()
            .map(|module| (module.clone(), self.imports(module)))
            .collect();
        loop {
            let before = left.clone();
            left.retain(|module, imports| {
                imports.retain(|import| before.contains_key(import));
                !imports.is_empty() && before.values().any(|others| others.contains(module))
            });
            if left == before {
                let names = |modules: &BTreeSet<Module>| {
                    modules
                        .iter()
                        .map(|module| module.join("::"))
                        .collect::<Vec<_>>()
                };
                return left
                    .iter()
                    .map(|(module, imports)| {
                        format!("{} -> {}", module.join("::"), names(imports).join(", "))
                    })
                    .collect();
            }
        }
    }
}

#[test]
fn a_module_imports_only_from_the_groups_above_it() {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let ours = Crate::ours();
    for folder in ["", "base", "model", "scripts", "app"] {
        let index = if folder.is_empty() {
            "lib.rs"
        } else {
            "mod.rs"
        };
        let order = std::fs::read_to_string(src.join(folder).join(index)).unwrap();
        let group_of = |name: &str| {
            let declares = |group: &str| group.contains(&format!("mod {name};"));
            order.split("\n\n").position(declares).expect(name)
        };
        for module in ours.0.keys() {
            let Some(importer) = part_of(folder, module) else {
                continue;
            };
            for import in ours.imports(module) {
                if let Some(imported) = part_of(folder, &import) {
                    assert!(
                        imported == importer || group_of(imported) < group_of(importer),
                        "{module:?} imports {import:?}"
                    );
                }
            }
        }
    }
}

/// The entry of `src/FOLDER` that the module lies in.
fn part_of<'m>(folder: &str, module: &'m Module) -> Option<&'m str> {
    match module.as_slice() {
        [top, ..] if folder.is_empty() => Some(top),
        [top, part, ..] if top == folder => Some(part),
        _ => None,
    }
}

#[test]
fn only_a_hosts_own_folder_knows_that_host() {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    for path in files_under(&src)
        .iter()
        .filter(|path| path.extension().is_some_and(|end| end == "rs"))
    {
        let source = std::fs::read_to_string(path).unwrap();
        let code = source.split("#[cfg(test)]").next().unwrap();
        let foreign: &[&str] = if path.starts_with(src.join("hosts")) {
            &[
                "\nimpl Event ",
                "\nimpl Config ",
                "\nimpl Places ",
                "\nimpl Runtime ",
            ]
        } else {
            &["@g.us", r#"== "node""#]
        };
        for mark in foreign {
            assert!(!code.contains(mark), "{} has {mark:?}", path.display());
        }
    }
}

#[test]
fn no_files_import_each_other() {
    let circles = Crate::ours().circles();
    assert!(circles.is_empty(), "{}", circles.join("\n"));
}

#[test]
fn a_circle_through_a_reexport_is_seen() {
    let files = [
        ("lib.rs", "pub use b::B;"),
        ("a.rs", "use crate::B;"),
        ("b.rs", "fn f(_: super::a::A) {}"),
        ("c.rs", "use crate::a::A;"),
    ];
    let sample = Crate::parse(files.map(|(name, source)| (name.into(), source.into())));
    assert_eq!(sample.circles(), ["a -> b", "b -> a"]);
}
