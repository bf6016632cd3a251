//! The list in which `init` lets a person tick hooks. Its rows depend on each other, which dialoguer's cannot.

use std::io;

use dialoguer::console::{Key, Term, truncate_str};

use crate::model::manifest::Manifest;

const QUESTION: &str = "Which hooks do you want? (arrows move, space ticks, enter goes on)";

pub struct Picker {
    hooks: Vec<Choice>,
    cursor: usize,
}

struct Choice {
    manifest: Manifest,
    is_recommended: bool,
    is_on_already: bool,
    is_ticked: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Row {
    Skip,
    Recommended,
    Hook(usize),
}

impl Choice {
    fn title(&self) -> String {
        let recommended = if self.is_recommended { " *" } else { "" };
        let on = if self.is_on_already { " (on)" } else { "" };
        format!("{}{recommended}{on}", self.manifest.name)
    }
}

impl Picker {
    pub fn new(bundled: Vec<Manifest>, recommended: Vec<&str>, running: &[String]) -> Self {
        let mut hooks = Vec::new();
        for manifest in bundled {
            let is_recommended = recommended.contains(&manifest.name.as_str());
            let is_on_already = running.contains(&manifest.name);
            hooks.push(Choice {
                manifest,
                is_recommended,
                is_on_already,
                is_ticked: is_recommended,
            });
        }
        hooks.sort_by_key(|hook| !hook.is_recommended);
        Self { hooks, cursor: 1 }
    }

    /// The hooks, for where nobody can be asked.
    pub fn catalogue(&self) -> String {
        let mut lines = vec!["The hooks (* is recommended):".to_owned()];
        for hook in &self.hooks {
            lines.push(format!(
                "  {}\n      {}",
                hook.title(),
                hook.manifest.description
            ));
        }
        lines.join("\n")
    }

    /// The names that the person ticked. Escape gives none.
    pub fn ask(mut self) -> io::Result<Vec<String>> {
        let terminal = Term::stderr();
        terminal.hide_cursor()?;
        let chosen = loop {
            let (rows, columns) = terminal.size();
            let lines = self.lines(rows.into());
            for line in &lines {
                // A line that wrapped would not be cleared.
                terminal.write_line(&truncate_str(
                    line,
                    usize::from(columns).saturating_sub(1),
                    "…",
                ))?;
            }
            let key = terminal.read_key()?;
            terminal.clear_last_lines(lines.len())?;
            match key {
                Key::Enter => break self.chosen(),
                Key::Escape | Key::Char('q') => break Vec::new(),
                other => self.press(&other),
            }
        };
        terminal.show_cursor()?;
        Ok(chosen)
    }

    fn rows(&self) -> Vec<Row> {
        [Row::Skip, Row::Recommended]
            .into_iter()
            .chain((0..self.hooks.len()).map(Row::Hook))
            .collect()
    }

    fn is_ticked(&self, row: Row) -> bool {
        match row {
            Row::Skip => self.hooks.iter().all(|hook| !hook.is_ticked),
            Row::Recommended => self
                .hooks
                .iter()
                .all(|hook| hook.is_ticked || !hook.is_recommended),
            Row::Hook(index) => self.hooks[index].is_ticked,
        }
    }

    fn press(&mut self, key: &Key) {
        let rows = self.rows();
        match key {
            Key::ArrowDown | Key::Tab | Key::Char('j') => {
                self.cursor = (self.cursor + 1) % rows.len()
            }
            Key::ArrowUp | Key::BackTab | Key::Char('k') => {
                self.cursor = (self.cursor + rows.len() - 1) % rows.len()
            }
            Key::Char(' ') => self.toggle(rows[self.cursor]),
            _ => {}
        }
    }

    fn toggle(&mut self, row: Row) {
        let was_ticked = self.is_ticked(row);
        for (index, hook) in self.hooks.iter_mut().enumerate() {
            if row == Row::Skip {
                hook.is_ticked = false;
            } else if row == Row::Hook(index) || (row == Row::Recommended && hook.is_recommended) {
                hook.is_ticked = !was_ticked;
            }
        }
    }

    /// In a low terminal, only the hook under the cursor has its description.
    fn lines(&self, terminal_rows: usize) -> Vec<String> {
        let has_room = terminal_rows > 2 * self.rows().len();
        let mut lines = vec![QUESTION.to_owned()];
        for (position, row) in self.rows().into_iter().enumerate() {
            let pointer = if position == self.cursor { '>' } else { ' ' };
            let tick = if self.is_ticked(row) { 'x' } else { ' ' };
            let title = match row {
                Row::Skip => "Skip for now".to_owned(),
                Row::Recommended => "The recommended set (*)".to_owned(),
                Row::Hook(index) => self.hooks[index].title(),
            };
            lines.push(format!("{pointer} [{tick}] {title}"));
            if let Row::Hook(index) = row
                && (has_room || position == self.cursor)
            {
                lines.push(format!("      {}", self.hooks[index].manifest.description));
            }
        }
        lines
    }

    fn chosen(&self) -> Vec<String> {
        self.hooks
            .iter()
            .filter(|hook| hook.is_ticked)
            .map(|hook| hook.manifest.name.clone())
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::app::ops;

    fn after(keys: &str) -> Picker {
        let mut picker = Picker::new(ops::bundled(), ops::recommended(), &[]);
        for key in keys.chars() {
            picker.press(&Key::Char(key));
        }
        picker
    }

    #[test]
    fn skipping_and_choosing_exclude_each_other() {
        assert!(after("k ").is_ticked(Row::Skip) && after("k ").chosen().is_empty());
        assert_eq!(after(" j ").chosen(), ["command-logger"]);
        assert!(!after(" j ").is_ticked(Row::Skip));
    }

    #[test]
    fn it_starts_with_the_recommended_set() {
        assert_eq!(after("").chosen(), ops::recommended());
        assert!(!after("j ").is_ticked(Row::Recommended));
    }

    #[test]
    fn it_fits_a_standard_terminal() {
        let lines = after("").lines(24);
        assert!(lines.len() < 24);
        assert!(
            lines.iter().all(|line| line.chars().count() < 80),
            "{lines:#?}"
        );
    }
}
