//! Carrying out what was typed: Lua, a command, or a paste of several.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Result, ensure};
use mlua::Value;

use super::commands::{self, Action, COMMANDS, is_command};
use super::evaluate::Session;
use super::help::help_page;
use super::paste;
use crate::base::console;
use crate::base::save::save;
use crate::base::source::{Source, plain};
use crate::lua::help;

pub struct Interpreter {
    session: Rc<Session>,
    /// Lets the user change a file, for `:edit`.
    open_editor: fn(&Path) -> Result<()>,
    /// What `:edit` opens.
    last_code: String,
    /// Files that `:save` may replace without being asked twice.
    saved: Vec<String>,
    pub has_quit: bool,
}

impl Interpreter {
    pub fn new(session: Rc<Session>, open_editor: fn(&Path) -> Result<()>) -> Self {
        Self { session, open_editor, last_code: String::new(), saved: Vec::new(), has_quit: false }
    }

    /// Runs what the editor gave, which is several inputs if they were pasted together.
    pub fn run_lines(&mut self, text: &str) -> Result<()> {
        let inputs = paste::split(&self.session, text);
        if inputs.len() < 2 {
            return self.run_input(text);
        }
        let outcome = self.run_pasted(text, inputs);
        self.last_code = text.into();
        outcome
    }

    fn run_pasted(&mut self, text: &str, inputs: Vec<Range<usize>>) -> Result<()> {
        for input in &inputs {
            let code = &text[input.clone()];
            if !is_command(code.trim_start()) && !self.session.compiles(code) {
                // As in a file, nothing runs, and the error counts lines from the top.
                let margin = "\n".repeat(text[..input.start].matches('\n').count());
                return self.evaluate(&(margin + code));
            }
        }
        for input in inputs {
            if !self.has_quit {
                self.run_input(&text[input])?;
            }
        }
        Ok(())
    }

    /// Runs one command, or Lua as one piece.
    pub fn run_input(&mut self, input: &str) -> Result<()> {
        let (action, argument) = match input.trim() {
            "help" => (Action::Help, ""),
            word @ ("exit" | "quit") if self.session.variable(word).is_nil() => (Action::Quit, ""),
            text if is_command(text) => commands::parse(text)?,
            _ => return self.evaluate(input),
        };
        match action {
            Action::Time => self.time(argument),
            Action::Load => self.session.run_file(&file_name(argument)),
            Action::Edit => self.edit(argument),
            Action::Save => self.save(argument),
            Action::Help => self.help(argument),
            Action::Quit => {
                self.has_quit = true;
                Ok(())
            }
        }
    }

    fn evaluate(&mut self, code: &str) -> Result<()> {
        self.last_code = code.into();
        self.session.run_input(code)?;
        Ok(())
    }

    fn time(&mut self, code: &str) -> Result<()> {
        self.last_code = code.into();
        let seconds = self.session.run_input(code)?.as_secs_f64();
        console::write(&if seconds < 1.0 {
            format!("took {:.3} ms\n", seconds * 1e3)
        } else {
            format!("took {seconds:.3} s\n")
        });
        Ok(())
    }

    fn edit(&mut self, name: &str) -> Result<()> {
        if !name.is_empty() {
            (self.open_editor)(&file_name(name))?;
            return self.session.run_file(&file_name(name));
        }
        let draft =
            tempfile::Builder::new().prefix("gridlab-").suffix(".lua").tempfile().map_err(plain)?;
        // On Windows, an editor may be unable to save a file that we hold open.
        let draft = draft.into_temp_path();
        std::fs::write(&draft, format!("{}\n", self.last_code)).map_err(plain)?;
        (self.open_editor)(&draft)?;
        self.evaluate(Source::read(&draft)?.text().trim_end())
    }

    fn save(&mut self, name: &str) -> Result<()> {
        let path = file_name(name);
        if !self.saved.iter().any(|known| known == name) {
            self.saved.push(name.into());
            ensure!(
                !path.metadata().is_ok_and(|file| file.len() > 0),
                "{name} exists; give the same :save again to replace it"
            );
        }
        save(&path, |out| Ok(out.write_all(self.session.script().as_bytes())?))?;
        console::write(&format!("saved {name}\n"));
        Ok(())
    }

    fn help(&self, topic: &str) -> Result<()> {
        let page = if topic.is_empty() {
            let overview = help::page(&self.session.lua, &Value::Nil);
            let commands = COMMANDS
                .iter()
                .map(|command| (format!(":{} {}", command.name, command.argument), command.about));
            let notes = "A result is drawn or printed, and kept in _. End with ; to hide it.";
            format!("{overview}\n\n{}\n\n{notes}", help::columns(commands))
        } else {
            help_page(&self.session, topic)?
        };
        console::write(&(page + "\n"));
        Ok(())
    }
}

/// A path as one types it at a prompt: perhaps quoted, perhaps from `~`.
fn file_name(text: &str) -> PathBuf {
    let text = text.trim_matches(['"', '\'']);
    text.strip_prefix("~/")
        .zip(std::env::home_dir())
        .map_or_else(|| text.into(), |(rest, home)| home.join(rest))
}
