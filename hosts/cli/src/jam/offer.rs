//! The screen that offers unsaved jams.

use std::time::Duration;

use loop_audio::{Engine, SongFile};
use ratatui::{
    Frame,
    crossterm::event::KeyCode,
    layout::{Constraint, Layout},
    style::{Style, Stylize},
    text::Line,
    widgets::{List, ListState, Paragraph, Wrap},
};

use super::{
    command::Command,
    session::{Session, Unsaved},
    song_path::SongPath,
    terminal::Terminal,
    view::key_hints,
};
use crate::{Result, report::count};

pub enum Choice {
    /// Resume this session. Its song is already open in the engine.
    Resume(Session),
    Decline,
    Quit,
}

#[derive(Default)]
struct Offer {
    jams: Vec<(Unsaved, String)>,
    selected: usize,
    deleting: bool,
    problem: String,
}

/// Offers to resume the unsaved jams of `song`, or all unsaved jams if `song` is `None`.
pub fn ask(terminal: &mut Terminal, engine: &Engine, song: Option<&SongPath>) -> Result<Choice> {
    let belongs = |jam: &Unsaved| {
        song.is_none_or(|song| jam.source.as_ref().is_some_and(|it| it.path == song.path))
    };
    let jams = Unsaved::all().into_iter().filter(belongs).map(described).collect();
    let mut offer = Offer { jams, ..Offer::default() };
    while !offer.jams.is_empty() {
        if terminal.is_closing() {
            return Ok(Choice::Quit);
        }
        terminal.draw(|frame| offer.draw(frame))?;
        let event = terminal.next(Duration::from_millis(100))?;
        let Some(key) = event.and_then(|(event, _)| event.as_key_press_event()) else { continue };
        if Command::of(key) == Some(Command::Quit) {
            return Ok(Choice::Quit);
        }
        match offer.press(key.code, engine) {
            Ok(Some(choice)) => return Ok(choice),
            Ok(None) => offer.problem.clear(),
            Err(error) => offer.problem = error.to_string(),
        }
    }
    Ok(Choice::Decline)
}

impl Offer {
    fn press(&mut self, key: KeyCode, engine: &Engine) -> Result<Option<Choice>> {
        let (jam, _) = &self.jams[self.selected];
        match (std::mem::take(&mut self.deleting), key) {
            (true, KeyCode::Char('y' | 'Y')) => {
                jam.claim()?.delete()?;
                self.jams.remove(self.selected);
                self.selected = self.selected.saturating_sub(1);
            }
            (false, KeyCode::Enter) => {
                let session = jam.claim()?;
                engine.looper().load(session.song())?;
                return Ok(Some(Choice::Resume(session)));
            }
            (false, KeyCode::Char('n' | 'N') | KeyCode::Esc) => return Ok(Some(Choice::Decline)),
            (false, KeyCode::Delete) => self.deleting = true,
            (false, KeyCode::Up) => self.selected = self.selected.saturating_sub(1),
            (false, KeyCode::Down) => self.selected = (self.selected + 1).min(self.jams.len() - 1),
            _ => {}
        }
        Ok(None)
    }

    fn draw(&self, frame: &mut Frame) {
        let rows = [2, self.jams.len().min(12) as u16 + 1, 2, 6].map(Constraint::Length);
        let [title, list, keys, problem] = Layout::vertical(rows).margin(1).areas(frame.area());
        frame.render_widget("Go on with an unsaved jam?".bold(), title);
        let jams = List::new(self.jams.iter().map(|(_, text)| &**text));
        let jams = jams.highlight_symbol("› ").highlight_style(Style::new().cyan().bold());
        let mut state = ListState::default().with_selected(Some(self.selected));
        frame.render_stateful_widget(jams, list, &mut state);
        let hints: Line = key_hints(if self.deleting {
            &[("y", "delete it for good"), ("n", "keep it")]
        } else {
            &[("Enter", "go on"), ("n", "not now, keep it"), ("↑↓", "choose"), ("Del", "delete")]
        });
        frame.render_widget(hints, keys);
        frame.render_widget(Paragraph::new(&*self.problem).red().wrap(Wrap::default()), problem);
    }
}

fn described(jam: Unsaved) -> (Unsaved, String) {
    let age = match jam.written.elapsed().unwrap_or_default().as_secs() as usize / 60 {
        0 => "moments".into(),
        minutes @ ..60 => count(minutes, "minute"),
        minutes @ ..2880 => count(minutes / 60, "hour"),
        minutes => count(minutes / 1440, "day"),
    };
    let contents =
        SongFile::load(jam.song()).map_or("does not load yet; Enter says why".into(), |file| {
            let (recordings, sections) = (file.song().recordings(), file.song().sections());
            format!(
                "{} in {}",
                count(recordings.count(), "recording"),
                count(sections.len(), "section")
            )
        });
    let name = jam.source.as_ref().map_or("untitled".into(), SongPath::name);
    (jam, format!("{name}, {age} ago: {contents}"))
}
