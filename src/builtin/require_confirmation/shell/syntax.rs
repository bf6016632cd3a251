//! Lists every simple command in a script, wherever it is nested, with quoting resolved.

use tree_sitter::{Node, Parser};

/// Stands for text that is known only at run time. It is a letter to the parser, so it survives
/// when a word is parsed again as a script.
pub const UNKNOWN: char = '\u{e000}';

pub struct Word {
    pub text: String,
}

pub struct Command {
    pub words: Vec<Word>,
    /// What a here-document or a pipe gives it to read.
    pub input: Option<Word>,
}

/// `None` if the script is not valid shell.
pub fn commands(script: &str) -> Option<Vec<Command>> {
    // The grammar would split a word at a continued line, where a shell joins it.
    let script = script.replace("\\\n", "");
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_bash::LANGUAGE.into()).ok()?;
    let tree = parser.parse(&script, None).filter(|tree| !tree.root_node().has_error())?;

    let source = Source(&script);
    let mut commands = Vec::new();
    // Each node comes with the statement that it ends and with the one that feeds it, if any.
    let mut open: Vec<(Node, Option<Node>, Option<Node>)> = vec![(tree.root_node(), None, None)];
    while let Some((node, statement, feeder)) = open.pop() {
        // The grammar reads on past a line break after a lone `$`, where a shell starts a new command.
        if node.kind() == "simple_expansion" && source.raw(node).trim_start().contains('\n') {
            return None;
        }
        if node.kind() == "command" {
            commands.push(source.command(node, statement, feeder));
        }
        let inner = children(node);
        for (index, child) in inner.iter().enumerate().rev() {
            let is_last = index + 1 == inner.len();
            open.push(match node.kind() {
                "pipeline" if index > 0 => (*child, statement.filter(|_| is_last), Some(inner[index - 1])),
                // The grammar puts a pipe that follows a here-document inside the redirection.
                "heredoc_redirect" if child.kind() == "pipeline" => (*child, None, Some(node)),
                "redirected_statement" if index == 0 => (*child, Some(node), feeder),
                "pipeline" | "list" | "negated_command" | "subshell" | "compound_statement" => {
                    (*child, statement.filter(|_| is_last), feeder)
                }
                _ => (*child, None, None),
            });
        }
    }
    Some(commands)
}

fn children(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).collect()
}

fn field<'t>(node: Node<'t>, name: &str) -> Vec<Node<'t>> {
    node.children_by_field_name(name, &mut node.walk()).collect()
}

struct Source<'a>(&'a str);

impl Source<'_> {
    fn raw(&self, node: Node) -> &str {
        &self.0[node.byte_range()]
    }

    fn command(&self, node: Node, statement: Option<Node>, feeder: Option<Node>) -> Command {
        let redirects: Vec<_> = [node]
            .into_iter()
            .chain(statement)
            .flat_map(children)
            .filter(|child| child.kind().ends_with("_redirect"))
            .collect();
        // In `docker >log restart web` the grammar counts the arguments as more targets.
        let late = redirects.iter().flat_map(|redirect| {
            field(*redirect, "destination").into_iter().skip(1).chain(field(*redirect, "argument"))
        });
        let name = field(node, "name").into_iter().flat_map(children);
        let mut words: Vec<Word> = Vec::new();
        let mut end = 0;
        for part in name.chain(field(node, "argument")).chain(late) {
            let text = self.value(part);
            // It also splits some words at a backslash, as in `"r"\m`.
            match words.last_mut() {
                Some(word) if part.start_byte() == end => word.text += &text,
                _ => words.push(Word { text }),
            }
            end = part.end_byte();
        }
        if let Some(name) =
            words.first_mut().filter(|name| name.text != "[" && name.text.contains(['*', '?', '[', '{']))
        {
            name.text = UNKNOWN.into();
        }
        let text = redirects
            .iter()
            .find_map(|redirect| self.document(*redirect))
            .or_else(|| feeder.map(|feeder| self.output(feeder)));
        Command { words, input: text.map(|text| Word { text }) }
    }

    fn document(&self, redirect: Node) -> Option<String> {
        let inner = children(redirect);
        match redirect.kind() {
            "herestring_redirect" => Some(self.value(*inner.last()?)),
            "heredoc_redirect" => Some(self.raw(*inner.iter().find(|part| part.kind() == "heredoc_body")?).into()),
            _ => None,
        }
    }

    /// What a pipeline's earlier member writes, as far as the script itself shows.
    fn output(&self, feeder: Node) -> String {
        let name = feeder.child_by_field_name("name").map(|name| self.raw(name));
        if matches!(name, Some("echo" | "printf")) {
            let words = field(feeder, "argument").into_iter().map(|word| self.value(word));
            return words
                .skip_while(|word| word.starts_with(['-', '%']))
                .collect::<Vec<_>>()
                .join(" ")
                .replace("\\n", "\n");
        }
        self.document(feeder).unwrap_or_else(|| UNKNOWN.into())
    }

    fn value(&self, node: Node) -> String {
        let raw = self.raw(node);
        match node.kind() {
            "word" | "number" => unescape(raw, |_| true),
            "raw_string" => raw[1..raw.len() - 1].into(),
            "ansi_c_string" if !raw.contains('\\') => raw[2..raw.len() - 1].into(),
            "string" => {
                let (mut text, mut done) = (String::new(), node.start_byte() + 1);
                let literal = |from: usize, to: usize| {
                    unescape(self.0.get(from..to).unwrap_or_default(), |c| "\"\\$`".contains(c))
                };
                for expansion in children(node).into_iter().filter(|part| part.kind() != "string_content") {
                    text += &literal(done, expansion.start_byte());
                    text += &self.raw(expansion)[..self.raw(expansion).len() - self.raw(expansion).trim_start().len()];
                    text.push(UNKNOWN);
                    done = expansion.end_byte();
                }
                text + &literal(done, node.end_byte() - 1)
            }
            "concatenation" => children(node).into_iter().map(|part| self.value(part)).collect(),
            _ if !node.is_named() => raw.into(),
            _ => UNKNOWN.into(),
        }
    }
}

fn unescape(text: &str, is_escapable: impl Fn(char) -> bool) -> String {
    let (mut plain, mut chars) = (String::with_capacity(text.len()), text.chars().peekable());
    while let Some(c) = chars.next() {
        plain.push(if c == '\\' { chars.next_if(|next| is_escapable(*next)).unwrap_or(c) } else { c });
    }
    plain
}
