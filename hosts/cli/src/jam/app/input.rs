//! Handles terminal input in each mode.

use std::{path::PathBuf, time::Instant};

use ratatui::crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind};

use super::{App, Mode};
use crate::{
    Result,
    jam::command::{Command, is_control},
};

impl App {
    pub(super) fn handle(&mut self, event: Event, time: Instant) -> Result {
        match (event, &mut self.mode) {
            (Event::Key(key), _) => return self.handle_key(key, time),
            (Event::Paste(text), Mode::Saving(name)) => name.push_str(text.trim()),
            // Key releases would go to another window, so the notes would stick.
            (Event::FocusLost, _) => self.keyboard.release_all(),
            _ => {}
        }
        Ok(())
    }

    fn handle_key(&mut self, key: KeyEvent, time: Instant) -> Result {
        let letter = key.code.as_char().filter(|_| !is_control(key));
        let command = Command::of(key);
        let is_press = key.kind == KeyEventKind::Press;
        if key.kind == KeyEventKind::Release {
            if let Some(letter) = key.code.as_char() {
                self.keyboard.release(letter.to_ascii_lowercase(), time);
            }
        } else if let Mode::Saving(name) = &mut self.mode {
            match key.code {
                _ if command == Some(Command::Quit) => self.mode = Mode::Playing,
                KeyCode::Esc => self.mode = Mode::Playing,
                KeyCode::Backspace => drop(name.pop()),
                KeyCode::Char('u') if is_control(key) => name.clear(),
                KeyCode::Enter if name.trim().is_empty() => return Err("Type a name first.".into()),
                KeyCode::Enter => {
                    let path = typed_path(name.trim());
                    self.autosave.save_as(&path)?;
                    self.mode = Mode::Playing;
                    self.notify(format!("Saved {}.", path.display()), false);
                }
                _ => name.extend(letter),
            }
        } else if let Some(command) = command {
            if is_press || command.repeats() {
                self.notice = None;
                self.perform(command, time)?;
            }
        } else if let Some(letter) = letter.filter(|_| is_press) {
            self.keyboard.press(letter.to_ascii_lowercase(), time, &self.instruments)?;
        }
        Ok(())
    }
}

/// Turns a typed name into a song's path. No shell has expanded the name, so this expands `~`.
fn typed_path(name: &str) -> PathBuf {
    let at_home = name.strip_prefix("~/").and_then(|rest| Some(dirs::home_dir()?.join(rest)));
    let path = at_home.unwrap_or_else(|| name.into());
    let complete =
        path.is_file() || path.extension().is_some_and(|it| it.eq_ignore_ascii_case("ron"));
    if complete { path } else { path.with_added_extension("ron") }
}
