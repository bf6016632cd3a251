//! Redirections and here-documents.

use std::cell::OnceCell;
use std::rc::Rc;

use super::cursor::{OpenDocument, Parsed, Parser};
use super::tree::{Part, Redirect, Word};

/// Longer ones come before their prefixes.
const OPERATORS: [&str; 12] = [
    "<<<", "<<-", "<<", "<>", "<&", "<", "&>>", "&>", ">>", ">|", ">&", ">",
];

impl Parser<'_> {
    pub fn redirect(&mut self) -> Parsed<Option<Redirect>> {
        self.skip_blanks();
        let after_number = self.rest.trim_start_matches(|c: char| c.is_ascii_digit());
        let Some(operator) = OPERATORS
            .into_iter()
            .find(|operator| after_number.starts_with(operator))
        else {
            return Ok(None);
        };
        if after_number.starts_with("<(") || after_number.starts_with(">(") {
            return Ok(None);
        }
        let descriptor = self.take(self.rest.len() - after_number.len());
        self.take(operator.len());
        self.skip_blanks();
        let start = self.rest;
        let target = self.word()?;
        Ok(Some(match operator {
            "<<" | "<<-" => {
                self.open_document(&start[..start.len() - self.rest.len()], operator == "<<-")
            }
            "<<<" => Redirect::Document(Rc::new(target.into())),
            "<" => Redirect::Read(target),
            ">>" | "&>>" => Redirect::Append(target),
            ">" | ">|" | "&>" if matches!(descriptor, "" | "1") => Redirect::Write(target),
            _ => Redirect::Other(target),
        }))
    }

    fn open_document(&mut self, written_delimiter: &str, strips_tabs: bool) -> Redirect {
        let text = Rc::new(OnceCell::new());
        let delimiter = written_delimiter.replace(['\'', '"', '\\'], "");
        let is_literal = delimiter != written_delimiter;
        self.open_documents.push(OpenDocument {
            delimiter,
            is_literal,
            strips_tabs,
            text: text.clone(),
        });
        Redirect::Document(text)
    }

    /// Skips blank lines and comments, and reads the here-documents that start there.
    pub fn skip_lines(&mut self) -> Parsed<()> {
        loop {
            self.skip_blanks();
            if !self.eat("\n") {
                return Ok(());
            }
            for document in std::mem::take(&mut self.open_documents) {
                let text = self.document_text(&document);
                let word = if document.is_literal {
                    vec![Part::Text(text)]
                } else {
                    self.expanding_text(&text)?
                };
                document.text.get_or_init(|| word);
            }
        }
    }

    fn document_text(&mut self, document: &OpenDocument) -> String {
        let mut text = String::new();
        while !self.rest.is_empty() {
            if document.strips_tabs {
                self.take_while(|c| c == '\t');
            }
            // Bash lets `EOF)` end both a document and the substitution around it.
            if self
                .rest
                .strip_prefix(&document.delimiter)
                .is_some_and(|after| after.starts_with(')'))
            {
                self.take(document.delimiter.len());
                break;
            }
            let line = self.take_while(|c| c != '\n');
            self.eat("\n");
            if line == document.delimiter {
                break;
            }
            text.push_str(line);
            text.push('\n');
        }
        text
    }

    fn expanding_text(&mut self, text: &str) -> Parsed<Word> {
        self.inside(text, |parser| {
            let mut word = Word::new();
            while !parser.rest.is_empty() {
                parser.quoted_piece(&mut word, "$`\\")?;
            }
            Ok(word)
        })
    }
}
