//! Follows one command into the commands that it starts.

use std::sync::Arc;

use super::arguments::{after_options, has_flag, values_of};
use super::parser::Parsed;
use super::parser::tree::Scope;
use super::programs::{self, Kind};
use super::step::{Run, Site, Step, UNKNOWN, UNKNOWN_NAME};
use super::walker::Walker;
use super::{carriers, find, output};

impl Walker {
    /// Gives what the command prints.
    pub fn command(&mut self, words: &[String], input: Option<&str>) -> Parsed<String> {
        let Some((name, arguments)) = words.split_first() else {
            return Ok(String::new());
        };
        for text in words.iter().map(String::as_str).chain(input) {
            self.charge(text)?;
        }
        let mut run = Run::new(name, arguments, &self.charged_site()?);
        if run.program.contains(UNKNOWN) && !self.is_guessing {
            self.steps.push(Step::Hidden);
        }
        run.site.database = self.chosen_database();
        self.charge(&run.site.database)?;
        run.variables = self.charged_environment()?;
        run.input = input.map(String::from);
        run.wrapper = self.wrapper.clone();
        if name.starts_with("/etc/init.d/") {
            let service = std::mem::replace(&mut run.program, "service".into());
            run.arguments.insert(0, service);
        }
        // `$SUDO rm x` most likely runs `rm x`.
        if run.program == UNKNOWN_NAME
            && arguments
                .first()
                .is_some_and(|word| !word.contains(UNKNOWN))
        {
            return self.nested(|walker| walker.command(arguments, input));
        }
        if name.contains('/') {
            self.written_program(name)?;
        }
        let (kind, start) = (programs::kind(&run.program), self.steps.len());
        let outer = self.wrapper.clone();
        if !matches!(kind, Kind::Data | Kind::Files) {
            self.wrapper = Some(Arc::new(run.clone()));
        }
        let output = self.nested(|walker| walker.run(run, kind));
        self.wrapper = outer;
        // These may succeed although the command that they are given does not, or never runs.
        if matches!(kind, Kind::Queue | Kind::Terminal | Kind::Finder) {
            self.doubt_since(start);
        }
        output
    }

    fn run(&mut self, mut run: Run, kind: Kind) -> Parsed<String> {
        match kind {
            Kind::Data => {
                self.steps.push(Step::Run(run.clone()));
                return output::of_data_program(self, &run);
            }
            Kind::Wrapper { valued, operands } => return self.wrapper(run, valued, operands),
            Kind::Joiner { valued, operands } => self.joiner(run, valued, operands)?,
            Kind::Shell => self.shell(run)?,
            Kind::Queue => {
                self.steps.push(Step::Run(run.clone()));
                self.script(run.input.as_deref().unwrap_or_default())?;
            }
            Kind::Terminal => {
                self.steps.push(Step::Run(run.clone()));
                for line in run.arguments.iter().filter(|word| word.contains(' ')) {
                    self.script(line)?;
                }
            }
            Kind::Finder => return find::walk(self, run),
            Kind::Interpreter { .. } => {
                for argument in &run.arguments {
                    let path = argument.rsplit(['=', ' ']).next().unwrap_or_default();
                    if let Some(code) = self.written_file(path)? {
                        run.input = Some(code);
                    }
                }
                self.steps.push(Step::Run(run));
            }
            Kind::Files => self.steps.push(Step::Run(run)),
            Kind::Awk => {
                // A column of `ps | grep nginx` is still about nginx.
                let column = run.input.clone().filter(|text| text.starts_with(UNKNOWN));
                self.steps.push(Step::Run(run));
                return Ok(column.unwrap_or(UNKNOWN.into()));
            }
            Kind::Other => carriers::walk(self, run)?,
        }
        Ok(UNKNOWN.into())
    }

    /// Runs a file that the script wrote, by its `#!` line.
    fn written_program(&mut self, path: &str) -> Parsed<()> {
        let Some(text) = self.written_file(path)? else {
            return Ok(());
        };
        let first_line = text
            .lines()
            .next()
            .and_then(|line| line.strip_prefix("#!"))
            .unwrap_or("sh");
        let words: Vec<String> = first_line.split_whitespace().map(String::from).collect();
        self.nested(|walker| walker.command(&words, Some(&text)))?;
        Ok(())
    }

    fn wrapper(&mut self, run: Run, valued: &str, operands: usize) -> Parsed<String> {
        self.steps.push(Step::Run(run.clone()));
        let mut wrapped = after_options(&run.arguments, valued, operands).to_vec();
        let own = &run.arguments[..run.arguments.len() - wrapped.len()];
        if run.program == "command" && (has_flag(own, 'v') || has_flag(own, 'V')) {
            return Ok(UNKNOWN.into());
        }
        for line in values_of(&run.arguments, programs::script_options(&run.program)) {
            self.script(line)?;
        }
        let input = run.input.as_deref();
        if wrapped.is_empty() && matches!(run.program.as_str(), "sudo" | "doas") {
            self.script(input.unwrap_or_default())?;
        } else if !wrapped.is_empty() && run.program == "xargs" {
            let items = run.input.clone().unwrap_or(UNKNOWN.into());
            if let Some(placeholder) = values_of(own, "-I -J --replace").next() {
                for item in items.lines() {
                    self.command_with(&wrapped, placeholder, item)?;
                }
                return Ok(UNKNOWN.into());
            }
            wrapped.extend(items.split_whitespace().map(String::from));
            return self.command(&wrapped, None);
        }
        let folder_options = if run.program == "env" {
            "-C --chdir"
        } else {
            "--chdir"
        };
        let folder = values_of(own, folder_options).next();
        let variables: Vec<_> = own
            .iter()
            .filter(|word| !word.starts_with('-'))
            .filter_map(|word| word.split_once('='))
            .collect();
        if folder.is_none() && variables.is_empty() {
            return self.command(&wrapped, input);
        }
        self.scoped(Scope::Subshell, |walker| {
            if let Some(folder) = folder {
                walker.site.folder = walker.site.join(folder);
            }
            for (name, value) in variables {
                walker.assign(name, vec![value.into()]);
                walker.export(name);
            }
            walker.command(&wrapped, input)
        })
    }

    /// Walks a command with `item` in place of a placeholder such as `{}`.
    pub fn command_with(&mut self, words: &[String], placeholder: &str, item: &str) -> Parsed<()> {
        let mut filled = Vec::new();
        for word in words {
            for _ in word.matches(placeholder) {
                self.charge(item)?;
            }
            filled.push(word.replace(placeholder, item));
        }
        self.command(&filled, None)?;
        Ok(())
    }

    fn joiner(&mut self, run: Run, valued: &str, operands: usize) -> Parsed<()> {
        self.steps.push(Step::Run(run.clone()));
        let mut words = after_options(&run.arguments, valued, operands);
        if run.program == "trap" {
            // The others name signals.
            words = &words[..words.len().min(1)];
        }
        let (script, input) = match words {
            [] => (run.input.clone().unwrap_or_default(), None),
            _ => (words.join(" "), run.input.as_deref()),
        };
        self.scoped(Scope::Subshell, |walker| {
            if programs::is_remote_shell(&run.program) {
                walker.site = Site::remote();
                walker.folder_before_cd = None;
            }
            walker.script_reading(&script, input)
        })
    }

    fn shell(&mut self, run: Run) -> Parsed<()> {
        self.steps.push(Step::Run(run.clone()));
        let arguments = &run.arguments;
        let input = run.input.as_deref();
        for line in values_of(arguments, "--command") {
            self.script_reading(line, input)?;
        }
        let has_c =
            |word: &String| word.starts_with('-') && !word.starts_with("--") && word.contains('c');
        if let Some(flag) = arguments.iter().position(has_c) {
            let script = after_options(&arguments[flag + 1..], "-o -O", 0).first();
            return self.script_reading(script.map_or("", String::as_str), input);
        }
        let operands = after_options(arguments, "-o -O", usize::from(run.program == "su"));
        let options = &arguments[..arguments.len() - operands.len()];
        match operands.first() {
            // `bash -n` only parses.
            _ if has_flag(options, 'n') => Ok(()),
            Some(file) if !has_flag(options, 's') && file != "/dev/stdin" => {
                if !file.contains('/') {
                    self.written_program(file)?;
                }
                self.command(operands, None)?;
                Ok(())
            }
            _ => self.script(input.unwrap_or_default()),
        }
    }
}
