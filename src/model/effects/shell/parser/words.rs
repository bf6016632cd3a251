//! Words: quotes, escapes and expansions.

use super::cursor::{Parsed, Parser, Unparsable, ends_word, is_name_char};
use super::tree::{Part, Word, push_char};

/// How far to look for the `))` that tells arithmetic from two subshells.
const ARITHMETIC_LOOKAHEAD: usize = 256;

impl Parser<'_> {
    pub fn at_word(&self) -> bool {
        self.peek().is_some_and(|c| !ends_word(c)) || self.at_process_substitution()
    }

    pub fn at_process_substitution(&self) -> bool {
        self.rest.starts_with("<(") || self.rest.starts_with(">(")
    }

    pub fn word(&mut self) -> Parsed<Word> {
        self.count_node()?;
        if !self.at_word() {
            return Err(Unparsable);
        }
        let mut word = Word::with_capacity(1);
        while self.at_word() {
            if self.eat("<(") || self.eat(">(") || (word.is_empty() && self.eat("=(")) {
                word.push(Part::Unknown(vec![self.substitution(true)?]));
            } else if ["?(", "*(", "+(", "@(", "!("]
                .iter()
                .any(|pattern| self.eat(pattern))
            {
                word.push(Part::Unknown(self.enclosed('(', ')')?));
            } else {
                self.unquoted_piece(&mut word)?;
            }
        }
        self.skip_glob_qualifier(&word);
        Ok(word)
    }

    /// As in zsh's `*.log(N)`. It narrows the matches, so the pattern alone stands for them.
    fn skip_glob_qualifier(&mut self, word: &Word) {
        regex!(QUALIFIER = r"^\([NDLmoOachMwk./@^,+\[\]0-9-]{1,20}\)");
        if self.rest.starts_with('(')
            && matches!(word.last(), Some(Part::Text(text)) if text.contains('*'))
            && let Some(found) = QUALIFIER.find(self.rest)
        {
            self.rest = &self.rest[found.end()..];
        }
    }

    /// One character, quoted string or expansion.
    pub fn unquoted_piece(&mut self, word: &mut Word) -> Parsed<()> {
        if self.eat("'") {
            word.push(Part::Text(self.take_while(|c| c != '\'').into()));
            self.expect("'")
        } else if self.eat("\"") || self.eat("$\"") {
            while !self.eat("\"") {
                self.quoted_piece(word, "$`\\\"")?;
            }
            Ok(())
        } else if self.eat("$'") {
            self.c_string(word)
        } else if self.eat("\\") {
            if !self.eat("\n") {
                push_char(word, self.next_char().unwrap_or('\\'));
            }
            Ok(())
        } else {
            self.char_or_expansion(word, false)
        }
    }

    /// The same within double quotes or a here-document, where a backslash escapes only `special`.
    pub fn quoted_piece(&mut self, word: &mut Word, special: &str) -> Parsed<()> {
        if self.eat("\\\n") {
            return Ok(());
        }
        if self.eat("\\") {
            let is_escape = self.peek().is_some_and(|c| special.contains(c));
            push_char(word, if is_escape { self.next_char()? } else { '\\' });
            return Ok(());
        }
        self.char_or_expansion(word, true)
    }

    fn char_or_expansion(&mut self, word: &mut Word, is_quoted: bool) -> Parsed<()> {
        match self.next_char()? {
            '`' => word.push(self.backticks(is_quoted)?),
            '$' => word.push(self.expansion(is_quoted)?),
            c => push_char(word, c),
        }
        Ok(())
    }

    fn expansion(&mut self, is_quoted: bool) -> Parsed<Part> {
        self.count_node()?;
        if self.at_arithmetic() {
            Ok(Part::Unknown(self.arithmetic()?))
        } else if self.eat("(") {
            self.substitution(is_quoted)
        } else if self.eat("{") {
            self.braced_variable(is_quoted)
        } else if self.peek().is_some_and(is_name_char) {
            Ok(Part::Variable {
                name: self.take_while(is_name_char).into(),
                is_quoted,
            })
        } else if self.peek().is_some_and(|c| "@*#?-$!".contains(c)) {
            Ok(Part::Variable {
                name: self.take(1).into(),
                is_quoted,
            })
        } else {
            Ok(Part::Text("$".into()))
        }
    }

    fn braced_variable(&mut self, is_quoted: bool) -> Parsed<Part> {
        let name = self.take_while(is_name_char);
        let is_plain = ["}", "[@]}", "[*]}", ":?"]
            .iter()
            .any(|form| self.rest.starts_with(form))
            || (name == "TMPDIR" && self.rest.starts_with(":-"));
        let operand = self.enclosed('}', '}')?;
        if is_plain && operand.iter().all(|part| matches!(part, Part::Text(_))) {
            return Ok(Part::Variable {
                name: name.into(),
                is_quoted,
            });
        }
        Ok(Part::Unknown(operand))
    }

    pub fn at_arithmetic(&self) -> bool {
        let Some(inside) = self.rest.strip_prefix("((") else {
            return false;
        };
        let mut open = 0;
        for (index, byte) in inside.bytes().enumerate().take(ARITHMETIC_LOOKAHEAD) {
            match byte {
                b'(' => open += 1,
                b')' if open == 0 => return inside[index..].starts_with("))"),
                b')' => open -= 1,
                _ => {}
            }
        }
        true
    }

    pub fn arithmetic(&mut self) -> Parsed<Word> {
        self.expect("((")?;
        let expression = self.enclosed('(', ')')?;
        self.expect(")")?;
        Ok(expression)
    }

    /// Reads through the `close` that matches an `open` which was just read.
    pub fn enclosed(&mut self, open: char, close: char) -> Parsed<Word> {
        self.nested(|parser| {
            let mut word = Word::new();
            let mut unclosed = 1;
            loop {
                if parser.peek() == Some(close) {
                    unclosed -= 1;
                } else if parser.peek() == Some(open) {
                    unclosed += 1;
                }
                if unclosed == 0 {
                    parser.next_char()?;
                    return Ok(word);
                }
                parser.unquoted_piece(&mut word)?;
            }
        })
    }

    fn substitution(&mut self, is_quoted: bool) -> Parsed<Part> {
        // A line break in here does not start the here-documents of the line around it.
        let outer_documents = std::mem::take(&mut self.open_documents);
        let script = self.list()?;
        self.expect(")")?;
        let unread = std::mem::replace(&mut self.open_documents, outer_documents);
        self.open_documents.extend(unread);
        Ok(Part::Output { script, is_quoted })
    }

    fn backticks(&mut self, is_quoted: bool) -> Parsed<Part> {
        let mut text = String::new();
        while !self.eat("`") {
            let c = self.next_char()?;
            let is_escape = c == '\\'
                && self
                    .peek()
                    .is_some_and(|next| "$`\\".contains(next) || (is_quoted && next == '"'));
            text.push(if is_escape { self.next_char()? } else { c });
        }
        let script = self.inside(&text, |parser| {
            let script = parser.list()?;
            if parser.rest.is_empty() {
                Ok(script)
            } else {
                Err(Unparsable)
            }
        })?;
        Ok(Part::Output { script, is_quoted })
    }

    /// `$'…'`. A character that is given by its number counts as unknown.
    fn c_string(&mut self, word: &mut Word) -> Parsed<()> {
        while !self.eat("'") {
            if !self.eat("\\") {
                push_char(word, self.next_char()?);
                continue;
            }
            match self.next_char()? {
                'n' => push_char(word, '\n'),
                't' => push_char(word, '\t'),
                c @ ('\\' | '\'' | '"') => push_char(word, c),
                _ => word.push(Part::Unknown(Word::new())),
            }
        }
        Ok(())
    }
}
